"""Nearest-neighbor search from the square patches of one image to those of another.

A position is the `(row, column)` of a patch's top-left corner.
"""

import cv2
import numpy as np
import torch

from texterase_gui.utils.image_ops import Array, blur_image, compute_mean_square, downsample_by_two, get_sliding_windows

_MEAN_COLOR_WEIGHT = 0.4  # relative to the pattern; lower because the mean color is corrected afterward
# A prediction has less contrast than the ground truth, and least squares would select sources with even less.
_CONTRAST_GAIN = 1.3
_ROUGHNESS_WEIGHT = 4  # of the difference from the roughness of the background between the strokes
_COHERENCE_DISCOUNT = 0.5  # cost reduction for an offset that all neighbors of a patch share
_DOMINANT_OFFSET_COUNT = 6
_MAX_DOMINANT_ERROR_RATIO = 1.1  # a dominant offset is used up to this multiple of the error of the patch's own offset
_NOISE_FLOOR = 30  # squared levels; smaller errors are not significant
_INVALID_COST = np.float32(1e9)
_NEIGHBORHOOD_OFFSETS = np.argwhere(np.ones((3, 3))) - 1


def match_patches(
    target: Array, confidence: Array, positions: Array, source: Array, source_mask: Array, patch_size: int
) -> Array | None:
    """Return the subpixel position in `source` of the best match for the patch of `target` at each of `positions`.

    `confidence` is 1 where `target` is observed and near 0 where it is predicted. Every match lies within
    `source_mask`; the result is None if no patch does.
    """
    if min(source_mask.shape) < patch_size + 2:
        return None
    valid_mask = _compute_patch_means(source_mask.astype(np.float32), patch_size) > 0.999
    if not valid_mask[::2, ::2].any():
        return None
    target_patches = get_sliding_windows(target - 128, patch_size)[*positions.T]
    means = target_patches.mean((1, 2), keepdims=True)
    patterns = (target_patches - means) * np.float32(_CONTRAST_GAIN)
    kernels = (patterns + _MEAN_COLOR_WEIGHT * means) * np.float32(2 / target_patches[0].size)
    target_energy = np.square(patterns).mean((1, 2, 3)) + _MEAN_COLOR_WEIGHT * np.square(means).mean((1, 2, 3))
    weighted_roughness = _compute_patch_means(_compute_local_roughness(target) * confidence, patch_size)
    target_roughness = (weighted_roughness / _compute_patch_means(confidence, patch_size))[*positions.T]
    source = source - 128
    source_roughness = _compute_patch_means(_compute_local_roughness(source), patch_size)
    source_patches = get_sliding_windows(source, patch_size)
    source_energy = _compute_patch_energy(source, patch_size) + ~valid_mask * _INVALID_COST

    def compute_costs(candidates: Array) -> Array:
        """Return the mean squared errors of `candidates`, which has one row of source positions per target patch."""
        rows, columns = np.moveaxis(candidates.clip(0, np.subtract(valid_mask.shape, 1)), -1, 0)
        correlations = np.einsum("nkyxc,nyxc->nk", source_patches[rows, columns], kernels)
        roughness_costs = _ROUGHNESS_WEIGHT * (source_roughness[rows, columns] - target_roughness[:, None]) ** 2
        costs = source_energy[rows, columns] - correlations + target_energy[:, None] + roughness_costs
        return costs + _INVALID_COST * ((candidates < 0) | (candidates >= valid_mask.shape)).any(-1)

    patch_indices = np.arange(len(positions))
    coarse_matches = _find_coarse_matches(source, valid_mask, source_roughness, kernels, target_roughness)
    candidates = coarse_matches[:, None] + _NEIGHBORHOOD_OFFSETS
    matches = candidates[patch_indices, compute_costs(candidates).argmin(1)]

    # Adjacent patches with the same offset join without a seam, so each patch also tries its neighbors' offsets.
    neighbor_indices = np.abs(positions[:, None] - positions).sum(2).argsort(1, kind="stable")[:, :5]
    for _ in range(2):
        offsets = (matches - positions)[neighbor_indices]
        coherence = (offsets[:, :, None] == offsets[:, None]).all(3).mean(2)
        candidates = offsets + positions[:, None]
        costs = (compute_costs(candidates) + 1) * (1 - _COHERENCE_DISCOUNT * coherence)
        matches = candidates[patch_indices, costs.argmin(1)]

    up, left, center, right, down = compute_costs(matches[:, None] + _NEIGHBORHOOD_OFFSETS[[1, 3, 4, 5, 7]]).T
    subpixel_offsets = [_find_parabola_minimum(up, center, down), _find_parabola_minimum(left, center, right)]
    matches = matches + np.stack(subpixel_offsets, 1)
    confidence_patches = get_sliding_windows(confidence[..., None], patch_size)[*positions.T]
    return _snap_to_dominant_offsets(matches, positions, target_patches, confidence_patches, source_patches, valid_mask)


