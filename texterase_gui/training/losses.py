"""The loss function of each network."""

import torch
from torch import Tensor
from torch.nn import functional as F

from texterase_gui.networks.layers import NetworkOutput
from texterase_gui.networks.window import fill_strokes
from texterase_gui.training.batch import Batch

L1_WEIGHT = 100  # the MTRNet paper does not state its lambda; this is the pix2pix value


def compute_compact_loss(output: NetworkOutput, batch: Batch) -> Tensor:
    """Return the log L1 and log L2 errors inside the mark, plus cross-entropy on strokes."""
    assert output.stroke_logits is not None
    stroke_weight = batch.valid_mask * (batch.grown_mask + 0.3)
    stroke_loss = _compute_cross_entropy(output.stroke_logits, batch.stroke_mask, stroke_weight)
    # L1 barely penalizes a small region of the wrong color, which is the most visible artifact.
    log_l2_loss = (_compute_masked_mse(output.pixels, batch) + 0.02**2).log().mean() / 2
    return (_compute_log_l1_loss(output.pixels, batch) + log_l2_loss) / 2 + 1.5 * stroke_loss


def compute_paper_loss(output: NetworkOutput, batch: Batch) -> Tensor:
    """Return the L1 term of the MTRNet paper's objective."""
    return L1_WEIGHT * ((output.pixels - batch.target).abs() * batch.valid_mask).mean()


def compute_window_loss(output: NetworkOutput, batch: Batch) -> Tensor:
    """Return the paper's MSE, plus cross-entropy on the stroke and word maps, plus the error of `fill_strokes`."""
    assert output.stroke_logits is not None and output.word_logits is not None
    mse = ((output.pixels - batch.ground_truth).square() * batch.valid_mask).mean()
    # The 1 px border of a stroke is unlabeled, because in bold text it is the only visible background. `fill_loss`
    # supervises it instead.
    border_mask = F.max_pool2d(batch.stroke_mask, 3, 1, 1) - batch.stroke_mask
    stroke_loss = _compute_cross_entropy(output.stroke_logits, batch.stroke_mask, batch.valid_mask * (1 - border_mask))
    fill_loss = _compute_log_l1_loss(fill_strokes(batch.pixels, output.pixels, output.stroke_logits.sigmoid()), batch)
    word_loss = _compute_cross_entropy(output.word_logits, batch.word_mask, batch.word_valid_mask)
    return 5 * mse + stroke_loss + 0.4 * fill_loss + 2.5 * word_loss


def compute_classifier_loss(output: NetworkOutput, batch: Batch) -> Tensor:
    """Return cross-entropy against labels smoothed to 0.02 and 0.98, because some labels are wrong."""
    assert output.word_logits is not None
    labels = batch.word_mask.amax((2, 3)) * 0.96 + 0.02
    return F.binary_cross_entropy_with_logits(output.word_logits.mean((2, 3)), labels)


def compute_adversarial_loss(logits: Tensor, is_real: bool, valid_mask: Tensor) -> Tensor:
    """Return the cross-entropy of the discriminator's `logits` against the label `is_real`, inside `valid_mask`."""
    return _compute_cross_entropy(logits, torch.full_like(logits, is_real), valid_mask)


def _compute_masked_mse(pixels: Tensor, batch: Batch) -> Tensor:
    """Return each sample's mean squared error inside the mark."""
    mask = batch.grown_mask * batch.valid_mask
    return _sum_per_sample((pixels - batch.ground_truth).square() * mask) / (3 * _sum_per_sample(mask) + 1)


def _compute_log_l1_loss(pixels: Tensor, batch: Batch) -> Tensor:
    """Return the mean over samples of the log L1 error, in values and gradients, inside the mark."""
    mask = batch.grown_mask * batch.valid_mask
    error = (pixels - batch.ground_truth) * mask
    value_error = _sum_per_sample(error.abs())
    gradient_error = (_sum_per_sample(error.diff(dim=2).abs()) + _sum_per_sample(error.diff(dim=3).abs())) / 2
    # The logarithm stops unpredictable textures from outweighing flat signs, where residual text is most visible.
    return ((value_error + gradient_error) / (3 * _sum_per_sample(mask) + 1) + 0.03).log().mean()


def _compute_cross_entropy(logits: Tensor, labels: Tensor, weight: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, labels, weight, reduction="sum") / (weight.sum() + 1)


def _sum_per_sample(values: Tensor) -> Tensor:
    return values.sum((1, 2, 3))
