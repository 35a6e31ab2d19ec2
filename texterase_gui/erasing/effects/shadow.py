"""Measures the soft shadow of raised or overlaid letters.

Such a shadow extends past the growth radius, and is legible on a plain background.
"""

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.least_squares import build_quadratic_basis, compute_robust_weights, fit_surface
from texterase_gui.utils.image_ops import Array, blur_image

_MIN_DISTANCE = 0.12  # letter heights from the marks, at which the shadow is sampled
_MAX_LENGTH = 0.6  # letter heights from the marks
_MAX_RESIDUAL = 3  # 8-bit levels, between the background beyond `_MAX_LENGTH` and a quadratic surface
_MIN_SHADOWED_FRACTION = 0.1  # of the marks' outline
_MAX_DEPTH_FRACTION = 0.45  # of the background's brightness; anything darker is text
# The gradients are relative to the shadow's depth, per letter height.
_MIN_OUTWARD_GRADIENT = 2.5
_MAX_OUTWARD_GRADIENT = 55  # A harder shadow is treated as text, and erased with it.
_MIN_TANGENTIAL_GRADIENT = 1.1  # The shadow of separate letters varies along the outline.
_LENGTH_FACTOR = 1.8  # the ratio of the distance at which a shadow is recoverable to that at which it is detected


def estimate_shadow_length(crop: WorkingCrop) -> float:
    """Return the length of the shadow in photo pixels.

    It is 0 unless the marks lie on a smooth background, with nothing near them but the shadow of their letters.
    """
    letter_height = crop.scaled_letter_height
    distance = cv2.distanceTransform((~crop.mark_mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    distance = distance / np.float32(letter_height)
    outer_band = (distance > _MAX_LENGTH) & (distance < _MAX_LENGTH + 0.2)
    inner_band = (distance > _MIN_DISTANCE) & (distance < _MIN_DISTANCE + 0.09)
    if outer_band.sum() < 40 or not inner_band.any() or (fit := _fit_background(crop.pixels, outer_band)) is None:
        return 0
    background, residual = fit

    depth = cv2.cvtColor(background - crop.pixels, cv2.COLOR_RGB2GRAY)
    shadow_mask = inner_band & (depth > 2 * residual + 2)
    if shadow_mask.sum() < _MIN_SHADOWED_FRACTION * inner_band.sum():
        return 0
    if np.quantile(depth[shadow_mask], 0.75) > _MAX_DEPTH_FRACTION * background[shadow_mask].mean():
        return 0

    gradient_x, gradient_y = _compute_gradients(depth)
    normal_x, normal_y = _compute_gradients(blur_image(distance, 1) * letter_height)
    outward_gradient = gradient_x * normal_x + gradient_y * normal_y
    tangential_gradient = np.abs(gradient_x * normal_y - gradient_y * normal_x)
    falloff, variation = (
        letter_height * np.median(gradient[shadow_mask] / depth[shadow_mask])
        for gradient in (-outward_gradient, tangential_gradient)
    )
    if not _MIN_OUTWARD_GRADIENT < falloff < _MAX_OUTWARD_GRADIENT or variation < _MIN_TANGENTIAL_GRADIENT:
        return 0

    visible_length = float(distance[(depth > 3 * residual + 1) & (distance < _MAX_LENGTH)].max(initial=0))
    length = min(_MAX_LENGTH, _LENGTH_FACTOR * visible_length)
    # A shadow's contrast never increases with distance. That of neighboring text or an underline, dark or light, does.
    increasing_mask = outward_gradient * np.sign(depth) > 2 * residual + 5
    has_other_content = (increasing_mask & (distance > 1.5 * _MIN_DISTANCE) & (distance < length + 0.1)).any()
    return 0 if has_other_content else length * crop.letter_height


def _fit_background(pixels: Array, mask: Array) -> tuple[Array, float] | None:
    """Return the quadratic surface through `pixels[mask]` and its residual, or None if that exceeds `_MAX_RESIDUAL`."""
    basis, weights = build_quadratic_basis(*mask.shape), np.ones(mask.sum())
    masked_basis, values = basis[mask], pixels[mask]
    for _ in range(3):
        coefficients = fit_surface(masked_basis, values, weights, quadratic=True)
        errors = np.square(values - masked_basis @ coefficients.T).mean(1)
        weights = compute_robust_weights(errors, 4 * float(np.median(errors)) + 0.1)
    residual = float(np.quantile(errors, 0.75)) ** 0.5 + 0.2
    return (cv2.transform(basis, coefficients), residual) if residual <= _MAX_RESIDUAL else None


def _compute_gradients(image: Array) -> tuple[Array, Array]:
    return cv2.Sobel(image, -1, 1, 0, scale=1 / 8), cv2.Sobel(image, -1, 0, 1, scale=1 / 8)
