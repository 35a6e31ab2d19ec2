"""Example marks, and Hypothesis strategies that generate marks in and around `PHOTO_RECT`."""

from dataclasses import replace

from hypothesis import strategies as st

from texterase_gui import Mark, Shape
from texterase_gui.utils.rect import Rect

PHOTO_RECT = Rect(0, 0, 120, 90)
SQUARE_POLYGON = Mark(Shape.POLYGON, ((10, 10), (50, 10), (50, 50), (10, 50)))

point_strategy = st.tuples(st.integers(-20, 140).map(float), st.integers(-20, 110).map(float))
_width_strategy = st.integers(1, 40).map(float)
shape_strategy = st.one_of(
    st.builds(Mark, st.just(Shape.BOX), st.tuples(point_strategy, point_strategy)),
    st.builds(
        Mark,
        st.just(Shape.POLYGON),
        st.lists(point_strategy, min_size=3, max_size=6).map(tuple),
        smooth=st.frozensets(st.integers(0, 2)),
    ),
    st.builds(Mark, st.just(Shape.BRUSH), st.lists(point_strategy, min_size=1, max_size=5).map(tuple), _width_strategy),
    st.builds(Mark, st.just(Shape.BAND), st.lists(point_strategy, min_size=2, max_size=4).map(tuple), _width_strategy),
)
mark_strategy = st.builds(
    replace,
    shape_strategy,
    subtract=st.sampled_from([False, False, True]),
    engine=st.sampled_from(["mtrnet", "window"]),
    finish=st.sampled_from(["private", "detail", "solid"]),
    growth=st.none() | st.integers(0, 12),
    attempt=st.integers(0, 2),
)
