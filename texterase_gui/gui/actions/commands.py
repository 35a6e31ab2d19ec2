"""The action handlers that coordinate the controller, the canvas and the erase worker."""

from PySide6.QtCore import QObject

from texterase_gui.gui.canvas.canvas import Canvas
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.dialogs import format_count
from texterase_gui.gui.workers.erase_worker import EraseWorker
from texterase_gui.marks.mark import Mark


class EditorCommands(QObject):
    def __init__(self, controller: EditorController, canvas: Canvas, erase_worker: EraseWorker) -> None:
        super().__init__(controller)
        self._controller = controller
        self._canvas = canvas
        self._erase_worker = erase_worker
        self.copied_marks: tuple[Mark, ...] = ()
        self._copied_photo_size: tuple[int, int] | None = None
        self._repair_index = -1  # index in `Document.tasks` of the repair shown at 100%, or -1 for none
        controller.current_changed.connect(self._reset_view_state)

    def erase_pending_marks(self) -> None:
        self._canvas.finish_gesture()
        self._canvas.show_result()
        if self._controller.document.state.marks:
            self._erase_worker.erase_pending_marks()
        else:
            self._controller.status_message.emit("Mark some text first, or accept a suggestion.")

    def cancel_operation(self) -> None:
        """Cancel the current gesture, else the jobs shown in the status bar, else the selection."""
        if self._is_drawing():
            self._canvas.cancel_gesture()
        elif any(job.title for job in self._controller.work_queue.jobs):
            self._erase_worker.cancel_jobs()
        else:
            self._controller.select_mark(None)
        self._canvas.setFocus()

    def step_history(self, direction: int) -> None:
        """Undo (`direction` -1) or redo (1). If a mark is being drawn, only discard that draft."""
        was_drawing = self._is_drawing()
        self._canvas.cancel_gesture()
        if not was_drawing:
            self._controller.step_history(direction)

    def delete_selection(self) -> None:
        self._canvas.tool.delete_selection()
        self._canvas.update()

    def show_photo(self, index: int) -> None:
        self._canvas.finish_gesture()
        self._controller.set_current_index(index)

    def accept_all_and_advance(self) -> None:
        controller = self._controller
        self._canvas.finish_gesture()
        if controller.is_ready:
            controller.accept_all_and_erase()
        if controller.current_index + 1 < len(controller.collection.documents):
            controller.set_current_index(controller.current_index + 1)
        else:
            self._canvas.show_result()
            controller.status_message.emit("That was the last photo. Export when you are ready.")

    def highlight_next_suggestion(self) -> None:
        suggestions, highlighted = self._controller.document.suggestions, self._controller.highlighted_suggestion
        index = suggestions.index(highlighted) + 1 if highlighted in suggestions else 0
        self._canvas.highlight_suggestion(suggestions[index % len(suggestions)])

    def resolve_suggestion(self, accept: bool) -> None:
        """Accept or dismiss the highlighted suggestion, or the first if none is highlighted."""
        suggestions, highlighted = self._controller.document.suggestions, self._controller.highlighted_suggestion
        self._controller.resolve_suggestion(highlighted if highlighted in suggestions else suggestions[0], accept)

    def show_next_repair(self) -> None:
        """Center the next repair at 100% zoom. After the last repair, fit the whole photo."""
        tasks = self._controller.document.tasks
        self._repair_index = self._repair_index + 1 if self._repair_index + 1 < len(tasks) else -1
        self._canvas.show_result()
        if self._repair_index < 0:
            self._canvas.zoom_to_fit()
        else:
            self._canvas.center_on_rect(tasks[self._repair_index].group.bounds, zoom=1)
            self._controller.status_message.emit(f"Repair {self._repair_index + 1} of {len(tasks)}")

    def select_next_mark(self) -> None:
        marks, selected_index = self._controller.document.state.marks, self._controller.selected_index
        index = 0 if selected_index is None else (selected_index + 1) % len(marks)
        self._canvas.set_tool("select")
        self._controller.select_mark(index)
        self._canvas.ensure_rect_visible(marks[index].bounds)

    def retry_fill(self) -> None:
        """Refill the group of the selected mark, else of the repair shown at 100%, else of the last erased mark."""
        document = self._controller.document
        groups = [task.group for task in document.tasks]
        target_mark = self._controller.selected_mark
        if target_mark is None and 0 <= self._repair_index < len(groups):
            target_mark = groups[self._repair_index].additive_marks[0]
        if target_mark is None:
            target_mark = next(mark for mark in reversed(document.state.erased_marks) if not mark.subtract)
        group_marks = next((group.additive_marks for group in groups if target_mark in group.additive_marks), ())
        self._controller.increment_fill_attempt(group_marks)

    def copy_marks(self) -> None:
        """Copy the selected mark, or every mark if none is selected."""
        document, selected_mark = self._controller.document, self._controller.selected_mark
        self.copied_marks = (selected_mark,) if selected_mark else document.state.marks
        self._copied_photo_size = document.size
        self._controller.status_message.emit(f"Copied {format_count(len(self.copied_marks), 'mark')}.")
        self._controller.selection_changed.emit()

    def paste_marks(self) -> None:
        document = self._controller.document
        if self._copied_photo_size != document.size:
            self._controller.error_message.emit(
                "Those marks were made on a photo of another size, so they would miss the text."
            )
        elif new_marks := [mark for mark in self.copied_marks if mark not in document.state.marks]:
            self._controller.add_marks(new_marks)

    def mark_search_matches(self, text: str) -> None:
        """Mark `text` in every photo of the collection, and report how many photos changed."""
        changed_count = len(self._controller.mark_search_matches(text))
        documents = self._controller.collection.documents
        unscanned_count = sum(not document.is_scanned and not document.error for document in documents)
        if unscanned_count:
            caveat = f"{format_count(unscanned_count, 'photo')} will be searched when scanned."
        else:
            caveat = "Text can be missed, so look the photos over."
        self._controller.status_message.emit(f"Marked it in {format_count(changed_count, 'photo')}. {caveat}")

    def toggle_detection_kind(self, kind: str) -> None:
        kinds = self._controller.collection.kinds
        self._controller.set_detection_kinds(
            [other_kind for other_kind in kinds if other_kind != kind] if kind in kinds else [*kinds, kind]
        )

    def _is_drawing(self) -> bool:
        # The word tool's draft is a hover preview, not a gesture.
        return bool(self._canvas.tool.draft) and self._canvas.tool_name != "word"

    def _reset_view_state(self) -> None:
        self._repair_index = -1
        self._canvas.show_result()
