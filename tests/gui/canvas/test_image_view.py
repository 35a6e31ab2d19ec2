import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from ..editor import NO_MODIFIER, TEXT_BOX_CORNERS

TEXT_BOX_EDGES = (*TEXT_BOX_CORNERS[0], *TEXT_BOX_CORNERS[1])


def has_text(pixels):
    return pixels.min() < 60


def make_wheel_event(position):
    """Return a wheel event that doubles the zoom."""
    button, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    return QWheelEvent(position, position, QPoint(), QPoint(0, 360), button, NO_MODIFIER, phase, False)


def make_pinch_event(position):
    """Return a two-finger pinch event that doubles the zoom."""
    gesture_type, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    return QNativeGestureEvent(gesture_type, device, 2, position, position, position, 1, QPointF())


def test_compare_modes_show_original_and_result(editor):
    editor.erase_text()
    assert not has_text(editor.grab_region(*TEXT_BOX_EDGES))
    editor.press_keys("\\")
    assert has_text(editor.grab_region(*TEXT_BOX_EDGES))
    editor.press_keys("Y")
    assert [has_text(editor.grab_region(*TEXT_BOX_EDGES, pane_index)) for pane_index in (0, 1)] == [True, False]
    editor.press_keys("Shift+Y")
    assert [has_text(editor.grab_region(left, 75, left + 60, 117)) for left in (100, 230)] == [True, False]
    editor.drag((200, 150), (40, 150))  # moves the divider to the left of the text
    assert not has_text(editor.grab_region(*TEXT_BOX_EDGES))
    assert len(editor.marks) == 1


@pytest.mark.parametrize("make_event", [make_wheel_event, make_pinch_event])
def test_zoom_is_anchored_at_pointer(editor, make_event):
    pointer_position, initial_zoom = editor.map_to_canvas((100, 60)), editor.canvas.viewport.zoom
    QApplication.sendEvent(editor.canvas, make_event(QPointF(pointer_position)))
    assert editor.canvas.viewport.zoom == pytest.approx(2 * initial_zoom)
    assert (editor.map_to_canvas((100, 60)) - pointer_position).manhattanLength() <= 2


def test_space_drag_pans_and_shortcuts_zoom_to_actual_size_and_fit(editor):
    fitted_origin = editor.map_to_canvas((0, 0))
    editor.press_keys("Ctrl+1")
    assert (editor.grab_region(0, 0, 400, 200) == editor.preview).all()
    origin_before_pan = editor.map_to_canvas((0, 0))
    QTest.keyPress(editor.canvas, Qt.Key.Key_Space)
    editor.drag((100, 100), (130, 120))
    QTest.keyRelease(editor.canvas, Qt.Key.Key_Space)
    assert editor.map_to_canvas((0, 0)) - origin_before_pan == QPoint(30, 20)
    assert editor.marks == ()
    editor.press_keys("Ctrl+0")
    assert editor.map_to_canvas((0, 0)) == fitted_origin
