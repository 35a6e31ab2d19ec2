"""Filtering the text residual: a prediction that looks clean still contains the glyphs at low amplitude."""

from typing import NamedTuple

import cv2
import numpy as np

from texterase_gui.erasing.fill.background_surface import fit_background_surface
from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.utils.image_ops import Array, blur_image, compute_channel_max

# In 8-bit levels. A difference from the blind reference is discarded below the start and kept in full above the end.
_DEAD_ZONE_START, _DEAD_ZONE_END = 2.0, 6.0
_MEDIAN_SIZE_FACTOR = 0.7  # median kernel size, in letter heights
_CORNER_SIZE_FACTOR = 0.5  # side of the largest square that the median removes, in letter heights


class BackgroundHint(NamedTuple):
    """The low-frequency background under the marks, at crop resolution."""

    pixels: Array
    # On a smooth background, the tint that the text may have left in the prediction, in 8-bit levels; otherwise 0.
    halo_amplitude: float


def filter_text_residual(
    crop: WorkingCrop, predicted: Array, reference: Array, letter_height: float, halo_amplitude: float
) -> BackgroundHint:
    """Keep the structures of `predicted` that are larger than a letter and differ significantly from `reference`.

    A median filter preserves the edges of a sign, unlike a blur. Its output still shifts by about one level with the
    text coverage, which is classifiable on a uniform sign. There the result equals `reference`, a blind fill that is
    independent of the text. `letter_height` is in crop pixels.
    """
    filtered = _apply_median_filter(predicted, min(max(5, round(_MEDIAN_SIZE_FACTOR * letter_height)), 99) | 1)
    corner_size = min(max(5, round(_CORNER_SIZE_FACTOR * letter_height)), 71) | 1
    filtered += _compute_corner_correction(predicted, filtered, corner_size)
    filtered, halo_amplitude = fit_background_surface(crop, filtered, halo_amplitude)
    difference = filtered - reference
    weight = compute_dead_zone_weight(blur_image(compute_channel_max(np.abs(difference)), 2))
    return BackgroundHint(reference + difference * weight[..., None], halo_amplitude)


def compute_dead_zone_weight(magnitude: Array) -> Array:
    """Return the fraction to keep of a change of `magnitude` levels: 0 if text coverage alone could have caused it."""
    return ((magnitude - _DEAD_ZONE_START) / (_DEAD_ZONE_END - _DEAD_ZONE_START)).clip(0, 1)


def _apply_median_filter(pixels: Array, kernel_size: int) -> Array:
    # cv2.medianBlur replicates the border pixel, which would give a stroke along the photo's edge a majority.
    radius = kernel_size // 2
    padded = cv2.copyMakeBorder(cv2.convertScaleAbs(pixels), radius, radius, radius, radius, cv2.BORDER_REFLECT)
    filtered = cv2.medianBlur(padded, kernel_size)[radius:-radius, radius:-radius].astype(np.float32)
    # The limit of 1.5 levels removes the 8-bit quantization steps and preserves edges.
    return filtered + (blur_image(filtered, 1) - filtered).clip(-1.5, 1.5)


def _compute_corner_correction(predicted: Array, filtered: Array, kernel_size: int) -> Array:
    """Return the offset that restores the corners of a plate or small sign, which the median filter rounds.

    It restores any color that fills a square of `kernel_size` pixels, which no stroke does.
    """
    kernel = np.ones((kernel_size, kernel_size), np.uint8)
    lower_bound, upper_bound = (
        cv2.morphologyEx(predicted, operation, kernel, borderType=cv2.BORDER_REFLECT)
        for operation in (cv2.MORPH_OPEN, cv2.MORPH_CLOSE)
    )
    correction = filtered.clip(lower_bound, upper_bound) - filtered
    weight = (blur_image(compute_channel_max(np.abs(correction)), 1) / _DEAD_ZONE_END - 1).clip(0, 1)
    return correction * weight[..., None]
