import pytest

from .gestures import POLYGON_CORNERS, draw_brush_stroke, draw_polygon


def test_select_tool_moves_inserts_smooths_and_deletes_points(editor):
    draw_polygon(editor)
    editor.press_keys("V")
    editor.click((200, 95))
    editor.drag(POLYGON_CORNERS[0], (60, 50))
    assert editor.marks[0].points[0] == pytest.approx((60, 50), abs=1)
    editor.double_click((200, 122))
    assert editor.marks[0].points[3] == pytest.approx((200, 122), abs=1)
    editor.double_click((200, 122))
    assert editor.marks[0].smooth == {3}
    editor.press_keys("Del")
    assert len(editor.marks[0].points) == 4
    editor.press_keys("Del")
    assert editor.marks == ()


def test_moving_erased_mark_erases_again_from_original_pixels(editor):
    original_pixels = editor.preview
    editor.erase_text()
    editor.press_keys("V")
    editor.drag((200, 95), (200, 165))
    editor.wait_until_idle()
    assert (editor.preview == original_pixels).all()
    editor.drag((200, 165), (200, 95))
    editor.wait_until_idle()
    assert editor.is_erased


def test_size_shortcut_scales_selected_stroke_instead_of_brush(editor):
    draw_brush_stroke(editor)
    initial_width, initial_brush_size = editor.marks[0].width, editor.canvas.brush_size
    editor.press_keys("N ]")
    assert editor.marks[0].width == pytest.approx(1.15 * initial_width, abs=0.1)
    assert editor.canvas.brush_size == initial_brush_size
