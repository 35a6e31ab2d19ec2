"""The inpainting network. It never sees the pixels under its mask, only the hint that the caller puts there."""

from enum import IntEnum

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from texterase_gui.networks.layers import NetworkOutput
from texterase_gui.networks.unet import AttentionBlock, AttentionUNet, ResidualBlock, encode_image, initialize_weights


class HintMode(IntEnum):
    """What the input holds under the mask."""

    NONE = 0  # a push-pull fill from the pixels around the mask
    MEDIAN = 1  # a median-filtered estimate of the background
    UPSAMPLED = 2  # the result at 1/2 to 1/4 of the resolution, enlarged


class Inpainter(nn.Module):
    """Adds structure and texture to a smooth fill."""

    def __init__(self) -> None:
        super().__init__()
        decoder = [
            nn.Sequential(AttentionBlock(128), ResidualBlock(128)),
            nn.Sequential(ResidualBlock(64), ResidualBlock(64)),
            ResidualBlock(32),
        ]
        self.unet = AttentionUNet(8, (32, 64, 128, 192), 5, decoder)
        self.noise_layers = nn.ModuleList(
            nn.Conv2d(1, width, stride, stride, bias=False) for width, stride in ((128, 8), (64, 4), (32, 2))
        )
        self.head = nn.Conv2d(32, 16, 3, 1, 1)
        nn.init.zeros_(self.head.weight)
        initialize_weights(self)

    def forward(self, composite: Tensor, mask: Tensor, hint_mode: Tensor, noise: Tensor) -> NetworkOutput:
        """`composite` is RGB in [-1, 1]; `mask` is 1 where to fill; `noise` is one standard normal channel."""
        inputs = torch.cat([encode_image(composite), mask, mask * (hint_mode.view(-1, 1, 1, 1) - 1)], 1)
        features = self.unet(inputs, [layer(noise) / 8 for layer in self.noise_layers])
        residual, grain_amplitude = F.pixel_shuffle(self.head(features).float(), 2).split(3, 1)
        return NetworkOutput(composite + mask * (residual / 16 + noise * (grain_amplitude / 64 + 0.002)))
