import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.marks.strategies import PHOTO_RECT, mark_strategy, point_strategy
from texterase_gui import Mark, Marks, Shape, TexteraseError, load_marks, save_marks
from texterase_gui.marks.raster import convert_mask_to_marks, rasterize_marks
from texterase_gui.utils.rect import Rect

VALID_CONTENT = {
    "shapes": [{"label": "街", "points": [[1, 2], [30, 20]], "shape_type": "rectangle"}],
    "imageWidth": 60,
    "imageHeight": 40,
}
json_value_strategy = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=4),
    lambda children: st.lists(children, max_size=3),
    max_leaves=6,
)


@given(st.lists(mark_strategy, max_size=4))
def test_marks_round_trip_through_file(tmp_path_factory, marks):
    path = tmp_path_factory.mktemp("marks") / "a.json"
    save_marks(Marks(tuple(marks), (120, 90)), path)
    assert load_marks(path) == Marks(tuple(marks), (120, 90))


@given(st.integers(0, 1000))
def test_mask_round_trips_through_marks_and_file(tmp_path_factory, seed):
    mask, path = np.random.default_rng(seed).random((12, 15)) < 0.5, tmp_path_factory.mktemp("marks") / "a.json"
    save_marks(Marks(tuple(convert_mask_to_marks(mask))), path)
    assert (rasterize_marks(load_marks(path), Rect(0, 0, 15, 12)) == mask).all()


def test_save_marks_writes_documented_keys(tmp_path):
    points = (0, 0), (9, 0), (9, 9)
    settings = {"subtract": True, "engine": "window", "whole_image": True, "finish": "solid", "growth": 3, "attempt": 2}
    marks = Mark(Shape.BAND, points, width=4, **settings), Mark(Shape.POLYGON, points, smooth=frozenset({1}))
    save_marks(Marks(marks), path := tmp_path / "a.json")
    content = json.loads(path.read_text())
    assert content["texterase"] == {"version": 1}
    assert [shape["texterase"] for shape in content["shapes"]] == [
        {"width": 4, "curved": True, **settings},
        {"smooth": [1]},
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_load_marks_accepts_windows_encodings_and_line_endings(tmp_path, encoding):
    path = tmp_path / "a.json"
    path.write_bytes(json.dumps(VALID_CONTENT, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode(encoding))
    assert load_marks(path) == Marks((Mark(Shape.BOX, ((1, 2), (30, 20)), label="街"),), (60, 40))


def test_load_marks_fills_labelme_circle(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(json.dumps({"shapes": [{"points": [[50, 40], [70, 40]], "shape_type": "circle"}]}))
    assert rasterize_marks(load_marks(path), PHOTO_RECT).sum() == pytest.approx(np.pi * 20**2, rel=0.06)


def test_load_marks_converts_degenerate_polygons_to_brush_strokes(tmp_path):
    polygons = [{"points": points, "shape_type": "polygon"} for points in ([[5, 5], [40, 9]], [[7, 8]], [])]
    (path := tmp_path / "a.json").write_text(json.dumps({"shapes": polygons + VALID_CONTENT["shapes"]}))
    assert list(load_marks(path)) == [
        Mark(Shape.BRUSH, ((5, 5), (40, 9)), 10),
        Mark(Shape.BRUSH, ((7, 8),), 10),
        Mark(Shape.BOX, ((1, 2), (30, 20)), label="街"),
    ]


@pytest.mark.parametrize(
    ("content", "expected_cause"),
    [
        ("", "Expecting value"),
        ("[]", "not a JSON object"),
        ("{}", "shapes"),
        ("[" * 100_000, "recursion"),
        ('{"shapes": [{"points": [[0, 0], [1, 1]]}]}', "at least 3 points"),
        ('{"shapes": [{"points": [[NaN, 0], [1, 1], [2, 0]]}]}', "shapes.0.points.0.0"),
        ('{"shapes": [{"points": [[1e30, 0], [1, 1], [2, 0]]}]}', "1000000"),
        (json.dumps({"shapes": [{"points": [[0, 0]] * 30_000}]}), "at most 20000"),
        ('{"shapes": [], "texterase": {"version": 99}}', "newer texterase"),
    ],
    ids=range(9),
)
def test_load_marks_error_names_file_and_cause(tmp_path, content, expected_cause):
    (path := tmp_path / "bad.json").write_text(content)
    with pytest.raises(TexteraseError, match=rf"bad\.json.*{expected_cause}"):
        load_marks(path)


@given(
    st.fixed_dictionaries(
        {"points": json_value_strategy | st.lists(point_strategy, max_size=4)},
        optional={
            "shape_type": json_value_strategy | st.sampled_from(["mask", "circle", "line", "rectangle"]),
            "mask": json_value_strategy,
            "texterase": st.dictionaries(st.sampled_from(["width", "smooth", "curved", "growth"]), json_value_strategy),
        },
    )
)
def test_arbitrary_shape_is_rejected_or_rasterizable(tmp_path_factory, shape):
    (path := tmp_path_factory.mktemp("fuzz") / "a.json").write_text(json.dumps({"shapes": [shape]}))
    with suppress(TexteraseError):
        assert rasterize_marks(load_marks(path), PHOTO_RECT).shape == (90, 120)
