"""Subtracts a fitted glow from the photo."""

from collections.abc import Sequence

import cv2
import numpy as np

from texterase_gui.erasing.effects.glow import Glow
from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.texture.source_patches import PROBE_SIZE, sample_source_patches
from texterase_gui.erasing.mask.deringing import compute_local_rms, compute_ringing_fraction
from texterase_gui.erasing.mask.tasks import GLOW_RADIUS_FACTOR
from texterase_gui.erasing.patch import Patch
from texterase_gui.inference.smooth_fill import fill_push_pull
from texterase_gui.marks.mark import Mark
from texterase_gui.marks.raster import rasterize_marks
from texterase_gui.photo.color import from_working_space
from texterase_gui.photo.photo import Photo, to_rgb
from texterase_gui.utils.bit_depth import get_8bit_step
from texterase_gui.utils.image_ops import Array, blur_image, compute_channel_max
from texterase_gui.utils.progress import ProgressCallback, iter_with_progress
from texterase_gui.utils.rect import Rect

_TILE_SIZE = 768
_FEATHER_WIDTH = 0.3  # letter heights
_RELATIVE_TOLERANCE = 0.3  # of the fit, as a fraction of the glow's intensity
_ABSOLUTE_TOLERANCE = 1.5  # of the fit, in 8-bit levels


def remove_glow(
    photo: Photo,
    crop: WorkingCrop,
    glow: Glow,
    mark_bounds: Rect,
    subtracted_areas: Sequence[Mark],
    progress: ProgressCallback,
) -> Patch:
    """Return a patch of `photo` without `glow`, around `mark_bounds` and outside `subtracted_areas`."""
    rect = mark_bounds.expand(int(GLOW_RADIUS_FACTOR * crop.letter_height)) & crop.rect
    word_distance = cv2.distanceTransform((~glow.word_mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    word_distance = word_distance / np.float32(crop.scaled_letter_height)
    background = from_working_space(glow.background, photo.profile)
    lit_background = from_working_space(glow.background + _refine_intensity(crop, glow), photo.profile)
    noise_rms = _estimate_noise_rms(photo, crop, word_distance)
    samples, level_step = photo.samples[rect.slices].copy(), np.float32(get_8bit_step(photo.dtype))
    opacity, channel_count = np.zeros(samples.shape[:2], np.uint8), min(3, samples.shape[2] - photo.has_alpha)
    for tile, _ in iter_with_progress(list(rect.iter_tiles(_TILE_SIZE)), progress):
        slices, original = tile.get_relative_slices(rect), photo.samples[tile.slices]
        residual = to_rgb(original) / level_step - crop.upsample_region(lit_background, tile)
        ringing_fraction = compute_ringing_fraction(compute_local_rms(residual), noise_rms)
        unlit = crop.upsample_region(background, tile) + residual * (1 - ringing_fraction)[..., None]
        samples[slices][..., :channel_count] = (unlit[..., :channel_count] * level_step + 0.5).clip(0, photo.max_value)
        bounds_distance = _compute_rect_distance(tile, mark_bounds) / np.float32(crop.letter_height)
        distance = np.maximum(crop.upsample_region(word_distance, tile), bounds_distance)
        falloff = ((GLOW_RADIUS_FACTOR - distance) / _FEATHER_WIDTH).clip(0, 1)
        tile_opacity = falloff * (rasterize_marks(subtracted_areas, tile) == 0)
        changed_mask = (samples[slices] != original).any(2)
        opacity[slices] = cv2.convertScaleAbs(tile_opacity * changed_mask, alpha=255)
    return Patch(rect, samples, opacity)


def _estimate_noise_rms(photo: Photo, crop: WorkingCrop, word_distance: Array) -> float:
    """Return the noise of the background at the outer edge of the glow, or infinity if it cannot be sampled."""
    excluded_mask, center_mask = word_distance < GLOW_RADIUS_FACTOR - _FEATHER_WIDTH, word_distance < GLOW_RADIUS_FACTOR
    probes = sample_source_patches(photo, crop, excluded_mask, center_mask, PROBE_SIZE, 64, np.random.default_rng(0))
    return float(np.median(probes.roughness)) if len(probes) else np.inf


def _refine_intensity(crop: WorkingCrop, glow: Glow) -> Array:
    """Return the fitted intensity plus the residuals within tolerance. A larger one is an edge or neighboring text."""
    residual = crop.pixels - glow.background - glow.intensity
    tolerance = _ABSOLUTE_TOLERANCE + _RELATIVE_TOLERANCE * compute_channel_max(np.abs(glow.intensity))
    inlier_weight = (2 - compute_channel_max(np.abs(residual)) / tolerance).clip(0, 1)
    # On a large area that does not fit, such as a wall behind the sign, subtracting the glow could imprint the letters.
    closing_kernel = np.ones((round(0.6 * crop.letter_height / crop.downscale_factor) | 1,) * 2)
    fit_weight = cv2.morphologyEx(inlier_weight, cv2.MORPH_CLOSE, closing_kernel)
    return np.asarray((glow.intensity + blur_image(fill_push_pull(residual, inlier_weight), 1)) * fit_weight[..., None])


def _compute_rect_distance(region: Rect, rect: Rect) -> Array:
    """Return the distance from each pixel of `region` to `rect`."""
    x = np.arange(region.left, region.right, dtype=np.float32)
    y = np.arange(region.top, region.bottom, dtype=np.float32)
    return np.hypot.outer(y - y.clip(rect.top, rect.bottom - 1), x - x.clip(rect.left, rect.right - 1))
