"""Helpers for testing the fill on synthetic backgrounds."""

import copy

from tests.scenes import make_background, make_box_mark
from texterase_gui import Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text


def draw_and_erase_text(background, letter_height, position, **mark_fields):
    """Draw a phone number on a copy of `background` and erase it. Return the pixels and the text's rectangle."""
    pixels = background.copy()
    rect = draw_text(pixels, render_text("555-0142", letter_height), *position)
    return erase(Photo(pixels), [copy.replace(make_box_mark(rect, 6), **mark_fields)]).pixels, rect


def make_brick_background():
    background = make_background(720, 360, noise=2, color=(170, 90, 70))
    for row_index, top in enumerate(range(0, 360, 24)):
        background[top : top + 4] = 215
        for left in range(row_index % 2 * 24, 720, 48):
            background[top : top + 24, left : left + 4] = 215
    return background
