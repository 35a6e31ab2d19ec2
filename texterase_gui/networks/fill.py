"""Differentiable fills that propagate colors from high-confidence pixels into low-confidence regions."""

import torch
from torch import Tensor
from torch.nn import functional as F


def fill_push_pull(pixels: Tensor, confidence: Tensor) -> Tensor:
    """Fill pixels of low `confidence` from a pyramid of confidence-weighted averages."""
    levels = [torch.cat([pixels * confidence, confidence], 1)]
    while max(levels[-1].shape[-2:]) > 1:
        height, width = levels[-1].shape[-2:]
        levels.append(F.avg_pool2d(levels[-1], (min(height, 2), min(width, 2)), ceil_mode=True))
    coarsest = levels.pop()
    filled = coarsest[:, :-1] / coarsest[:, -1:].clamp_min(1e-6)
    for level in reversed(levels):
        weighted_sum, weight = level.tensor_split([-1], 1)
        total_weight = weight.clamp_min(0.5)  # where `weight` is under 0.5, the coarser level supplies the difference
        upsampled = F.interpolate(filled, size=weighted_sum.shape[-2:], mode="bilinear")
        filled = weighted_sum.addcmul(total_weight - weight, upsampled) / total_weight
    return filled


def fill_with_kernels(pixels: Tensor, confidence: Tensor, kernels: list[Tensor]) -> Tensor:
    """Run a push-pull fill in which the per-pixel `kernels`, coarsest first, weight the neighbors.

    Each kernel has 18 logits: 9 for the level's own 3x3 neighborhood, and 9 for that of the coarser fill.
    """
    levels = [torch.cat([pixels * confidence, confidence], 1).contiguous()]
    for _ in kernels:
        levels.append(F.avg_pool2d(levels[-1], 2))
    weighted_sum, weight = levels[-1].split(3, 1)
    filled = fill_push_pull(weighted_sum / (weight + 1e-5), weight.detach())
    for level, kernel in zip(levels[:0:-1], kernels, strict=True):
        upsampled = F.interpolate(filled, size=level.shape[-2:], mode="bilinear")
        neighbors = _get_neighbor_views(level) + _get_neighbor_views(F.pad(upsampled, (0, 0, 0, 0, 0, 1), value=1))
        coefficients = kernel.float().contiguous().softmax(1).split(1, 1)
        mixed = coefficients[0] * neighbors[0]
        for coefficient, neighbor in zip(coefficients[1:], neighbors[1:], strict=True):
            mixed = mixed.addcmul(coefficient, neighbor)
        weighted_sum, weight = mixed.split(3, 1)
        filled = (weighted_sum + 1e-4 * upsampled) / (weight + 1e-4)
    return F.interpolate(filled, scale_factor=2, mode="bilinear")


def _get_neighbor_views(images: Tensor) -> list[Tensor]:
    """Return `images` shifted to each of the 9 offsets of a 3x3 neighborhood, with replicated borders."""
    height, width = images.shape[-2:]
    padded = F.pad(images, (1, 1, 1, 1), mode="replicate")
    return [padded[..., y : y + height, x : x + width] for y in range(3) for x in range(3)]
