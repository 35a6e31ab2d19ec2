import itertools
from copy import replace

import pytest
import torch
from safetensors.torch import load_file

from tests.backbones import save_resnet18, save_vgg16
from tests.scenes import make_sign_photo
from texterase_gui import erase
from texterase_gui.inference.runner import NetworkRunner
from texterase_gui.networks.weights import load_weights
from texterase_gui.paths import get_bundled_weights_path
from texterase_gui.training.presets import PRESETS

BUNDLED_MTRNET_WEIGHTS = get_bundled_weights_path("mtrnet")


@pytest.fixture
def run_training(run_cli, dataset_directory, monkeypatch):
    """A function that runs `texterase train` with a batch size of 2, and returns the path of the weights."""
    monkeypatch.setattr("texterase_gui.training.train._PREVIEW_SAMPLE_COUNT", 1)  # 16 cost more than the steps

    def run_train_command(output_directory, *options):
        exit_code, _, stderr = run_cli(
            "train",
            *("--photos", dataset_directory / "photos"),
            *("--fonts", dataset_directory / "fonts"),
            *("--labelled", dataset_directory / "labeled"),
            *("-o", output_directory),
            *("--batch", 2),
            *options,
        )
        assert exit_code == 0, stderr
        return next(output_directory.glob("*.safetensors"))

    return run_train_command


@pytest.fixture
def executed_networks(monkeypatch):
    """A list to which each inference call appends its network."""
    networks, run_network = [], NetworkRunner.__call__

    def record_network(runner, *arguments):
        networks.append(runner.network)
        return run_network(runner, *arguments)

    monkeypatch.setattr(NetworkRunner, "__call__", record_network)
    return networks


def are_states_equal(first_network, second_network):
    first, second = first_network.state_dict(), second_network.state_dict()
    return first.keys() == second.keys() and all(torch.equal(first[key], second[key]) for key in first)


@pytest.mark.parametrize(
    ("engine", "preset", "options"),
    [
        ("mtrnet", "paper", ()),
        ("window", "compact", ()),
        ("window", "paper", ()),
        ("mtrnet", "compact", ("--no-mask",)),
        ("mtrnet", "compact", ("--adversarial", 0.1, "--start", BUNDLED_MTRNET_WEIGHTS)),
    ],
    ids=["paper", "window", "window-paper", "no-mask", "adversarial"],
)
def test_each_preset_writes_updated_weights_that_erase_uses(
    run_training, executed_networks, tmp_path, engine, preset, options
):
    step_count = 1 if (engine, preset) == ("mtrnet", "paper") else 2  # that network has 75 M parameters
    weights_path = run_training(tmp_path, "--steps", step_count, "--engine", engine, "--preset", preset, *options)
    assert (tmp_path / "samples.png").exists()
    network = load_weights(weights_path)
    assert getattr(network, "uses_mask", True) == ("--no-mask" not in options)

    torch.manual_seed(0)  # the default --seed
    initial = load_weights(BUNDLED_MTRNET_WEIGHTS) if "--start" in options else PRESETS[engine, preset].create_network()
    parameter_pairs = zip(network.parameters(), initial.half().parameters(), strict=True)
    max_change = torch.stack([(after - before).abs().max() for after, before in parameter_pairs]).max()
    assert 0 < max_change < 0.01  # the upper bound confirms that `initial` is the run's starting point

    # The median filter removes the text with any weights, so the test also checks which network was executed.
    photo, _, mark = make_sign_photo()
    for whole_image in {False, engine == "mtrnet"}:
        executed_networks.clear()
        erased = erase(photo, [mark], weights=weights_path, whole_image=whole_image).pixels
        assert erased[mark.bounds.slices].std((0, 1)).max() < photo.pixels[mark.bounds.slices].std((0, 1)).max() / 2
        (executed_network,) = set(executed_networks)
        assert are_states_equal(executed_network, network)


