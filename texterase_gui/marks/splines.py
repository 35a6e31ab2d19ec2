"""Interpolating cubic Bézier splines through a mark's points."""

from collections.abc import Container

import numpy as np

from texterase_gui.utils.image_ops import Array

SAMPLES_PER_SEGMENT = 16
_CONTROL_OFFSET_FRACTION = 0.37  # a control point's distance from its endpoint, as a fraction of the chord


def compute_spline(points: Array, smooth_indices: Container[int], is_closed: bool) -> Array:
    """Return a polyline that samples a spline through `points`. Those not in `smooth_indices` are corners."""
    point_count = len(points)
    tangents = _compute_tangents(points, smooth_indices, is_closed)
    t = np.linspace(0, 1, SAMPLES_PER_SEGMENT, endpoint=False)[:, None]
    segments = []
    for index in range(point_count if is_closed else point_count - 1):
        next_index = (index + 1) % point_count
        start, end = points[index], points[next_index]
        control_offset = _CONTROL_OFFSET_FRACTION * np.linalg.norm(end - start)
        start_control = start + tangents[index] * control_offset
        end_control = end - tangents[next_index] * control_offset
        segments.append(
            (1 - t) ** 3 * start + 3 * (1 - t) ** 2 * t * start_control + 3 * (1 - t) * t**2 * end_control + t**3 * end
        )
    return np.vstack(segments if is_closed else [*segments, points[-1:]])


def compute_center_line(points: Array) -> Array:
    """Return the open spline that is smooth at every interior point."""
    return compute_spline(points, range(1, len(points) - 1), is_closed=False)


def compute_band_outline(points: Array, width: float) -> Array:
    """Return the polygon of the center line stroked at `width`: one side, then the other in reverse."""
    center_line = compute_center_line(points)
    directions = _normalize_vectors(np.gradient(center_line, axis=0))
    offsets = directions[:, ::-1] * (width / 2, -width / 2)
    return np.vstack([center_line + offsets, (center_line - offsets)[::-1]])


def _compute_tangents(points: Array, smooth_indices: Container[int], is_closed: bool) -> Array:
    """Return the unit tangent at each smooth point, and zero at each corner."""
    incoming = _normalize_vectors(points - np.roll(points, 1, 0))
    outgoing = _normalize_vectors(np.roll(points, -1, 0) - points)
    is_smooth = np.array([index in smooth_indices for index in range(len(points))])
    tangents = _normalize_vectors(incoming + outgoing) * is_smooth[:, None]
    if not is_closed and len(points) > 2:
        # An endpoint takes its neighbor's tangent reflected in the chord, so that three points give an arc.
        for end_index, neighbor_index, chord in (0, 1, outgoing[0]), (-1, -2, incoming[-1]):
            tangents[end_index] = 2 * (tangents[neighbor_index] @ chord) * chord - tangents[neighbor_index]
    return tangents


def _normalize_vectors(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
