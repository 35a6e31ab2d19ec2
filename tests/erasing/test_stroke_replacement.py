"""The detail finish keeps the real background between the strokes, and recovers it under translucent text."""

from copy import replace

import cv2
import numpy as np
import pytest

from texterase_gui import Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.utils.image_ops import blur_image, dilate_image

from ..scenes import make_box_mark


def make_textured_background(height=240, width=520):
    """Return a random texture, which cannot be predicted from its surroundings."""
    noise = np.random.default_rng(0).standard_normal((height, width, 3)).astype(np.float32)
    gray_noise = noise[..., :1]
    texture = 70 * blur_image(gray_noise, 1.5) + 200 * blur_image(gray_noise, 6) + 60 * blur_image(noise, 4)
    return np.add(texture, (110, 100, 80)).clip(0, 255).astype(np.uint8)


def draw_overlay(background, color, opacity, text="555-0142", top=90):
    """Return the photo's pixels, the coverage of its text, and a mark around the text."""
    canvas = np.zeros_like(background)
    rect = draw_text(canvas, render_text(text, 50), 90, top, np.full(3, 255))
    alpha = canvas / 255 * opacity
    return np.rint(background * (1 - alpha) + alpha * color).astype(np.uint8), canvas[..., 0], make_box_mark(rect, 3)


def compute_mean_error(pixels, expected, mask):
    return np.abs(pixels.astype(float) - expected)[mask].mean()


@pytest.mark.parametrize(("color", "opacity"), [(255, 0.35), (255, 0.65), (0, 0.5)])
def test_detail_recovers_texture_under_translucent_text(color, opacity):
    background = make_textured_background()
    pixels, coverage, mark = draw_overlay(background, color, opacity)
    detail_error, private_error = (
        compute_mean_error(erase(Photo(pixels), [mark], finish=finish).pixels, background, coverage == 255)
        for finish in ("detail", "private")
    )
    assert detail_error < 0.4 * private_error


@pytest.mark.parametrize("color", [(255, 255, 255), (255, 140, 0), (10, 10, 10)])
def test_detail_removes_opaque_strokes_and_preserves_pixels_between_them(color):
    background = make_textured_background()
    pixels, coverage, mark = draw_overlay(background, color, 1)
    erased = erase(Photo(pixels), [mark], finish="detail").pixels
    between_mask = np.zeros(coverage.shape, bool)
    between_mask[mark.bounds.slices] = dilate_image(coverage, 3)[mark.bounds.slices] == 0
    assert compute_mean_error(erased, background, between_mask) < 1
    assert abs((erased.astype(float) - background)[coverage == 255].mean(0)).max() < 6


@pytest.mark.parametrize("sample_format", ["16-bit", "gray", "alpha"])
def test_detail_unblends_in_every_sample_format(sample_format):
    background = make_textured_background()
    pixels, coverage, mark = draw_overlay(background, 255, 0.5)
    convert = {
        "16-bit": lambda image: image * np.uint16(257),
        "gray": lambda image: cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)[..., None],
        "alpha": lambda image: np.dstack([image, np.full(image.shape[:2], 200, np.uint8)]),
    }[sample_format]
    erased = erase(Photo(convert(pixels)), [mark], finish="detail").photo
    assert compute_mean_error(erased.samples, convert(background), coverage == 255) < 6 * erased.max_value / 255
    assert sample_format != "alpha" or (erased.samples[..., 3] == 200).all()


def test_detail_mark_does_not_restore_text_of_adjacent_mark():
    background = make_textured_background()
    pixels, first_coverage, first_mark = draw_overlay(background, (0, 255, 0), 1, top=60)
    pixels, second_coverage, second_mark = draw_overlay(pixels, (0, 255, 0), 1, top=116)
    marks = [first_mark, replace(second_mark, attempt=3)]  # Different attempts are separate tasks.
    erased = erase(Photo(pixels), marks, finish="detail").pixels.astype(int)
    assert (erased[..., 1] - erased[..., 0])[(first_coverage | second_coverage) > 0].max() < 60
