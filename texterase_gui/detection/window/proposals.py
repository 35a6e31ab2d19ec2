"""Word proposals from the window engine. It runs on an image pyramid, because a single scale misses large text."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from texterase_gui.inference.window_engine import WindowEngine
from texterase_gui.networks.window import WORD_INSET
from texterase_gui.utils.image_ops import Array, build_pyramid, dilate_image, find_connected_components
from texterase_gui.utils.progress import ProgressCallback, scale_progress
from texterase_gui.utils.rect import Rect

_MIN_LEVEL_SIZE = 32  # pixels, on the short side
_WORD_THRESHOLD = 0.5
_STROKE_THRESHOLD = 0.5
_MIN_WORD_AREA = 24  # pixels
_MIN_STROKE_FRACTION = 0.15  # of the word's area
_OPTIMAL_WORD_HEIGHT = 22  # pixels; the level at which a word has this height gives the most accurate outline
_SCALE_PENALTY = 0.06  # subtracted from the score for each octave between the word's height and the optimal one


class WordProposal(NamedTuple):
    score: float  # the mean word probability, less the scale penalty
    height: float
    outline: Array
    stroke_points: Array  # the (x, y) position of each stroke pixel
    level_index: int = 0  # of the pyramid level that proposed it


def build_detection_pyramid(pixels: Array) -> list[Array]:
    return build_pyramid(pixels, min_short_side=2 * _MIN_LEVEL_SIZE)


def propose_words(levels: list[Array], engine: WindowEngine, progress: ProgressCallback) -> Iterator[WordProposal]:
    """Yield the words of every level, in the coordinates of `levels[0]`. Most words occur at several levels."""
    total_size, processed_size = sum(level.size for level in levels), 0
    for index, level in enumerate(levels):
        start, end = processed_size / total_size, (processed_size + level.size) / total_size
        stroke_map, word_map = predict_probability_maps(engine, level, scale_progress(progress, start, end))
        scale = 2**index
        for score, height, outline, stroke_points, _ in _extract_words(stroke_map, word_map):
            yield WordProposal(score, height * scale, (outline + 0.5) * scale, (stroke_points + 0.5) * scale, index)
        processed_size += level.size


def predict_probability_maps(engine: WindowEngine, pixels: Array, progress: ProgressCallback) -> tuple[Array, Array]:
    """Return the stroke probability and the word probability of each pixel, scaled to uint8."""
    stroke_map, word_map = np.zeros((2, *pixels.shape[:2]), np.uint8)

    def store_tile(tile: Rect, _tile_pixels: Array, tile_strokes: Array, tile_words: Array) -> None:
        stroke_map[tile.slices] = cv2.convertScaleAbs(tile_strokes, alpha=255)
        word_map[tile.slices] = cv2.convertScaleAbs(tile_words, alpha=255)

    engine.run_tiles(pixels, store_tile, progress)
    return stroke_map, word_map


def estimate_word_height(core_mask: Array) -> float:
    """Return the height of the word whose component of the word map is `core_mask`."""
    depth = cv2.distanceTransform(np.pad(core_mask, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_3)
    return 2 * float(np.quantile(depth[depth > 0], 0.95)) / (1 - 2 * WORD_INSET)


def _extract_words(stroke_map: Array, word_map: Array) -> Iterator[WordProposal]:
    """Yield one proposal for each whole word, because an outline that followed the letters would reveal them."""
    for core_rect, core_mask in find_connected_components(word_map > 255 * _WORD_THRESHOLD):
        probabilities = word_map[core_rect.slices][core_mask] / 255
        if len(probabilities) < _MIN_WORD_AREA:
            continue
        # The network predicts each word shrunk by `WORD_INSET` of its height, so the core is dilated by as much.
        height = estimate_word_height(core_mask)
        inset = round(WORD_INSET * height + 0.3)
        rect = core_rect.expand(inset) & Rect(0, 0, *word_map.shape[::-1])
        word_mask = np.zeros((rect.height, rect.width), np.uint8)
        word_mask[core_rect.get_relative_slices(rect)] = core_mask
        word_mask = dilate_image(word_mask, inset)
        stroke_mask = (word_mask > 0) & (stroke_map[rect.slices] > 255 * _STROKE_THRESHOLD)
        stroke_points = np.argwhere(stroke_mask)[:, ::-1] + rect[:2]
        if len(stroke_points) < _MIN_STROKE_FRACTION * max(len(probabilities), 2 * _MIN_WORD_AREA):
            continue
        score = float(probabilities.mean()) - _SCALE_PENALTY * abs(np.log2(height / _OPTIMAL_WORD_HEIGHT))
        if len(outline := _compute_outline(word_mask, rect, stroke_points)) >= 3:
            yield WordProposal(score, height, outline, stroke_points)


def _compute_outline(word_mask: Array, rect: Rect, stroke_points: Array) -> Array:
    """Return the rotated rectangle around the strokes or, if `word_mask` is smaller, its simplified contour."""
    rotated_rect = cv2.minAreaRect(stroke_points.astype(np.float32))
    _, (width, height), _ = rotated_rect
    if word_mask.sum() > 0.95 * width * height:
        return cv2.boxPoints(rotated_rect)
    (contour, *_), _ = cv2.findContours(word_mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=rect[:2])
    return cv2.approxPolyDP(contour, 1.5, True)[:, 0]
