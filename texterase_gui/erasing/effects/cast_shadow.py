"""Finds a shadow that is cast beyond the grown mark, on any background, as a shifted dark copy of the glyphs."""

import math

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.shadow_residual import (
    apply_band_pass,
    compute_log_luminance,
    estimate_text_mask,
    subtract_word_mean,
)
from texterase_gui.inference.engine import Prediction
from texterase_gui.utils.image_ops import Array, blur_image, dilate_image

# In letter heights.
_MIN_OFFSET = 0.12  # a dark copy that is nearer is an outline or a halo
_MAX_OFFSET = 0.6
_PENUMBRA = 0.25
_CORRELATION_LENGTH = 0.3  # the distance at which two pixels of the band-passed image are independent

_MIN_CORRELATION = 0.45
_MIN_Z_SCORE = 3.0  # a short word needs a higher correlation


def estimate_cast_shadow_length(crop: WorkingCrop, prediction: Prediction) -> float:
    """Return the distance from the glyphs that their shadow reaches, in photo pixels, or 0 if there is none."""
    if (text_mask := estimate_text_mask(crop, prediction)) is None:
        return 0
    letter_height = crop.scaled_letter_height
    pixels = np.where(text_mask[..., None] > 0.1, prediction.pixels, crop.pixels)
    observed = apply_band_pass(compute_log_luminance(pixels), letter_height)
    # Without clipping, one high-contrast edge would outweigh the letters.
    limit = float(np.quantile(np.abs(observed[crop.grown_mask]), 0.85)) + 0.01
    observed = observed.clip(-limit, limit)
    glyphs = blur_image(subtract_word_mean(text_mask * crop.mark_mask, letter_height), 0.06 * letter_height)
    support = dilate_image(crop.mark_mask.view(np.uint8), 1).astype(np.float32)
    template = apply_band_pass(glyphs, letter_height) * support
    visibility = (1 - dilate_image(text_mask, 1)) ** 2  # The glyphs hide part of their shadow.

    max_offset = math.ceil(_MAX_OFFSET * letter_height)
    correlations = _correlate_visible_pixels(observed, visibility, template, support, max_offset)
    min_correlation, _, (x, y), _ = cv2.minMaxLoc(correlations)
    offset = math.hypot(x - max_offset, y - max_offset)
    z_score = -min_correlation * math.sqrt((support * visibility).sum()) / (_CORRELATION_LENGTH * letter_height)
    if -min_correlation < _MIN_CORRELATION or z_score < _MIN_Z_SCORE or offset < _MIN_OFFSET * letter_height:
        return 0
    return (min(offset, max_offset) + _PENUMBRA * letter_height) * crop.downscale_factor


def _correlate_visible_pixels(image: Array, weights: Array, template: Array, support: Array, max_offset: int) -> Array:
    """Return the normalized, weighted correlation of `image` with `template` at each shift up to `max_offset`."""

    def correlate(plane: Array, kernel: Array) -> Array:
        return cv2.matchTemplate(np.pad(plane * weights, max_offset), kernel, cv2.TM_CCORR)

    template_energy, image_energy = correlate(np.ones_like(image), template**2), correlate(image**2, support)
    return correlate(image, template) / np.sqrt((template_energy * image_energy).clip(1e-6))
