"""On a plain sign, the result does not depend on the text under the mark."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from texterase_gui import Mark, Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.constants import ENGINES

from ...scenes import make_background

MARK = Mark.box(95, 80, 215, 40)
numbers = st.text("0123456789", min_size=4, max_size=7)


def erase_number(background, number, engine):
    pixels = background.copy()
    draw_text(pixels, render_text(number, 30), 100, 85)
    return erase(Photo(pixels), [MARK], engine=engine).pixels


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("is_framed", [False, True])
@settings(max_examples=5)
@given(first=numbers, second=numbers, noise=st.sampled_from([1, 3]))
def test_two_numbers_on_noisy_gradient_give_identical_pixels(engine, is_framed, first, second, noise):
    background = cv2.convertScaleAbs(make_background(400, 200, noise) + np.linspace(-15, 15, 400)[:, None])
    if is_framed:
        frame = make_background(400, 200, noise, color=(40, 60, 90))
        frame[68:132, 80:325] = background[68:132, 80:325]
        background = frame
    assert (erase_number(background, first, engine) == erase_number(background, second, engine)).all()


def test_panel_hidden_under_mark_keeps_its_color():
    background = make_background(400, 200, noise=1)
    background[80:120, 95:310] = 240, 240, 250
    assert np.abs(erase_number(background, "5550142", "mtrnet")[90:110, 110:290] - (240.0, 240, 250)).max() < 12
