"""Outline a license plate's face: the largest quadrilateral around its characters whose sides cross only blank face.

Such a side crosses neither the frame nor small print, so the fill has the face's color on every side of the mark.
"""

from typing import NamedTuple

import cv2
import numpy as np

from texterase_gui.detection.ocr.line_recognition import rectify_line
from texterase_gui.detection.ocr.results import TextLine
from texterase_gui.utils.image_ops import Array, blur_image

_STRIP_HEIGHT = 96
_STRIP_MARGIN = 0.2  # in line heights, so that a frame is taller than any character
_MIN_END_DISTANCE = 22  # from a character to an end of the strip, in pixels; the detector adds a margin too
_MIN_CHARACTER_COUNT = 3
_MAX_HEIGHT_RATIO = 1.35  # between the two ends of the characters
_CHARACTER_HEIGHT = 50  # in pixels of the rectified plate, as are the next four values
_SEARCH_DISTANCE = 45
_DEFAULT_DISTANCE = 10
_MIN_CHARACTER_MARGIN = 3
_MAX_END_OFFSET = 4  # of a side's ends from its midpoint, across the side
_BLANK_RANGE = (0.15, 0.4)  # differences from the face's color, over the text's contrast, that cost 0 and 1
_MIN_EDGE_FRACTION = 0.85  # a line that is not blank over this fraction of its length is the frame or the plate's edge
_DISTANCE_REWARD = 0.15  # subtracted from a side's mean cost for each character height from the characters


class _CharacterRow(NamedTuple):
    corners: Array  # clockwise from the top left
    is_dark: bool


def compute_face_outline(pixels: Array, line: TextLine) -> Array:
    """Return the corners of the face around the registration `line`, or its outline if no characters are separable."""
    region = line.expand(*[_STRIP_MARGIN] * 4)
    strip = rectify_line(pixels, region, _STRIP_HEIGHT)
    row = _locate_characters(strip, line) if len(line.top) == 2 else None
    if row is None:
        return line.outline
    corners = _transform_points(row.corners, _get_corners(0, 0, *strip.shape[1::-1]), region.outline)
    characters = TextLine(corners[:2], corners[:1:-1])
    width = round(_CHARACTER_HEIGHT * characters.length / characters.height)
    margin = _SEARCH_DISTANCE + _MAX_END_OFFSET
    rectified_corners = _get_corners(margin, margin, margin + width, margin + _CHARACTER_HEIGHT)
    size = width + 2 * margin, _CHARACTER_HEIGHT + 2 * margin
    plate = _warp_quadrilateral(pixels, _transform_points(_get_corners(0, 0, *size), rectified_corners, corners), size)
    face_corners = _find_face_corners(_compute_cost_map(plate, margin, row.is_dark), margin)
    return _transform_points(face_corners, rectified_corners, corners)


def _locate_characters(strip: Array, line: TextLine) -> _CharacterRow | None:
    """Return the quadrilateral around the characters of `line` in `strip`, which follows their perspective."""
    gray = cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY)
    candidates = [
        (*candidate, is_dark) for is_dark in (True, False) for candidate in _segment_characters(gray, is_dark)
    ]
    boxes, mask, is_dark = max(candidates, key=lambda candidate: _score_boxes(candidate[0], line))
    center_x = boxes[:, 0] + boxes[:, 2] / 2
    first_gap, last_gap = _locate_outer_gaps(line) * strip.shape[1]
    if len(boxes) < _MIN_CHARACTER_COUNT or np.ptp(center_x) < 0.6 * (last_gap - first_gap):
        return None
    top, bottom = _fit_line(center_x, boxes[:, 1]), _fit_line(center_x, boxes[:, 1] + boxes[:, 3])
    y, x = np.nonzero(mask)
    center_offsets = y + 0.5 - np.polyval((top + bottom) / 2, x)
    shear = _estimate_shear(x, center_offsets)
    columns = x - shear * center_offsets
    left, right = columns.min(), columns.max() + 1
    # A character that touches the frame has no box, so the recognizer's first and last gaps also bound the row.
    if len(boxes) < sum(map(str.isalnum, line.text)):
        character_width = min(np.quantile(boxes[:, 2], 0.75), 0.65 * np.median(boxes[:, 3]))
        if left > first_gap - 0.25 * character_width:
            left = min(left, max(first_gap - 1.3 * character_width, _MIN_END_DISTANCE))
        if right < last_gap + 0.25 * character_width:
            right = max(right, min(last_gap + 1.3 * character_width, strip.shape[1] - _MIN_END_DISTANCE))
    end_heights = np.polyval(bottom - top, [left, right])
    if end_heights.max() > _MAX_HEIGHT_RATIO * end_heights.min():
        return None
    corners = []
    for column, edge in (left, top), (right, top), (right, bottom), (left, bottom):
        corner_x = column + shear * np.polyval(edge - (top + bottom) / 2, column)
        corners.append((corner_x, np.polyval(edge, corner_x)))
    return _CharacterRow(np.array(corners), is_dark)


