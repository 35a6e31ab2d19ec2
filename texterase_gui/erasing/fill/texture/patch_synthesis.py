"""Patch synthesis: patches from around the marks replace the edges and patterns that the residual filter removed.

The prediction determines only which patches are used and their color offsets. Every patch is copied from outside all
marks, so it never contained the text.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from texterase_gui.erasing.fill.background_hint import compute_dead_zone_weight
from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.texture.patch_matching import match_patches
from texterase_gui.erasing.fill.texture.patch_selection import CHROMA_EMPHASIS, measure_detail_loss
from texterase_gui.inference.engine import Prediction
from texterase_gui.photo.color import from_working_space
from texterase_gui.photo.photo import Photo, to_rgb
from texterase_gui.utils.bit_depth import get_8bit_step
from texterase_gui.utils.image_ops import Array, blur_image, get_sliding_windows
from texterase_gui.utils.rect import Rect

SEARCH_RADIUS = 56  # crop pixels from the mark
# Patches overlap by half. They are matched at this size, but only their centers are copied.
_PATCH_SIZE_FACTOR = 0.65  # letter heights; smaller patches could reproduce a letter's residual in the prediction
_MIN_PATCH_SIZE = 16  # crop pixels
_SHARPEN_AMOUNT = 0.18  # about the fraction of fine detail that blending between patches removes
_BATCH_TILE_SIZE = 192  # crop pixels; patches are matched one tile at a time, so that cost is linear in the mark's area


@dataclass(frozen=True, eq=False)
class PatchSynthesis:
    target_positions: Array  # the top-left `(x, y)` of each patch, in photo coordinates
    source_positions: Array  # the same for the pixels that each patch copies
    patch_size: int  # photo pixels
    color_offsets: Array  # at crop resolution, in the photo's color space; added to the patches
    confidence: Array  # at crop resolution: the blend weight of the patches

    def render_region(
        self, photo: Photo, crop: WorkingCrop, region: Rect, reserved_weights: list[Array]
    ) -> tuple[Array, Array]:
        """Return the colors for `region` of the photo, and their blend weights.

        `reserved_weights` are the blend weights, at crop resolution, of layers that take precedence over the patches.
        """
        targets = self.target_positions
        is_visible = ((targets < region[2:]) & (targets + self.patch_size > region[:2])).all(1)
        x, y = self.source_positions[is_visible].clip(0, np.subtract(photo.size, self.patch_size)).T
        patches = to_rgb(get_sliding_windows(photo.samples, self.patch_size)[y, x])
        colors, coverage_mask = _blend_patches(patches, targets[is_visible], region)
        colors = cv2.addWeighted(colors, 1 + _SHARPEN_AMOUNT, blur_image(colors, 1.2), -_SHARPEN_AMOUNT, 0)
        # The blur read pixels outside the patches, which invalidates a 2 px border.
        coverage_mask = cv2.erode(coverage_mask.view(np.uint8), np.ones((5, 5), np.uint8))
        colors = cv2.scaleAdd(colors, 1 / get_8bit_step(photo.dtype), crop.upsample_region(self.color_offsets, region))
        confidence = math.prod((1 - weight for weight in reserved_weights), start=self.confidence)
        return colors, crop.upsample_region(confidence, region) * coverage_mask


def synthesize_patches(
    photo: Photo,
    crop: WorkingCrop,
    get_search_crop: Callable[[], WorkingCrop],
    prediction: Prediction,
    background: Array,
    halo_amplitude: float,
) -> PatchSynthesis | None:
    """Return patches that restore detail to `background`, or None if it lost no detail or no patch matches.

    `get_search_crop` returns the crop with a context margin of `SEARCH_RADIUS`.
    """
    patch_size = max(_MIN_PATCH_SIZE, 4 * round(_PATCH_SIZE_FACTOR * crop.letter_height / crop.downscale_factor / 4))
    detail_loss = measure_detail_loss(crop, prediction, background, patch_size / 2, halo_amplitude)
    if detail_loss is None or not len(positions := _build_patch_grid(crop.grown_mask, detail_loss.mask, patch_size)):
        return None
    search_crop = get_search_crop()
    positions, matches = _find_source_positions(crop, search_crop, prediction, positions, patch_size)
    if not len(positions):
        return None

    source_patches = get_sliding_windows(search_crop.pixels, patch_size)[*np.rint(matches).astype(int).T]
    predicted_patches, background_patches = (
        get_sliding_windows(pixels, patch_size)[*positions.T] for pixels in (prediction.pixels, background)
    )
    patch_offsets = _compute_color_offsets(source_patches, predicted_patches, background_patches, halo_amplitude)
    inset = patch_size // 8
    inset_points = positions[:, ::-1] + inset
    # Colors and color offsets are blended in one pass, as six channels.
    stacked = np.concatenate(np.broadcast_arrays(source_patches[:, inset:-inset, inset:-inset], patch_offsets), -1)
    blended, coverage_mask = _blend_patches(stacked, inset_points, Rect(0, 0, *crop.grown_mask.shape[::-1]))
    colors, color_offsets = np.where(coverage_mask[..., None], blended[..., :3], background), blended[..., 3:].copy()
    confidence = detail_loss.compute_confidence(colors + color_offsets, color_offsets, coverage_mask)

    max_confidence = cv2.dilate(confidence, np.ones((patch_size - 2, patch_size - 2), np.uint8))
    is_used = max_confidence[*(positions + patch_size // 2).T] > 0.02
    if not is_used.any():
        return None
    targets = crop.to_photo_points(inset_points[is_used])
    sources = search_crop.to_photo_points(matches[is_used, ::-1] + inset)
    return PatchSynthesis(
        np.rint(targets).astype(int),
        (np.rint(targets) + np.rint(sources - targets)).astype(int),
        min(round((patch_size - 2 * inset) * crop.downscale_factor), *photo.size),
        from_working_space(colors + color_offsets, photo.profile) - from_working_space(colors, photo.profile),
        confidence,
    )


def _build_patch_grid(grown_mask: Array, loss_mask: Array, patch_size: int) -> Array:
    """Return the top-left `(row, column)` of half-overlapping patches that cover `grown_mask & loss_mask`."""
    if min(grown_mask.shape) < patch_size:
        return np.empty((0, 2), int)
    left, top, width, height = cv2.boundingRect(grown_mask.view(np.uint8))
    stride = patch_size // 2
    rows, columns = (
        np.unique(np.arange(start - stride + 2, start + length - patch_size // 4, stride).clip(0, limit - patch_size))
        for start, length, limit in zip((top, left), (height, width), grown_mask.shape, strict=True)
    )
    positions = np.stack(np.meshgrid(rows, columns, indexing="ij"), -1).reshape(-1, 2)
    center_mask = cv2.dilate((grown_mask & loss_mask).view(np.uint8), np.ones((patch_size * 3 // 4,) * 2, np.uint8))
    return positions[center_mask[*(positions + patch_size // 2).T] > 0]


def _find_source_positions(
    crop: WorkingCrop, search_crop: WorkingCrop, prediction: Prediction, positions: Array, patch_size: int
) -> tuple[Array, Array]:
    """Return the `positions` that have a match, and the `(row, column)` of each match in `search_crop`."""
    source_mask = _build_source_mask(crop, search_crop, prediction)
    target, source = (cv2.transform(pixels, CHROMA_EMPHASIS) for pixels in (prediction.pixels, search_crop.pixels))
    confidence = 1 - np.float32(0.98) * prediction.stroke_probability
    matched_positions, matches = [positions[:0]], [positions[:0]]
    tile_indices = (positions - positions.min(0)) // _BATCH_TILE_SIZE
    for tile_index in np.unique(tile_indices, axis=0):
        batch = positions[(tile_indices == tile_index).all(1)]
        target_rect = Rect(*batch.min(0)[::-1], *batch.max(0)[::-1] + patch_size)
        corners = crop.to_photo_points(np.reshape(target_rect, (2, 2)))
        (top, bottom), (left, right) = search_crop.to_crop_indices(corners)
        search_rect = Rect(left, top, right, bottom).expand(SEARCH_RADIUS) & Rect(0, 0, *source_mask.shape[::-1])
        batch_matches = match_patches(
            target[target_rect.slices],
            confidence[target_rect.slices],
            batch - batch.min(0),
            source[search_rect.slices],
            source_mask[search_rect.slices],
            patch_size,
        )
        if batch_matches is not None:
            matched_positions.append(batch)
            matches.append(batch_matches + np.array([search_rect.top, search_rect.left]))
    return np.concatenate(matched_positions), np.concatenate(matches)


def _build_source_mask(crop: WorkingCrop, search_crop: WorkingCrop, prediction: Prediction) -> Array:
    """Return the pixels of `search_crop` that may be copied: opaque, and outside all marks and detected strokes."""
    source_mask: Array = ~search_crop.grown_mask & (search_crop.alpha is None or search_crop.alpha > 0.99)
    stroke_points = np.argwhere(prediction.stroke_probability > 0.5)[:, ::-1] + 0.5
    source_mask[search_crop.to_crop_indices(crop.to_photo_points(stroke_points))] = False
    # The 1 px erosion keeps a source patch outside the marks after its subpixel shift.
    return cv2.erode(source_mask.view(np.uint8), np.ones((3, 3), np.uint8))


def _compute_color_offsets(
    source_patches: Array, predicted_patches: Array, background_patches: Array, halo_amplitude: float
) -> Array:
    """Return one color offset per patch. A median and a dead zone make it independent of the text residual."""
    predicted_offsets, background_offsets = (
        np.median((patches - source_patches)[:, ::2, ::2], axis=(1, 2), keepdims=True)
        for patches in (predicted_patches, background_patches)
    )
    difference = predicted_offsets - background_offsets
    weights = compute_dead_zone_weight(np.abs(difference).max(3, keepdims=True) - halo_amplitude)
    return background_offsets + difference * weights


def _blend_patches(patches: Array, points: Array, region: Rect) -> tuple[Array, Array]:
    """Return the weighted average in `region` of `patches`, whose top-left `(x, y)` are `points`, and their mask."""
    patch_size, channel_count = patches.shape[2:]
    center_distance = np.abs(np.arange(patch_size, dtype=np.float32) + 0.5 - patch_size / 2)
    ramp = (patch_size / 2 - center_distance).clip(0, patch_size / 3) ** 1.5
    window = np.outer(ramp, ramp)
    channel_windows = cv2.merge([window] * channel_count)
    weighted_sum = np.zeros((region.height, region.width, channel_count), np.float32)
    weight_sum = np.zeros(weighted_sum.shape[:2], np.float32)
    for patch, (x, y) in zip(patches, (points - region[:2]).tolist(), strict=True):
        region_slices = slice(max(y, 0), y + patch_size), slice(max(x, 0), x + patch_size)
        patch_slices = slice(max(-y, 0), region.height - y), slice(max(-x, 0), region.width - x)
        weighted_sum[region_slices] += patch[patch_slices] * channel_windows[patch_slices]
        weight_sum[region_slices] += window[patch_slices]
    return weighted_sum / cv2.merge([np.maximum(weight_sum, 1e-6)] * channel_count), weight_sum > 0
