"""Straight edges are interpolated across a private fill."""

import numpy as np

from tests.erasing.fill.helpers import draw_and_erase_text
from tests.scenes import make_background


def test_fill_continues_vertical_lines_of_text_color_across_mark():
    background = make_background(600, 300, noise=1)
    line_columns = np.array([190, 247, 262, 351])
    background[:, line_columns] = background[:, line_columns + 1] = 25
    erased, rect = draw_and_erase_text(background, 36, (170, 130))
    assert erased[rect.top : rect.bottom, line_columns].max() < 90
