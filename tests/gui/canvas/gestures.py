"""Pointer gestures that each draw one mark over the text of the `editor` fixture."""

from ..editor import TEXT_BOX_CORNERS

POLYGON_CORNERS = (80, 70), (320, 70), (320, 122), (80, 122)


def draw_brush_stroke(editor):
    editor.press_keys("B")
    _increase_brush_size(editor)
    editor.drag((90, 95), (200, 95), (310, 95))


def draw_box(editor):
    editor.press_keys("M")
    editor.drag(*TEXT_BOX_CORNERS)


def draw_polygon(editor):
    editor.press_keys("L")
    editor.click(*POLYGON_CORNERS, POLYGON_CORNERS[0])


def draw_four_point_band(editor):
    editor.press_keys("P")
    _increase_brush_size(editor)
    editor.click((80, 95), (160, 92), (240, 92), (320, 95))


def draw_three_point_band(editor):
    editor.press_keys("P")
    _increase_brush_size(editor)
    editor.click((80, 95), (200, 92))
    editor.double_click((320, 95))


def _increase_brush_size(editor):
    editor.press_keys("] " * 7)
