"""The glow of marked letters is removed, and other light is preserved."""

from copy import replace

import numpy as np
import pytest

from texterase_gui import Mark, Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.constants import ENGINES
from texterase_gui.erasing.mask.tasks import GLOW_RADIUS_FACTOR, get_max_change_radius
from texterase_gui.utils.image_ops import blur_image
from texterase_gui.utils.rect import Rect

from ...scenes import make_box_mark

DARK_COLOR = (30, 20, 50)


def make_glow_photo(*lines, size=(520, 260), noise=0.0):
    """Return a photo of glowing `lines`, each `(text, left, top)`, and a box mark for each."""
    text_layer = np.zeros((*size[::-1], 3), np.uint8)
    text_color = np.array([200, 190, 120])
    rects = [draw_text(text_layer, render_text(text, 40), left, top, text_color) for text, left, top in lines]
    float_layer = text_layer.astype(np.float32)
    light = text_layer + 0.3 * blur_image(float_layer, 7) + 0.1 * blur_image(float_layer, 14)
    pixels = DARK_COLOR + light + np.random.default_rng(0).normal(0, noise, (*size[::-1], 1))
    return Photo(np.rint(pixels).clip(0, 255).astype(np.uint8)), [make_box_mark(rect, 0) for rect in rects]


def compute_residual_glow(pixels):
    return np.abs(blur_image(pixels.astype(np.float32), 4) - DARK_COLOR).max()


def has_changes_beyond_max_radius(photo, mark):
    changed_mask = (erase(photo, [mark]).pixels != photo.pixels).any(2)
    changed_mask[mark.bounds.expand(get_max_change_radius(mark, has_subsampled_chroma=False)).slices] = False
    return changed_mask.any()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("finish", ["private", "solid"])
def test_erase_removes_glow(engine, finish):
    photo, marks = make_glow_photo(("555-0142", 120, 110))
    assert compute_residual_glow(erase(photo, marks, engine=engine, finish=finish).pixels) < 1.5


def test_glow_removal_preserves_noise_and_pixels_beyond_glow_radius():
    photo, (mark,) = make_glow_photo(("555-0142", 120, 110), noise=2)
    erased, rect = erase(photo, [mark]).pixels, mark.bounds
    assert compute_residual_glow(erased) < 2
    assert 1.6 < erased[rect.bottom + 14 : rect.bottom + 30, rect.left : rect.right, 0].std() < 2.4
    changed_mask = (erased != photo.pixels).any(2)
    changed_mask[rect.expand(round(GLOW_RADIUS_FACTOR * rect.height)).slices] = False
    assert not changed_mask.any()


@pytest.mark.parametrize("sample_format", ["gray", "16-bit", "alpha"])
def test_glow_removal_supports_every_sample_format(sample_format):
    photo, (mark,) = make_glow_photo(("555-0142", 4, 3))  # in a corner, so that the photo clips the glow
    pixels = photo.pixels
    samples = {
        "gray": pixels[..., :1].copy(),
        "16-bit": pixels * np.uint16(257),
        "alpha": np.dstack([pixels, np.full_like(pixels[..., 0], 255)]),
    }[sample_format]
    erased = erase(Photo(samples), [mark]).photo
    assert np.abs(erased.pixels[..., 0] * (255 / erased.max_value) - DARK_COLOR[0]).max() < 3
    assert sample_format != "alpha" or (erased.samples[..., 3] == 255).all()


def test_glow_removal_does_not_restore_text_of_neighboring_mark():
    photo, marks = make_glow_photo(("555-0142", 120, 70), ("867-5309", 130, 140))
    result = erase(photo, marks)
    assert len(result.patches) == 2
    assert compute_residual_glow(result.pixels) < 3


def test_glow_removal_preserves_glow_of_unmarked_line():
    photo, (mark, other_line_mark) = make_glow_photo(("555-0142", 120, 70), ("OPEN LATE", 110, 140))
    expected = make_glow_photo(("OPEN LATE", 110, 140))[0].pixels.astype(int)
    assert np.abs(erase(photo, [mark]).pixels - expected)[other_line_mark.bounds.expand(8).slices].mean() < 1


def test_glow_removal_preserves_subtracted_area():
    photo, (mark,) = make_glow_photo(("555-0142", 120, 110))
    subtractive_mark = replace(Mark.box(150, mark.bounds.bottom + 19, 100, 20), subtract=True)
    assert (erase(photo, [mark]).pixels != photo.pixels)[subtractive_mark.bounds.slices].any()
    assert (erase(photo, [mark, subtractive_mark]).pixels == photo.pixels)[subtractive_mark.bounds.slices].all()


@pytest.mark.parametrize("settings", [{"growth": 10}, {"finish": "detail"}])
def test_explicit_growth_and_detail_finish_disable_glow_removal(settings):
    photo, (mark,) = make_glow_photo(("555-0142", 120, 110))
    assert has_changes_beyond_max_radius(photo, mark)
    assert not has_changes_beyond_max_radius(photo, replace(mark, **settings))


@pytest.mark.parametrize("sigma", [0.7, 8, 20])
def test_glow_removal_ignores_backlit_panel_and_spotlight(sigma):
    panel = np.zeros((260, 520, 3), np.float32)
    panel[Rect(115, 105, 345, 155).slices] = 50
    pixels = (DARK_COLOR + blur_image(panel, sigma)).astype(np.uint8)
    text_rect = draw_text(pixels, render_text("555-0142", 40), 120, 110, np.full(3, 250))
    assert not has_changes_beyond_max_radius(Photo(pixels), make_box_mark(text_rect, 0))
