"""Predicting the background under a mark from the pixels around it alone.

A fill that is computed this way does not depend on the text, so it cannot reveal it.
"""

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.least_squares import build_quadratic_basis, fit_surface
from texterase_gui.erasing.fill.upscaled_repair import measure_text_contrast
from texterase_gui.erasing.mask.tasks import LUMA_RINGING_RADIUS
from texterase_gui.inference.engine import Prediction
from texterase_gui.inference.smooth_fill import fill_membrane
from texterase_gui.utils.image_ops import Array, blur_image, compute_max_abs_diff, dilate_image

_BAND_WIDTH = 10  # crop pixels beyond the change radius that the surface is fitted to
_MIN_SAMPLE_COUNT = 40
_MAX_SAMPLE_COUNT = 1000
_MIN_INLIER_FRACTION = 0.35  # of the samples; the rest may be a frame, a wall or other text
# In 8-bit levels, after a blur that removes sensor noise.
_MAX_TEXTURE_LEVEL = 3.5
_MAX_MARGIN_TEXTURE_LEVEL = 2
_MAX_SMALL_SIGN_TEXTURE_LEVEL = 5
_COLOR_TOLERANCE = 30  # 8-bit levels; a larger difference indicates another surface
_SLOPE_STEP = 1.2  # 8-bit levels from the crop's center to its edge
_MAX_OUTLIER_FRACTION = 0.015  # of the marked area


def predict_background(crop: WorkingCrop, prediction: Prediction) -> Array | None:
    """Return a smooth surface that is computed from pixels outside the marks, if one matches the background under them.

    The engine's `prediction` of that background decides only whether a surface is returned, and which of two.
    """
    if not crop.mark_mask.any():
        return None
    smooth_estimate, text_contrast = blur_image(prediction.pixels, 1), measure_text_contrast(crop, prediction)
    for fit in _fit_outer_surface, _fit_margin_surface:
        if (result := fit(crop)) is not None:
            surface, texture_level = result
            # The repair keeps a small part of the text's halo and ringing.
            tolerance = 3 + 3 * texture_level + 0.03 * text_contrast
            residuals = compute_max_abs_diff(smooth_estimate, surface)[crop.mark_mask]
            if (residuals > tolerance).mean() < _MAX_OUTLIER_FRACTION and np.median(residuals) < tolerance / 2:
                return surface
    return None


def _fit_outer_surface(crop: WorkingCrop) -> tuple[Array, float] | None:
    """Interpolate the pixels beyond the change radius, which even lossy compression leaves free of the text."""
    kernel = np.ones((2 * _BAND_WIDTH + 1,) * 2, np.uint8)
    band_mask = crop.outside_mask & (cv2.dilate((~crop.outside_mask).view(np.uint8), kernel) > 0)
    basis, pixels = build_quadratic_basis(*band_mask.shape), _blur_within_mask(crop.pixels, crop.outside_mask)
    if (fit := _fit_inliers(basis[band_mask], pixels[band_mask], quadratic=True)) is None:
        return None
    coefficients, texture_level = fit
    is_outlier = compute_max_abs_diff(pixels, cv2.transform(basis, coefficients)) > 4 + 3 * texture_level
    inlier_mask = band_mask & (dilate_image((is_outlier & band_mask).view(np.uint8), 1) == 0)
    if texture_level > _MAX_TEXTURE_LEVEL or np.count_nonzero(inlier_mask) < _MIN_SAMPLE_COUNT:
        return None
    return cv2.blur(fill_membrane(crop.pixels, inlier_mask), (5, 5)), texture_level


def _fit_margin_surface(crop: WorkingCrop) -> tuple[Array, float] | None:
    """Fit a plane to the margin between the marks and the frame of a small sign."""
    margin_mask = crop.grown_mask & (crop.distance >= LUMA_RINGING_RADIUS / 2 - 1)
    basis = build_quadratic_basis(*margin_mask.shape)
    inner_mask = margin_mask & (crop.distance <= LUMA_RINGING_RADIUS / 2 + crop.downscale_factor)
    if not inner_mask.any():
        return None
    color = np.median(crop.pixels[inner_mask], axis=0)
    similar_mask = compute_max_abs_diff(crop.pixels, np.full_like(crop.pixels, color)) < _COLOR_TOLERANCE
    margin_mask &= similar_mask
    # A small sign has no surroundings to copy texture from, so looking under its mark would not improve the fill.
    is_small_sign = np.count_nonzero(similar_mask & crop.outside_mask) < 0.5 * np.count_nonzero(crop.outside_mask)
    pixels = _blur_within_mask(crop.pixels, margin_mask)
    fit = _fit_inliers(basis[margin_mask], pixels[margin_mask], quadratic=False)
    if fit is None or fit[1] > (_MAX_SMALL_SIGN_TEXTURE_LEVEL if is_small_sign else _MAX_MARGIN_TEXTURE_LEVEL):
        return None
    # In a lossy or sharpened photo the margin is tinted by the nearest glyphs, which a finer slope would reveal.
    coefficients, texture_level = fit
    coefficients[:, 1:3] = _SLOPE_STEP * np.rint(coefficients[:, 1:3] / _SLOPE_STEP)
    return cv2.transform(basis, coefficients), texture_level


def _blur_within_mask(pixels: Array, mask: Array) -> Array:
    """Remove sensor noise, using only the pixels of `mask`."""
    weights = cv2.merge([mask.astype(np.float32)] * 3)
    return cv2.blur(pixels * weights, (3, 3)) / (cv2.blur(weights, (3, 3)) + np.float32(1e-9))


def _fit_inliers(basis: Array, samples: Array, *, quadratic: bool) -> tuple[Array, float] | None:
    """Return the coefficients of the surface that most `samples` lie on, and their robust standard deviation."""
    if len(samples) < _MIN_SAMPLE_COUNT:
        return None
    stride = len(samples) // _MAX_SAMPLE_COUNT + 1
    basis, samples = basis[::stride], samples[::stride]
    residuals, tolerance = np.abs(samples - np.median(samples, axis=0)).max(1), float(_COLOR_TOLERANCE)
    for is_quadratic in False, False, quadratic:
        if (is_inlier := residuals < tolerance).mean() < _MIN_INLIER_FRACTION:
            return None
        coefficients = fit_surface(basis, samples, is_inlier, quadratic=is_quadratic)
        residuals = np.abs(samples - basis @ coefficients.T).max(1)
        deviation = 1.48 * float(np.median(residuals[is_inlier]))
        tolerance = max(4, 3 * deviation)
    return coefficients, deviation
