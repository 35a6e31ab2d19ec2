"""Recognize a text line in either orientation, and locate the start and end of each character."""

from copy import replace
from itertools import pairwise

import cv2
import numpy as np

from texterase_gui.detection.ocr.line_geometry import extract_text_lines
from texterase_gui.detection.ocr.models import STRIP_HEIGHT, Recognition, predict_text_probability, recognize_strip
from texterase_gui.detection.ocr.results import TextLine
from texterase_gui.utils.image_ops import Array, resize_image
from texterase_gui.utils.rect import Rect

_MAX_STRIP_WIDTH = 2400
_MIN_UPRIGHT_CONFIDENCE = 0.93  # below this, the strip is also recognized rotated by 180 degrees
_REDETECTION_STRIP_HEIGHT = 128
_EXTRAPOLATED_POINT_COUNT = 4


def recognize_line(pixels: Array, line: TextLine) -> TextLine:
    """Return `line` with its text, character extents and confidence, reversed if the text is upside down."""
    strip = rectify_line(pixels, line)
    recognition = recognize_strip(strip)
    if recognition.confidence < _MIN_UPRIGHT_CONFIDENCE or len(recognition.text) < 0.5 * strip.shape[1] / len(strip):
        rotated_strip = np.ascontiguousarray(strip[::-1, ::-1])
        rotated_recognition = recognize_strip(rotated_strip)
        if _score_recognition(rotated_recognition) > 1.1 * _score_recognition(recognition):
            line, strip, recognition = TextLine(line.bottom[::-1], line.top[::-1]), rotated_strip, rotated_recognition
    extents = _compute_character_extents(strip, recognition)
    return replace(line, text=recognition.text, character_extents=extents, confidence=recognition.confidence)


def redetect_line(pixels: Array, line: TextLine) -> list[TextLine]:
    """Detect and recognize lines in the rectified region around `line`.

    The detector localizes curved and slanted lines poorly until they are rectified.
    """
    top, bottom = line.interpolate_edges(np.linspace(0, 1, 24))
    region = TextLine(
        _extrapolate_polyline(top + (top - bottom) * 0.4), _extrapolate_polyline(bottom + (bottom - top) * 0.4)
    )
    strip = rectify_line(pixels, region, _REDETECTION_STRIP_HEIGHT)
    positions = np.linspace(0, 1, 2 if len(line.top) == 2 else 17)
    lines = []
    for strip_line in extract_text_lines(predict_text_probability(strip), 1 / np.array(strip.shape[1::-1])):
        if abs(strip_line.outline[:, 1].mean() - 0.5) < 0.28:
            edges = [_map_to_photo(edge, region) for edge in strip_line.interpolate_edges(positions)]
            lines.append(recognize_line(pixels, TextLine(edges[0], edges[1])))
    return lines


def rectify_line(pixels: Array, line: TextLine, height: int = STRIP_HEIGHT) -> Array:
    """Resample the region of `line` into an upright strip of `height` rows."""
    width = int(np.clip(height * line.length / line.height, 16, _MAX_STRIP_WIDTH))
    top, bottom = line.interpolate_edges((np.arange(width) + 0.5) / width)
    row_fractions = ((np.arange(height) + 0.5) / height)[:, None, None]
    rect = Rect.from_float_edges(*line.outline.min(0), *line.outline.max(0)).expand(2) & Rect(
        0, 0, *pixels.shape[1::-1]
    )
    downscale_factor = max(1, line.height / height)
    crop_size = max(1, round(rect.width / downscale_factor)), max(1, round(rect.height / downscale_factor))
    crop = resize_image(pixels[rect.slices], *crop_size)
    crop_scale = np.divide(crop.shape[1::-1], (rect.width, rect.height))
    coordinates = (top + (bottom - top) * row_fractions - rect[:2]) * crop_scale - 0.5
    map_x, map_y = cv2.split(coordinates.astype(np.float32))
    return cv2.remap(crop, map_x, map_y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _map_to_photo(points: Array, region: TextLine) -> Array:
    """Convert `points` from normalized coordinates (0 to 1) in the rectified `region` to photo coordinates."""
    u, v = points.T
    top, bottom = region.interpolate_edges(u)
    return (top + (bottom - top) * v[:, None]).astype(np.float32)


def _extrapolate_polyline(polyline: Array) -> Array:
    """Extend the evenly spaced `polyline` past both ends, with the curvature that it has at each end."""
    points = list(polyline @ (1, 1j))
    for _ in range(2):
        step = points[-1] - points[-2]
        rotation = np.exp(1j * np.angle(step / (points[-6] - points[-7])) / 5)
        points += list(points[-1] + np.cumsum(step * rotation ** np.arange(1, 1 + _EXTRAPOLATED_POINT_COUNT)))
        points.reverse()
    return np.stack([np.real(points), np.imag(points)], 1).astype(np.float32)


def _score_recognition(recognition: Recognition) -> float:
    return float(recognition.confidence**3 * len(recognition.text.replace(" ", "")))


def _compute_character_extents(strip: Array, recognition: Recognition) -> tuple[tuple[float, float], ...]:
    """Return the start and end of each character, as fractions of the width of `strip`.

    The recognizer outputs only approximate centers, so adjacent characters are split at the longest run of
    low-contrast columns between their centers.
    """
    height, width = strip.shape[:2]
    central_rows = strip[height // 6 : -height // 6].astype(np.float32)
    background_color = np.median(np.vstack([strip[:4], strip[-4:]]), axis=(0, 1))
    column_contrast = np.convolve(np.abs(central_rows - background_color).sum(2).max(0), np.ones(3) / 3, "same")
    non_space_indices = [index for index, character in enumerate(recognition.text) if not character.isspace()]
    starts, ends = np.zeros(len(recognition.text)), np.full(len(recognition.text), float(width))
    max_padding = height / 12
    for left, right in pairwise(non_space_indices):
        first_column, last_column = (min(int(recognition.centers[index]), width - 1) for index in (left, right))
        contrast = column_contrast[first_column : last_column + 1]
        blank_columns = np.flatnonzero(contrast <= contrast.min() + 0.15 * np.ptp(contrast))
        gap = max(np.split(blank_columns, np.flatnonzero(np.diff(blank_columns) > 1) + 1), key=len) + first_column
        gap_center = (gap[0] + gap[-1] + 1) / 2
        ends[left], starts[right] = min(gap_center, gap[0] + max_padding), max(gap_center, gap[-1] + 1 - max_padding)
        starts[left + 1 : right], ends[left + 1 : right] = ends[left], starts[right]
    return tuple(zip((starts / width).tolist(), (ends / width).tolist(), strict=True))
