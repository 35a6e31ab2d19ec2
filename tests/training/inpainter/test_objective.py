from copy import replace

import pytest
import torch

from tests.backbones import save_vgg16
from texterase_gui.networks.inpainter import HintMode, Inpainter
from texterase_gui.training.batch import iter_batch_fields
from texterase_gui.training.inpainter.objective import InpainterObjective
from texterase_gui.training.objective import ObjectiveOptions
from texterase_gui.training.presets import PRESETS

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def vgg_path(tmp_path_factory):
    return save_vgg16(tmp_path_factory.mktemp("backbone"))


@pytest.fixture
def network():
    """An untrained inpainter whose output depends on its features. The head's initial weight is zero."""
    torch.manual_seed(0)
    network = Inpainter()
    torch.nn.init.normal_(network.head.weight, std=0.05)
    return network


def make_fields(hint_mode):
    """Return the fields of one random 32 px sample."""
    ground_truth, hint = torch.rand(2, 1, 3, 32, 32, generator=torch.Generator().manual_seed(0)) * 2 - 1
    mask = torch.zeros(1, 1, 32, 32)
    mask[..., 8:24, 4:28] = 1
    return [ground_truth, hint, mask, torch.full_like(mask, hint_mode)]


def test_samples_have_partial_binary_masks_and_every_hint_mode(sampler):
    preset = PRESETS["inpainter", "compact"]
    source = preset.create_sampler(replace(sampler.generator, sample_size=preset.sample_size), 0)
    _, _, mask, hint_mode = next(iter_batch_fields(source, 0, 30, CPU))
    assert mask.unique().tolist() == [0, 1]
    assert 0 < mask.mean((1, 2, 3)).min() < mask.mean((1, 2, 3)).max() <= 0.8
    assert hint_mode.unique().tolist() == list(HintMode)


@pytest.mark.parametrize("hint_mode", HintMode)
def test_output_is_independent_of_pixels_under_mask(vgg_path, network, hint_mode):
    objective = InpainterObjective(ObjectiveOptions(CPU, backbone_weights=vgg_path))
    ground_truth, hint, mask, mode_plane = make_fields(hint_mode)
    first, second = (
        objective.render_preview_rows(network, objective.create_batch([image, hint, mask, mode_plane]))[-1]
        for image in (ground_truth, torch.where(mask > 0, -ground_truth, ground_truth))
    )
    assert torch.equal(first, second)
    assert torch.equal(first * (1 - mask), ground_truth * (1 - mask))


@pytest.mark.parametrize(("progress", "expected_adversarial"), [(0.19, False), (0.3, True)])
def test_adversarial_loss_starts_after_first_fifth_of_run(vgg_path, network, progress, expected_adversarial):
    losses = []
    for adversarial_weight in 0, 0.6:
        objective = InpainterObjective(ObjectiveOptions(CPU, adversarial_weight, vgg_path))
        losses.append(objective.compute_loss(network, objective.create_batch(make_fields(HintMode.NONE)), 1, progress))
    assert bool(losses[1] != losses[0]) == expected_adversarial
