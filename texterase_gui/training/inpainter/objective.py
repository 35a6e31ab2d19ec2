"""The training objective of the inpainter: reconstruction losses, and an adversarial loss balanced against them."""

from typing import NamedTuple, override

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from texterase_gui.errors import TexteraseError
from texterase_gui.networks.device import use_mixed_precision
from texterase_gui.networks.fill import fill_push_pull
from texterase_gui.networks.inpainter import HintMode
from texterase_gui.networks.layers import NetworkOutput
from texterase_gui.training.inpainter.losses import (
    Discriminator,
    VggFeatures,
    compute_masked_mean,
    compute_reconstruction_losses,
    normalize_contrast,
)
from texterase_gui.training.objective import Objective, ObjectiveOptions, move_to_device, render_output_rows
from texterase_gui.training.optimizers import compute_trapezoidal_rate

# As fractions of the run. The discriminator trains from the first step, so that its gradient is useful by then.
_ADVERSARIAL_START, _ADVERSARIAL_RAMP = 0.2, 0.05
_GRADIENT_RATIO_INTERVAL_STEPS = 300  # measuring the ratio costs two extra backward passes
_DISCRIMINATOR_PEAK_RATE, _DISCRIMINATOR_MIN_RATE = 4e-4, 1e-4
_MAX_DISCRIMINATOR_GRADIENT_NORM = 2


class InpainterBatch(NamedTuple):
    """NCHW float tensors, with images in [-1, 1]."""

    composite: Tensor  # the hint under `mask`, and `ground_truth` elsewhere
    ground_truth: Tensor
    mask: Tensor
    hint_mode: Tensor  # one `HintMode` per sample


class InpainterObjective(Objective[InpainterBatch]):
    """`options.adversarial_weight` is the norm of the adversarial gradient, relative to that of the other losses."""

    def __init__(self, options: ObjectiveOptions) -> None:
        super().__init__(options)
        if options.backbone_weights is None:
            raise TexteraseError("--engine inpainter requires --backbone: the model.safetensors of timm/vgg16.tv_in1k.")
        self._vgg = move_to_device(VggFeatures(options.backbone_weights), options.device)
        self._discriminator = move_to_device(Discriminator(), options.device)
        self._optimizer = torch.optim.Adam(self._discriminator.parameters(), betas=(0.5, 0.99))
        self._gradient_ratio = _GradientRatio()
        self.components += [self._discriminator, self._optimizer, self._gradient_ratio]

    @override
    def create_batch(self, fields: list[Tensor]) -> InpainterBatch:
        ground_truth, hint, mask, hint_mode_plane = fields
        hint_mode = hint_mode_plane[:, :, :1, :1]
        hint = torch.where(hint_mode == HintMode.NONE, fill_push_pull(ground_truth, 1 - mask), hint)
        return InpainterBatch(torch.where(mask > 0, hint, ground_truth), ground_truth, mask, hint_mode.flatten())

    @override
    def compute_loss(self, network: nn.Module, batch: InpainterBatch, step: int, progress: float) -> Tensor:
        mask = batch.mask
        fake, real = normalize_contrast(self._run_network(network, batch, step).pixels, batch.ground_truth, mask)
        with use_mixed_precision(self.options.device):
            fake_features, real_features = self._vgg(fake), self._vgg(real)
        loss = compute_reconstruction_losses(fake, real, mask, fake_features, real_features).sum()
        if not self.options.adversarial_weight:
            return loss

        detached_features = [features.detach() for features in fake_features]
        discriminator_loss = self._compute_adversarial_loss(fake.detach(), mask, detached_features, is_real=False)
        discriminator_loss += self._compute_adversarial_loss(real, mask, real_features, is_real=True)
        self._update_discriminator(discriminator_loss, step, progress)
        if (ramp := min(1, (progress - _ADVERSARIAL_START) / _ADVERSARIAL_RAMP)) <= 0:
            return loss

        adversarial_loss = self._compute_adversarial_loss(fake, mask, fake_features, is_real=True)
        if not self._gradient_ratio.average or step % _GRADIENT_RATIO_INTERVAL_STEPS == 0:
            self._gradient_ratio.update_average(loss, adversarial_loss, network.get_parameter("head.weight"))
        return loss + self.options.adversarial_weight * ramp * float(self._gradient_ratio.average) * adversarial_loss

    @override
    def render_preview_rows(self, network: nn.Module, batch: InpainterBatch) -> list[Tensor]:
        return render_output_rows(batch.composite, batch.mask, batch.ground_truth, self._run_network(network, batch, 0))

    def _run_network(self, network: nn.Module, batch: InpainterBatch, noise_seed: int) -> NetworkOutput:
        # The global generator would give a resumed run different noise.
        noise = torch.randn(batch.mask.shape, generator=torch.Generator().manual_seed(noise_seed))
        with use_mixed_precision(self.options.device):
            return network(batch.composite, batch.mask, batch.hint_mode, noise.to(self.options.device))

    def _compute_adversarial_loss(self, image: Tensor, mask: Tensor, features: list[Tensor], is_real: bool) -> Tensor:
        with use_mixed_precision(self.options.device):
            logits = self._discriminator(image, mask, features)
        return compute_masked_mean(F.softplus(-logits if is_real else logits), mask)

    def _update_discriminator(self, loss: Tensor, step: int, progress: float) -> None:
        self._discriminator.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._discriminator.parameters(), _MAX_DISCRIMINATOR_GRADIENT_NORM)
        learning_rate = compute_trapezoidal_rate(step, progress, _DISCRIMINATOR_PEAK_RATE)
        self._optimizer.param_groups[0]["lr"] = max(learning_rate, _DISCRIMINATOR_MIN_RATE)
        self._optimizer.step()


class _GradientRatio(nn.Module):
    """The geometric moving average of the ratio of two gradient norms. It is a module so that checkpoints store it."""

    def __init__(self) -> None:
        super().__init__()
        self.average = nn.Buffer(torch.zeros(()))  # 0 until the first update

    def update_average(self, reconstruction_loss: Tensor, adversarial_loss: Tensor, weight: Tensor) -> None:
        """Measure the ratio of the two losses' gradient norms at `weight`, limited to 1."""
        reconstruction_norm, adversarial_norm = (
            float(torch.autograd.grad(loss, weight, retain_graph=True)[0].norm())
            for loss in (reconstruction_loss, adversarial_loss)
        )
        ratio = min(1, reconstruction_norm / (adversarial_norm + 1e-8))
        self.average.fill_((float(self.average) or ratio) ** 0.8 * ratio**0.2)
