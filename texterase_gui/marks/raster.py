"""Conversion between marks and pixel masks."""

from collections.abc import Iterable, Iterator
from copy import replace

import cv2
import numpy as np

from texterase_gui.marks.mark import Mark, Marks, Shape
from texterase_gui.utils.image_ops import Array, find_connected_components
from texterase_gui.utils.rect import Rect

_FRACTIONAL_BITS = 4  # of the fixed-point coordinates passed to OpenCV's drawing functions
_MAX_CANVAS_PIXELS = 4_000_000


def rasterize_marks(marks: Iterable[Mark], rect: Rect) -> Array:
    """Return a `uint8` mask of `rect` that is 1 where `marks` cover it. Marks are added or subtracted in order."""
    mask = np.zeros((rect.height, rect.width), np.uint8)
    for mark in marks:
        if mark.bounds.overlaps(rect):
            clip_rect = mark.bounds & rect
            coverage = _rasterize_shape(mark, clip_rect).view(bool)
            np.copyto(mask[clip_rect.get_relative_slices(rect)], np.uint8(not mark.subtract), where=coverage)
    return mask


def compute_overlap_fraction(mark: Mark, other_marks: Iterable[Mark]) -> float:
    """Return the fraction of the pixels of `mark` that `other_marks` cover."""
    mask = rasterize_marks([mark], mark.bounds)
    return float((mask & rasterize_marks(other_marks, mark.bounds)).sum() / max(1, mask.sum()))


def convert_mask_to_marks(mask: Array) -> list[Mark]:
    """Return one mark per connected component of the boolean `mask`, so that each is erased at its own scale."""
    return [
        Mark.from_mask(component & mask[bounds.slices], bounds.left, bounds.top)
        for bounds, component in find_connected_components(mask)
    ]


def merge_mark_sets(mark_sets: Iterable[Marks], photo_rect: Rect) -> list[Mark]:
    """Return the union of `mark_sets`. A subtraction affects only the marks of its own set."""
    # A subtraction applies to all marks before it, so only the first set can keep its subtractions as marks.
    first_set, *other_sets = sorted(mark_sets, key=lambda marks: not any(mark.subtract for mark in marks))
    return [*first_set, *(mark for marks in other_sets for mark in _apply_subtractions(marks, photo_rect))]


def _apply_subtractions(marks: Marks, photo_rect: Rect) -> Iterator[Mark]:
    """Yield the additive marks. One that a later subtraction overlaps is converted to bitmaps of what remains."""
    subtractions = [(index, mark) for index, mark in enumerate(marks) if mark.subtract]
    for index, mark in enumerate(marks):
        if mark.subtract:
            continue
        overlapping = [other for other_index, other in subtractions if other_index > index]
        overlapping = [other for other in overlapping if other.bounds.overlaps(mark.bounds)]
        if not overlapping:
            yield mark
        elif not (rect := mark.bounds & photo_rect).is_empty:
            for part in convert_mask_to_marks(rasterize_marks([mark, *overlapping], rect).view(bool)):
                part = part.translate(rect.left, rect.top).apply_settings(mark.settings)
                yield replace(part, label=mark.label, attempt=mark.attempt)


def _rasterize_shape(mark: Mark, clip_rect: Rect) -> Array:
    """Return the coverage of `clip_rect`, which must be inside `mark.bounds`."""
    if mark.shape is Shape.BITMAP:
        return mark.mask[clip_rect.get_relative_slices(mark.bounds)]
    if mark.shape is Shape.BOX:
        return np.ones((clip_rect.height, clip_rect.width), np.uint8)
    # OpenCV shifts a clipped edge by up to 1 px, so the mark is drawn unclipped unless that would be slow.
    canvas_rect = mark.bounds if mark.bounds.width * mark.bounds.height <= _MAX_CANVAS_PIXELS else clip_rect
    canvas = np.zeros((canvas_rect.height, canvas_rect.width), np.uint8)
    origin = canvas_rect.left + 0.5, canvas_rect.top + 0.5
    points = np.rint((mark.path - origin) * 2**_FRACTIONAL_BITS).astype(np.int32)
    if mark.shape is Shape.BRUSH:
        line_width = max(1, round(mark.width))
        cv2.polylines(canvas, [np.vstack([points, points[-1:]])], False, 1, line_width, shift=_FRACTIONAL_BITS)
    elif mark.shape is Shape.BAND:  # one quadrilateral at a time, because the outline self-intersects in a tight bend
        for index in range(len(points) // 2 - 1):
            quadrilateral = cv2.convexHull(points[[index, index + 1, -index - 2, -index - 1]])
            cv2.fillConvexPoly(canvas, quadrilateral, 1, shift=_FRACTIONAL_BITS)
    else:
        cv2.fillPoly(canvas, [points], 1, shift=_FRACTIONAL_BITS)
    return canvas[clip_rect.get_relative_slices(canvas_rect)]
