"""The base class of the canvas tools, and the pointer state that they receive."""

import math
from dataclasses import dataclass

from texterase_gui.gui.common.controller import EditorController
from texterase_gui.marks.mark import Mark, Point, Shape


@dataclass(frozen=True)
class PointerState:
    """`position`, `brush_size` and `tolerance` are in photo pixels."""

    position: Point
    brush_size: float
    tolerance: float  # the hit-test radius at the current zoom
    is_pressed: bool = False
    is_alt_pressed: bool = False
    is_shift_pressed: bool = False

    def is_near(self, point: Point) -> bool:
        return math.dist(self.position, point) <= self.tolerance


class Tool:
    """Converts a pointer gesture into one undo step."""

    status_hint = ""
    uses_brush_size = False
    is_subtractive = False

    def __init__(self, controller: EditorController) -> None:
        self.controller = controller
        self.draft: Mark | None = None  # painted on the canvas, but not yet committed to the document

    def handle_press(self, pointer: PointerState) -> None:
        pass

    def handle_move(self, pointer: PointerState) -> None:
        pass

    def handle_release(self, pointer: PointerState) -> None:
        pass

    def handle_double_click(self, pointer: PointerState) -> None:
        self.handle_press(pointer)

    def finish_gesture(self) -> None:
        """Commit `draft` to the document. Subclasses first discard a draft that has too few points."""
        draft, self.draft = self.draft, None
        if draft and self.controller.is_ready:
            # The settings may have changed since the draft was started.
            self.controller.add_marks([draft.apply_settings(self.controller.erase_settings)])

    def cancel_gesture(self) -> None:
        self.draft = None

    def delete_selection(self) -> None:
        self.controller.replace_selected_mark(None)

    def _start_draft(self, shape: Shape, pointer: PointerState, width: float = 0) -> None:
        mark = Mark(shape, (pointer.position,), width, subtract=self.is_subtractive or pointer.is_alt_pressed)
        self.draft = mark.apply_settings(self.controller.erase_settings)
