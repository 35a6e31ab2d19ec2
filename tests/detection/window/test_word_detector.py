"""Erasing with the window engine and no marks."""

import numpy as np
import pytest

from texterase_gui import Mark, Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.detection.window.word_detector import detect_all_words
from texterase_gui.inference.loading import load_window_engine
from texterase_gui.marks.raster import compute_overlap_fraction
from texterase_gui.utils.progress import ignore_progress

from ...scenes import BACKGROUND_COLOR, compute_max_abs_error, make_background


def test_window_engine_erases_small_and_large_text_and_preserves_background():
    expected = make_background(1000, 800, noise=1)
    pixels = expected.copy()
    word_rects = [
        draw_text(pixels, render_text("Harbour 42", 16), 60, 50),
        draw_text(pixels, render_text("SALE", 150), 200, 250),
    ]
    erased = erase(Photo(pixels), engine="window").pixels
    assert all(compute_max_abs_error(erased[rect.slices], expected[rect.slices]) < 20 for rect in word_rects)
    assert (erased[600:] == pixels[600:]).all()


def test_window_engine_preserves_row_of_building_windows_near_text():
    pixels = make_background(640, 400, noise=1)
    for left in range(120, 420, 30):
        pixels[250:280, left : left + 22] = 245
        for x, y in np.ndindex(2, 2):
            pixels[253 + 13 * y : 264 + 13 * y, left + 2 + 10 * x : left + 10 + 10 * x] = 50
    word_rect = draw_text(pixels, render_text("Harbour 42", 30), 120, 100)
    erased = erase(Photo(pixels), engine="window").pixels
    assert compute_max_abs_error(erased[word_rect.slices], BACKGROUND_COLOR) < 20
    assert (erased[200:] == pixels[200:]).all()


@pytest.mark.parametrize(("text", "height"), [("B", 44), ("4", 44), ("M", 26), ("Jumping", 50)])
def test_detected_marks_cover_whole_letters(text, height):
    pixels, text_mask = make_background(500, 300), render_text(text, height)
    rect = draw_text(pixels, text_mask, 100, 120)
    marks = detect_all_words(Photo(pixels), load_window_engine(), ignore_progress)
    assert compute_overlap_fraction(Mark.from_mask(text_mask > 127, rect.left, rect.top), marks) == 1
