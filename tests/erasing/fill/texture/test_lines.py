"""Long lines remain continuous through a private fill."""

import cv2

from tests.erasing.fill.helpers import draw_and_erase_text
from tests.scenes import compute_max_abs_error, make_background, make_box_mark
from texterase_gui import Photo, erase
from texterase_gui.benchmarks.drawing import draw_text, render_text


def test_fill_continues_curved_line_through_mark():
    background = make_background(400, 260)
    cv2.circle(background, (190, 290), 180, (110, 70, 50), 3, cv2.LINE_AA)
    erased, rect = draw_and_erase_text(background, 24, (120, 112))
    line_mask = background[rect.slices][..., 0] < 120
    assert line_mask.sum() > 200
    assert erased[rect.slices][line_mask][:, 0].mean() < 150


def test_fill_preserves_horizontal_line_between_two_marks():
    pixels, line_color = make_background(600, 300), (160, 30, 30)
    pixels[148:152, 40:560] = line_color
    marks = [make_box_mark(draw_text(pixels, render_text("555-0142", 60), 100, top)) for top in (76, 164)]
    assert compute_max_abs_error(erase(Photo(pixels), marks).pixels[149:151, 40:560], line_color) <= 16
