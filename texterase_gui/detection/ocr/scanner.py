"""Scan a photo for text lines: a coarse pass over the resized photo, then a full-resolution pass for small text."""

from collections.abc import Iterator

import cv2
import numpy as np

from texterase_gui.detection.ocr.line_geometry import extract_text_lines
from texterase_gui.detection.ocr.line_recognition import recognize_line, redetect_line
from texterase_gui.detection.ocr.models import predict_text_probability
from texterase_gui.detection.ocr.results import TextLine
from texterase_gui.utils.image_ops import Array, resize_image
from texterase_gui.utils.progress import ProgressCallback, iter_with_progress, scale_progress
from texterase_gui.utils.rect import Rect

_COARSE_PIXEL_COUNT = 1_300_000
_TILE_SIZE, _TILE_OVERLAP = 480, 16
_MAX_SMALL_TEXT_HEIGHT = 26  # in pixels of the coarse pass, which detects taller lines reliably
_MIN_CONTRAST = 28  # the minimum local contrast of legible text, in 8-bit levels


def scan_lines(pixels: Array, progress: ProgressCallback) -> Iterator[tuple[list[TextLine], bool]]:
    """After each pass, yield all lines recognized so far and whether the scan is complete."""
    height, width = pixels.shape[:2]
    scale = min(2, float(np.sqrt(_COARSE_PIXEL_COUNT / (height * width))))
    coarse_pixels = resize_image(pixels, max(1, round(width * scale)), max(1, round(height * scale)))
    needs_fine_pass = scale < 0.9
    coarse_fraction = 0.25 if needs_fine_pass else 1
    progress(0)
    probability_map = predict_text_probability(coarse_pixels)
    detected_lines = extract_text_lines(probability_map, np.divide((width, height), coarse_pixels.shape[1::-1]))
    coarse_lines = _recognize_lines(
        pixels, detected_lines, scale_progress(progress, coarse_fraction / 2, coarse_fraction)
    )
    yield coarse_lines, not needs_fine_pass
    if needs_fine_pass:
        probability_map = _predict_tiled_probability(pixels, scale_progress(progress, coarse_fraction, 0.85))
        small_lines = _select_small_lines(extract_text_lines(probability_map, np.ones(2)), coarse_lines, scale)
        fine_lines = _recognize_lines(pixels, small_lines, scale_progress(progress, 0.85, 1))
        yield _merge_passes(coarse_lines, fine_lines), True


def _predict_tiled_probability(pixels: Array, progress: ProgressCallback) -> Array:
    """Return the text probability map at full resolution. It is 0 in tiles that have no thin features."""
    probability_map = np.zeros(pixels.shape[:2], np.uint8)
    photo_rect = Rect(0, 0, *pixels.shape[1::-1])
    for tile, _ in iter_with_progress(list(photo_rect.iter_tiles(_TILE_SIZE)), progress):
        padded_tile = tile.expand(_TILE_OVERLAP) & photo_rect
        tile_pixels = pixels[padded_tile.slices]
        if _has_thin_features(tile_pixels):
            probability_map[tile.slices] = predict_text_probability(tile_pixels)[tile.get_relative_slices(padded_tile)]
    return probability_map


def _has_thin_features(pixels: Array) -> bool:
    """Return whether thin features exceed `_MIN_CONTRAST`. Sky, walls and blur have none, and dominate many photos."""
    blurred, kernel = cv2.blur(pixels, (2, 2)), np.ones((11, 11), np.uint8)
    contrast = cv2.subtract(
        cv2.morphologyEx(blurred, cv2.MORPH_CLOSE, kernel), cv2.morphologyEx(blurred, cv2.MORPH_OPEN, kernel)
    )
    return int(np.count_nonzero(contrast > _MIN_CONTRAST)) > 30


def _select_small_lines(lines: list[TextLine], coarse_lines: list[TextLine], scale: float) -> list[TextLine]:
    """Return those of `lines` that are small at the coarse pass's `scale`, and that it did not recognize reliably."""
    reliable_lines = [
        line for line in coarse_lines if line.confidence > 0.9 and line.height * scale > _MAX_SMALL_TEXT_HEIGHT / 2
    ]
    return [
        line for line in lines if line.height * scale < _MAX_SMALL_TEXT_HEIGHT and not _is_covered(line, reliable_lines)
    ]


def _recognize_lines(pixels: Array, lines: list[TextLine], progress: ProgressCallback) -> list[TextLine]:
    recognized_lines = []
    for line, _ in iter_with_progress(lines, progress):
        recognized_line = recognize_line(pixels, line)
        alternatives = redetect_line(pixels, recognized_line) if _is_unreliable(recognized_line) else []
        if sum(map(_score_line, alternatives)) > _score_line(recognized_line):
            recognized_lines += alternatives
        else:
            recognized_lines.append(recognized_line)
    return recognized_lines


def _is_unreliable(line: TextLine) -> bool:
    """Return whether `line` is curved, or is long enough for a number and has low confidence or too few characters."""
    is_curved = len(line.top) > 2
    is_long = line.length > 2.5 * line.height and line.height > 14
    return is_curved or (is_long and (line.confidence < 0.9 or len(line.text) < 0.8 * line.length / line.height))


def _merge_passes(coarse_lines: list[TextLine], fine_lines: list[TextLine]) -> list[TextLine]:
    """Combine both passes. Where they recognized the same region, keep the result with the higher score."""
    kept_lines, superseded_lines = [], set()
    for line in coarse_lines:
        overlapping_lines = [other for other in fine_lines if _is_covered(other, [line]) or _is_covered(line, [other])]
        if not overlapping_lines or _score_line(line) >= sum(map(_score_line, overlapping_lines)):
            kept_lines.append(line)
            superseded_lines |= {other for other in overlapping_lines if _is_covered(other, [line])}
    return kept_lines + [line for line in fine_lines if line not in superseded_lines and line.confidence > 0.5]


def _score_line(line: TextLine) -> float:
    return line.confidence**2 * len(line.text.replace(" ", ""))


def _is_covered(line: TextLine, other_lines: list[TextLine]) -> bool:
    """Return whether one of `other_lines` contains the centerline of `line` at positions 0.2, 0.5 and 0.8."""
    top, bottom = line.interpolate_edges(np.array([0.2, 0.5, 0.8]))
    points = ((top + bottom) / 2).tolist()
    return any(all(cv2.pointPolygonTest(other.outline, point, False) > 0 for point in points) for other in other_lines)
