"""The blocks and the output type that all networks share."""

from typing import NamedTuple

from torch import Tensor, nn


class NetworkOutput(NamedTuple):
    """An erased batch in [-1, 1], and the logits of the maps that the network predicts."""

    pixels: Tensor
    stroke_logits: Tensor | None = None
    word_logits: Tensor | None = None
    opacity_logits: Tensor | None = None


def build_conv_block(
    in_channels: int, out_channels: int, kernel_size: int = 3, stride: int = 1, negative_slope: float = 0.2
) -> nn.Sequential:
    """Return a convolution followed by batch norm and a leaky ReLU."""
    convolution = nn.Conv2d(in_channels, out_channels, kernel_size, stride, (kernel_size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(out_channels), nn.LeakyReLU(negative_slope, inplace=True))


def build_downsampling_block(in_channels: int, out_channels: int) -> nn.Sequential:
    """Return a 4x4 convolution block that halves the height and width."""
    return build_conv_block(in_channels, out_channels, kernel_size=4, stride=2)


def build_upsampling_block(in_channels: int, out_channels: int, negative_slope: float = 0.2) -> nn.Sequential:
    """Return a 4x4 transposed convolution block that doubles the height and width."""
    convolution = nn.ConvTranspose2d(in_channels, out_channels, 4, 2, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(out_channels), nn.LeakyReLU(negative_slope, inplace=True))
