"""Segments whole letters by color, because the window network's maps omit ascenders, swashes and end letters."""

import cv2
import numpy as np

from texterase_gui.utils.image_ops import Array

_MIN_CONTRAST = 20  # the distance between the text and background colors, in 8-bit levels
# From the text color, as fractions of the contrast. The second separates a letter from a frame of a similar color.
_MAX_COLOR_DISTANCES = (0.55, 0.25)
_MIN_STROKE_FRACTION = 0.3  # of a letter's area
_MAX_OUTSIDE_AREA = 0.6  # of a letter, outside the word's mask, in squared word heights


def segment_letters(pixels: Array, word_mask: Array, stroke_mask: Array, word_height: float) -> Array:
    """Return a mask of the connected components that have the color of `stroke_mask` and lie largely in it.

    A component that reaches the edge of `pixels` is a frame or the background, and is excluded.
    """
    background_mask = word_mask & ~stroke_mask
    if not stroke_mask.any() or not background_mask.any():
        return np.zeros_like(word_mask)
    stroke_colors, background_color = pixels[stroke_mask], np.median(pixels[background_mask], axis=0)
    # The predicted strokes are wider than the true ones, so the half that is nearer the background is ignored.
    distances = np.linalg.norm(stroke_colors - background_color, axis=1)
    text_color = np.median(stroke_colors[distances >= np.median(distances)], axis=0)
    contrast = np.linalg.norm(text_color - background_color)
    if contrast < _MIN_CONTRAST:
        return np.zeros_like(word_mask)
    color_distances = np.linalg.norm(pixels - text_color.astype(np.float32), axis=2) / contrast
    letter_mask = np.zeros_like(word_mask)
    for max_distance in _MAX_COLOR_DISTANCES:
        letter_mask |= _select_letters(color_distances < max_distance, word_mask, stroke_mask, word_height)
    return letter_mask


def _select_letters(color_mask: Array, word_mask: Array, stroke_mask: Array, word_height: float) -> Array:
    label_count, label_map = cv2.connectedComponents(color_mask.view(np.uint8))
    labels = label_map.astype(np.intp)
    stroke_areas = np.bincount(labels[stroke_mask], minlength=label_count)
    is_letter = stroke_areas > _MIN_STROKE_FRACTION * np.bincount(labels.ravel(), minlength=label_count)
    is_letter &= np.bincount(labels[~word_mask], minlength=label_count) < _MAX_OUTSIDE_AREA * word_height**2
    is_letter[np.concatenate([[0], labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = False
    return np.asarray(is_letter[labels])
