from copy import replace

from tests.marks.strategies import SQUARE_POLYGON
from texterase_gui import Mark
from texterase_gui.marks.editing import Hit, delete_point, hit_test, insert_point


def test_hit_test_prefers_handle_then_edge_then_smallest_interior():
    marks = [SQUARE_POLYGON, Mark.box(0, 0, 100, 80)]
    points = (51, 11), (30, 49), (30, 30), (80, 70), (110, 85)
    hits = [hit_test(marks, point, 3, selected_index=0) for point in points]
    assert hits == [Hit(0, handle_index=1), Hit(0, edge_index=2), Hit(0), Hit(1), None]


def test_insert_and_delete_point_reindex_smooth_points():
    mark = replace(SQUARE_POLYGON, smooth=frozenset({3}))
    edited_mark = insert_point(mark, 0, (30, 5))
    assert edited_mark.smooth == {4}
    assert delete_point(edited_mark, 1) == mark
