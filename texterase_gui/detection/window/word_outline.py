"""Fits a word proposal's outline to its letters, including those that it clips."""

import cv2
import numpy as np

from texterase_gui.detection.window.letter_segmentation import segment_letters
from texterase_gui.detection.window.proposals import WordProposal
from texterase_gui.utils.image_ops import Array, dilate_image
from texterase_gui.utils.rect import Rect

_MAX_WORD_HEIGHT = 56  # in pixels of the pyramid level at which letters are segmented
_SEARCH_MARGIN = 1.2  # in word heights, around the proposal
_CLOSING_RADIUS = 1.5  # in word heights; an outline that followed the letters would reveal them
_MIN_AREA_RATIO = 0.8  # of the letters' outline to the proposal's; below it, some letters were probably missed


def compute_complete_outline(levels: list[Array], word: WordProposal) -> Array:
    """Return a polygon that contains the whole of each letter of `word`."""
    level_index = int(np.clip(np.ceil(np.log2(word.height / _MAX_WORD_HEIGHT)), 0, word.level_index))
    scale, level = 2**level_index, levels[level_index]
    outline, height = word.outline / scale, word.height / scale
    rect = Rect.from_float_edges(*outline.min(0), *outline.max(0)).expand(round(_SEARCH_MARGIN * height))
    rect &= Rect(0, 0, *level.shape[1::-1])
    word_mask = np.zeros((rect.height, rect.width), np.uint8)
    cv2.fillPoly(word_mask, [(outline - rect[:2]).astype(np.int32)], 1)
    stroke_mask = _rasterize_strokes(word.stroke_points / scale - rect[:2], 2**word.level_index // scale, rect)
    letter_mask = segment_letters(level[rect.slices], word_mask > 0, stroke_mask, height)
    if not letter_mask.any():
        return word.outline
    letter_mask = dilate_image(letter_mask.view(np.uint8), 1) > 0  # for antialiased edges
    mask = _close_mask(word_mask | letter_mask, _CLOSING_RADIUS * height)
    text_mask = letter_mask | (stroke_mask & (word_mask > 0))
    tight_mask = _close_mask(text_mask.view(np.uint8), _CLOSING_RADIUS * height)
    if cv2.connectedComponents(tight_mask)[0] == 2 and tight_mask.sum() > _MIN_AREA_RATIO * mask.sum():
        mask = tight_mask
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=rect[:2])
    polygon = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 0.7, True)[:, 0]
    return (polygon + 0.5) * scale if len(polygon) >= 3 else word.outline


def _rasterize_strokes(points: Array, pixel_size: int, rect: Rect) -> Array:
    """Return a mask of the size of `rect`, with a square of `pixel_size` centered on each of `points`."""
    mask = np.zeros((rect.height, rect.width), np.uint8)
    x, y = points.astype(int).clip(0, (rect.width - 1, rect.height - 1)).T
    mask[y, x] = 1
    return cv2.dilate(mask, np.ones((pixel_size, pixel_size), np.uint8), anchor=((pixel_size - 1) // 2,) * 2) > 0


def _close_mask(mask: Array, radius: float) -> Array:
    """Return the morphological closing of the uint8 `mask` by a disk, in a time that is independent of `radius`."""
    padding = int(radius) + 2
    dilated = cv2.distanceTransform(1 - np.pad(mask, padding), cv2.DIST_L2, cv2.DIST_MASK_5) <= radius
    closed = cv2.distanceTransform(dilated.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5) > radius
    return np.asarray(mask | closed[padding:-padding, padding:-padding])
