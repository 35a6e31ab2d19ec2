"""Validation accepts a correct prediction."""

import cv2

from tests.scenes import compute_max_abs_error, make_background, make_box_mark
from texterase_gui import Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text


def test_validation_does_not_classify_blank_sign_as_remaining_text():
    pixels, sign_color = make_background(300, 200, noise=3, color=(30, 60, 90)), (250, 230, 60)
    cv2.line(pixels, (80, 100), (220, 100), sign_color, 22, cv2.LINE_AA)
    rect = draw_text(pixels, render_text("Harbour grill", 13), 95, 93, (20, 110, 60))
    erased = erase(Photo(pixels), [make_box_mark(rect)]).pixels
    assert compute_max_abs_error(erased[96:104, 100:190], sign_color) <= 24
