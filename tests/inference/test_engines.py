import numpy as np
import pytest
import torch

from tests.scenes import make_background, make_sign_photo
from texterase_gui import TexteraseError, erase
from texterase_gui.constants import ENGINES
from texterase_gui.inference.loading import load_engine
from texterase_gui.inference.runner import NetworkRunner
from texterase_gui.inference.window_engine import WindowEngine
from texterase_gui.networks.weights import load_weights
from texterase_gui.paths import get_bundled_weights_path
from texterase_gui.utils.progress import ignore_progress


def test_window_engine_keeps_centers_of_64_px_windows_at_stride_32():
    pixels, input_shapes, output = make_background(100, 70, noise=20), [], np.zeros((70, 100, 3))

    def run_identity_network(window):
        input_shapes.append(window.shape)
        return [window, window[..., 0], window[..., 0]]

    def accumulate_tile(rect, tile_pixels, *_):
        output[rect.slices] += tile_pixels

    engine = WindowEngine(run_identity_network)
    engine.windows_per_tile = 1
    engine.run_tiles(pixels, accumulate_tile, ignore_progress)
    assert input_shapes == [(64, 64, 3)] * 12
    assert (output == pixels).all()


@pytest.mark.parametrize("engine", ENGINES)
def test_blind_fill_is_independent_of_masked_pixels(engine):
    mask = np.zeros((200, 400), bool)
    mask[70:125, 80:330] = True
    first, second = (
        load_engine(engine).remove_text(make_sign_photo(text, noise=6)[0].pixels.astype(np.float32), mask, blind=True)
        for text in ("1111", "8080")
    )
    assert np.abs(first.pixels - second.pixels).max() < 0.01


def test_erase_rejects_weights_of_another_network():
    photo, _, _ = make_sign_photo()
    with pytest.raises(TexteraseError, match="for the window engine"):
        erase(photo, [], engine="mtrnet", weights=get_bundled_weights_path("window"))
    with pytest.raises(TexteraseError, match="not for an erase engine"):
        erase(photo, [], weights=get_bundled_weights_path("sifter"))


def test_runner_falls_back_to_cpu_when_device_is_out_of_memory(monkeypatch):
    runner, pixels = NetworkRunner(load_weights(get_bundled_weights_path("window"))), make_background(64, 64, noise=9)
    runner.device = torch.device("cpu")
    expected, run_network = runner(pixels)[0], runner._run_network

    def run_only_on_cpu(*arguments):
        if runner.device.type != "cpu":
            raise torch.OutOfMemoryError("CUDA out of memory")
        return run_network(*arguments)

    monkeypatch.setattr(runner, "_run_network", run_only_on_cpu)
    runner.device = torch.device("cuda")
    assert (runner(pixels)[0] == expected).all()