def _find_coarse_matches(
    source: Array, valid_mask: Array, source_roughness: Array, kernels: Array, target_roughness: Array
) -> Array:
    """Return the best position for each of `kernels`, by exhaustive search of `valid_mask` at half resolution."""
    coarse_source, coarse_size = downsample_by_two(source), kernels.shape[1] // 2
    candidates = np.argwhere(valid_mask[::2, ::2])
    roughness = source_roughness[::2, ::2][*candidates.T]
    coarse_kernels = 4 * downsample_by_two(kernels.reshape(-1, 2 * coarse_size, 3)).reshape(len(kernels), -1)
    source_patches = get_sliding_windows(coarse_source, coarse_size)[*candidates.T]
    # The product uses torch because numpy's BLAS threads would busy-wait while torch needs the cores.
    scores = torch.from_numpy(coarse_kernels) @ torch.from_numpy(source_patches).flatten(1).T
    source_energy = _compute_patch_energy(coarse_source, coarse_size)[*candidates.T]
    scores -= torch.from_numpy(source_energy + _ROUGHNESS_WEIGHT * roughness**2)
    scores.addr_(torch.from_numpy(target_roughness), torch.from_numpy(roughness), alpha=2 * _ROUGHNESS_WEIGHT)
    return 2 * candidates[scores.numpy().argmax(1)]


def _snap_to_dominant_offsets(
    matches: Array,
    positions: Array,
    target_patches: Array,
    confidence_patches: Array,
    source_patches: Array,
    valid_mask: Array,
) -> Array:
    """Move each of `matches` to one of the most frequent offsets, if that fits the observed pixels about as well.

    On a periodic pattern such as bricks or a fence, the predicted pixels would otherwise shift patches out of phase.
    """
    offsets = np.rint(matches).astype(int) - positions
    _, first_indices, counts = np.unique(offsets, axis=0, return_index=True, return_counts=True)
    dominant_indices = first_indices[np.argsort(-counts, kind="stable")[:_DOMINANT_OFFSET_COUNT]]
    candidates = np.concatenate([matches[:, None], positions[:, None] + (matches - positions)[dominant_indices]], 1)
    rounded = np.rint(candidates).astype(int)
    rows, columns = np.moveaxis(rounded.clip(0, np.subtract(valid_mask.shape, 1)), -1, 0)
    weights = confidence_patches[:, ::2, ::2, 0] ** 4
    residuals = source_patches[..., ::2, ::2, :][rows, columns] - target_patches[:, None, ::2, ::2]
    errors = np.einsum("nkyx,nyx->nk", np.square(residuals).sum(-1), weights / weights.sum((1, 2), keepdims=True))
    errors += _NOISE_FLOOR
    errors[:, 0] *= _MAX_DOMINANT_ERROR_RATIO
    is_valid = valid_mask[rows, columns] & (rounded[..., 0] == rows) & (rounded[..., 1] == columns)
    errors[:, 1:] += _INVALID_COST * ~is_valid[:, 1:]
    return candidates[np.arange(len(candidates)), errors.argmin(1)]


def _find_parabola_minimum(previous_cost: Array, center_cost: Array, next_cost: Array) -> Array:
    """Return the offset from the center to the minimum of the parabola through three adjacent costs."""
    offset = (previous_cost - next_cost) / (2 * np.maximum(previous_cost + next_cost - 2 * center_cost, 1e-3))
    # np.rint rounds 0.5 to even, so its direction would change with an integer shift and could leave the image.
    return offset.clip(-0.499, 0.499) * (np.maximum(previous_cost, next_cost) < _INVALID_COST / 2)


def _compute_patch_energy(pixels: Array, patch_size: int) -> Array:
    """Return the mean square of the patch at each position, with its mean color weighted by `_MEAN_COLOR_WEIGHT`."""
    mean_square = _compute_patch_means(compute_mean_square(pixels), patch_size)
    return mean_square - (1 - _MEAN_COLOR_WEIGHT) * compute_mean_square(_compute_patch_means(pixels, patch_size))


def _compute_local_roughness(pixels: Array) -> Array:
    return np.sqrt(compute_mean_square(pixels - blur_image(pixels, 1.5)))


def _compute_patch_means(image: Array, patch_size: int) -> Array:
    """Return the mean of the patch at each position."""
    return cv2.blur(image, (patch_size, patch_size), anchor=(0, 0))[: 1 - patch_size, : 1 - patch_size]
