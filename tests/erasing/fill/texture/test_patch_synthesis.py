"""Patch synthesis restores patterns to a private fill, and never copies text."""

import cv2
import numpy as np
import pytest

from tests.erasing.fill.helpers import draw_and_erase_text, make_brick_background
from tests.scenes import compute_max_abs_error, make_background, make_box_mark
from texterase_gui import Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.benchmarks.quality import compute_fine_detail
from texterase_gui.utils.image_ops import blur_image
from texterase_gui.utils.rect import Rect


def test_patch_synthesis_continues_periodic_pattern():
    background, errors = make_brick_background(), []
    for position in (200, 150), (190, 140), (210, 157), (183, 163):  # the error varies threefold with the position
        erased, rect = draw_and_erase_text(background, 50, position)
        assert 0.8 < compute_fine_detail(erased, rect) / compute_fine_detail(background, rect) < 1.2
        errors.append(np.abs(erased.astype(int) - background)[rect.slices].mean())
    assert np.mean(errors) < 6.5


def test_patch_synthesis_is_skipped_on_third_attempt():
    first_attempt, rect = draw_and_erase_text(make_brick_background(), 50, (200, 150))
    third_attempt, _ = draw_and_erase_text(make_brick_background(), 50, (200, 150), attempt=2)
    assert compute_fine_detail(third_attempt, rect) < 0.9 * compute_fine_detail(first_attempt, rect)


@pytest.mark.parametrize(
    "convert_pixels",
    [
        pytest.param(lambda pixels: pixels * np.uint16(257), id="16-bit"),
        pytest.param(lambda pixels: pixels[..., 1:2].copy(), id="gray"),
        pytest.param(lambda pixels: np.dstack([pixels, pixels[..., 0] | 255]), id="alpha"),
    ],
)
def test_patch_synthesis_supports_sample_format(convert_pixels):
    pixels = make_brick_background()
    rect = draw_text(pixels, render_text("555-0142", 50), 200, 150)
    expected = convert_pixels(make_brick_background())
    erased = erase(Photo(convert_pixels(pixels)), [make_box_mark(rect, 6)]).photo
    assert np.abs(erased.samples.astype(int) - expected)[rect.slices].mean() < 10 * erased.max_value / 255


def test_patch_synthesis_leaves_fully_marked_plate_blank():
    pixels = make_background(400, 240, noise=1, color=(40, 45, 60))
    pixels[100:146, 100:300] = 235
    draw_text(pixels, render_text("AB12 CDE", 26), 110, 110)
    erased = erase(Photo(pixels), [make_box_mark(Rect(100, 100, 300, 146), 1)]).pixels
    assert compute_max_abs_error(erased[104:142, 104:296], 235) <= 16


@pytest.mark.parametrize("contrast", [200, 400])
def test_patch_synthesis_does_not_classify_coarse_texture_as_plate(contrast):
    texture = blur_image(np.random.default_rng(1).normal(0, contrast, (240, 420, 1)), 1.5)
    background = cv2.convertScaleAbs((make_background(420, 240, color=(130, 140, 100)) + texture).clip(0))
    pixels = background.copy()
    rect = draw_text(pixels, render_text("352", 36), 150, 100, (255, 255, 255))
    erased = erase(Photo(pixels), [make_box_mark(rect, 3)]).pixels
    assert compute_fine_detail(erased, rect) > 0.5 * compute_fine_detail(background, rect)


def test_patch_synthesis_does_not_copy_text_from_other_marks():
    pixels, green = make_brick_background(), (0, 255, 0)
    rects = [draw_text(pixels, render_text("555-0142", 40), 200, top, green) for top in (90, 160, 230)]
    result = erase(Photo(pixels), [make_box_mark(rect) for rect in rects])
    erased = result.pixels[Rect.from_union(rects).slices].astype(int)
    assert (erased[..., 1] - erased[..., 0]).max() < 30
