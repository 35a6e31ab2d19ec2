"""Estimates the glow of illuminated letters.

A glow is a blurred copy of the text that extends past the growth radius, and is legible on a plain background.
It is modeled as a sum of Gaussian blurs of the text mask, added to a quadratic background surface.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.least_squares import (
    build_quadratic_basis,
    compute_robust_weights,
    solve_weighted_least_squares,
)
from texterase_gui.utils.image_ops import Array, blur_image, compute_channel_max, compute_outer_boundary, dilate_image

ANALYSIS_LETTER_HEIGHT = 13  # pixels, in the crop that the model is fitted to
_NARROW_SIGMAS = (0.06, 0.12)  # letter heights
_WIDE_SIGMAS = (0.22, 0.42)  # letter heights
_MIN_TEXT_CONTRAST = 40  # 8-bit levels
_MIN_OUTER_GLOW = 0.15  # 8-bit levels, just beyond the growth radius
_MAX_OUTER_GLOW_FRACTION = 0.4  # the glow there, as a fraction of the glow between the strokes
_MAX_RESIDUAL = 5  # 8-bit levels; a background that fits worse also masks the information in a glow
_MIN_GLOW_TO_RESIDUAL_RATIO = 6  # between the strokes; a weaker glow is a spurious fit to edges
# The relative increase in error, per level of residual, that a uniform light (such as a spotlight) must give.
_MIN_UNIFORM_MODEL_PENALTY = 0.08
_MAX_SAMPLE_COUNT = 2000


@dataclass(frozen=True, eq=False)
class Glow:
    """A fitted glow. Each field has the resolution of the crop."""

    intensity: Array  # RGB, in 8-bit levels
    background: Array  # includes the glow of unmarked letters, which is preserved
    word_mask: Array  # the letters and the gaps between them


def estimate_glow(crop: WorkingCrop) -> Glow | None:
    """Return the glow, or None unless the background beyond the growth radius clearly follows the marked letters."""
    boundary, letter_height = compute_outer_boundary(crop.grown_mask, 1), crop.scaled_letter_height
    if not (crop.mark_mask.any() and boundary.any()) or (text := _estimate_text_coverage(crop)) is None:
        return None
    coverage, color_direction = text
    marked_coverage = coverage * crop.grown_mask
    closing_kernel = np.ones((round(letter_height) | 1,) * 2)
    word_mask = cv2.morphologyEx((marked_coverage > 0.3).view(np.uint8), cv2.MORPH_CLOSE, closing_kernel)
    uniform_basis = _build_blur_basis(word_mask.astype(np.float32), _WIDE_SIGMAS, letter_height)

    points = np.argwhere((dilate_image(coverage, 1) < 0.05) & (uniform_basis[..., -1] > 0.002))
    sample_indices = tuple(points[:: len(points) // _MAX_SAMPLE_COUNT + 1].T)
    is_in_word = dilate_image(word_mask, 1)[sample_indices] > 0
    is_near_word = ~is_in_word & (uniform_basis[sample_indices][:, -1] > 0.08)
    if (near_count := is_near_word.sum()) < 30 or not is_in_word.any():
        return None

    unmarked_basis = _build_blur_basis(coverage - marked_coverage, _NARROW_SIGMAS[1:] + _WIDE_SIGMAS, letter_height)
    background_basis = np.dstack([build_quadratic_basis(*coverage.shape), unmarked_basis])
    glow_basis = _build_blur_basis(marked_coverage, _NARROW_SIGMAS + _WIDE_SIGMAS, letter_height)
    basis = np.hstack([background_basis[sample_indices], glow_basis[sample_indices]])
    values = crop.pixels[sample_indices]
    prior_weights = np.where(is_in_word, 0.1, 1)  # The samples between the strokes also contain ringing.
    weights = prior_weights * np.where(crop.grown_mask[sample_indices], 1, 0.002)  # A sign may end just outside.
    for _ in range(5):
        coefficients, errors = _fit_model(basis, values, weights)
        typical_error, high_error = np.sort(errors[is_near_word])[[near_count * 2 // 5, near_count * 4 // 5]] + 0.05
        if typical_error > 4 * _MAX_RESIDUAL**2:
            return None
        weights = compute_robust_weights(errors, 4 * typical_error, prior_weights)

    background_coefficients, glow_coefficients = np.split(coefficients.T, [background_basis.shape[2]], 1)
    inner_glow = np.median(glow_basis[sample_indices][is_in_word] @ (color_direction @ glow_coefficients))
    outer_glow = np.mean(glow_basis[boundary] @ (color_direction @ glow_coefficients))
    residual = np.sqrt(high_error)
    if residual > min(_MAX_RESIDUAL, inner_glow / _MIN_GLOW_TO_RESIDUAL_RATIO):
        return None
    if not _MIN_OUTER_GLOW < outer_glow < _MAX_OUTER_GLOW_FRACTION * inner_glow:
        return None

    wide_count = len(_WIDE_SIGMAS)
    _, uniform_errors = _fit_model(np.hstack([basis[:, :-wide_count], uniform_basis[sample_indices]]), values, weights)
    test_weights = weights * ~is_in_word * basis[:, -wide_count]
    if uniform_errors @ test_weights < (1 + _MIN_UNIFORM_MODEL_PENALTY * residual) * (errors + 0.02) @ test_weights:
        return None
    return Glow(
        cv2.transform(glow_basis, glow_coefficients),
        cv2.transform(background_basis, background_coefficients),
        word_mask > 0,
    )


def _estimate_text_coverage(crop: WorkingCrop) -> tuple[Array, Array] | None:
    """Return each pixel's coverage by the text color, from 0 to 1, and that color's direction from the background.

    The text color is the one with the highest contrast under the marks.
    """
    marked_pixels, background = crop.pixels[crop.mark_mask], np.median(crop.pixels[crop.grown_mask], axis=0)
    contrast = compute_channel_max(np.abs(marked_pixels - background)[None])[0]
    color_offset = np.mean(marked_pixels[contrast >= np.quantile(contrast, 0.9)], axis=0) - background
    if np.abs(color_offset).max() < _MIN_TEXT_CONTRAST:
        return None
    matrix = np.array([[*color_offset, -color_offset @ background]]) / (color_offset @ color_offset)
    projection = cv2.transform(crop.pixels, matrix)
    return ((projection - 0.25) / 0.7).clip(0, 1), color_offset / np.abs(color_offset).sum()


def _build_blur_basis(mask: Array, sigmas: Sequence[float], letter_height: float) -> Array:
    return cv2.merge([blur_image(mask, sigma * letter_height) for sigma in sigmas])


def _fit_model(basis: Array, values: Array, weights: Array) -> tuple[Array, Array]:
    """Return the weighted least-squares coefficients, and the mean squared error of each RGB value."""
    coefficients = solve_weighted_least_squares(basis, values, weights, 1e-4)
    return coefficients, np.square(values - basis @ coefficients) @ np.full(3, 1 / 3)
