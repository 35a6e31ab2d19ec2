from copy import replace

import pytest
import torch

from tests.backbones import save_vgg16
from texterase_gui.training.batch import Batch, iter_batch_fields
from texterase_gui.training.presets import PRESETS
from texterase_gui.training.trainer import Trainer


def compute_masked_output_error(trainer, batch):
    """Return the mean absolute error inside the marks of the network's own output, before any filtering."""
    with torch.no_grad():
        output = trainer.network(batch.pixels, batch.guide_mask, torch.zeros(len(batch.pixels)))
    return float(((output.pixels - batch.ground_truth).abs() * batch.grown_mask).sum() / (3 * batch.grown_mask.sum()))


def test_training_steps_reduce_loss_and_output_error(sampler):
    torch.manual_seed(0)
    preset = PRESETS["mtrnet", "compact"]
    trainer = Trainer(preset, torch.device("cpu"), preset.create_network())
    batch = Batch(*next(iter_batch_fields(sampler, 0, 4, trainer.device)))
    initial_error = compute_masked_output_error(trainer, batch)
    losses = [trainer.run_step(batch, 2e-3, progress=0) for _ in range(15)]
    assert losses[-1] < losses[0] - 0.5
    assert compute_masked_output_error(trainer, batch) < 0.75 * initial_error


@pytest.mark.parametrize("engine", ["matte", "inpainter"])
def test_training_steps_reduce_loss_of_unet(sampler, tmp_path, engine):
    torch.manual_seed(0)
    preset = PRESETS[engine, "compact"]
    backbone_weights = save_vgg16(tmp_path) if preset.uses_backbone else None
    trainer = Trainer(preset, torch.device("cpu"), preset.create_network(), backbone_weights)
    source = preset.create_sampler(replace(sampler.generator, sample_size=preset.sample_size), 0)
    fields = next(iter_batch_fields(source, 0, 2, trainer.device))
    batch = trainer.objective.create_batch([field[..., 16:144:2, 16:144:2] for field in fields])
    losses = [trainer.run_step(batch, 1e-3, progress=0) for _ in range(4)]
    assert losses[-1] < losses[0] - 0.01
