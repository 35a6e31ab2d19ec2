"""The tool that selects and edits marks."""

from typing import NamedTuple, override

from texterase_gui.gui.canvas.tool import PointerState, Tool
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.marks import editing
from texterase_gui.marks.mark import Mark, Point


class _DragStart(NamedTuple):
    mark: Mark
    position: Point


class SelectTool(Tool):
    """During a drag, the canvas paints `draft` instead of the selected mark."""

    status_hint = (
        "Drag a mark or its points.   Double-click an edge to add a point, or a point to smooth it; Delete removes."
    )

    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self.active_handle_index: int | None = None
        self._drag_start: _DragStart | None = None
        controller.selection_changed.connect(self._reset_state)

    @override
    def handle_press(self, pointer: PointerState) -> None:
        hit = self._find_hit(pointer)
        self.controller.select_mark(hit.mark_index if hit else None)
        if hit and (mark := self.controller.selected_mark):
            self.active_handle_index = hit.handle_index
            self._drag_start = _DragStart(mark, pointer.position)

    @override
    def handle_move(self, pointer: PointerState) -> None:
        if self._drag_start is None:
            return
        mark, (start_x, start_y) = self._drag_start
        dx, dy = pointer.position[0] - start_x, pointer.position[1] - start_y
        if self.draft is None and abs(dx) + abs(dy) < pointer.tolerance / 3:
            return  # below the drag threshold, so that a click does not move the mark
        if self.active_handle_index is None:
            self.draft = mark.translate(dx, dy)
        else:
            self.draft = editing.move_handle(mark, self.active_handle_index, pointer.position)

    @override
    def handle_release(self, pointer: PointerState) -> None:
        self.handle_move(pointer)
        self.finish_gesture()

    @override
    def handle_double_click(self, pointer: PointerState) -> None:
        hit, mark = self._find_hit(pointer), self.controller.selected_mark
        if hit and mark and hit.handle_index is not None:
            self.controller.replace_selected_mark(editing.toggle_smooth_point(mark, hit.handle_index))
        elif hit and mark and hit.edge_index is not None:
            self.controller.replace_selected_mark(editing.insert_point(mark, hit.edge_index, pointer.position))
            self.active_handle_index = hit.edge_index + 1

    @override
    def finish_gesture(self) -> None:
        draft = self.draft
        self.cancel_gesture()
        if draft:
            self.controller.replace_selected_mark(draft)

    @override
    def cancel_gesture(self) -> None:
        self.draft = self._drag_start = None

    @override
    def delete_selection(self) -> None:
        """Delete the point at `active_handle_index`, or the selected mark if no handle is active."""
        mark, handle_index = self.controller.selected_mark, self.active_handle_index
        self._reset_state()
        if mark:
            replacement = None if handle_index is None else editing.delete_point(mark, handle_index)
            self.controller.replace_selected_mark(replacement)

    def _reset_state(self) -> None:
        self.active_handle_index = None
        self.cancel_gesture()

    def _find_hit(self, pointer: PointerState) -> editing.Hit | None:
        marks = self.controller.document.state.marks
        return editing.hit_test(marks, pointer.position, pointer.tolerance, self.controller.selected_index)
