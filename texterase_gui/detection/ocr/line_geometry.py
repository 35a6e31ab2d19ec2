"""Fit straight or curved text lines to the detector's probability map."""

import cv2
import numpy as np
from numpy.polynomial import Polynomial

from texterase_gui.detection.ocr.results import TextLine
from texterase_gui.utils.image_ops import Array

_BINARY_THRESHOLD, _MIN_MEAN_PROBABILITY = 0.3, 0.5  # PP-OCR's defaults
_UNCLIP_RATIO = 1.6  # the detector outputs a shrunken region; PP-OCR dilates it by this ratio * area / perimeter
_CURVE_POINT_COUNT = 13
_BAND_POINT_COUNT = 21
_BAND_MARGIN = 0.07  # around the letters, as a fraction of the thickness of their core


def extract_text_lines(probability_map: Array, scale: Array) -> list[TextLine]:
    """Return the lines in the uint8 `probability_map`, with their coordinates multiplied by `scale` (x, y)."""
    # Morphological closing joins the fragments that the detector outputs at low confidence.
    text_mask = cv2.morphologyEx(
        (probability_map > 255 * _BINARY_THRESHOLD).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)
    )
    contours, hierarchy = cv2.findContours(text_mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    lines = []
    for index, contour in enumerate(contours):
        x, y, width, height = cv2.boundingRect(contour)
        is_hole = hierarchy[0, index, 3] >= 0
        if is_hole or max(width, height) < 6 or min(width, height) < 2:
            continue
        region_mask = cv2.drawContours(
            np.zeros((height, width), np.uint8), contours, index, 1, cv2.FILLED, cv2.LINE_8, hierarchy, 1, (-x, -y)
        )
        if cv2.mean(probability_map[y : y + height, x : x + width], region_mask)[0] > 255 * _MIN_MEAN_PROBABILITY:
            points = np.argwhere(region_mask)[:, ::-1] + (x + 0.5, y + 0.5)
            top, bottom = _fit_edges(points[:: 1 + len(points) // 3000], len(points))
            lines.append(TextLine((top * scale).astype(np.float32), (bottom * scale).astype(np.float32)))
    return lines


def fit_band(core_points: Array, letter_points: Array) -> TextLine:
    """Return a smooth band that follows `core_points` from left to right and contains all `letter_points`."""
    centerline, thickness = fit_horizontal_centerline(core_points[:: 1 + len(core_points) // 3000])
    is_curved = len(centerline) > 2
    samples = _resample_polyline(centerline, _BAND_POINT_COUNT) @ (1, 1j)
    tangents = np.gradient(samples) / np.abs(np.gradient(samples))
    arc_lengths = np.append(0, np.abs(np.diff(samples)).cumsum())
    # Each letter point in the centerline's frame: the real part is along it, and the imaginary part is across it.
    points = letter_points @ (1, 1j)
    nearest = np.abs(points[:, None] - samples).argmin(1)
    local_points = (points - samples[nearest]) / tangents[nearest] + arc_lengths[nearest]
    u, v = local_points.real, local_points.imag
    margin = 0.5 + _BAND_MARGIN * thickness
    positions = np.linspace(u.min() - 1.5 * margin, u.max() + 1.5 * margin, _BAND_POINT_COUNT if is_curved else 2)
    directions = np.interp(positions, arc_lengths, tangents)
    centers = np.interp(positions, arc_lengths, samples) + directions * (positions - positions.clip(0, arc_lengths[-1]))
    edges = []
    for sign in -1, 1:
        envelope = _fit_envelope(u, sign * v, bin_width=1.2 * thickness, degree=2 if is_curved else 1)
        edge = centers + 1j * directions * sign * (np.maximum(envelope(positions), thickness / 2) + margin)
        edges.append(np.stack([edge.real, edge.imag], 1))
    return TextLine(edges[0], edges[1])


def fit_horizontal_centerline(points: Array) -> tuple[Array, float]:
    """Return the centerline and thickness of roughly horizontal `points`. A straight centerline has two points."""
    x, y = points.T
    is_elongated = np.ptp(x) > 2 * _estimate_thickness(y)
    baseline = Polynomial.fit(x, y, 1) if is_elongated else Polynomial([y.mean()])
    ends, thickness = np.array([x.min() - 0.5, x.max() + 0.5]), _estimate_thickness(y - baseline(x))
    # A quartic also follows the shapes of letters, so it must fit clearly better than an arc.
    arc, quartic = _fit_arc(points), _fit_polynomial(points, np.array([1, 0]))
    curve, curve_thickness = quartic if quartic[1] < 0.9 * arc[1] else arc
    if curve_thickness < 0.88 * thickness and np.ptp(x) > 2.5 * curve_thickness:
        return curve, curve_thickness
    return np.stack([ends, baseline(ends)], 1), thickness


def _fit_envelope(u: Array, v: Array, bin_width: float, degree: int) -> Polynomial:
    """Return a polynomial in `u` that is at least `v` everywhere. It is too smooth to reveal individual letters."""
    bin_count = max(1, round(np.ptp(u) / bin_width))
    bin_indices = np.digitize(u, np.linspace(u.min(), u.max(), bin_count + 1)[1:-1])
    peaks = [np.where(bin_indices == index, v, -np.inf).argmax() for index in np.unique(bin_indices)]
    envelope = Polynomial.fit(u[peaks], v[peaks], min(degree, (len(peaks) - 1) // 2), domain=(u.min(), u.max() + 1))
    return envelope + (v - envelope(u)).max()


def _fit_edges(points: Array, area: int) -> tuple[Array, Array]:
    """Return the top and bottom edges of a line, from `points` sampled in its shrunken region of `area` pixels."""
    centerline, length, thickness = _fit_centerline(points, area)
    margin = _UNCLIP_RATIO * (length + 1) * (thickness + 1) / (2 * (length + thickness + 2))
    tangents = np.gradient(centerline, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-9
    extended = np.vstack([centerline[0] - tangents[0] * margin, centerline, centerline[-1] + tangents[-1] * margin])
    centerline = _resample_polyline(extended, len(centerline))
    edge_offsets = tangents[:, ::-1] * (-1, 1) * (thickness / 2 + margin + 0.5)
    return centerline - edge_offsets, centerline + edge_offsets


def _fit_centerline(points: Array, area: int) -> tuple[Array, float, float]:
    """Return a region's centerline, length and thickness. The centerline has two points unless a curve fits better."""
    corners = cv2.boxPoints(cv2.minAreaRect(points.astype(np.float32)))
    sides = corners[1] - corners[0], corners[2] - corners[1]
    major_axis, minor_axis = sorted(sides, key=np.linalg.norm, reverse=True)
    if np.linalg.norm(major_axis) < 1.4 * np.linalg.norm(minor_axis) and abs(minor_axis[0]) > abs(major_axis[0]):
        # A nearly square region has one or two characters, which are more likely upright than rotated by 90 degrees.
        major_axis, minor_axis = minor_axis, major_axis
    direction = major_axis / max(float(np.linalg.norm(major_axis)), 1e-6) * (1 if major_axis[0] >= 0 else -1)
    length, thickness = float(np.linalg.norm(major_axis)) + 1, float(np.linalg.norm(minor_axis)) + 1
    if area < 0.7 * length * thickness and length > 20:
        curve, curve_thickness = min(_fit_polynomial(points, direction), _fit_arc(points), key=lambda fit: fit[1])
        if curve_thickness < 0.8 * thickness:
            return curve, float(np.linalg.norm(np.diff(curve, axis=0), axis=1).sum()), curve_thickness
    return corners.mean(0) + np.outer((-0.5, 0.5), direction * length), length, thickness


def _fit_polynomial(points: Array, direction: Array) -> tuple[Array, float]:
    """Return a quartic centerline along `direction`, for wavy text, and the thickness of `points` around it."""
    axes = np.array([direction, (-direction[1], direction[0])])
    u, v = (points @ axes.T).T
    polynomial = Polynomial.fit(u, v, min(4, len(np.unique(u.round())) - 1))  # A narrow region has too few columns.
    positions = np.linspace(u.min(), u.max(), _CURVE_POINT_COUNT)
    return np.stack([positions, polynomial(positions)], 1) @ axes, _estimate_thickness(v - polynomial(u))


def _fit_arc(points: Array) -> tuple[Array, float]:
    """Return a circular centerline, for text on a round emblem or plaque, and the thickness of `points` around it."""
    offsets = points - points.mean(0)
    center = _fit_circle_center(offsets)
    radial_vectors = (offsets - center) @ (1, 1j)
    mean_vector = radial_vectors.mean()
    angles = np.angle(radial_vectors / mean_vector) if mean_vector else np.angle(radial_vectors)
    arc = np.abs(radial_vectors).mean() * np.exp(
        1j * (np.angle(mean_vector) + np.linspace(angles.min(), angles.max(), _CURVE_POINT_COUNT))
    )
    centerline = np.stack([arc.real, arc.imag], 1) + center + points.mean(0)
    if centerline[0, 0] > centerline[-1, 0]:
        centerline = centerline[::-1]
    return centerline, _estimate_thickness(np.abs(radial_vectors))


def _fit_circle_center(offsets: Array) -> Array:
    """Return the center of the circle through the zero-mean `offsets`, by Taubin's method.

    A plain least squares fit underestimates the radius of a short, thick arc.
    """
    squared_norms = (offsets**2).sum(1)
    scale = 2 * np.sqrt(squared_norms.mean())
    design = np.c_[(squared_norms - squared_norms.mean()) / scale, offsets]
    quadratic, *linear = np.linalg.eigh(design.T @ design)[1][:, 0]
    return np.asarray(-np.array(linear) * scale / (2 * np.copysign(max(abs(quadratic), 1e-4), quadratic)))


def _estimate_thickness(offsets: Array) -> float:
    low, high = np.quantile(offsets, (0.02, 0.98))
    return float(high - low) + 1


def _resample_polyline(polyline: Array, point_count: int) -> Array:
    """Return `point_count` points at equal arc length intervals along `polyline`."""
    arc_lengths = np.append(0, np.linalg.norm(np.diff(polyline, axis=0), axis=1).cumsum())
    positions = np.linspace(0, arc_lengths[-1], point_count)
    return np.stack([np.interp(positions, arc_lengths, coordinates) for coordinates in polyline.T], 1)
