"""The hyperparameters of each network: those of its paper, and those of the bundled weights."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import nn

from texterase_gui.networks.inpainter import Inpainter
from texterase_gui.networks.matte import MatteNetwork
from texterase_gui.networks.mtrnet import PAPER_INPUT_SIZE, CompactGenerator, PaperGenerator
from texterase_gui.networks.weights import Network
from texterase_gui.networks.window import WINDOW_SIZE, WindowEraser
from texterase_gui.networks.word_classifier import WordClassifier
from texterase_gui.training.batch import SampleSource
from texterase_gui.training.inpainter import samples as inpainter_samples
from texterase_gui.training.inpainter.objective import InpainterObjective
from texterase_gui.training.losses import (
    compute_classifier_loss,
    compute_compact_loss,
    compute_paper_loss,
    compute_window_loss,
)
from texterase_gui.training.matte import samples as matte_samples
from texterase_gui.training.matte.objective import MatteObjective
from texterase_gui.training.objective import EraserObjective, Objective, ObjectiveOptions
from texterase_gui.training.optimizers import compute_trapezoidal_rate, create_muon_optimizers
from texterase_gui.training.proposal_mining import ProposalSampler
from texterase_gui.training.sampler import Sampler, SeededSampler
from texterase_gui.training.synthesis.generator import SampleGenerator


@dataclass(frozen=True, kw_only=True)
class Preset:
    """A network and its training hyperparameters."""

    create_network: Callable[[], Network]
    create_objective: Callable[[ObjectiveOptions], Objective[Any]]
    create_sampler: Callable[[SampleGenerator, int], SampleSource] = Sampler  # the integer is the seed
    sample_size: int
    mask_guided: bool = True  # see `SampleGenerator`
    create_optimizers: Callable[[nn.Module], list[torch.optim.Optimizer]]
    compute_learning_rate: Callable[[int, float], float]  # takes the step index and the run's progress in [0, 1]
    max_gradient_norm: float = 5
    adversarial_weight: float = 0
    uses_backbone: bool = False


# Keyed by the values of --engine and --preset.
PRESETS = {
    ("mtrnet", "compact"): Preset(
        create_network=CompactGenerator,
        create_objective=partial(EraserObjective, loss_function=compute_compact_loss, blind_fraction=0.15),
        sample_size=128,
        create_optimizers=create_muon_optimizers,
        compute_learning_rate=partial(compute_trapezoidal_rate, peak_rate=3e-3),
    ),
    ("mtrnet", "paper"): Preset(
        create_network=PaperGenerator,
        create_objective=partial(
            EraserObjective, loss_function=compute_paper_loss, discriminator_widths=(64, 128, 256, 512)
        ),
        sample_size=PAPER_INPUT_SIZE,
        create_optimizers=lambda network: [torch.optim.Adam(network.parameters(), betas=(0.9, 0.999))],
        compute_learning_rate=lambda step, _: 2e-4 * 0.95 ** (step // 100_000),  # every 2 epochs of 50,000 steps
        adversarial_weight=1,
    ),
    ("window", "compact"): Preset(
        create_network=WindowEraser,
        create_objective=partial(EraserObjective, loss_function=compute_window_loss),
        sample_size=2 * WINDOW_SIZE,
        mask_guided=False,
        create_optimizers=create_muon_optimizers,
        compute_learning_rate=partial(compute_trapezoidal_rate, peak_rate=3e-3),
    ),
    ("window", "paper"): Preset(
        create_network=WindowEraser,
        create_objective=partial(EraserObjective, loss_function=compute_window_loss),
        sample_size=WINDOW_SIZE,
        mask_guided=False,
        create_optimizers=lambda network: [torch.optim.SGD(network.parameters())],
        compute_learning_rate=lambda *_: 1e-4,
    ),
    ("sifter", "compact"): Preset(
        create_network=WordClassifier,
        create_objective=partial(EraserObjective, loss_function=compute_classifier_loss),
        create_sampler=ProposalSampler,
        sample_size=2 * WINDOW_SIZE,  # of the synthetic images that proposals are mined from
        mask_guided=False,
        create_optimizers=lambda network: [torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)],
        compute_learning_rate=partial(compute_trapezoidal_rate, peak_rate=7.5e-4),
        uses_backbone=True,
    ),
    ("matte", "compact"): Preset(
        create_network=MatteNetwork,
        create_objective=MatteObjective,
        create_sampler=lambda scenes, seed: SeededSampler(matte_samples.MatteSampleGenerator(scenes), seed),
        sample_size=matte_samples.SAMPLE_SIZE,
        create_optimizers=partial(create_muon_optimizers, momentum=0.9, weight_decay=0.05),
        compute_learning_rate=partial(compute_trapezoidal_rate, peak_rate=2.5e-3, warmup_step_count=200),
        max_gradient_norm=2,
    ),
    ("inpainter", "compact"): Preset(
        create_network=Inpainter,
        create_objective=InpainterObjective,
        create_sampler=lambda scenes, seed: SeededSampler(inpainter_samples.InpainterSampleGenerator(scenes), seed),
        sample_size=inpainter_samples.SAMPLE_SIZE,
        create_optimizers=partial(create_muon_optimizers, momentum=0.9, weight_decay=0.05),
        compute_learning_rate=partial(compute_trapezoidal_rate, peak_rate=8e-4, warmup_step_count=200),
        max_gradient_norm=2,
        adversarial_weight=0.6,
        uses_backbone=True,
    ),
}
