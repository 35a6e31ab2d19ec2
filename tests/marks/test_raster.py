from copy import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.marks.strategies import PHOTO_RECT, SQUARE_POLYGON, mark_strategy, shape_strategy
from texterase_gui import Mark, Marks, Shape
from texterase_gui.marks.raster import merge_mark_sets, rasterize_marks
from texterase_gui.utils.rect import Rect


def test_box_rasterizes_to_exact_pixel_range():
    expected = np.zeros((90, 120), np.uint8)
    expected[7:27, 5:15] = 1
    assert (rasterize_marks([Mark.box(5, 7, 10, 20)], PHOTO_RECT) == expected).all()


def test_subtractive_mark_affects_only_earlier_marks():
    subtractive_mark = replace(Mark.box(0, 0, 30, 90), subtract=True)
    mask = rasterize_marks([Mark.box(10, 0, 40, 10), subtractive_mark, Mark.box(10, 50, 40, 10)], PHOTO_RECT)
    assert (mask[5, 20], mask[5, 40], mask[55, 20]) == (0, 1, 1)


@given(shape_strategy, st.integers(0, 100), st.integers(0, 70))
def test_rasterization_is_independent_of_crop(mark, left, top):
    crop_rect = Rect(left, top, left + 20, top + 20)
    assert (rasterize_marks([mark], crop_rect) == rasterize_marks([mark], PHOTO_RECT)[crop_rect.slices]).all()


@given(st.lists(st.lists(mark_strategy, max_size=4), min_size=1, max_size=3))
def test_merged_mark_sets_cover_union_of_sets(mark_lists):
    mark_sets = [Marks(tuple(marks)) for marks in mark_lists]
    expected = np.any([rasterize_marks(marks, PHOTO_RECT) for marks in mark_sets], axis=0)
    assert (rasterize_marks(merge_mark_sets(mark_sets, PHOTO_RECT), PHOTO_RECT) == expected).all()


def test_three_point_band_follows_circular_arc():
    band = Mark(Shape.BAND, ((10, 70), (60, 20), (110, 70)), width=10)
    mask = rasterize_marks([band], PHOTO_RECT)
    angles = np.linspace(0.1, np.pi - 0.1, 30)
    assert mask[(70 - 50 * np.sin(angles)).astype(int), (60 + 50 * np.cos(angles)).astype(int)].all()
    assert not mask[45, 60]


def test_smooth_points_curve_polygon_edges_outward():
    smooth_polygon = replace(SQUARE_POLYGON, smooth=frozenset(range(4)))
    assert rasterize_marks([smooth_polygon], PHOTO_RECT)[5, 30] > rasterize_marks([SQUARE_POLYGON], PHOTO_RECT)[5, 30]
