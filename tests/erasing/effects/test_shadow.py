"""The soft shadow of marked letters is removed, and other content near them is preserved."""

import numpy as np
import pytest

from texterase_gui import Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.constants import ENGINES
from texterase_gui.utils.image_ops import blur_image
from texterase_gui.utils.rect import Rect

from ...scenes import make_box_mark

BACKGROUND_LEVEL = 190


def make_shadow_image(text_color=(255, 255, 255)):
    """Return the pixels of text with a soft drop shadow, and a box mark around the text."""
    text_layer = np.zeros((300, 620, 3), np.uint8)
    text_rect = draw_text(text_layer, render_text("555-0142", 60), 120, 110, np.full(3, 255))
    coverage = text_layer / np.float32(255)
    illumination = 1 - 0.6 * blur_image(np.roll(coverage, 7, (0, 1)), 7)
    pixels = BACKGROUND_LEVEL * illumination * (1 - coverage) + coverage * text_color
    return np.rint(pixels).astype(np.uint8), make_box_mark(text_rect, 0)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("finish", "text_color"), [("private", (255, 255, 255)), ("solid", (200, 0, 0))])
def test_erase_removes_soft_shadow(engine, finish, text_color):
    pixels, mark = make_shadow_image(text_color)
    erased = erase(Photo(pixels), [mark], engine=engine, finish=finish).pixels
    assert np.abs(erased.astype(float) - BACKGROUND_LEVEL).max() <= 1


@pytest.mark.parametrize("underline_level", [40, 250])
def test_erase_preserves_underline_inside_shadow(underline_level):
    pixels, mark = make_shadow_image()
    underline = Rect(mark.bounds.left, mark.bounds.bottom + 22, mark.bounds.right, mark.bounds.bottom + 26)
    pixels[underline.slices] = underline_level
    assert (erase(Photo(pixels), [mark]).pixels[underline.slices] == underline_level).all()


def test_erase_leaves_no_shadow_residual_on_textured_background():
    pixels, mark = make_shadow_image((200, 0, 0))
    texture = 1 + 0.5 * blur_image(np.random.default_rng(0).standard_normal((*pixels.shape[:2], 1)), 2)
    erased = erase(Photo((pixels * texture).clip(0, 255).astype(np.uint8)), [mark]).pixels
    assert abs((erased - BACKGROUND_LEVEL * texture)[mark.bounds.slices].mean()) < 6
