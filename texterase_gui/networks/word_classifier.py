"""The classifier that verifies whether a word proposed by the window network is text.

It is the first three stages of ResNet-18 (He et al., 2016), so that it can be initialized from ImageNet weights. Those
already represent wheels, windows and keys, which are rare in the training photos. Its name in weight files and on the
command line is "sifter".
"""

import re
from itertools import pairwise
from pathlib import Path
from typing import override

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from texterase_gui.errors import TexteraseError
from texterase_gui.networks.layers import NetworkOutput, build_conv_block

WORD_CROP_SIZE = (96, 48)  # the input's width and height
WORD_HEIGHT = 24  # in pixels of the input


class WordClassifier(nn.Module):
    """Takes a word crop and the word's outline mask. Every element of its `word_logits` is the logit for that word."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = build_conv_block(3, 64, kernel_size=7, stride=2, negative_slope=0)
        self.layer1, self.layer2, self.layer3 = (
            nn.Sequential(_ResidualBlock(in_channels, width), _ResidualBlock(width, width))
            for in_channels, width in pairwise((64, 64, 128, 256))
        )
        self.out = nn.Conv2d(256, 1, 1)

    @override
    def forward(self, pixels: Tensor, mask: Tensor) -> NetworkOutput:
        normalized = (pixels - pixels.mean((2, 3), keepdim=True)) / (pixels.std((1, 2, 3), keepdim=True) + 0.05)
        logits = self.out(self.extract_features(normalized)[-1]).float()
        weights = F.adaptive_avg_pool2d(mask, logits.shape[2:]) + 1e-4
        mean_logit = (logits * weights).sum((2, 3), keepdim=True) / weights.sum((2, 3), keepdim=True)
        return NetworkOutput(pixels, word_logits=mean_logit.expand_as(mask))

    def extract_features(self, normalized: Tensor) -> list[Tensor]:
        """Return the output of each of the three stages for images of about zero mean and unit variance."""
        first = self.layer1(F.max_pool2d(self.conv1(normalized), 3, 2, 1))
        second = self.layer2(first)
        return [first, second, self.layer3(second)]

    def load_backbone(self, path: Path) -> None:
        """Load every layer except `out` from a ResNet-18 in safetensors, with torchvision's or timm's tensor keys."""
        try:
            state, resnet_state = self.state_dict(), load_file(path)
            for key in state.keys() - {"out.weight", "out.bias"}:
                state[key] = resnet_state[re.sub(r"conv(\d)\.0", r"conv\1", re.sub(r"conv(\d)\.1", r"bn\1", key))]
            self.load_state_dict(state)
        except (SafetensorError, OSError, KeyError, RuntimeError) as error:
            raise TexteraseError(f"{path}: not a ResNet-18 in safetensors ({error}).") from error


class _ResidualBlock(nn.Module):
    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.conv1 = build_conv_block(in_channels, out_channels, stride=out_channels // in_channels, negative_slope=0)
        self.conv2 = build_conv_block(out_channels, out_channels, negative_slope=1)
        self.downsample = (
            nn.Identity()
            if in_channels == out_channels
            else build_conv_block(in_channels, out_channels, kernel_size=1, stride=2, negative_slope=1)
        )

    @override
    def forward(self, features: Tensor) -> Tensor:
        return (self.conv2(self.conv1(features)) + self.downsample(features)).relu()
