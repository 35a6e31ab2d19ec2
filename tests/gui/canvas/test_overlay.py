from PySide6.QtTest import QTest

from ...scenes import BACKGROUND_COLOR, compute_max_abs_error
from ..editor import LEFT_BUTTON, NO_MODIFIER


def test_overlay_tints_marks_until_hidden(editor):
    editor.press_keys("M")
    editor.drag((20, 140), (120, 180))
    assert compute_max_abs_error(editor.grab_region(30, 150, 100, 170), BACKGROUND_COLOR) > 30
    editor.press_keys("O")
    assert compute_max_abs_error(editor.grab_region(30, 150, 100, 170), BACKGROUND_COLOR) == 0


def test_mark_created_in_original_mode_is_visible(editor):
    editor.press_keys("\\ B")
    QTest.mouseClick(editor.canvas, LEFT_BUTTON, NO_MODIFIER, editor.map_to_canvas((50, 160)))
    assert compute_max_abs_error(editor.grab_region(47, 157, 53, 163), BACKGROUND_COLOR) > 30
