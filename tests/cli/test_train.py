from copy import replace
from pathlib import Path
from unittest.mock import Mock

import pytest

from texterase_gui.training.train import TrainingConfig

REQUIRED_ARGUMENTS = "train", "--photos", "photos", "--fonts", "fonts", "-o", "out"
DEFAULT_CONFIG = TrainingConfig(
    photo_directory=Path("photos"), font_directory=Path("fonts"), output_directory=Path("out")
)


@pytest.fixture
def train_network_mock(monkeypatch):
    mock = Mock(return_value=Path("mtrnet.safetensors"))
    monkeypatch.setattr("texterase_gui.cli.train.train_network", mock)
    return mock


def test_train_option_defaults_equal_config_defaults(run_cli, train_network_mock):
    assert run_cli(*REQUIRED_ARGUMENTS) == (0, "Wrote mtrnet.safetensors\n", "")
    train_network_mock.assert_called_once_with(DEFAULT_CONFIG)


def test_train_maps_each_option_to_config_field(run_cli, train_network_mock):
    options = (
        "--labelled first --labelled second --engine sifter --preset paper --minutes 2.5 --steps 3 --batch 4 --seed 5 "
        "--start initial --backbone resnet --rate 0.6 --adversarial 0.7 --no-mask --threads 8"
    )
    assert run_cli(*REQUIRED_ARGUMENTS, *options.split())[0] == 0
    expected = replace(
        DEFAULT_CONFIG,
        labeled_directories=(Path("first"), Path("second")),
        engine="sifter",
        preset="paper",
        max_minutes=2.5,
        total_steps=3,
        batch_size=4,
        seed=5,
        initial_weights=Path("initial"),
        backbone_weights=Path("resnet"),
        learning_rate_scale=0.6,
        adversarial_weight=0.7,
        uses_mask=False,
        thread_count=8,
    )
    train_network_mock.assert_called_once_with(expected)
