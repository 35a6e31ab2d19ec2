"""Fitting one smooth surface to a uniform sign, on which any variation of the fill is classifiable.

JPEG ringing and camera sharpening tint the gaps between strokes, so each letter shifts the median filter's output by
a different amount. On a small sign the blind reference cannot replace that output, because the reference also
averages the frame and the wall.
"""

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.least_squares import build_quadratic_basis, fit_surface
from texterase_gui.erasing.mask.tasks import LUMA_RINGING_RADIUS
from texterase_gui.utils.image_ops import Array, compute_channel_max

_MIN_HALO_AMPLITUDE = 3  # 8-bit levels
_MAX_INLIER_RESIDUAL = 28  # 8-bit levels; a larger residual indicates a different color
# In 8-bit levels. The surface has full weight up to this residual around the mark, and no weight at twice this.
_SURROUNDING_TOLERANCE = 1.0
_SLOPE_QUANTIZATION_STEP = 1.2  # 8-bit levels from crop center to crop edge; a finer slope would depend on the letters
_SAMPLE_GRID = np.s_[1::3, 1::3]  # the pixels that the surface is fitted to
_MIN_SAMPLE_COUNT = 12
_MIN_INLIER_FRACTION = 0.6  # of the samples under the marks
_SLOPE_COLUMNS = np.s_[:, 1:3]  # the x and y coefficients of every channel


def fit_background_surface(crop: WorkingCrop, background: Array, halo_amplitude: float) -> tuple[Array, float]:
    """Return `background` without deviations of about `halo_amplitude` from a smooth surface, and their amplitude.

    If no smooth surface fits, return `background` unchanged and an amplitude of 0.
    """
    pixels, mark_mask = background[_SAMPLE_GRID], crop.mark_mask[_SAMPLE_GRID]
    grown_mask = crop.grown_mask[_SAMPLE_GRID]
    if mark_mask.sum() < _MIN_SAMPLE_COUNT:
        return background, 0
    halo_amplitude = max(_MIN_HALO_AMPLITUDE, halo_amplitude)
    basis = build_quadratic_basis(*crop.mark_mask.shape)
    residuals = np.abs(pixels - np.median(pixels[mark_mask], axis=0)).max(2)
    for tolerance in 3 * halo_amplitude, 1.5 * halo_amplitude:
        inlier_mask = residuals < min(tolerance, _MAX_INLIER_RESIDUAL)
        if inlier_mask[mark_mask].mean() < _MIN_INLIER_FRACTION:
            return background, 0
        # If enough inliers surround the mark, they determine the surface. Otherwise the surface is a plane, because
        # its curvature would depend on the letters.
        surrounding_mask = inlier_mask & ~grown_mask
        has_surroundings = surrounding_mask.sum() > mark_mask.sum() / 2
        weights = np.where(grown_mask[inlier_mask] & has_surroundings, 0.02, 1)
        coefficients = fit_surface(
            basis[_SAMPLE_GRID][inlier_mask], pixels[inlier_mask], weights, quadratic=has_surroundings
        )
        residuals = np.abs(pixels - basis[_SAMPLE_GRID] @ coefficients.T).max(2)

    surrounding_residual = np.quantile(residuals[surrounding_mask], 0.6) if has_surroundings else 0
    mark_residual = np.quantile(residuals[mark_mask], 0.6)
    confidence = min(1, 2 - surrounding_residual / _SURROUNDING_TOLERANCE, 2 - mark_residual / (halo_amplitude / 2))
    if confidence <= 0:
        return background, 0
    if not has_surroundings:
        slopes = coefficients[_SLOPE_COLUMNS] + _estimate_slope_correction(crop, basis, coefficients, halo_amplitude)
        coefficients[_SLOPE_COLUMNS] = _SLOPE_QUANTIZATION_STEP * np.rint(slopes / _SLOPE_QUANTIZATION_STEP)
    deviation = background - cv2.transform(basis, coefficients)
    halo_weight = (2.5 - compute_channel_max(np.abs(deviation)) / np.float32(halo_amplitude)).clip(0, 1)
    corrected = background - deviation * (np.float32(confidence) * halo_weight)[..., None]
    return corrected, float(confidence * halo_amplitude)


def _estimate_slope_correction(crop: WorkingCrop, basis: Array, coefficients: Array, halo_amplitude: float) -> Array:
    """Return the change of slope, per channel and axis, that fits the original pixels in the sign's margin.

    The slope of the median filter's output reveals which end of the mark had more text coverage.
    """
    margin_mask = crop.grown_mask & (crop.distance > LUMA_RINGING_RADIUS / 2)
    margin_basis = basis[margin_mask]
    residuals = crop.pixels[margin_mask] - margin_basis @ coefficients.T
    inlier_mask = np.abs(residuals).max(1, initial=0) < min(2 * halo_amplitude, _MAX_INLIER_RESIDUAL)
    inlier_count = inlier_mask.sum()
    if inlier_count <= len(inlier_mask) / 4:
        return np.zeros((3, 2))
    correction = fit_surface(margin_basis[inlier_mask], residuals[inlier_mask], np.ones(inlier_count), quadratic=False)
    return correction[_SLOPE_COLUMNS].clip(-halo_amplitude / 2, halo_amplitude / 2)
