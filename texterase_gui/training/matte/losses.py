"""The loss of the matting network."""

import torch
from torch import Tensor
from torch.nn import functional as F

from texterase_gui.networks.layers import NetworkOutput
from texterase_gui.networks.matte import OPAQUE_THRESHOLD


def compute_matte_losses(
    output: NetworkOutput,
    ground_truth: Tensor,
    mark_mask: Tensor,
    opacity: Tensor,
    stroke_mask: Tensor,
    valid_mask: Tensor,
) -> Tensor:
    """Return the weighted restoration, opacity and stroke losses. Images are in [-1, 1], and planes in [0, 1]."""
    assert output.opacity_logits is not None and output.stroke_logits is not None
    # Pixels near the mark decide the result. The others must only stay unchanged.
    near_mark = F.interpolate(F.max_pool2d(F.max_pool2d(mark_mask, 4), 7, 1, 3), scale_factor=4)
    weight = valid_mask * (near_mark + 0.25)
    # The fill replaces opaque strokes and their edges.
    is_opaque = F.max_pool2d((opacity > OPAQUE_THRESHOLD).float(), 3, 1, 1)
    error, error_weight = output.pixels - ground_truth, weight * (1 - 0.93 * is_opaque)
    # The logarithms give a faint glow on a flat sign as much weight as a watermark on a detailed photo.
    restoration = (_compute_means(error.abs(), error_weight) + 0.004).log() / 2
    restoration += (_compute_means(error.square(), error_weight) + 0.008**2).log() / 4
    opacity_error = F.binary_cross_entropy_with_logits(output.opacity_logits, opacity, reduction="none")
    opacity_error += (output.opacity_logits.sigmoid() - opacity).abs()
    stroke_error = F.binary_cross_entropy_with_logits(output.stroke_logits, stroke_mask, reduction="none")
    losses = 0.3 * restoration, 4 * _compute_means(opacity_error, weight), 4 * _compute_means(stroke_error, weight)
    return torch.stack([loss.mean() for loss in losses])


def _compute_means(values: Tensor, weight: Tensor) -> Tensor:
    return (values.mean(1, keepdim=True) * weight).sum((1, 2, 3)) / (weight.sum((1, 2, 3)) + 1)
