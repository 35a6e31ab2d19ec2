import json
import zlib
from pathlib import Path

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import save_file

from tests.scenes import make_sign_photo
from texterase_gui import TexteraseError, erase
from texterase_gui.constants import ENGINES
from texterase_gui.networks.mtrnet import CompactGenerator, PaperGenerator
from texterase_gui.networks.weights import load_weights, save_weights
from texterase_gui.networks.window import WindowEraser
from texterase_gui.networks.word_classifier import WordClassifier
from texterase_gui.paths import get_bundled_weights_path

# The architecture names, tensor keys and shapes that release 0.1.0 writes. Do not regenerate this file: a mismatch
# means that existing weight files no longer load.
TENSOR_SHAPES = json.loads(Path(__file__).with_name("tensor_shapes.json").read_text())


def write_release_0_1_weights(path, architecture, extra_metadata):
    """Write random weights in the format of release 0.1.0, without `save_weights`. Return tensors and metadata."""
    tensors = {
        key: torch.tensor(7) if key.endswith("num_batches_tracked") else torch.rand(shape).half()
        for key, shape in TENSOR_SHAPES[architecture].items()
    }
    checksum = zlib.crc32(b"".join(tensors[key].numpy().tobytes() for key in sorted(tensors)))
    metadata = {"architecture": architecture, "checksum": f"{checksum:08x}", **extra_metadata}
    save_file(tensors, path, metadata)
    return tensors, metadata


@pytest.mark.parametrize(
    ("architecture", "extra_metadata", "expected_class"),
    [
        ("mtrnet-compact", {}, CompactGenerator),
        ("mtrnet-compact", {"ablation": "no mask"}, CompactGenerator),
        ("mtrnet-paper", {}, PaperGenerator),
        ("window", {}, WindowEraser),
        ("sifter", {}, WordClassifier),
    ],
    ids=["mtrnet-compact", "no-mask", "mtrnet-paper", "window", "sifter"],
)
def test_release_0_1_weights_load_and_save_unchanged(tmp_path, architecture, extra_metadata, expected_class):
    path = tmp_path / "weights.safetensors"
    expected_tensors, expected_metadata = write_release_0_1_weights(path, architecture, extra_metadata)
    network = load_weights(path)
    assert type(network) is expected_class
    assert getattr(network, "uses_mask", True) == ("ablation" not in extra_metadata)
    save_weights(network, path)
    with safe_open(path, "pt") as file:
        assert file.metadata() == expected_metadata
        assert set(file.keys()) == expected_tensors.keys()
        assert all(torch.equal(file.get_tensor(key), tensor) for key, tensor in expected_tensors.items())


@pytest.mark.parametrize(
    ("name", "expected_class"), [("mtrnet", CompactGenerator), ("window", WindowEraser), ("sifter", WordClassifier)]
)
def test_bundled_weights_load(name, expected_class):
    assert type(load_weights(get_bundled_weights_path(name))) is expected_class


@pytest.mark.parametrize("name", [*ENGINES, "sifter"])
def test_bundled_weights_are_under_12_mib(name):
    assert get_bundled_weights_path(name).stat().st_size < 12 * 2**20


@pytest.mark.parametrize("defect", ["missing", "empty", "truncated", "flipped_byte", "no_metadata"])
def test_erase_rejects_invalid_weights(tmp_path, defect):
    path, data = tmp_path / "invalid.safetensors", bytearray(get_bundled_weights_path("mtrnet").read_bytes())
    data[-1000] ^= 0xFF
    if defect == "no_metadata":
        save_file({"weight": torch.zeros(2)}, path)
    elif defect != "missing":
        path.write_bytes({"empty": b"", "truncated": data[:100_000], "flipped_byte": data}[defect])
    photo, _, mark = make_sign_photo()
    with pytest.raises(TexteraseError, match=r"invalid\.safetensors: the weights"):
        erase(photo, [mark], weights=path)
