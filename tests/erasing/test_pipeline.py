"""Erasing text of any size and angle, with marks of any shape."""

from copy import replace

import cv2
import numpy as np
import pytest

from texterase_gui import Mark, Photo, Shape, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.constants import ENGINES, FINISHES
from texterase_gui.erasing.mask.tasks import plan_tasks
from texterase_gui.erasing.pipeline import erase_tasks
from texterase_gui.utils.progress import ignore_progress
from texterase_gui.utils.rect import Rect

from ..scenes import BACKGROUND_COLOR, compute_max_abs_error, make_background, make_box_mark, make_sign_photo

FALLBACK_SOLID_COLOR = (128, 128, 128)  # used when no pixel lies outside the mark


def make_rotated_box_mark(pixels):
    """Return the smallest rotated rectangle around the pixels that differ from `BACKGROUND_COLOR`."""
    text_points = np.argwhere((pixels != BACKGROUND_COLOR).any(2))[:, ::-1].astype(np.float32)
    return Mark.polygon(cv2.boxPoints(cv2.minAreaRect(text_points)) + 0.5)


def test_whole_image_pass_removes_text(prediction_recorder):
    photo, expected, mark = make_sign_photo()
    assert compute_max_abs_error(erase(photo, [mark], whole_image=True).pixels, expected) <= 2
    prediction_recorder.assert_network_removed_text()


@pytest.mark.parametrize("height", [8, 14, 60, 400, 2000])
def test_erase_removes_text_of_any_height(prediction_recorder, height):
    size, offset = (3 * height + 40, 2 * height + 40), height // 2 + 10
    photo, expected, mark = make_sign_photo("48", height, size=size, position=(offset, offset))
    assert compute_max_abs_error(erase(photo, [mark]).pixels, expected) <= 2
    prediction_recorder.assert_network_removed_text()


@pytest.mark.parametrize("angle", [30, 90, 160])
def test_erase_removes_text_at_any_angle(prediction_recorder, angle):
    pixels = make_background(360, 360)
    draw_text(pixels, render_text("555-0142", 28, angle), 60, 60)
    assert compute_max_abs_error(erase(Photo(pixels), [make_rotated_box_mark(pixels)]).pixels, BACKGROUND_COLOR) <= 2
    prediction_recorder.assert_network_removed_text()


def test_erase_removes_paragraph_of_mixed_sizes_under_one_box(prediction_recorder):
    pixels = make_background(700, 460)
    line_rects = [
        draw_text(pixels, render_text("Call 555-0142 now", height), 60, top)
        for height, top in ((44, 60), (24, 130), (24, 170), (12, 215), (12, 240), (32, 280))
    ]
    mark = make_box_mark(Rect.from_union(line_rects), 6)
    assert compute_max_abs_error(erase(Photo(pixels), [mark]).pixels, BACKGROUND_COLOR) <= 3
    prediction_recorder.assert_network_removed_text()


def test_erase_leaves_no_seams_between_tiles_of_long_diagonal_line(prediction_recorder):
    pixels = make_background(1700, 1000)
    draw_text(pixels, render_text("555-0142 " * 16, 18, 30), 40, 40)
    assert compute_max_abs_error(erase(Photo(pixels), [make_rotated_box_mark(pixels)]).pixels, BACKGROUND_COLOR) <= 2
    prediction_recorder.assert_network_removed_text()


def test_erase_removes_small_word_under_wide_brush():
    """The crop is scaled for the brush, so the word is too small for the network and the later steps remove it."""
    photo, expected, _ = make_sign_photo("Sale", 12, position=(180, 95))
    mark = Mark(Shape.BRUSH, ((170, 100), (230, 100)), 130)
    assert compute_max_abs_error(erase(photo, [mark]).pixels, expected) <= 2


def test_erase_removes_text_clipped_by_photo_border(prediction_recorder):
    photo, expected, _ = make_sign_photo(height=40)
    cropped_photo = Photo(photo.pixels[95:, 110:].copy())
    assert compute_max_abs_error(erase(cropped_photo, [Mark.box(-30, -30, 290, 60)]).pixels, expected[95:, 110:]) <= 2
    prediction_recorder.assert_network_removed_text()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("finish", FINISHES)
@pytest.mark.parametrize("size", [(1, 1), (3, 200), (300, 120)])
def test_mark_over_entire_photo_of_any_size_gives_expected_color(engine, finish, size):
    noise = 3
    photo = Photo(make_background(*size, noise))
    result = erase(photo, [Mark.box(-5, -5, 999, 999)], engine=engine, finish=finish)
    (patch,) = result.patches
    assert (result.pixels.shape, result.pixels.dtype) == (photo.pixels.shape, photo.dtype)
    assert patch.rect == photo.rect
    assert finish == "detail" or (patch.opacity == 255).all()
    if finish == "solid":
        assert (result.pixels == FALLBACK_SOLID_COLOR).all()
    else:
        assert np.abs(result.pixels.mean((0, 1)) - BACKGROUND_COLOR).max() < 1
        assert compute_max_abs_error(result.pixels, BACKGROUND_COLOR) <= 5 * noise


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("finish", ["private", "detail"])
def test_mark_over_entire_photo_removes_text(prediction_recorder, engine, finish):
    photo, expected, _ = make_sign_photo()
    erased = erase(photo, [Mark.box(0, 0, 400, 200)], engine=engine, finish=finish).pixels
    assert compute_max_abs_error(erased, expected) <= 6
    prediction_recorder.assert_network_removed_text()


def test_erase_is_deterministic_and_each_attempt_differs():
    photo, _, mark = make_sign_photo(noise=5)
    first, repeated, *others = (erase(photo, [replace(mark, attempt=attempt)]).pixels for attempt in (0, 0, 1, 2))
    assert (first == repeated).all()
    assert all((first != other).any() for other in others)


def test_concurrent_tasks_match_sequential_tasks():
    pixels = make_background(600, 400, noise=5)
    marks = [make_box_mark(draw_text(pixels, render_text("555-0142", 30), 90, top)) for top in (40, 170, 300)]
    sequential, concurrent = (
        erase_tasks(Photo(pixels), plan_tasks(marks), ignore_progress, thread_count=thread_count)
        for thread_count in (1, 3)
    )
    assert all((first.samples == second.samples).all() for first, second in zip(sequential, concurrent, strict=True))
