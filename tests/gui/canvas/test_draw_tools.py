import pytest
from PySide6.QtCore import Qt

from texterase_gui import Shape

from ...scenes import BACKGROUND_COLOR, compute_max_abs_error
from ..editor import NO_MODIFIER
from . import gestures
from .gestures import POLYGON_CORNERS


@pytest.mark.parametrize(
    ("draw_mark", "expected_shape"),
    [
        (gestures.draw_brush_stroke, Shape.BRUSH),
        (gestures.draw_box, Shape.BOX),
        (gestures.draw_polygon, Shape.POLYGON),
        (gestures.draw_four_point_band, Shape.BAND),
        (gestures.draw_three_point_band, Shape.BAND),
    ],
)
def test_tool_creates_one_mark_that_enter_erases(editor, draw_mark, expected_shape):
    draw_mark(editor)
    assert [mark.shape for mark in editor.marks] == [expected_shape]
    assert not editor.is_erased
    editor.press_keys("Return")
    editor.wait_until_idle()
    assert editor.is_erased


def test_polygon_tool_smooths_point_on_shift_or_drag_and_removes_point_on_backspace(editor):
    editor.press_keys("L")
    editor.click(POLYGON_CORNERS[0], (10, 10))
    editor.press_keys("Backspace")
    editor.click(POLYGON_CORNERS[1], modifiers=Qt.KeyboardModifier.ShiftModifier)
    editor.drag(POLYGON_CORNERS[2], (340, 140))
    editor.click(POLYGON_CORNERS[3])
    editor.press_keys("Return")
    assert len(editor.marks[0].points) == 4
    assert editor.marks[0].smooth == {1, 2}


def test_escape_discards_draft_polygon(editor):
    editor.press_keys("L")
    editor.click(*POLYGON_CORNERS[:3])
    editor.press_keys("Esc Return")
    assert editor.marks == ()


@pytest.mark.parametrize(
    ("tool_shortcut", "modifiers"),
    [("E", NO_MODIFIER), ("B", Qt.KeyboardModifier.AltModifier)],
    ids=["subtract_tool", "brush_with_alt"],
)
def test_subtractive_stroke_restores_original_pixels(editor, tool_shortcut, modifiers):
    original_pixels = editor.preview
    editor.erase_text()
    editor.press_keys(tool_shortcut)
    editor.drag((104, 60), (104, 130), modifiers=modifiers)
    editor.wait_until_idle()
    assert (editor.preview[:, 98:110] == original_pixels[:, 98:110]).all()
    assert compute_max_abs_error(editor.preview[:, 150:], BACKGROUND_COLOR) <= 8
