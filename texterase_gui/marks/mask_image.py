"""Interpreting the samples of a mask image: a binary mask, a map of class indices, or a painted transparent layer."""

import cv2
import numpy as np

from texterase_gui.utils.bit_depth import get_max_value
from texterase_gui.utils.image_ops import Array

_NOISE_TOLERANCE = 8 / 255  # of the maximum sample value
_BACKGROUND_KERNEL = np.ones((9, 9), np.uint8)
_RINGING_KERNEL = np.ones((17, 17), np.uint8)  # JPEG ringing reaches 8 px from an edge
_REGION_KERNEL = np.ones((5, 5), np.uint8)  # ringing oscillates, so it does not fill a square of this size


def binarize_mask_image(intensity: Array, alpha: Array | None, is_lossless: bool) -> Array:
    """Return a boolean mask of every pixel that is lighter or, on a transparent layer, more opaque than the background.

    Raise `ValueError` if the regions cannot be distinguished from the background.
    """
    values = np.ascontiguousarray(intensity if alpha is None else _select_channel(intensity, alpha))
    max_value, minimum, maximum = get_max_value(values.dtype), int(values.min()), int(values.max())
    if minimum == maximum:
        return values > max_value // 2
    if minimum > max_value // 2:
        raise ValueError(f"it has no dark background: its values are from {minimum} to {maximum}")

    # The maximum of the darkest window equals `minimum` unless the background is noisy, or narrower than the window.
    background = int(cv2.dilate(values, _BACKGROUND_KERNEL).min())
    if background > max_value // 4:
        background = minimum
    if is_lossless and background == minimum:
        return values > background

    threshold = background + round(_NOISE_TOLERANCE * max_value)
    if maximum <= 2 * threshold - background:
        raise ValueError(f"its values, from {minimum} to {maximum}, are indistinguishable from noise")
    return _find_regions_in_noise(values, threshold)


def _select_channel(intensity: Array, alpha: Array) -> Array:
    """Return `alpha` for a layer of paint on a transparent background, and otherwise the visible intensity."""
    half_value, max_alpha = get_max_value(alpha.dtype) // 2, alpha.max()
    if alpha.min() > half_value:
        return intensity
    is_most_opaque = alpha == max_alpha
    opaque_values = intensity[is_most_opaque]
    has_dark_background = opaque_values.min() < min(half_value // 2, opaque_values.max())
    if max_alpha and is_most_opaque.mean() > 0.5 and has_dark_background:
        return np.where(alpha > 0, intensity, opaque_values.min())
    return alpha


def _find_regions_in_noise(values: Array, threshold: int) -> Array:
    """Return where `values` exceed `threshold`, except for the ringing around lighter regions."""
    is_near_local_maximum = values > cv2.dilate(values, _RINGING_KERNEL) // 2
    is_in_region = cv2.morphologyEx(values, cv2.MORPH_OPEN, _REGION_KERNEL) > threshold
    return (values > threshold) & (is_near_local_maximum | is_in_region)
