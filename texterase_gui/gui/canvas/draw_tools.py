"""The tools that create marks."""

import math
from copy import replace
from typing import override

import cv2
import numpy as np

from texterase_gui.detection.api import build_word_marks
from texterase_gui.detection.ocr.results import Scan
from texterase_gui.gui.canvas.tool import PointerState, Tool
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.marks.editing import hit_test
from texterase_gui.marks.mark import Mark, Shape

_MAX_BAND_POINT_COUNT = 4


class BrushTool(Tool):
    status_hint = "Paint over the text, then press Enter.   [ and ] change the size; Alt subtracts."
    uses_brush_size = True

    @override
    def handle_press(self, pointer: PointerState) -> None:
        self._start_draft(Shape.BRUSH, pointer, pointer.brush_size)

    @override
    def handle_move(self, pointer: PointerState) -> None:
        if self.draft and math.dist(pointer.position, self.draft.points[-1]) > pointer.tolerance / 3:
            self.draft = replace(self.draft, points=(*self.draft.points, pointer.position))

    @override
    def handle_release(self, pointer: PointerState) -> None:
        if self.draft:
            # Simplify the polyline, because each remaining point is a handle in the select tool.
            path = np.array([*self.draft.points, pointer.position], np.float32)
            points = cv2.approxPolyDP(path, max(0.3, self.draft.width / 40), closed=False)[:, 0].tolist()
            self.draft = replace(self.draft, points=tuple((round(x, 2), round(y, 2)) for x, y in points))
            self.finish_gesture()


class SubtractTool(BrushTool):
    status_hint = "Paint over what should be left alone.   [ and ] change the size."
    is_subtractive = True


class BoxTool(Tool):
    status_hint = "Drag a box round the text, then press Enter.   Alt subtracts."

    @override
    def handle_press(self, pointer: PointerState) -> None:
        self._start_draft(Shape.BOX, pointer)

    @override
    def handle_move(self, pointer: PointerState) -> None:
        if self.draft:
            self.draft = replace(self.draft, points=(self.draft.points[0], pointer.position))

    @override
    def handle_release(self, pointer: PointerState) -> None:
        self.handle_move(pointer)
        if self.draft and pointer.is_near(self.draft.points[0]):
            self.cancel_gesture()
        self.finish_gesture()

    @override
    def finish_gesture(self) -> None:
        if self.draft and len(self.draft.points) < 2:
            self.cancel_gesture()
        super().finish_gesture()


class MultiPointTool(Tool):
    """Adds one point per click. The last point of `draft` tracks the pointer, and is never committed."""

    shape: Shape
    min_point_count: int

    @override
    def handle_press(self, pointer: PointerState) -> None:
        if not self.draft:
            self._start_draft(self.shape, pointer, self._get_mark_width(pointer))
        elif len(self.draft.points) > 1 and pointer.is_near(self.draft.points[-2]):
            return
        assert self.draft
        self.draft = replace(self.draft, points=(*self.draft.points[:-1], pointer.position, pointer.position))

    @override
    def handle_move(self, pointer: PointerState) -> None:
        if self.draft:
            points = (*self.draft.points[:-1], pointer.position)
            self.draft = replace(self.draft, points=points, width=self._get_mark_width(pointer))

    @override
    def handle_double_click(self, pointer: PointerState) -> None:
        if self.draft and len(self.draft.points) > self.min_point_count:
            self.finish_gesture()

    @override
    def finish_gesture(self) -> None:
        if self.draft:
            points = self.draft.points[:-1]
            self.draft = replace(self.draft, points=points) if len(points) >= self.min_point_count else None
        super().finish_gesture()

    @override
    def delete_selection(self) -> None:
        """Remove the last clicked point from `draft`."""
        if self.draft:
            points = (*self.draft.points[:-2], self.draft.points[-1])
            smooth_indices = self.draft.smooth - {len(points) - 1}
            self.draft = replace(self.draft, points=points, smooth=smooth_indices) if len(points) > 1 else None

    def _get_mark_width(self, pointer: PointerState) -> float:
        return pointer.brush_size if self.uses_brush_size else 0.0


class PolygonTool(MultiPointTool):
    status_hint = "Click for a corner; Shift-click or drag for a smooth point.   Double-click to close."
    shape = Shape.POLYGON
    min_point_count = 3

    @override
    def handle_press(self, pointer: PointerState) -> None:
        if self.draft and len(self.draft.points) > self.min_point_count and pointer.is_near(self.draft.points[0]):
            self.finish_gesture()
            return
        super().handle_press(pointer)
        if pointer.is_shift_pressed:
            self._smooth_last_point()

    @override
    def handle_move(self, pointer: PointerState) -> None:
        super().handle_move(pointer)
        if self.draft and pointer.is_pressed and not pointer.is_near(self.draft.points[-2]):
            self._smooth_last_point()

    def _smooth_last_point(self) -> None:
        assert self.draft
        self.draft = replace(self.draft, smooth=self.draft.smooth | {len(self.draft.points) - 2})


class BandTool(MultiPointTool):
    status_hint = (
        "Click four points along the middle of the text, or three and double-click.   [ and ] change the width."
    )
    shape = Shape.BAND
    min_point_count = 2
    uses_brush_size = True

    @override
    def handle_press(self, pointer: PointerState) -> None:
        super().handle_press(pointer)
        if self.draft and len(self.draft.points) > _MAX_BAND_POINT_COUNT:
            self.finish_gesture()


class WordTool(Tool):
    """`draft` is a preview of the detected word under the pointer."""

    status_hint = "Click a word to mark it.   Words can be picked once the photo has been scanned."

    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self._cached_scan: Scan | None = None
        self._word_marks: list[Mark] = []

    @override
    def handle_move(self, pointer: PointerState) -> None:
        scan = self.controller.document.scan
        if scan is not self._cached_scan:
            self._cached_scan, self._word_marks = scan, build_word_marks(scan) if scan else []
        if hit := hit_test(self._word_marks, pointer.position, pointer.tolerance):
            mark = self._word_marks[hit.mark_index].apply_settings(self.controller.erase_settings)
            self.draft = replace(mark, subtract=pointer.is_alt_pressed)
        else:
            self.draft = None

    @override
    def handle_press(self, pointer: PointerState) -> None:
        self.handle_move(pointer)
        if self.draft not in self.controller.document.state.marks:
            super().finish_gesture()

    @override
    def finish_gesture(self) -> None:
        self.cancel_gesture()  # only a click commits the previewed word
