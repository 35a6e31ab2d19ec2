"""Grain synthesis: high-frequency texture for a smooth fill, copied from the same surface outside the marks.

The area is divided into half-overlapping cells, each showing one texture block. Source patches are selected per
zone, which is a square group of cells.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.texture.roughness import estimate_baseline_roughness, estimate_target_roughness
from texterase_gui.erasing.fill.texture.source_patches import SourcePatches, apply_high_pass, sample_source_patches
from texterase_gui.photo.color import from_working_space
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.image_ops import Array, compute_max_abs_diff
from texterase_gui.utils.rect import Rect

_SOURCE_COUNT = 128
_MAX_SOURCE_COST = 4.5  # a source patch with a higher cost is replaced by noise
_EDGE_PENALTY = 16  # cost weight for a source patch that contains the edge of a frame or fold
_PLAIN_TOLERANCE = 4  # 8-bit levels
_MAX_PLAIN_DEVIATION = 16  # 8-bit levels
_MAX_NOISE_ROUGHNESS = 2.0  # 8-bit levels; detail above sensor noise is texture, which noise does not resemble
_CANDIDATES_PER_ZONE = 6
_MAX_ZONE_COUNT = 2000
_GAIN = 1.03


@dataclass(frozen=True)
class Grain:
    """Texture blocks, and the window of a block that each cell of `rect` shows."""

    rect: Rect
    blocks: Array  # (block, row offset, column offset, row, interleaved RGB samples of the row)
    cell_indices: Array  # (3, cell row, cell column): indices into the first three axes of `blocks`
    cell_gains: Array

    def render_region(self, region: Rect) -> Array:
        """Return the texture to add to the fill in `region` of the photo, in 8-bit levels."""
        cell_size = self.blocks.shape[-2]
        stride = cell_size // 2
        # The squares of half-overlapping sine windows sum to 1, which preserves the variance.
        ramp = np.sin(np.pi * (np.arange(cell_size, dtype=np.float32) + 0.5) / cell_size)
        window = np.outer(ramp, ramp.repeat(3))
        first_row, y = divmod(region.top - self.rect.top, stride)
        first_column, x = divmod(region.left - self.rect.left, stride)
        row_count, column_count = _count_cells(y + region.height, stride), _count_cells(x + region.width, stride)
        cells = np.s_[first_row : first_row + row_count, first_column : first_column + column_count]
        indices, gains = self.cell_indices[:, *cells], self.cell_gains[cells]
        texture = np.zeros(((gains.shape[0] + 1) * stride, (gains.shape[1] + 1) * stride, 3), np.float32)
        for row, column in np.ndindex(2, 2):  # every second cell tiles the plane without overlap
            blocks = self.blocks[*indices[:, row::2, column::2]]
            blocks *= window
            blocks *= gains[row::2, column::2, None, None]
            layer = blocks.swapaxes(1, 2).reshape(blocks.shape[0] * cell_size, blocks.shape[1] * cell_size, 3)
            texture[row * stride :, column * stride :][: layer.shape[0], : layer.shape[1]] += layer
        return texture[stride + y : stride + y + region.height, stride + x : stride + x + region.width]


def synthesize_grain(
    photo: Photo, crop: WorkingCrop, stroke_probability: Array, fill: Array, rect: Rect, seed: int, is_plain: bool
) -> Grain:
    """Return the grain for `rect`. The smooth `fill` is at crop resolution, in the photo's color space."""
    rng = np.random.default_rng([seed, *rect])
    cell_size = 16 if crop.letter_height < 48 else 32 if crop.letter_height < 400 else 64
    stride = cell_size // 2
    zone_centers, cell_zones = _build_zone_grid(rect, stride)
    zone_colors = fill[crop.to_crop_indices(zone_centers)]

    text_mask = stroke_probability > 0.25
    excluded_mask = crop.grown_mask | text_mask
    if is_plain:  # Even a faint copy of a frame is visible on a plain surface.
        deviation = compute_max_abs_diff(from_working_space(crop.pixels, photo.profile), fill)
        typical_deviation = np.median(deviation[~excluded_mask]) if not excluded_mask.all() else 0
        excluded_mask |= deviation > min(_PLAIN_TOLERANCE + 4 * typical_deviation, _MAX_PLAIN_DEVIATION)
    sources = sample_source_patches(photo, crop, excluded_mask, ~crop.grown_mask, cell_size, _SOURCE_COUNT, rng)
    baseline_roughness = estimate_baseline_roughness(sources, zone_colors)
    target_roughness = estimate_target_roughness(
        photo, crop, text_mask, fill, zone_centers, baseline_roughness, rng, is_plain
    )
    blocks, zone_blocks, zone_gains = _select_blocks(
        sources, zone_centers, zone_colors, target_roughness, baseline_roughness, crop.letter_height, rng
    )

    grid_shape = cell_zones.shape
    candidates = rng.integers(_CANDIDATES_PER_ZONE, size=grid_shape)
    windows, block_indices = _build_block_windows(blocks), zone_blocks[cell_zones, candidates]
    block_indices = np.where(rng.integers(2, size=grid_shape), block_indices, len(windows) - 1 - block_indices)
    # Without a random offset per cell, the repetition of a few sources would be visible as a grid.
    offsets = rng.integers(stride + 1, size=(2, *grid_shape))
    cell_gains = zone_gains[cell_zones, candidates].astype(np.float32)
    return Grain(rect, windows, np.stack([block_indices, *offsets]), cell_gains)


