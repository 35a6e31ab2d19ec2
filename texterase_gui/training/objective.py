"""The part of a training step that differs between networks."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import override

import torch
from torch import Tensor, nn

from texterase_gui.networks.device import use_mixed_precision
from texterase_gui.networks.layers import NetworkOutput
from texterase_gui.networks.mtrnet import Discriminator
from texterase_gui.networks.window import WindowEraser
from texterase_gui.networks.word_classifier import WordClassifier
from texterase_gui.training.batch import Batch
from texterase_gui.training.losses import compute_adversarial_loss

_DISCRIMINATOR_LEARNING_RATE = 2e-4


@dataclass(frozen=True)
class ObjectiveOptions:
    """The settings of a run that its objective depends on."""

    device: torch.device
    adversarial_weight: float = 0
    backbone_weights: Path | None = None


class Objective[BatchType](ABC):
    """Runs a network on its type of batch, and computes its loss. It owns the discriminator, if there is one."""

    def __init__(self, options: ObjectiveOptions) -> None:
        self.options = options
        self.components: list[nn.Module | torch.optim.Optimizer] = []  # their state is stored in checkpoints

    @abstractmethod
    def create_batch(self, fields: list[Tensor]) -> BatchType:
        """Return the batch for the sample `fields` that `iter_batch_fields` yields."""

    @abstractmethod
    def compute_loss(self, network: nn.Module, batch: BatchType, step: int, progress: float) -> Tensor:
        """Update the discriminator, if any, and return the loss of `network`. `progress` is in [0, 1]."""

    @abstractmethod
    def render_preview_rows(self, network: nn.Module, batch: BatchType) -> list[Tensor]:
        """Return the rows of `samples.png`, each a batch of RGB or gray images in [-1, 1]."""


class EraserObjective(Objective[Batch]):
    """The objective of MTRNet, the window eraser and the word classifier."""

    def __init__(
        self,
        options: ObjectiveOptions,
        loss_function: Callable[[NetworkOutput, Batch], Tensor],
        blind_fraction: float = 0,  # of the samples in each batch
        discriminator_widths: tuple[int, ...] = (16, 32, 64, 128),
    ) -> None:
        super().__init__(options)
        self._loss_function, self._blind_fraction = loss_function, blind_fraction
        if options.adversarial_weight:
            self._discriminator = move_to_device(Discriminator(discriminator_widths), options.device)
            self._optimizer = torch.optim.Adam(self._discriminator.parameters(), _DISCRIMINATOR_LEARNING_RATE)
            self.components += [self._discriminator, self._optimizer]

    @override
    def create_batch(self, fields: list[Tensor]) -> Batch:
        return Batch(*fields)

    @override
    def compute_loss(self, network: nn.Module, batch: Batch, step: int, progress: float) -> Tensor:
        output = self._run_network(network, batch, self._blind_fraction)
        loss = self._loss_function(output, batch)
        if not self.options.adversarial_weight:
            return loss
        self._update_discriminator(batch, output.pixels.detach())
        adversarial_loss = self._compute_adversarial_loss(batch, output.pixels, is_real=True)
        return loss + self.options.adversarial_weight * adversarial_loss

    @override
    def render_preview_rows(self, network: nn.Module, batch: Batch) -> list[Tensor]:
        return render_output_rows(batch.pixels, batch.grown_mask, batch.ground_truth, self._run_network(network, batch))

    def _run_network(self, network: nn.Module, batch: Batch, blind_fraction: float = 0) -> NetworkOutput:
        """Run `network` on `batch`. A generator runs in blind mode on the first `blind_fraction` of the samples."""
        with use_mixed_precision(self.options.device):
            if isinstance(network, WindowEraser):
                return network(batch.pixels)
            if isinstance(network, WordClassifier):
                return network(batch.pixels, batch.grown_mask)
            batch_size = len(batch.pixels)
            blind = torch.arange(batch_size, device=self.options.device) < round(blind_fraction * batch_size)
            return network(batch.pixels, batch.guide_mask, blind.float())

    def _update_discriminator(self, batch: Batch, erased: Tensor) -> None:
        self._discriminator.zero_grad()
        real_loss = self._compute_adversarial_loss(batch, batch.target, is_real=True)
        fake_loss = self._compute_adversarial_loss(batch, erased, is_real=False)
        torch.autograd.backward(real_loss + fake_loss)
        self._optimizer.step()

    def _compute_adversarial_loss(self, batch: Batch, candidate: Tensor, is_real: bool) -> Tensor:
        with use_mixed_precision(self.options.device):
            logits = self._discriminator(batch.pixels, batch.grown_mask, candidate)
            return compute_adversarial_loss(logits, is_real, batch.valid_mask)


def render_output_rows(pixels: Tensor, mask: Tensor, ground_truth: Tensor, output: NetworkOutput) -> list[Tensor]:
    """Return preview rows of the input, the highlighted mask, the ground truth, the output and its predicted maps."""
    rows = [pixels, pixels.lerp(torch.ones_like(pixels), mask / 2), ground_truth, output.pixels]
    return rows + [(logits / 2).tanh() for logits in output[1:] if logits is not None]


def move_to_device[T: nn.Module](module: T, device: torch.device) -> T:
    """Move `module` to `device` in place, in the channels-last layout, and return it."""
    module.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return module
