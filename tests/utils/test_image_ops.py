import numpy as np
import pytest

from texterase_gui.utils.image_ops import build_pyramid


@pytest.mark.parametrize(
    ("limits", "expected_shapes"),
    [
        ({}, [(5, 40), (3, 20), (2, 10), (1, 5)]),
        ({"min_short_side": 5}, [(5, 40), (3, 20)]),
        ({"min_long_side": 20}, [(5, 40), (3, 20), (2, 10)]),
        ({"min_long_side": 41}, [(5, 40)]),
    ],
)
def test_build_pyramid_ends_at_first_level_below_limit(limits, expected_shapes):
    levels = build_pyramid(np.zeros((5, 40, 1), np.uint8), **limits)
    assert [level.shape[:2] for level in levels] == expected_shapes
