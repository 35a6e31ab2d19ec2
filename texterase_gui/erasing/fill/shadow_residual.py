"""Removing shadow residuals. On a textured background, the networks preserve the text's soft shadow as texture."""

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.least_squares import fit_winsorized
from texterase_gui.inference.engine import Prediction
from texterase_gui.inference.smooth_fill import fill_push_pull
from texterase_gui.utils.image_ops import Array, blend_images, blur_image, compute_max_abs_diff, compute_outer_boundary

_MAX_OFFSET_FACTOR = 0.25  # offset of the shadow from the text, in letter heights
_SIGMA_FACTORS = (0.07, 0.16)  # blurs of the shadow, in letter heights
_MIN_Z_SCORE = 3.2  # of the correlation between the prediction and the shifted text mask
_MIN_TEXT_CONTRAST = 20  # 8-bit levels
_MIN_ATTENUATION = 0.04  # fraction of the luminance that the shadow removes
_LOG_OFFSET = 16  # 8-bit levels added before the logarithm; without it, noise in dark areas counts as deep shadow


def remove_shadow_residual(crop: WorkingCrop, prediction: Prediction) -> Prediction:
    """Divide a dark, blurred copy of the text out of `prediction`. If it has none, return the same object."""
    if (text_mask := estimate_text_mask(crop, prediction)) is None:
        return prediction
    letter_height = crop.scaled_letter_height
    log_luminance = compute_log_luminance(prediction.pixels)
    observed = apply_band_pass(log_luminance, letter_height) * crop.grown_mask
    if (offset := _find_shadow_offset(crop, observed, text_mask)) is None:
        return prediction
    basis = _build_shadow_basis(text_mask, offset, prediction.stroke_probability, letter_height)
    coefficients = fit_winsorized(apply_band_pass(basis, letter_height)[crop.grown_mask], observed[crop.grown_mask])
    log_shadow = np.minimum(cv2.transform(basis, coefficients[None]), 0)
    if not _is_shadow_plausible(crop, log_shadow, log_luminance):
        return prediction
    corrected = ((prediction.pixels + _LOG_OFFSET) * np.exp(-log_shadow)[..., None] - _LOG_OFFSET).clip(0, 255)
    return Prediction(blend_images(prediction.pixels, corrected, crop.grown_mask), prediction.stroke_probability)


def estimate_text_mask(crop: WorkingCrop, prediction: Prediction) -> Array | None:
    """Return a soft mask of the pixels that the network changed, or None below `_MIN_TEXT_CONTRAST`."""
    if not crop.mark_mask.any():
        return None
    difference = compute_max_abs_diff(crop.pixels, prediction.pixels)
    contrast = float(np.quantile(difference[crop.mark_mask], 0.95))
    return None if contrast < _MIN_TEXT_CONTRAST else (difference * (2 / contrast) - 0.5).clip(0, 1)


def compute_log_luminance(pixels: Array) -> Array:
    """Return an image in which a shadow has the same depth on light and dark backgrounds."""
    return np.log(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) + _LOG_OFFSET)


def apply_band_pass(image: Array, letter_height: float) -> Array:
    """Keep the structures of `image` that are about as large as a stroke."""
    return blur_image(image, 0.05 * letter_height) - blur_image(image, 0.3 * letter_height)


def _find_shadow_offset(crop: WorkingCrop, observed: Array, text_mask: Array) -> tuple[int, int] | None:
    """Return the `(x, y)` shift of `text_mask` with the most negative correlation to `observed`, if significant."""
    letter_height, grown_mask = crop.scaled_letter_height, crop.grown_mask
    # Without clipping, one high-contrast edge would outweigh the letters.
    lower_bound, upper_bound = np.quantile(observed[grown_mask], (0.05, 0.95)).tolist()
    clipped = observed.clip(lower_bound, upper_bound)
    max_offset = int(_MAX_OFFSET_FACTOR * letter_height) + 1
    glyph_pattern = blur_image(subtract_word_mean(text_mask, letter_height), 0.08 * letter_height)
    template = apply_band_pass(glyph_pattern, letter_height) * grown_mask
    correlations = cv2.matchTemplate(np.pad(clipped, max_offset), template, cv2.TM_CCORR_NORMED)
    min_correlation, _, (x, y), _ = cv2.minMaxLoc(correlations)
    if -min_correlation * np.sqrt(grown_mask.sum()) / (0.3 * letter_height) < _MIN_Z_SCORE:
        return None
    return x - max_offset, y - max_offset


def subtract_word_mean(text_mask: Array, letter_height: float) -> Array:
    """Subtract the local mean of `text_mask` along each word, so that a dark band behind a word does not correlate."""
    kernel = np.ones((round(letter_height) | 1,) * 2)
    word_mask = cv2.morphologyEx((text_mask > 0.5).view(np.uint8), cv2.MORPH_CLOSE, kernel)
    window_size = (round(3 * letter_height) | 1,) * 2
    word_coverage = cv2.blur(word_mask.astype(np.float32), window_size)
    return (text_mask - cv2.blur(text_mask * word_mask, window_size) / (word_coverage + 1e-4)) * word_mask


def _build_shadow_basis(
    text_mask: Array, offset: tuple[int, int], stroke_probability: Array, letter_height: float
) -> Array:
    """Return blurs of `text_mask` shifted by `offset`, and the same blurs interpolated across the strokes."""
    x, y = offset
    shifted = cv2.warpAffine(text_mask, np.array([[1.0, 0, x], [0, 1, y]]), text_mask.shape[::-1])
    shadows = cv2.merge([blur_image(shifted, factor * letter_height) for factor in _SIGMA_FACTORS])
    # Under the strokes, the network interpolates the shadow from the adjacent pixels.
    return np.dstack([shadows, fill_push_pull(shadows, 1 - stroke_probability.clip(0, 0.999))])


def _is_shadow_plausible(crop: WorkingCrop, log_shadow: Array, log_luminance: Array) -> bool:
    mark_shadow = log_shadow[crop.mark_mask]
    boundary_mask = compute_outer_boundary(crop.grown_mask, 2)
    if np.quantile(mark_shadow, 0.1) > -_MIN_ATTENUATION or not boundary_mask.any():
        return False
    # A real shadow darkens the whole word. Correcting a false positive would leave a bright patch.
    log_ratio = np.median(log_luminance[crop.mark_mask]) - np.median(log_luminance[boundary_mask])
    return bool(log_ratio <= 0.2 * mark_shadow.mean())
