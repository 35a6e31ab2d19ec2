"""Fits an OCR line to its letters. PP-OCR's detector outputs a loose region, and a straight one for most curves."""

from copy import replace

import cv2
import numpy as np

from texterase_gui.detection.ocr.line_geometry import fit_band, fit_horizontal_centerline
from texterase_gui.detection.ocr.line_recognition import recognize_line
from texterase_gui.detection.ocr.results import TextLine
from texterase_gui.detection.window.letter_segmentation import segment_letters
from texterase_gui.detection.window.proposals import estimate_word_height, predict_probability_maps
from texterase_gui.inference.window_engine import WindowEngine
from texterase_gui.networks.window import WORD_INSET
from texterase_gui.utils.image_ops import Array, dilate_image, find_connected_components, resize_image
from texterase_gui.utils.progress import ignore_progress
from texterase_gui.utils.rect import Rect

_LETTER_HEIGHT = 26  # in pixels of the crop
_CROP_MARGIN = 16
_MIN_LINE_HEIGHT = 16  # in pixels of the photo; the detector's margin around a smaller line is a few pixels
_MIN_CORE_AREA = 24
_MAX_THICKNESS_RATIO = 1.4  # a word that thickens the line by more belongs to another line
_CONFIDENCE_TOLERANCE = 0.1
_RECOGNITION_MARGIN = 0.2  # in line heights; the recognizer was trained on loose crops
_MIN_CHARACTER_WIDTH, _MAX_CHARACTER_WIDTH = 0.3, 0.9  # in band heights
_MAX_EXTRAPOLATION = 2  # in band heights, beyond each end


def fit_line(pixels: Array, line: TextLine, engine: WindowEngine) -> TextLine:
    """Return `line` fitted to its letters, or unchanged if `engine` does not detect all of them."""
    if line.height < _MIN_LINE_HEIGHT or not line.text.strip():
        return line
    crop, matrix = _extract_crop(pixels, line)
    crop_line, inverse_matrix = _transform_line(line, matrix), cv2.invertAffineTransform(matrix)
    core_points, letter_points = _detect_letter_points(crop, crop_line, engine)
    if not len(core_points):
        return line
    band = fit_band(core_points, letter_points)
    if band.height > _MAX_THICKNESS_RATIO * crop_line.height:
        return line

    def recognize_candidate(candidate: TextLine) -> TextLine | None:
        return _recognize_band(pixels, _transform_line(candidate, inverse_matrix), line)

    if len(end_points := _locate_missed_ends(crop_line, band)):
        extended_band = fit_band(core_points, np.vstack([letter_points, end_points]))
        return recognize_candidate(band) or recognize_candidate(extended_band) or line
    # A curved line is often recognized better once it is rectified along its letters.
    recognized = recognize_candidate(band) if len(band.top) > 2 else None
    return recognized or _transform_line(_transfer_text(crop_line, band), inverse_matrix)


def _detect_letter_points(crop: Array, line: TextLine, engine: WindowEngine) -> tuple[Array, Array]:
    """Return the (x, y) points of the word cores of `line`, and those of its whole letters."""
    stroke_map, word_map = predict_probability_maps(engine, crop, ignore_progress)
    core_mask, height = _select_word_cores(word_map > 127, line)
    word_mask = dilate_image(core_mask.view(np.uint8), WORD_INSET * height + 1) > 0
    stroke_mask = word_mask & (stroke_map > 127)
    letter_mask = core_mask | stroke_mask | segment_letters(crop, word_mask, stroke_mask, height)
    return np.argwhere(core_mask)[:, ::-1] + 0.5, np.argwhere(letter_mask)[:, ::-1] + 0.5


def _extract_crop(pixels: Array, line: TextLine) -> tuple[Array, Array]:
    """Return a crop in which `line` is horizontal with letters of `_LETTER_HEIGHT`, and the matrix that maps to it."""
    # The box around a curved word is much taller than its letters, whose pitch then gives the better estimate.
    letter_height = np.clip(1.5 * line.length / len(line.text), 0.3 * line.height, 0.7 * line.height)
    scale = _LETTER_HEIGHT / letter_height
    dx, dy = line.top[-1] + line.bottom[-1] - line.top[0] - line.bottom[0]
    matrix = cv2.getRotationMatrix2D((0, 0), float(np.degrees(np.arctan2(dy, dx))), scale)
    outline = line.outline @ matrix[:, :2].T
    matrix[:, 2] = _CROP_MARGIN - outline.min(0)
    width, height = np.ceil(np.ptp(outline, axis=0)).astype(int) + 2 * _CROP_MARGIN
    rect = Rect.from_float_edges(*line.outline.min(0), *line.outline.max(0)).expand(round(2 * _CROP_MARGIN / scale))
    rect &= Rect(0, 0, *pixels.shape[1::-1])
    # `warpAffine` does not average over areas, so the source is downscaled first.
    source_size = np.ceil(np.multiply((rect.width, rect.height), min(1, scale))).astype(int)
    linear = matrix[:, :2] * np.divide((rect.width, rect.height), source_size)
    offset = matrix @ (rect.left, rect.top, 1) + linear @ (0.5, 0.5) - 0.5
    source = resize_image(pixels[rect.slices], *source_size)
    return cv2.warpAffine(source, np.c_[linear, offset], (width, height), borderMode=cv2.BORDER_REPLICATE), matrix


