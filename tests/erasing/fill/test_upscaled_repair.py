"""Erasing text that is too small for the network at its native resolution."""

from tests.scenes import compute_max_abs_error, make_background, make_box_mark
from texterase_gui import Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text


def test_erase_preserves_color_of_small_label():
    pixels, label_color = make_background(200, 120, noise=1, color=(190, 195, 250)), (190, 40, 60)
    pixels[50:63, 60:116] = label_color
    rect = draw_text(pixels, render_text("VENUES", 8), 66, 52, (250, 240, 240))
    erased = erase(Photo(pixels), [make_box_mark(rect, 1)]).pixels
    assert compute_max_abs_error(erased[54:59, 68:108], label_color) <= 32
