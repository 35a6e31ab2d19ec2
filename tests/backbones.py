"""Files of random weights with the tensor keys and shapes of pretrained networks."""

import numpy as np
import torch
from safetensors.torch import save_file


def save_resnet18(directory):
    """Write the first three stages of ResNet-18 to `directory`, and return the path."""
    layers = [("conv1", "bn1", (64, 3, 7, 7))]
    for stage, (in_channels, width) in enumerate([(64, 64), (64, 128), (128, 256)], 1):
        for block_index, conv_index in np.ndindex(2, 2):
            prefix = f"layer{stage}.{block_index}"
            shape = width, width if block_index or conv_index else in_channels, 3, 3
            layers.append((f"{prefix}.conv{conv_index + 1}", f"{prefix}.bn{conv_index + 1}", shape))
        layers.append((f"layer{stage}.0.downsample.0", f"layer{stage}.0.downsample.1", (width, in_channels, 1, 1)))
    state = {f"{conv_name}.weight": torch.randn(shape) / 20 for conv_name, _, shape in layers}
    for _, norm_name, shape in layers:
        state |= torch.nn.BatchNorm2d(shape[0]).state_dict(prefix=f"{norm_name}.")
    save_file(state, path := directory / "resnet18.safetensors")
    return path


def save_vgg16(directory):
    """Write the first four stages of VGG-16 to `directory`, and return the path."""
    widths_by_index = {0: 64, 2: 64, 5: 128, 7: 128, 10: 256, 12: 256, 14: 256, 17: 512, 19: 512, 21: 512}
    state, input_width = {}, 3
    for index, width in widths_by_index.items():
        state[f"features.{index}.weight"] = torch.randn(width, input_width, 3, 3) / (4.5 * input_width) ** 0.5
        state[f"features.{index}.bias"] = torch.zeros(width)
        input_width = width
    save_file(state, path := directory / "vgg16.safetensors")
    return path
