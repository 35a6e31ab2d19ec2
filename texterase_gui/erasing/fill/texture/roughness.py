"""Estimating the grain amplitude of a fill, from nearby background of its color and from between the strokes."""

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.texture.source_patches import (
    COLOR_TOLERANCE,
    PROBE_SIZE,
    SourcePatches,
    sample_source_patches,
)
from texterase_gui.erasing.mask.tasks import LUMA_RINGING_RADIUS
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.image_ops import Array, compute_outer_boundary

_PROBE_COUNT = 320  # patches on which roughness is measured
_MIN_BOUNDARY_PROBE_COUNT = 10  # to conclude that the background is rough on all sides of the mark
_MIN_INTERIOR_PROBE_COUNT = 16
_LARGE_LETTER_HEIGHT = 56  # photo pixels; from this height, probes always fit between the strokes
_MAX_UNVERIFIED_ROUGHNESS = 2.5  # 8-bit levels; the limit unless the background is certainly a texture
_OTHER_COLOR_WEIGHT = 0.04  # in the baseline; it matters when only the frame of a small sign is visible
_QUANTIZATION_RATIO = 1.3  # between consecutive values of the interior roughness


def estimate_baseline_roughness(patches: SourcePatches, colors: Array) -> Array:
    """Return, for each of `colors`, the 15th percentile of roughness. Directional detail above it is an edge."""
    if not len(patches):
        return np.full(len(colors), _MAX_UNVERIFIED_ROUGHNESS)
    weights = np.exp(-2 * patches.compute_color_distances(colors) ** 2) + _OTHER_COLOR_WEIGHT
    return _compute_weighted_quantiles(patches.roughness, weights, 0.15)[0]


def estimate_target_roughness(
    photo: Photo,
    crop: WorkingCrop,
    text_mask: Array,
    fill: Array,
    points: Array,
    baseline_roughness: Array,
    rng: np.random.Generator,
    is_plain: bool,
) -> Array:
    """Return the roughness that the fill should have at each of the photo's `points`. `fill` is at crop resolution.

    If `is_plain`, the surroundings are known to be the same surface, and are used alone.
    """
    near_mask = cv2.dilate(crop.grown_mask.view(np.uint8), np.ones((13, 13), np.uint8)) > 0
    excluded_mask = text_mask | (crop.distance <= LUMA_RINGING_RADIUS / 2)
    # Pixels beyond the change radius are free of ringing, but a small sign ends before them.
    has_outer_surface = is_plain and _has_outer_surface(crop, fill)
    if has_outer_surface:
        excluded_mask = ~crop.outside_mask
        near_mask = cv2.dilate(excluded_mask.view(np.uint8), np.ones((25, 25), np.uint8)) > 0
    probes = sample_source_patches(photo, crop, excluded_mask, near_mask, PROBE_SIZE, _PROBE_COUNT, rng)
    interior_roughness = None if is_plain else _estimate_interior_roughness(photo, crop, text_mask, fill, rng)
    typical_roughness, low_roughness = np.zeros((2, len(points)))
    has_color_match = np.zeros(len(points), bool)
    if len(probes):
        color_distances = probes.compute_color_distances(fill[crop.to_crop_indices(points)])
        costs = color_distances**2 + probes.compute_spatial_distances(points, crop.letter_height)
        weights = np.exp(costs.min(1, keepdims=True) - costs)
        has_color_match = color_distances.min(1) < 1.5
        (isotropic_roughness,) = _compute_weighted_quantiles(probes.roughness * (1 - probes.coherence), weights, 0.6)
        typical_roughness, low_roughness = np.minimum(
            _compute_weighted_quantiles(probes.roughness, weights, 0.6, 0.25),
            isotropic_roughness.clip(1.7 * baseline_roughness + 0.1),
        )
    if has_outer_surface:
        return has_color_match * typical_roughness
    if interior_roughness is None:
        return has_color_match * low_roughness.clip(0, _estimate_roughness_limit(probes, crop, fill))
    clamped_roughness = typical_roughness.clip(interior_roughness / 1.3, interior_roughness * 1.2)
    return np.where(has_color_match, clamped_roughness, interior_roughness) * (interior_roughness > 0.05)