def _count_cells(length: int, stride: int) -> int:
    return math.ceil(length / stride) + 1


def _build_zone_grid(rect: Rect, stride: int) -> tuple[Array, Array]:
    """Return the `(x, y)` center of each zone in photo coordinates, and the zone index of each cell."""
    row_count, column_count = _count_cells(rect.height, stride), _count_cells(rect.width, stride)
    zone_size = max(2, math.ceil(math.sqrt(row_count * column_count / _MAX_ZONE_COUNT)))  # in cells
    rows, columns = np.indices((math.ceil(row_count / zone_size), math.ceil(column_count / zone_size)))
    centers = (np.stack([columns, rows], -1).reshape(-1, 2) * zone_size + (zone_size - 1) / 2) * stride + rect[:2]
    cell_zones = (np.arange(row_count) // zone_size)[:, None] * rows.shape[1] + np.arange(column_count) // zone_size
    return centers, cell_zones


def _build_block_windows(blocks: Array) -> Array:
    """Return `Grain.blocks`: the offset windows of `blocks`, then of their 180-degree rotations in reverse order.

    A rotation by 180 degrees preserves the orientation of a texture.
    """
    cell_size = blocks.shape[-1]
    padding = cell_size // 4
    padded_size = cell_size + 2 * padding
    padded = np.pad(blocks, ((0, 0), (0, 0), (padding, padding), (padding, padding)), "reflect")
    stacked = cv2.merge([padded[:, channel].reshape(-1, padded_size) for channel in range(3)])
    augmented = np.concatenate([stacked, cv2.flip(stacked, -1)]).reshape(-1, padded_size, 3 * padded_size)
    return sliding_window_view(augmented, (cell_size, 3 * cell_size), axis=(1, 2))[:, :, ::3]


def _select_blocks(
    sources: SourcePatches,
    zone_centers: Array,
    zone_colors: Array,
    target_roughness: Array,
    baseline_roughness: Array,
    letter_height: float,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """Return texture blocks and, for each zone, `_CANDIDATES_PER_ZONE` block indices and their gains.

    A zone gets noise if its surface has no source patch that is free of edges and text.
    """
    noise = _generate_noise_blocks(sources.patch_size, rng)
    noise_indices = rng.integers(len(noise), size=(len(zone_centers), _CANDIDATES_PER_ZONE))
    max_noise_roughness = _MAX_NOISE_ROUGHNESS
    if len(sources):  # sensor noise covers the whole photo, so it cannot be much above the median source's roughness
        max_noise_roughness = min(max_noise_roughness, 1.5 * float(np.median(sources.roughness)))
    noise_roughness = target_roughness[:, None].clip(0, max_noise_roughness)
    noise_gains = np.broadcast_to(_GAIN * noise_roughness / noise.std(), noise_indices.shape)
    if len(sources) < _CANDIDATES_PER_ZONE:
        return noise, noise_indices, noise_gains

    roughness_ratios = (target_roughness[:, None] + 1e-3) / sources.roughness
    costs = _compute_source_costs(sources, zone_colors, roughness_ratios, baseline_roughness)
    ranking_costs = costs + sources.compute_spatial_distances(zone_centers, letter_height) / 2
    best_sources = np.argpartition(ranking_costs, _CANDIDATES_PER_ZONE - 1, axis=1)[:, :_CANDIDATES_PER_ZONE]
    is_accepted = np.take_along_axis(costs, best_sources, 1) < _MAX_SOURCE_COST
    used_sources, inverse_indices = np.unique(best_sources, return_inverse=True)
    blocks = np.concatenate([noise, apply_high_pass(sources.pixels[used_sources], sources.patch_size / 7)])
    source_indices = len(noise) + inverse_indices.reshape(best_sources.shape)
    source_gains = _GAIN * np.minimum(np.take_along_axis(roughness_ratios, best_sources, 1), 2)
    block_indices = np.where(is_accepted, source_indices, noise_indices)
    return blocks, block_indices, np.where(is_accepted, source_gains, noise_gains)


def _generate_noise_blocks(block_size: int, rng: np.random.Generator) -> Array:
    """Return blocks of gray noise with a small correlation between adjacent pixels."""
    noise = rng.standard_normal((3 * _CANDIDATES_PER_ZONE, 1, block_size + 1, block_size + 1), np.float32)
    return apply_high_pass(noise[..., 1:, 1:] + 0.4 * (noise[..., :-1, 1:] + noise[..., 1:, :-1]), 2).repeat(3, 1)


def _compute_source_costs(
    sources: SourcePatches, zone_colors: Array, roughness_ratios: Array, baseline_roughness: Array
) -> Array:
    """Return the cost of each source patch for each zone."""
    costs = (
        sources.compute_color_distances(zone_colors) ** 2
        + (3 + sources.roughness) * sources.nonstationarity
        + 2.5 * np.abs(np.log(roughness_ratios))
    )
    # Wood and water are directional like an edge, but uniformly so, and therefore do not exceed `baseline_roughness`.
    log_excess = np.log(np.maximum(sources.roughness / (baseline_roughness[:, None] + 0.1), 1))
    costs += _EDGE_PENALTY * sources.coherence**2 * log_excess
    return costs