def test_word_classifier_is_initialized_from_backbone(run_training, tmp_path):
    resnet_state = load_file(resnet_path := save_resnet18(tmp_path))
    options = "--engine", "sifter", "--backbone", resnet_path, "--steps", 2
    classifier = load_weights(run_training(tmp_path / "run", *options))
    assert torch.allclose(classifier.layer3[1].conv2[0].weight, resnet_state["layer3.1.conv2.weight"], atol=0.01)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (("--engine", "sifter", "--backbone", BUNDLED_MTRNET_WEIGHTS), "mtrnet.safetensors: not a ResNet-18"),
        (("--engine", "inpainter", "--backbone", BUNDLED_MTRNET_WEIGHTS), "mtrnet.safetensors: not a VGG-16"),
        (("--engine", "inpainter"), "requires --backbone"),
        (("--engine", "matte", "--backbone", BUNDLED_MTRNET_WEIGHTS), "does not support --backbone"),
        (("--engine", "matte", "--adversarial", 1), "does not support --adversarial"),
        (("--engine", "window", "--no-mask"), "does not support --no-mask"),
        (("--engine", "matte", "--preset", "paper"), "does not support --preset paper"),
    ],
)
def test_train_reports_invalid_options(run_cli, dataset_directory, tmp_path, options, expected_message):
    inputs = "--photos", dataset_directory / "photos", "--fonts", dataset_directory / "fonts"
    exit_code, _, stderr = run_cli("train", *inputs, "-o", tmp_path, *options)
    assert exit_code == 1
    assert expected_message in stderr


def test_train_reports_directory_without_fonts(run_cli, dataset_directory, tmp_path):
    photo_directory = dataset_directory / "photos"
    exit_code, _, stderr = run_cli("train", "--photos", photo_directory, "--fonts", photo_directory, "-o", tmp_path)
    assert exit_code == 1
    assert "photos: no TrueType" in stderr


@pytest.mark.parametrize("engine", ["mtrnet", "matte", "inpainter"])
def test_resumed_run_matches_uninterrupted_run(run_training, tmp_path, monkeypatch, engine):
    # Samples of 64 px cost 4 to 9 times less.
    monkeypatch.setitem(PRESETS, (engine, "compact"), replace(PRESETS[engine, "compact"], sample_size=64))
    for package in "matte", "inpainter":
        monkeypatch.setattr(f"texterase_gui.training.{package}.samples.SAMPLE_SIZE", 64)
    # With this clock each step takes 1 s, so a limit of 2.5 s stops an invocation after 3 steps.
    monkeypatch.setattr("texterase_gui.training.train.monotonic", itertools.count().__next__)
    # The fifth step updates the moving average, and the rate makes the warm-up's steps visible in float16.
    options = "--engine", engine, "--steps", 5, "--rate", 20
    options += ("--backbone", save_vgg16(tmp_path)) if engine == "inpainter" else ()
    expected = load_weights(run_training(tmp_path / "uninterrupted", *options))
    assert isinstance(expected, PRESETS[engine, "compact"].create_network)
    assert (tmp_path / "uninterrupted/samples.png").exists()

    for expected_step_count in 3, 5:
        network = load_weights(run_training(tmp_path / "resumed", *options, "--minutes", 2.5 / 60))
        assert torch.load(tmp_path / "resumed/checkpoint.pt")["steps"] == expected_step_count
        assert are_states_equal(network, expected) == (expected_step_count == 5)


def test_checkpoint_keys_match_release_0_1(run_training, tmp_path):
    run_training(tmp_path, "--steps", 1)
    checkpoint = torch.load(tmp_path / "checkpoint.pt")
    assert checkpoint.keys() == {"settings", "steps", "seconds", "parts"}
    assert checkpoint["settings"] == {
        "engine": "mtrnet",
        "preset": "compact",
        "batch": 2,
        "seed": 0,
        "adversarial": None,
        "masked": True,
    }
