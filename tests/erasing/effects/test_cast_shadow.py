"""A shadow that extends beyond the grown mark is erased on any background."""

import numpy as np
import pytest

from texterase_gui import Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.erasing.mask.tasks import get_ringing_radius
from texterase_gui.utils.image_ops import blur_image

from ...scenes import make_box_mark


def make_shadowed_photo(texture_amplitude, shadow_opacity, offset=(24, 14)):
    """Return the photo, its background, the shadow's coverage and a mark around the glyphs only."""
    canvas = np.zeros((280, 620, 3), np.uint8)
    rect = draw_text(canvas, render_text("555-0142", 60), 110, 90, np.full(3, 255))
    coverage = canvas / np.float32(255)
    noise = np.random.default_rng(0).standard_normal((280, 620, 1)).astype(np.float32)
    background = 170 + texture_amplitude * 7 * blur_image(noise, 2)
    shadow = blur_image(np.roll(coverage, offset, (0, 1)), 4)
    pixels = background * (1 - shadow_opacity * shadow) * (1 - coverage) + 255 * coverage
    return Photo(np.rint(pixels).clip(0, 255).astype(np.uint8)), background, shadow[..., 0], make_box_mark(rect, 0)


@pytest.mark.parametrize("offset", [(24, 14), (-20, 5)])
@pytest.mark.parametrize("texture_amplitude", [0, 10])
def test_long_shadow_is_erased(texture_amplitude, offset):
    photo, background, shadow, mark = make_shadowed_photo(texture_amplitude, 0.7, offset)
    outer_shadow_mask = shadow > 0.5
    outer_shadow_mask[mark.bounds.expand(10).slices] = False
    assert (photo.pixels - background)[outer_shadow_mask].mean() < -50
    assert abs((erase(photo, [mark]).pixels - background)[outer_shadow_mask].mean()) < 4


def test_text_without_shadow_changes_nothing_beyond_ringing_radius():
    photo, _, _, mark = make_shadowed_photo(10, 0)
    changed_mask = (erase(photo, [mark]).pixels != photo.pixels).any(2)
    changed_mask[mark.bounds.expand(get_ringing_radius(mark)).slices] = False
    assert not changed_mask.any()