def _has_outer_surface(crop: WorkingCrop, fill: Array) -> bool:
    """Return whether most pixels just beyond the change radius have the color of `fill`."""
    boundary_mask = compute_outer_boundary(~crop.outside_mask, 6)
    distances = np.linalg.norm(crop.pixels[boundary_mask] - fill[boundary_mask], axis=1)
    return bool(np.count_nonzero(distances < 2 * COLOR_TOLERANCE) > len(distances) / 2)


def _estimate_interior_roughness(
    photo: Photo, crop: WorkingCrop, text_mask: Array, fill: Array, rng: np.random.Generator
) -> float | None:
    """Return the roughness of the background between the strokes, or None if too little of it is visible.

    This stops a smooth sign from receiving the texture of the wall around it. The result is one coarsely quantized
    value for the whole mark, because JPEG ringing makes it depend slightly on the letters.
    """
    # Between small letters, probes fit only next to a 1 or a 7, so finding any would reveal those digits.
    if crop.letter_height < _LARGE_LETTER_HEIGHT:
        kernel = np.ones((round(crop.scaled_letter_height),) * 2, np.uint8)
        text_mask = cv2.morphologyEx(text_mask.view(np.uint8), cv2.MORPH_CLOSE, kernel) > 0
    probes = sample_source_patches(photo, crop, text_mask, crop.mark_mask, PROBE_SIZE, _PROBE_COUNT // 2, rng)
    roughness = probes.roughness[_has_fill_color(probes, crop, fill)]
    if len(roughness) < _MIN_INTERIOR_PROBE_COUNT:
        return None
    mean_square = np.square(roughness.clip(0, 2 * np.median(roughness) + 0.5)).mean()
    return _QUANTIZATION_RATIO ** round(np.log(mean_square) / 2 / np.log(_QUANTIZATION_RATIO))


def _estimate_roughness_limit(probes: SourcePatches, crop: WorkingCrop, fill: Array) -> float:
    """Return a conservative limit from the `probes` next to the mark, for use without an interior measurement."""
    is_in_growth = crop.grown_mask[crop.to_crop_indices(probes.centers)]
    roughness = probes.roughness[_has_fill_color(probes, crop, fill) & is_in_growth]
    if len(roughness) < _MIN_BOUNDARY_PROBE_COUNT:  # the growth radius is too small for probes
        fill_color = np.median(fill[crop.grown_mask], axis=0)
        roughness = probes.roughness[probes.compute_color_distances(fill_color[None])[0] < 1]
    if len(roughness) < 3:
        return _MAX_UNVERIFIED_ROUGHNESS
    lower_quartile, upper_quartile = np.quantile(roughness, (0.25, 0.75))
    # Only uniform roughness on all sides distinguishes a texture from a frame.
    is_texture = len(roughness) >= _MIN_BOUNDARY_PROBE_COUNT and upper_quartile < 1.6 * lower_quartile
    return 1.2 * lower_quartile if is_texture else min(1.2 * lower_quartile, _MAX_UNVERIFIED_ROUGHNESS)


def _has_fill_color(patches: SourcePatches, crop: WorkingCrop, fill: Array) -> Array:
    """Return, for each patch, whether its mean color matches `fill` at its center."""
    return np.linalg.norm(patches.mean_color - fill[crop.to_crop_indices(patches.centers)], axis=1) < COLOR_TOLERANCE


def _compute_weighted_quantiles(values: Array, weights: Array, *fractions: float) -> list[Array]:
    """Return, for each of `fractions`, that quantile of `values` under each row of `weights`."""
    order = np.argsort(values)
    cumulative_weights = weights[:, order].cumsum(1)
    total_weights = cumulative_weights[:, -1:]
    return [values[order][(cumulative_weights < total_weights * fraction).sum(1)] for fraction in fractions]