def _locate_outer_gaps(line: TextLine) -> Array:
    """Return the end of the first character and the start of the last, as fractions of the strip's width."""
    extents = [extent for extent, letter in zip(line.character_extents, line.text, strict=True) if letter.isalnum()]
    margin = _STRIP_MARGIN * line.height / line.length
    return (np.array([extents[0][1], extents[-1][0]]) + margin) / (1 + 2 * margin)


def _estimate_shear(x: Array, y: Array) -> float:
    """Return the slant (dx / dy) along which the stroke pixels at `x` and `y` concentrate in the fewest columns."""
    shears = np.linspace(-0.4, 0.4, 17)
    columns = np.rint(x - shears[:, None] * y).astype(int)
    return float(shears[np.argmax([np.square(np.bincount(row - row.min())).sum() for row in columns])])


def _segment_characters(gray: Array, is_dark: bool) -> list[tuple[Array, Array]]:
    """For each of several thresholds, return the boxes (x, y, width, height) and the mask of similar characters."""
    kernel = np.ones((_STRIP_HEIGHT // 5,) * 2, np.uint8)
    contrast = cv2.morphologyEx(gray, cv2.MORPH_BLACKHAT if is_dark else cv2.MORPH_TOPHAT, kernel)
    peak = np.quantile(contrast[_STRIP_HEIGHT // 3 : -_STRIP_HEIGHT // 3], 0.95)
    results = []
    for fraction in 0.3, 0.4, 0.5, 0.6, 0.7:
        _, labels, stats, _ = cv2.connectedComponentsWithStats((contrast > fraction * peak).view(np.uint8))
        left, top, width, height, _ = stats.T / _STRIP_HEIGHT
        is_character = (height > 0.22) & (height < 0.75) & (width < 1.5 * height) & (top < 0.47) & (top + height > 0.53)
        center_x = (left + width / 2) * _STRIP_HEIGHT
        is_character &= np.minimum(center_x, gray.shape[1] - center_x) > _MIN_END_DISTANCE
        if is_character.any():
            median_top, median_height = np.median(top[is_character]), np.median(height[is_character])
            is_character &= np.maximum(np.abs(top - median_top), np.abs(height - median_height)) < 0.2 * median_height
        results.append((stats[is_character, :4], is_character[labels]))
    return results


def _score_boxes(boxes: Array, line: TextLine) -> float:
    return min(len(boxes), sum(map(str.isalnum, line.text))) * float(np.median(boxes[:, 3])) if len(boxes) else 0


def _fit_line(x: Array, y: Array) -> Array:
    """Return the Theil-Sen slope and intercept, which ignore a character that is merged with a screw."""
    first, second = np.triu_indices(len(x), 1)
    slope = np.median((y[second] - y[first]) / (x[second] - x[first] + 1e-6))
    return np.array([slope, np.median(y - slope * x)])


def _compute_cost_map(plate: Array, margin: int, is_dark: bool) -> Array:
    """Return 0 where `plate` has the face's color, and 1 elsewhere. The characters are `margin` from its edges."""
    plate = blur_image(plate.astype(np.float32), 0.6)
    characters = plate[margin:-margin, margin:-margin]
    brightness = characters.sum(2) * (1 if is_dark else -1)
    x = np.indices(brightness.shape)[1]
    # The face's color is linear in x, because plates are often lit from one side.
    residuals = brightness - np.polyval(np.polyfit(x.ravel(), brightness.ravel(), 1), x)
    is_face = residuals >= np.median(residuals)
    slope, intercept = np.polyfit(x[is_face] + margin, characters[is_face], 1)
    difference = np.abs(plate - (np.arange(plate.shape[1])[:, None] * slope + intercept)).sum(2)
    contrast = max(1.0, float(np.quantile(difference[margin:-margin, margin:-margin], 0.92)))
    return np.interp(difference / contrast, _BLANK_RANGE, (0, 1))


def _find_face_corners(cost_map: Array, margin: int) -> Array:
    """Return the corners of the face in `cost_map`, whose characters are `margin` from its edges."""
    height, width = cost_map.shape
    left = margin - _find_side(cost_map[margin:-margin, margin - 1 :: -1].T)
    right = width - margin + _find_side(cost_map[margin:-margin, -margin:].T)
    top = margin - _find_side(cost_map[margin - 1 :: -1, margin:-margin])
    bottom = height - margin + _find_side(cost_map[-margin:, margin:-margin])
    return np.array([(left[0], top[0]), (right[0], top[1]), (right[1], bottom[1]), (left[1], bottom[0])])


def _find_side(cost_map: Array) -> Array:
    """Return the distances of a side's two ends from the characters, which are adjacent to row 0 of `cost_map`."""
    columns = np.arange(cost_map.shape[1])
    end_offsets = np.arange(-_MAX_END_OFFSET, _MAX_END_OFFSET + 1)[:, None]
    distances = np.arange(_SEARCH_DISTANCE)
    rows = np.rint(distances[:, None] + end_offsets[..., None] * np.linspace(-1, 1, len(columns))).astype(int)
    samples = cost_map[rows.clip(0), columns]  # indexed by end offset, distance and column
    is_inside_margin = distances - np.abs(end_offsets) < _MIN_CHARACTER_MARGIN
    is_edge = ((samples > 0).mean(2) > _MIN_EDGE_FRACTION) & ~is_inside_margin
    # Without an edge, the car has the face's color, and the side must stay near the characters.
    edge_distance = is_edge.any(0).argmax() if is_edge.any() else _DEFAULT_DISTANCE
    scores = samples.mean(2) - _DISTANCE_REWARD * (distances - 1.5 * np.abs(end_offsets)) / _CHARACTER_HEIGHT
    scores[is_inside_margin | (distances > edge_distance)] = np.inf
    offset_index, distance = np.unravel_index(scores.argmin(), scores.shape)
    return np.asarray(distance + 1 + end_offsets[offset_index] * (-1, 1))


def _warp_quadrilateral(pixels: Array, corners: Array, size: tuple[int, int]) -> Array:
    """Resample the quadrilateral with `corners` into an image of `size` (width, height)."""
    matrix = cv2.getPerspectiveTransform(_get_corners(0, 0, *size) - 0.5, (corners - 0.5).astype(np.float32))
    return cv2.warpPerspective(
        pixels, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )


def _transform_points(points: Array, source_corners: Array, target_corners: Array) -> Array:
    matrix = cv2.getPerspectiveTransform(source_corners.astype(np.float32), target_corners.astype(np.float32))
    return cv2.perspectiveTransform(points[None].astype(np.float32), matrix)[0]


def _get_corners(left: float, top: float, right: float, bottom: float) -> Array:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)
