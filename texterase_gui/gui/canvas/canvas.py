"""The interactive image view, which dispatches input events to navigation, suggestions or the active tool."""

from copy import replace
from enum import Enum, auto
from typing import override

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QTransform,
    QWheelEvent,
)

from texterase_gui.constants import MAX_WIDTH
from texterase_gui.detection.ocr.results import Suggestion
from texterase_gui.gui.canvas import draw_tools, overlay
from texterase_gui.gui.canvas.image_view import CompareMode, ImageView
from texterase_gui.gui.canvas.select_tool import SelectTool
from texterase_gui.gui.canvas.tool import PointerState, Tool
from texterase_gui.gui.common import theme
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.workers.load_worker import LoadWorker
from texterase_gui.marks.editing import hit_test
from texterase_gui.marks.mark import Shape

# These lengths are in logical pixels, so they do not depend on the zoom.
MIN_BRUSH_SIZE = 2
MAX_BRUSH_SIZE = 600
_HIT_TOLERANCE = 7
_DIVIDER_HIT_TOLERANCE = 12

_TOOL_CLASSES: dict[str, type[Tool]] = {
    "brush": draw_tools.BrushTool,
    "box": draw_tools.BoxTool,
    "polygon": draw_tools.PolygonTool,
    "band": draw_tools.BandTool,
    "word": draw_tools.WordTool,
    "subtract": draw_tools.SubtractTool,
    "select": SelectTool,
}


class _DragMode(Enum):
    PAN = auto()
    WIPE = auto()
    TOOL = auto()


