"""Runs a network on NumPy arrays."""

from contextlib import nullcontext
from threading import Lock
from typing import NamedTuple

import cv2
import torch

from texterase_gui.networks.device import get_best_device, prepare_for_inference, use_mixed_precision
from texterase_gui.networks.layers import NetworkOutput
from texterase_gui.networks.weights import Network
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.rect import Rect

# torch's MPS back end is not thread-safe, and concurrent passes would only compete for an accelerator's memory.
_ACCELERATOR_LOCK = Lock()


class RunnerOutput(NamedTuple):
    """A `NetworkOutput` as arrays. A map is None if the network has no head for it."""

    pixels: Array  # float RGB from 0 to 255
    stroke_probability: Array | None
    word_probability: Array | None
    opacity: Array | None


class NetworkRunner:
    """Runs a network on the best device, and on the CPU once that device runs out of memory. It is thread-safe."""

    def __init__(self, network: Network, device: torch.device | None = None) -> None:
        self.network = network
        self.device = device or get_best_device()
        self._device_networks: dict[torch.device, Network] = {}
        self._preparation_lock = Lock()

    def __call__(self, pixels: Array, *extra_inputs: Array) -> RunnerOutput:
        """Run the network on RGB `pixels` from 0 to 255. Each extra input is such an image, a plane or a scalar."""
        device = self.device
        try:
            with nullcontext() if device.type == "cpu" else _ACCELERATOR_LOCK:
                return self._run_network(device, pixels, *extra_inputs)
        except RuntimeError as error:  # CUDA raises a dedicated subclass, but MPS can be recognized only by message.
            if device.type == "cpu" or "out of memory" not in str(error):
                raise
            self.device = torch.device("cpu")
            return self._run_network(self.device, pixels, *extra_inputs)

    @torch.inference_mode()
    def _run_network(self, device: torch.device, pixels: Array, *extra_inputs: Array) -> RunnerOutput:
        with self._preparation_lock:
            if device not in self._device_networks:
                self._device_networks = {device: prepare_for_inference(self.network, device)}
            network = self._device_networks[device]
        batches = [_convert_to_batch(array, device) for array in (pixels, *extra_inputs)]
        with use_mixed_precision(device):
            output: NetworkOutput = network(*batches)
        output_pixels = ((output.pixels[0] + 1) * 127.5).clamp(0, 255).permute(1, 2, 0).contiguous()
        return RunnerOutput(output_pixels.cpu().numpy(), *map(_convert_to_probability, output[1:]))


def pad_network_input(image: Array, margin: int, size_multiple: int, border_type: int) -> Array:
    """Pad `image` at the bottom and right to a multiple of `size_multiple`, and then by `margin` on every side."""
    bottom, right = (margin + -length % size_multiple for length in image.shape[:2])
    return cv2.copyMakeBorder(image, margin, bottom, margin, right, border_type)


def list_network_tiles(mask: Array, tile_size: int, overlap: int) -> list[tuple[Rect, Rect]]:
    """Return disjoint tiles that cover the boolean `mask`, each with the input rectangle that adds `overlap` to it."""
    image_rect = Rect(0, 0, mask.shape[1], mask.shape[0])
    fits_in_one_tile = mask.size <= (tile_size + 2 * overlap) ** 2
    tiles = [image_rect] if fits_in_one_tile else image_rect.iter_tiles(tile_size)
    return [(tile, tile.expand(overlap) & image_rect) for tile in tiles if mask[tile.slices].any()]


def _convert_to_batch(array: Array, device: torch.device) -> torch.Tensor:
    tensor = torch.tensor(array).to(device, torch.float32)
    return tensor.permute(2, 0, 1)[None].contiguous() / 127.5 - 1 if tensor.ndim == 3 else tensor[None, None]


def _convert_to_probability(logits: torch.Tensor | None) -> Array | None:
    return None if logits is None else logits[0, 0].sigmoid().cpu().numpy()
