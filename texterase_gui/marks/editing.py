"""Hit testing and point editing. Marks are immutable, so each edit returns a new one."""

from collections.abc import Sequence
from copy import replace
from typing import NamedTuple

import cv2
import numpy as np

from texterase_gui.marks.mark import Mark, Point, Shape
from texterase_gui.marks.splines import SAMPLES_PER_SEGMENT, compute_center_line
from texterase_gui.utils.image_ops import Array

# The shapes whose points can be inserted and deleted.
MIN_POINT_COUNTS = {Shape.POLYGON: 3, Shape.BAND: 2, Shape.BRUSH: 1}


class Hit(NamedTuple):
    """The part of a mark under the pointer: a handle, an edge or, if both are None, its interior."""

    mark_index: int
    handle_index: int | None = None
    edge_index: int | None = None  # the index of the edge's first point


def get_handles(mark: Mark) -> list[Point]:
    """Return the points that can be dragged."""
    if mark.shape is Shape.BOX:
        return [(x, y) for x, y in mark.path.tolist()]
    return [] if mark.shape is Shape.BITMAP else list(mark.points)


def hit_test(marks: Sequence[Mark], point: Point, tolerance: float, selected_index: int | None = None) -> Hit | None:
    """Return the handle, edge or interior at `point`, in that priority. Only the selected mark has the first two."""
    if selected_index is not None:
        mark = marks[selected_index]
        distances = [float(np.hypot(x - point[0], y - point[1])) for x, y in get_handles(mark)]
        if distances and min(distances) <= tolerance:
            return Hit(selected_index, handle_index=distances.index(min(distances)))
        if mark.shape in MIN_POINT_COUNTS and (edge_index := _find_edge_index(mark, point, tolerance)) is not None:
            return Hit(selected_index, edge_index=edge_index)
    hit_indices = [index for index, mark in enumerate(marks) if _contains_point(mark, point, tolerance / 2)]
    if not hit_indices:
        return None
    # Prefer the smallest mark, or one inside a larger mark could never be selected.
    return Hit(min(reversed(hit_indices), key=lambda index: marks[index].bounds.width * marks[index].bounds.height))


def move_handle(mark: Mark, handle_index: int, position: Point) -> Mark:
    if mark.shape is Shape.BOX:
        opposite_corner = get_handles(mark)[(handle_index + 2) % 4]
        return replace(mark, points=(opposite_corner, position))
    return replace(mark, points=(*mark.points[:handle_index], position, *mark.points[handle_index + 1 :]))


def insert_point(mark: Mark, edge_index: int, point: Point) -> Mark:
    """Split an edge at `point`, which is smooth if either end of the edge is."""
    new_index = edge_index + 1
    smooth_indices = {index + (index > edge_index) for index in mark.smooth}
    if mark.smooth & {edge_index, new_index % len(mark.points)}:
        smooth_indices.add(new_index)
    points = (*mark.points[:new_index], point, *mark.points[new_index:])
    return replace(mark, points=points, smooth=frozenset(smooth_indices))


def delete_point(mark: Mark, handle_index: int) -> Mark | None:
    """Return `mark` without the point at `handle_index`, or None if its shape requires every remaining point."""
    if len(mark.points) <= MIN_POINT_COUNTS.get(mark.shape, len(mark.points)):
        return None
    smooth_indices = frozenset(index - (index > handle_index) for index in mark.smooth - {handle_index})
    return replace(mark, points=mark.points[:handle_index] + mark.points[handle_index + 1 :], smooth=smooth_indices)


def toggle_smooth_point(mark: Mark, handle_index: int) -> Mark:
    """Switch a polygon's point between a corner and a smooth point. Other shapes are returned unchanged."""
    return replace(mark, smooth=mark.smooth ^ {handle_index}) if mark.shape is Shape.POLYGON else mark


def _find_edge_index(mark: Mark, point: Point, tolerance: float) -> int | None:
    polyline = compute_center_line(np.array(mark.points, float)) if mark.shape is Shape.BAND else mark.path
    if mark.shape is Shape.POLYGON:
        polyline = np.vstack([polyline, polyline[:1]])
    distances = _compute_segment_distances(polyline, point)
    if not len(distances) or distances.min() > tolerance:
        return None
    return int(distances.argmin()) // (SAMPLES_PER_SEGMENT if mark.smooth or mark.shape is Shape.BAND else 1)


def _contains_point(mark: Mark, point: Point, tolerance: float) -> bool:
    if mark.shape is Shape.BRUSH:
        distances = _compute_segment_distances(np.vstack([mark.path, mark.path[-1:]]), point)
        return bool(distances.min() <= mark.width / 2 + tolerance)
    return cv2.pointPolygonTest(mark.path.astype(np.float32), point, True) >= -tolerance


def _compute_segment_distances(polyline: Array, point: Point) -> Array:
    """Return the distance from `point` to each segment of `polyline`."""
    segments, offsets = np.diff(polyline, axis=0), np.array(point) - polyline[:-1]
    fractions = ((offsets * segments).sum(1) / np.maximum((segments**2).sum(1), 1e-9)).clip(0, 1)
    return np.linalg.norm(offsets - segments * fractions[:, None], axis=1)