class Canvas(ImageView):
    tool_changed = Signal()  # `tool_name` or `brush_size` was set

    def __init__(self, controller: EditorController, load_worker: LoadWorker) -> None:
        super().__init__(controller, load_worker)
        self._tools = {name: tool_class(controller) for name, tool_class in _TOOL_CLASSES.items()}
        self.tool_name = "brush"
        self.brush_size = 36
        self.is_overlay_visible = True
        self._pointer_position: QPointF | None = None  # None while the pointer is outside the widget
        self._drag_pane = QRectF()  # the pane in which the current drag started
        self._drag_mode: _DragMode | None = None
        self._is_space_pressed = False
        self._is_alt_pressed = False
        self.setAccessibleName("Photo")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        controller.current_changed.connect(self.cancel_gesture)

    @property
    def tool(self) -> Tool:
        return self._tools[self.tool_name]

    def set_tool(self, name: str) -> None:
        self.finish_gesture()
        self.tool_name = name
        self.controller.select_mark(None)
        self._update_cursor()
        self.tool_changed.emit()

    def set_brush_size(self, size: int) -> None:
        self.brush_size = min(max(size, MIN_BRUSH_SIZE), MAX_BRUSH_SIZE)
        if self._pointer_position is not None and self.tile_cache:
            self.tool.handle_move(self._build_pointer_state(self._pointer_position))
        self.tool_changed.emit()
        self.update()

    def resize_brush(self, factor: float) -> None:
        """Scale the width of the selected stroke or band by `factor`. If there is none, scale `brush_size`."""
        mark = self.controller.selected_mark
        if mark and mark.width:
            self.controller.replace_selected_mark(replace(mark, width=_clamp_mark_width(mark.width * factor)))
        else:
            self.set_brush_size(round(self.brush_size * factor) + (1 if factor > 1 else -1))

    def set_overlay_visible(self, is_visible: bool) -> None:
        self.is_overlay_visible = is_visible
        self._notify_view_changed()

    def finish_gesture(self) -> None:
        self.tool.finish_gesture()
        self.cancel_gesture()

    def cancel_gesture(self) -> None:
        self.tool.cancel_gesture()
        self._drag_mode = None
        self.update()

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._handle_press(event, is_double_click=False)

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._handle_press(event, is_double_click=True)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, previous_position = event.position(), self._pointer_position
        self._pointer_position = position
        self._is_alt_pressed = bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
        if self._drag_mode is _DragMode.PAN and previous_position is not None:
            self.pan_by_offset(position - previous_position)
        elif self._drag_mode is _DragMode.WIPE:
            self.wipe_fraction = min(max(position.x() / self.width(), 0.01), 0.99)
        elif self.tile_cache:
            self.tool.handle_move(self._build_pointer_state(position, event.modifiers()))
        self._update_cursor()

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            return
        if self._drag_mode is _DragMode.TOOL and self.tile_cache:
            self.tool.handle_release(self._build_pointer_state(event.position(), event.modifiers()))
        self._drag_mode = None
        self._update_cursor()

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_at_position(event.position(), 2 ** (event.angleDelta().y() / 360))

    @override
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() is Qt.NativeGestureType.ZoomNativeGesture:
            self._zoom_at_position(event.position(), 1 + event.value())
            return True
        return super().event(event)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._update_key_state(event, is_pressed=True)

    @override
    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._update_key_state(event, is_pressed=False)

    @override
    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._is_space_pressed = self._is_alt_pressed = False

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self._pointer_position = None
        self.update()

    @override
    def _paint_overlay(self, painter: QPainter, pane: QRectF) -> None:
        document, draft = self.controller.document, self.tool.draft
        transform, visible_rect = self.viewport.get_transform(pane), self.viewport.get_visible_rect(pane)
        state, is_selecting = document.state, isinstance(self.tool, SelectTool)
        if is_selecting and draft and self.controller.selected_index is not None:
            state = state.replace_mark(self.controller.selected_index, draft)
        tinted_marks = []
        if self.is_overlay_visible:
            tinted_marks = [mark for mark, is_erased in state.entries if mark.subtract or not is_erased]
        if draft and not is_selecting and len(draft.points) >= (1 if draft.shape is Shape.BRUSH else 2):
            tinted_marks.append(draft)
        has_subsampled_chroma = bool(document.photo and document.photo.has_subsampled_chroma)
        overlay.paint_tint(
            painter, tinted_marks, transform, visible_rect, self.viewport.device_pixel_ratio, has_subsampled_chroma
        )
        if self.is_overlay_visible:
            overlay.paint_suggestions(painter, document.suggestions, self.controller.highlighted_suggestion, transform)
            if is_selecting:
                visible_marks = (mark for mark in state.marks if mark.bounds.overlaps(visible_rect))
                overlay.paint_outlines(painter, visible_marks, transform, theme.MUTED_COLOR)
        self._paint_active_mark(painter, transform)

    @override
    def _paint_cursor(self, painter: QPainter) -> None:
        if self._pointer_position is not None and self.cursor().shape() is Qt.CursorShape.BlankCursor:
            is_subtractive = self.tool.is_subtractive or self._is_alt_pressed
            overlay.paint_brush_cursor(painter, self._pointer_position, self.brush_size, is_subtractive=is_subtractive)

    def _paint_active_mark(self, painter: QPainter, transform: QTransform) -> None:
        """Paint the outline and handles of the draft, or of the selected mark if there is no draft."""
        tool = self.tool
        mark = tool.draft or self.controller.selected_mark
        if mark is None:
            return
        if isinstance(tool, SelectTool) or mark.subtract or mark.shape is not Shape.BRUSH:
            overlay.paint_outlines(painter, [mark], transform, QColor("white"))
        if isinstance(tool, SelectTool):
            overlay.paint_handles(painter, mark, transform, tool.active_handle_index)
        elif isinstance(tool, draw_tools.MultiPointTool):
            overlay.paint_handles(painter, mark, transform, None)

    def _handle_press(self, event: QMouseEvent, *, is_double_click: bool) -> None:
        if self.tile_cache is None or self._drag_mode:
            return
        position, button = event.position(), event.button()
        self._pointer_position, self._drag_pane = position, self._find_pane(position)
        if self._is_space_pressed or button is Qt.MouseButton.MiddleButton:
            self._drag_mode = _DragMode.PAN
        elif self._is_on_divider(position):
            self._drag_mode = _DragMode.WIPE
        elif hit := self._find_suggestion_hit(position, is_right_click=button is Qt.MouseButton.RightButton):
            self.controller.resolve_suggestion(*hit)
        elif button is Qt.MouseButton.LeftButton:
            # Show the result and the overlay, so that the user cannot create a mark without seeing it.
            self.show_result()
            if not self.is_overlay_visible:
                self.set_overlay_visible(True)
            self._drag_mode = _DragMode.TOOL
            handler = self.tool.handle_double_click if is_double_click else self.tool.handle_press
            handler(self._build_pointer_state(position, event.modifiers()))
            self._notify_view_changed()
        self._update_cursor()

    def _find_suggestion_hit(
        self, position: QPointF, *, is_right_click: bool = False
    ) -> tuple[Suggestion, bool] | None:
        """Return the suggestion that a click at `position` resolves, and True to accept it or False to dismiss it."""
        if not self.tile_cache or not self.is_overlay_visible or self.compare_mode is CompareMode.ORIGINAL:
            return None
        suggestions, transform = self.controller.document.suggestions, self.viewport.get_transform(self.panes[-1])
        is_adding_points = self.tool.draft and isinstance(self.tool, draw_tools.MultiPointTool)
        if not is_adding_points:
            for suggestion in suggestions:
                accept_rect, dismiss_rect = overlay.get_suggestion_button_rects(suggestion, transform)
                if accept_rect.contains(position):
                    return suggestion, not is_right_click
                if dismiss_rect.contains(position):
                    return suggestion, False
        if is_right_click or (self.tool_name in {"select", "word"} and self.controller.selected_index is None):
            marks = [suggestion.mark for suggestion in suggestions]
            if hit := hit_test(marks, self._build_pointer_state(position).position, 0):
                return suggestions[hit.mark_index], not is_right_click
        return None

    def _build_pointer_state(
        self, position: QPointF, modifiers: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
    ) -> PointerState:
        """Convert `position`, the brush size and the hit tolerance from logical pixels to photo pixels."""
        pane = self._drag_pane if self._drag_mode else self._find_pane(position)
        photo_point = self.viewport.get_transform(pane).inverted()[0].map(position)
        return PointerState(
            position=(round(photo_point.x(), 2), round(photo_point.y(), 2)),
            brush_size=_clamp_mark_width(self.brush_size / self.viewport.scale),
            tolerance=_HIT_TOLERANCE / self.viewport.scale,
            is_pressed=self._drag_mode is _DragMode.TOOL,
            is_alt_pressed=bool(modifiers & Qt.KeyboardModifier.AltModifier),
            is_shift_pressed=bool(modifiers & Qt.KeyboardModifier.ShiftModifier),
        )

    def _find_pane(self, position: QPointF) -> QRectF:
        return next((pane for pane in self.panes if pane.contains(position)), self.panes[-1])

    def _is_on_divider(self, position: QPointF) -> bool:
        distance = abs(position.x() - self.width() * self.wipe_fraction)
        return self.compare_mode is CompareMode.WIPE and distance < _DIVIDER_HIT_TOLERANCE

    def _zoom_at_position(self, position: QPointF, factor: float) -> None:
        self.set_zoom(self.viewport.zoom * factor, QPointF(*self._build_pointer_state(position).position))

    def _update_key_state(self, event: QKeyEvent, *, is_pressed: bool) -> None:
        if event.key() == Qt.Key.Key_Space:
            if not event.isAutoRepeat():
                self._is_space_pressed = is_pressed
        elif event.key() == Qt.Key.Key_Alt:
            self._is_alt_pressed = is_pressed
        else:
            event.ignore()
        self._update_cursor()

    def _update_cursor(self) -> None:
        self.setCursor(self._select_cursor_shape())
        self.update()

    def _select_cursor_shape(self) -> Qt.CursorShape:
        hover_position = self._pointer_position if self._drag_mode is None else None
        if self._drag_mode is _DragMode.PAN or self._is_space_pressed:
            return Qt.CursorShape.ClosedHandCursor if self._drag_mode else Qt.CursorShape.OpenHandCursor
        if self._drag_mode is _DragMode.WIPE or (hover_position is not None and self._is_on_divider(hover_position)):
            return Qt.CursorShape.SplitHCursor
        if hover_position is not None and self._find_suggestion_hit(hover_position):
            return Qt.CursorShape.PointingHandCursor
        if self.tool_name == "select" or not self.tile_cache:
            return Qt.CursorShape.ArrowCursor
        # `_paint_cursor` paints the brush outline while the cursor is blank.
        return Qt.CursorShape.BlankCursor if self.tool.uses_brush_size else Qt.CursorShape.CrossCursor


def _clamp_mark_width(width: float) -> float:
    return min(max(1, round(width, 1)), MAX_WIDTH)
