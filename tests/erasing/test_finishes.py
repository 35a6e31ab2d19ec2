"""The accuracy of the fill: its color, edges and grain."""

import cv2
import numpy as np
import pytest

from texterase_gui import Mark, Photo, erase
from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.benchmarks.quality import compute_fine_detail, compute_tint_errors, measure_quality
from texterase_gui.constants import ENGINES, FINISHES
from texterase_gui.marks.raster import rasterize_marks
from texterase_gui.utils.rect import Rect

from ..scenes import BACKGROUND_COLOR, compute_max_abs_error, make_background, make_box_mark, make_sign_photo


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("finish", FINISHES)
def test_finish_removes_text(prediction_recorder, engine, finish):
    photo, expected, mark = make_sign_photo()
    tolerance = {"mtrnet": 8, "window": 16}[engine] if finish == "detail" else 1
    assert compute_max_abs_error(erase(photo, [mark], engine=engine, finish=finish).pixels, expected) <= tolerance
    if finish != "solid":
        prediction_recorder.assert_network_removed_text()


def test_fill_continues_edge_through_mark():
    expected = make_background(400, 200)
    cv2.fillPoly(expected, [np.array([(0, 0), (230, 0), (170, 200), (0, 200)])], (90, 150, 210), cv2.LINE_AA)
    pixels = expected.copy()
    mark = make_box_mark(draw_text(pixels, render_text("555-0142", 30), 100, 85, (10, 10, 10)))
    assert np.abs(erase(Photo(pixels), [mark]).pixels.astype(int) - expected)[mark.bounds.slices].mean() < 1.5


def test_fill_continues_thin_line_through_mark():
    background = make_background(400, 200)
    cv2.line(background, (150, 0), (260, 200), (120, 90, 60), 2, cv2.LINE_AA)
    pixels = background.copy()
    mark = make_box_mark(draw_text(pixels, render_text("555-0142", 30), 100, 85))
    line_mask = (background[..., 0] < 140) & (rasterize_marks([mark], Rect(0, 0, 400, 200)) > 0)
    assert erase(Photo(pixels), [mark]).pixels[line_mask][:, 0].mean() < 155


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("content", ["logo", "qr"])
def test_erase_removes_logo_and_qr_code(engine, content):
    pixels = make_background(300, 260)
    if content == "logo":
        cv2.circle(pixels, (150, 130), 44, (200, 30, 30), -1, cv2.LINE_AA)
    else:
        qr_code = cv2.QRCodeEncoder.create().encode("secret")
        pixels[80:180, 100:200] = cv2.resize(qr_code, (100, 100), interpolation=cv2.INTER_NEAREST)[..., None]
    erased = erase(Photo(pixels), [Mark.box(98, 78, 104, 104)], engine=engine).pixels
    assert compute_max_abs_error(erased, BACKGROUND_COLOR) <= 6


@pytest.mark.parametrize("noise", [2, 8])
def test_fill_matches_background_grain(noise):
    photo, expected, mark = make_sign_photo(noise=noise, height=40, position=(70, 80))
    erased = erase(photo, [mark]).pixels
    assert 0.75 < compute_fine_detail(erased, mark.bounds) / compute_fine_detail(expected, mark.bounds) < 1.3


@pytest.mark.parametrize("width", [12, 24, 90])
def test_erase_leaves_no_tint_under_filled_rectangle(width):
    pixels, rect = make_background(200, 140), Rect(40, 30, 40 + width, 30 + 2 * width // 3)
    pixels[rect.slices] = 0
    assert compute_max_abs_error(erase(Photo(pixels), [make_box_mark(rect, 0)]).pixels, BACKGROUND_COLOR) <= 5


def test_fill_does_not_copy_wall_texture_onto_smooth_sign():
    pixels = make_background(400, 200, noise=30, color=(150, 80, 60))
    pixels[68:128, 75:320] = BACKGROUND_COLOR
    text_rect = draw_text(pixels, render_text("555-0142", 30), 100, 83)
    assert compute_fine_detail(erase(Photo(pixels), [make_box_mark(text_rect)]).pixels, text_rect) < 1


@pytest.mark.parametrize("engine", ENGINES)
def test_fill_tint_error_is_at_most_one_level(engine):
    assert max(compute_tint_errors(BenchmarkConfig(engine=engine)).values()) <= 1


def test_erase_outperforms_telea_on_real_pairs(shared_directory):
    *_, score_line, outside_changes_line = measure_quality(BenchmarkConfig((shared_directory / "eval/pairs",)))
    assert float(score_line.split(", ")[2].split()[0]) >= 6
    assert outside_changes_line.endswith(": 0")