def _transform_line(line: TextLine, matrix: Array) -> TextLine:
    top, bottom = ((edge @ matrix[:, :2].T + matrix[:, 2]).astype(np.float32) for edge in (line.top, line.bottom))
    return replace(line, top=top, bottom=bottom)


def _select_word_cores(core_mask: Array, line: TextLine) -> tuple[Array, float]:
    """Return the components of `core_mask` that form `line`, without those of adjacent rows, and their word height."""
    line_mask = cv2.fillPoly(np.zeros(core_mask.shape, np.uint8), [np.rint(line.outline).astype(np.int32)], 1)
    centerline = np.mean(line.interpolate_edges(np.linspace(0, 1, 64)), axis=0)
    components = sorted(find_connected_components(core_mask & (line_mask > 0)), key=lambda item: -item[1].sum())
    selected_mask, is_occupied = np.zeros_like(core_mask), np.zeros(len(centerline), bool)
    selected_points, word_height, thickness = np.empty((0, 2)), 0.0, np.inf
    for rect, mask in components:
        points = np.argwhere(mask)[::3, ::-1] + rect[:2]
        indices = np.linalg.norm(points[:, None] - centerline, axis=2).argmin(1)
        height = estimate_word_height(mask)
        if mask.sum() < _MIN_CORE_AREA or height < 0.5 * word_height or is_occupied[indices].mean() > 0.3:
            continue
        points = np.vstack([selected_points, points])
        _, new_thickness = fit_horizontal_centerline(points)
        if new_thickness < _MAX_THICKNESS_RATIO * thickness:
            selected_mask[rect.slices] |= mask
            is_occupied[indices] = True
            selected_points, word_height, thickness = points, word_height or height, new_thickness
    return selected_mask, word_height


def _sample_centerline(band: TextLine) -> tuple[Array, Array]:
    """Return positions along `band`, which continue past both ends, and the points of its centerline at them."""
    overshoot = _MAX_EXTRAPOLATION * band.height / band.length
    positions = np.linspace(-overshoot, 1 + overshoot, 2 + round(band.length * (1 + 2 * overshoot)))
    centers = (band.top + band.bottom) / 2
    indices = positions * (len(centers) - 1)
    segments = indices.astype(int).clip(0, len(centers) - 2)
    return positions, centers[segments] + (indices - segments)[:, None] * np.diff(centers, axis=0)[segments]


def _map_positions(line: TextLine, line_positions: Array, band: TextLine) -> Array:
    """Return the positions along `band` at which the cross sections of `line` at `line_positions` intersect it."""
    positions, points = _sample_centerline(band)
    top, bottom = (edge @ (1, 1j) for edge in line.interpolate_edges(line_positions))
    offsets = ((points @ (1, 1j))[:, None] - (top + bottom) / 2) / (bottom - top)
    # A cross section can intersect an arc twice, so the distance along it breaks the tie.
    return np.asarray(positions[(np.abs(offsets.imag) + 0.1 * np.abs(offsets.real)).argmin(0)])


def _locate_missed_ends(line: TextLine, band: TextLine) -> Array:
    """Return a point beyond each end of `band` at which it may omit the first or last character of `line`."""
    extents = [extent for extent, letter in zip(line.character_extents, line.text, strict=True) if not letter.isspace()]
    start, first_end, last_start, end = _map_positions(line, np.array([*extents[0], *extents[-1]]), band)
    unit = band.height / band.length
    missed_positions = []
    if first_end < _MIN_CHARACTER_WIDTH * unit:
        missed_positions.append(max(start, first_end - _MAX_CHARACTER_WIDTH * unit))
    if 1 - last_start < _MIN_CHARACTER_WIDTH * unit:
        missed_positions.append(min(end, last_start + _MAX_CHARACTER_WIDTH * unit))
    positions, points = _sample_centerline(band)
    return np.stack([np.interp(missed_positions, positions, coordinates) for coordinates in points.T], 1)


def _transfer_text(line: TextLine, band: TextLine) -> TextLine:
    """Return `band` with the text of `line`, and its character extents converted to positions along `band`."""
    positions = np.maximum.accumulate(_map_positions(line, np.ravel(line.character_extents), band).clip(0, 1))
    leading_count, trailing_count = (len(line.text) - len(text) for text in (line.text.lstrip(), line.text.rstrip()))
    positions[: 2 * leading_count + 1], positions[-2 * trailing_count - 1 :] = 0, 1
    extents = tuple(zip(positions[::2].tolist(), positions[1::2].tolist(), strict=True))
    return replace(line, top=band.top, bottom=band.bottom, character_extents=extents)


def _recognize_band(pixels: Array, band: TextLine, line: TextLine) -> TextLine | None:
    """Return `band` with its recognized text, or None if that is shorter or less confident than the text of `line`."""
    padding = (band.bottom - band.top) * _RECOGNITION_MARGIN
    recognized = recognize_line(pixels, TextLine(band.top - padding, band.bottom + padding))
    if (
        len(recognized.text.strip()) < len(line.text.strip())
        or sum(map(str.isalnum, recognized.text)) < sum(map(str.isalnum, line.text))
        or recognized.confidence < line.confidence - _CONFIDENCE_TOLERANCE
    ):
        return None
    inset = (recognized.bottom - recognized.top) * _RECOGNITION_MARGIN / (1 + 2 * _RECOGNITION_MARGIN)
    return replace(recognized, top=recognized.top + inset, bottom=recognized.bottom - inset)
