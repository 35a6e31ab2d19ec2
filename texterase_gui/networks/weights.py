"""Weight files: float16 safetensors with the architecture name and a checksum as metadata. Loading runs no code."""

import zlib
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from texterase_gui.errors import TexteraseError
from texterase_gui.networks.inpainter import Inpainter
from texterase_gui.networks.matte import MatteNetwork
from texterase_gui.networks.mtrnet import CompactGenerator, Generator, PaperGenerator
from texterase_gui.networks.window import WindowEraser
from texterase_gui.networks.word_classifier import WordClassifier
from texterase_gui.utils.atomic_write import write_file_atomically

Network = Generator | WindowEraser | WordClassifier | MatteNetwork | Inpainter

# The keys are stored in weight files and must not change.
ARCHITECTURES: dict[str, type[Network]] = {
    "mtrnet-compact": CompactGenerator,
    "mtrnet-paper": PaperGenerator,
    "window": WindowEraser,
    "sifter": WordClassifier,
    "matte": MatteNetwork,
    "inpainter": Inpainter,
}


def save_weights(network: Network, path: Path) -> None:
    """Write `network` to `path` atomically, with its floating-point tensors as float16."""
    architecture = next(name for name, network_class in ARCHITECTURES.items() if isinstance(network, network_class))
    tensors = {
        key: (tensor.half() if tensor.is_floating_point() else tensor).cpu().contiguous()
        for key, tensor in network.state_dict().items()
    }
    metadata = {"architecture": architecture, "checksum": _compute_checksum(tensors)}
    if isinstance(network, Generator) and not network.uses_mask:
        metadata["ablation"] = "no mask"
    write_file_atomically(path, save(tensors, metadata))


def load_weights(path: Path) -> Network:
    """Return the network stored at `path`, on the CPU and in evaluation mode."""
    if not path.is_file():
        raise TexteraseError(f"{path}: the weights file is missing. Check the path, or reinstall texterase.")
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        if (architecture := metadata.get("architecture")) not in ARCHITECTURES:
            raise ValueError(f"unknown architecture {architecture!r}")
        if metadata.get("checksum") != _compute_checksum(tensors):
            raise ValueError("checksum mismatch")
        network = ARCHITECTURES[architecture]()
        network.load_state_dict(tensors)
        if isinstance(network, Generator):
            network.uses_mask = "ablation" not in metadata
    except (SafetensorError, OSError, ValueError, RuntimeError) as error:
        cause = str(error).splitlines()[0]
        raise TexteraseError(f"{path}: the weights are corrupt or not from `texterase train` ({cause}).") from error
    return network.eval()


def _compute_checksum(tensors: dict[str, torch.Tensor]) -> str:
    """Return the hexadecimal CRC-32 of the tensors' bytes, in key order."""
    checksum = 0
    for key in sorted(tensors):
        checksum = zlib.crc32(tensors[key].numpy().tobytes(), checksum)
    return f"{checksum:08x}"
