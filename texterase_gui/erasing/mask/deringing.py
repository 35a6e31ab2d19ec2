"""Removes compression ringing beyond the grown mark. Lossy formats store chroma in blocks of 16 pixels.

WebP, HEIC and AVIF use such blocks for luma too, and the blocks of an upscaled JPEG are upscaled with it.
Filling that far would erase the neighbors of a small word, so the ringing is only smoothed.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from texterase_gui.erasing.mask.distance_map import DistanceMap, compute_unaffected_mask
from texterase_gui.erasing.mask.tasks import CHROMA_RINGING_RADIUS
from texterase_gui.erasing.patch import Patch, render_patches
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.bit_depth import get_8bit_step
from texterase_gui.utils.image_ops import (
    CHROMA_PROJECTION,
    Array,
    blur_image,
    compute_channel_max,
    compute_mean_square,
    resize_image,
)

_TILE_SIZE = 768
_MIN_CHROMA_CONTRAST = 16  # 8-bit levels; text with less chroma contrast causes no ringing
_MAX_RINGING_RMS = 2.5  # 8-bit levels; a residual of twice this is an edge or texture
_NOISE_FACTOR = 1.4  # a residual up to this multiple of the median RMS may be the noise of the background


def smooth_ringing(photo: Photo, patch: Patch, distance_map: DistanceMap, neighbor_maps: Sequence[DistanceMap]) -> None:
    """Extend `patch`, in place, over the ringing around it."""
    rect, level_step = patch.rect, np.float32(get_8bit_step(photo.dtype))
    # The extension is made of original pixels, so it must not cover the erased text of the neighbors.
    ringing_mask = (distance_map.distance <= CHROMA_RINGING_RADIUS) & (patch.opacity < 255)
    ringing_mask &= compute_unaffected_mask(neighbor_maps, rect)
    for tile in rect.iter_tiles(_TILE_SIZE):
        patch_slices = tile.get_relative_slices(rect)
        if not (tile_mask := ringing_mask[patch_slices]).any():
            continue
        padded_rect = tile.expand(2 * CHROMA_RINGING_RADIUS) & photo.rect
        erased, tile_slices = render_patches(photo, [patch], padded_rect), tile.get_relative_slices(padded_rect)
        samples = erased[tile_slices][tile_mask]
        original = photo.samples[padded_rect.slices]
        ringing = _estimate_chroma_ringing(original, erased, level_step, tile_slices, tile_mask)
        if _is_low_variance(erased, level_step):
            unaffected_mask = compute_unaffected_mask([distance_map, *neighbor_maps], padded_rect)
            residual, fraction = _estimate_residual(erased, level_step, unaffected_mask)
            ringing += (residual[tile_slices][tile_mask] - ringing) * fraction[tile_slices][tile_mask][:, None]
        if ringing.any():
            samples[:, :3] = (samples[:, :3] - ringing * level_step + 0.5).clip(0, photo.max_value)
            patch.samples[patch_slices][tile_mask] = samples
            patch.opacity[patch_slices][tile_mask] = 255


def compute_local_rms(residual: Array) -> Array:
    """Return the root mean square of an RGB `residual` over a Gaussian window."""
    return np.sqrt(blur_image(compute_mean_square(residual), 2.5))


def compute_ringing_fraction(local_rms: Array, noise_rms: float) -> Array:
    """Return the fraction of a weak residual that exceeds `noise_rms`. It is 0 for a strong one: an edge or texture."""
    excess_fraction = (1 - np.float32(_NOISE_FACTOR * noise_rms) / (local_rms + 1e-3)).clip(0, 1)
    return np.asarray(excess_fraction * (2 - local_rms / _MAX_RINGING_RMS).clip(0, 1))


def _estimate_chroma_ringing(
    original: Array, erased: Array, level_step: np.float32, tile_slices: tuple[slice, slice], tile_mask: Array
) -> Array:
    """Return the chroma ringing of `erased[tile_slices][tile_mask]`, as one RGB row for each pixel."""
    height, width = erased.shape[:2]
    half_size = max(1, width // 2), max(1, height // 2)
    original_chroma = _extract_chroma(resize_image(original, *half_size), level_step)
    erased_chroma = _extract_chroma(resize_image(erased, *half_size), level_step)
    if (contrast := float(np.abs(original_chroma - erased_chroma).max())) < _MIN_CHROMA_CONTRAST:
        return np.zeros((np.count_nonzero(tile_mask), 3), np.float32)
    background = cv2.medianBlur(cv2.convertScaleAbs(erased_chroma, alpha=0.7, beta=128), 13).astype(np.float32)
    background = resize_image((background - 128) / np.float32(0.7), width, height)[tile_slices]
    chroma = _extract_chroma(erased[tile_slices][tile_mask][None], level_step)[0]
    residual = cv2.transform((chroma - background[tile_mask])[None], CHROMA_PROJECTION)
    # A large residual is an edge or neighboring text, and is preserved.
    fraction = (3 - compute_channel_max(np.abs(residual)) / np.float32(0.08 * contrast)).clip(0, 1)
    return np.asarray((residual * fraction[..., None])[0])


def _is_low_variance(erased: Array, level_step: np.float32) -> bool:
    """A fast test on subsampled pixels, which lets noisy and textured photos skip `_estimate_residual`."""
    green = erased[::3, :, 1].astype(np.float32)
    return green.shape[1] > 2 and bool(np.mean(np.abs(green[:, 2::3] - green[:, :-2:3]) <= level_step) > 0.5)


def _estimate_residual(erased: Array, level_step: np.float32, unaffected_mask: Array) -> tuple[Array, Array]:
    """Return the difference of `erased` from its local median, and the fraction of that which is ringing.

    The ringing is detectable only on a low-variance background.
    """
    pixels, (height, width) = erased[..., :3] / level_step, erased.shape[:2]
    downscaled = cv2.convertScaleAbs(resize_image(pixels, max(1, width // 4), max(1, height // 4)))
    residual = pixels - resize_image(cv2.medianBlur(downscaled, 9).astype(np.float32), width, height)
    local_rms = compute_local_rms(residual)
    noise_samples = local_rms[::3, ::3][unaffected_mask[::3, ::3]]
    noise_rms = float(np.median(noise_samples)) if len(noise_samples) else 0
    return residual, compute_ringing_fraction(local_rms, noise_rms)


def _extract_chroma(samples: Array, level_step: np.float32) -> Array:
    return cv2.transform(samples[..., :3] / level_step, CHROMA_PROJECTION)
