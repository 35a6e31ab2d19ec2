"""The training loop: seeded, resumable, and limited by step count or by time."""

from copy import replace
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from time import monotonic

import cv2
import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from texterase_gui.errors import TexteraseError
from texterase_gui.networks.device import get_best_device
from texterase_gui.networks.mtrnet import Generator
from texterase_gui.networks.weights import Network, load_weights, save_weights
from texterase_gui.networks.word_classifier import WordClassifier
from texterase_gui.training.batch import iter_batch_fields
from texterase_gui.training.data.datasets import load_backgrounds, load_labeled_photos
from texterase_gui.training.presets import PRESETS, Preset
from texterase_gui.training.synthesis.generator import SampleGenerator
from texterase_gui.training.synthesis.text_renderer import TextRenderer
from texterase_gui.training.trainer import Trainer

CHECKPOINT_INTERVAL_SECONDS = 120
_PREVIEW_SAMPLE_COUNT = 16


@dataclass(frozen=True)
class TrainingConfig:
    """The options of `texterase train`."""

    photo_directory: Path
    font_directory: Path
    output_directory: Path
    labeled_directories: tuple[Path, ...] = ()
    engine: str = "mtrnet"
    preset: str = "compact"
    max_minutes: float = 60  # for this invocation
    total_steps: int | None = None  # for the whole run; if None, the schedule is fitted to `max_minutes`
    batch_size: int = 16
    seed: int = 0
    initial_weights: Path | None = None
    backbone_weights: Path | None = None
    learning_rate_scale: float = 1
    adversarial_weight: float | None = None  # if None, the preset's
    uses_mask: bool = True
    thread_count: int | None = None

    @property
    def checkpoint_settings(self) -> dict[str, object]:
        """The options that a resumed run must match. The keys are stored in checkpoints and must not change."""
        return {
            "engine": self.engine,
            "preset": self.preset,
            "batch": self.batch_size,
            "seed": self.seed,
            "adversarial": self.adversarial_weight,
            "masked": self.uses_mask,
        }


def train_network(config: TrainingConfig) -> Path:
    """Train until `config.total_steps` or `config.max_minutes` is reached, and return the path of the weights."""
    preset = _resolve_preset(config)
    if config.thread_count:
        torch.set_num_threads(config.thread_count)
    cv2.setNumThreads(1)  # samples are too small to benefit from multithreading
    torch.manual_seed(config.seed)
    trainer = Trainer(preset, get_best_device(), _create_initial_network(config, preset), config.backbone_weights)
    sampler = preset.create_sampler(_create_sample_generator(config, preset), config.seed)
    config.output_directory.mkdir(parents=True, exist_ok=True)

    checkpoint_path = config.output_directory / "checkpoint.pt"
    weights_path = config.output_directory / f"{config.engine}.safetensors"
    if checkpoint_path.exists():
        trainer.load_checkpoint(checkpoint_path, config.checkpoint_settings)
    deadline_seconds = trainer.elapsed_seconds + config.max_minutes * 60
    # Training starts at index 0, so samples with negative indices are held out.
    preview_fields = next(iter_batch_fields(sampler, -_PREVIEW_SAMPLE_COUNT, _PREVIEW_SAMPLE_COUNT, trainer.device))

    def get_progress() -> float:
        if config.total_steps:
            return trainer.step_count / config.total_steps
        return trainer.elapsed_seconds / deadline_seconds

    def save_outputs() -> None:
        trainer.save_checkpoint(checkpoint_path, config.checkpoint_settings)
        save_weights(trainer.averaged_network, weights_path)
        _write_preview(trainer, preview_fields, config.output_directory / "samples.png")

    worker_count = 0 if trainer.device.type == "cpu" else torch.get_num_threads()
    start_index = trainer.step_count * config.batch_size
    start_time = monotonic() - trainer.elapsed_seconds
    last_save_seconds, losses = trainer.elapsed_seconds, []
    with tqdm(total=config.total_steps, initial=trainer.step_count, unit="step", mininterval=5) as progress_bar:
        for fields in iter_batch_fields(sampler, start_index, config.batch_size, trainer.device, worker_count):
            if get_progress() >= 1 or trainer.elapsed_seconds >= deadline_seconds:
                break
            learning_rate = config.learning_rate_scale * preset.compute_learning_rate(
                trainer.step_count, get_progress()
            )
            losses.append(trainer.run_step(trainer.objective.create_batch(fields), learning_rate, get_progress()))
            trainer.elapsed_seconds = monotonic() - start_time
            progress_bar.set_postfix_str(f"{get_progress():.0%} done, loss {mean(losses[-200:]):.3f}", refresh=False)
            progress_bar.update()
            if trainer.elapsed_seconds - last_save_seconds > CHECKPOINT_INTERVAL_SECONDS:
                last_save_seconds = trainer.elapsed_seconds
                save_outputs()
    save_outputs()
    return weights_path


def _resolve_preset(config: TrainingConfig) -> Preset:
    if (preset := PRESETS.get((config.engine, config.preset))) is None:
        raise TexteraseError(f"--engine {config.engine} does not support --preset {config.preset}.")
    for option, is_given, is_supported in (
        ("--no-mask", not config.uses_mask, config.engine == "mtrnet"),
        ("--adversarial", config.adversarial_weight, config.engine == "mtrnet" or preset.adversarial_weight),
        ("--backbone", config.backbone_weights, preset.uses_backbone),
    ):
        if is_given and not is_supported:
            raise TexteraseError(f"--engine {config.engine} does not support {option}.")
    if config.adversarial_weight is None:
        return preset
    return replace(preset, adversarial_weight=config.adversarial_weight)


def _create_initial_network(config: TrainingConfig, preset: Preset) -> Network:
    network = preset.create_network()
    if config.backbone_weights and isinstance(network, WordClassifier):
        network.load_backbone(config.backbone_weights)
    if config.initial_weights:
        pretrained_network = load_weights(config.initial_weights)
        if type(pretrained_network) is not type(network):
            raise TexteraseError(
                f"{config.initial_weights}: the weights do not match --engine {config.engine} --preset {config.preset}."
            )
        network = pretrained_network
    if isinstance(network, Generator):
        network.uses_mask = config.uses_mask
    return network


def _create_sample_generator(config: TrainingConfig, preset: Preset) -> SampleGenerator:
    backgrounds, text_renderer = load_backgrounds(config.photo_directory), TextRenderer(config.font_directory)
    mask_guided = preset.mask_guided
    labeled_photos = [
        photo for directory in config.labeled_directories for photo in load_labeled_photos(directory, mask_guided)
    ]
    return SampleGenerator(backgrounds, labeled_photos, text_renderer, preset.sample_size, mask_guided)


def _write_preview(trainer: Trainer, fields: list[Tensor], path: Path) -> None:
    """Write a grid with a column per sample, and the objective's preview rows."""
    with torch.no_grad():
        rows = trainer.objective.render_preview_rows(trainer.averaged_network, trainer.objective.create_batch(fields))
    grid = torch.cat([torch.cat(list(row.expand(-1, 3, -1, -1)), 2) for row in rows], 1).permute(1, 2, 0)
    Image.fromarray(((grid + 1) * 127.5).clamp(0, 255).byte().cpu().numpy()).save(path)
