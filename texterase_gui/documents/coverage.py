"""Decides which suggestions are unresolved. Accepting one resolves it only for as long as marks cover it."""

from collections.abc import Sequence
from copy import replace
from functools import lru_cache

import cv2

from texterase_gui.detection.ocr.results import Suggestion
from texterase_gui.documents.state import DocumentState
from texterase_gui.marks.mark import Mark
from texterase_gui.marks.raster import rasterize_marks


def find_unresolved_suggestions(state: DocumentState, scan_suggestions: Sequence[Suggestion]) -> list[Suggestion]:
    """Return the `scan_suggestions` that are neither dismissed nor covered, then the other uncovered accepted marks.

    The latter have no text. They keep a photo unresolved before it is scanned again, and after `kinds` changes.
    """
    suggestions = [
        suggestion
        for suggestion in scan_suggestions
        if suggestion.mark.bounds not in state.dismissed_bounds and not _is_covered_in_state(suggestion.mark, state)
    ]
    listed_marks = [suggestion.mark for suggestion in suggestions]
    return suggestions + [
        Suggestion(mark, "") for mark in _find_uncovered_accepted_marks(state) if not _is_covered(mark, listed_marks)
    ]


def dismiss_suggestion(state: DocumentState, suggested_mark: Mark) -> DocumentState:
    """Return `state` with `suggested_mark` dismissed, along with the uncovered accepted marks inside it."""
    dismissed_marks = {mark for mark in _find_uncovered_accepted_marks(state) if _is_covered(mark, [suggested_mark])}
    return replace(
        state,
        accepted_marks=state.accepted_marks - dismissed_marks,
        dismissed_bounds=state.dismissed_bounds | {suggested_mark.bounds},
    )


def _find_uncovered_accepted_marks(state: DocumentState) -> list[Mark]:
    uncovered_marks = [mark for mark in state.accepted_marks if not _is_covered_in_state(mark, state)]
    return sorted(uncovered_marks, key=lambda mark: (mark.bounds.top, mark.bounds.left, mark.label))


def _is_covered_in_state(suggested_mark: Mark, state: DocumentState) -> bool:
    # Text is recoverable after the `detail` finish, so it counts only for an accepted suggestion of the kind "text".
    allows_detail = suggested_mark.label == "text" and suggested_mark in state.accepted_marks
    marks = [mark for mark in state.marks if allows_detail or mark.subtract or mark.finish != "detail"]
    return _is_covered(suggested_mark, marks)


def _is_covered(suggested_mark: Mark, marks: Sequence[Mark]) -> bool:
    bounds = suggested_mark.bounds
    overlapping_marks = tuple(mark for mark in marks if mark.bounds.overlaps(bounds))
    return bool(overlapping_marks) and _is_interior_covered(suggested_mark, overlapping_marks)


@lru_cache(4096)
def _is_interior_covered(suggested_mark: Mark, marks: tuple[Mark, ...]) -> bool:
    """Whether `marks` cover `suggested_mark`, ignoring its margin around the text (a quarter of its thickness)."""
    rect = suggested_mark.bounds.expand(1)
    distance_to_edge = cv2.distanceTransform(rasterize_marks([suggested_mark], rect), cv2.DIST_L2, 3)
    interior_mask = distance_to_edge > min(0.25 * suggested_mark.thickness, 0.9 * float(distance_to_edge.max()))
    return bool(rasterize_marks(marks, rect)[interior_mask].all())
