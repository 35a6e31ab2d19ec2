"""The matting network: separates the marked text, with its shadow and glow, from everything else."""

from itertools import pairwise
from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from texterase_gui.networks.layers import NetworkOutput, build_conv_block

SIZE_MULTIPLE = 16
OPAQUE_THRESHOLD = 0.85  # opacity above which the background cannot be unblended
_INPUT_WIDTH = 8
_WIDTHS = (24, 40, 64, 96)


class MatteNetwork(nn.Module):
    """A U-Net with a head at full resolution, which predicts the text's opacity and color and unblends them.

    The output's `pixels` are the background, except under opaque text. Its opacity covers everything that the marked
    text adds, including its shadow and glow. Its strokes are the hard-edged layers (face, outline and extrusion),
    however translucent.
    """

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            nn.Sequential(_build_block(input_width, width, stride=2), _build_block(width, width))
            for input_width, width in pairwise((_INPUT_WIDTH, *_WIDTHS))
        )
        self.color_head = nn.Linear(2 * _WIDTHS[-1], 3)
        self.context = nn.Linear(2 * _WIDTHS[-1], _WIDTHS[-1])
        self.decoder = nn.ModuleList(_build_block(coarse + fine, fine) for coarse, fine in pairwise(_WIDTHS[::-1]))
        self.upsampler = nn.Conv2d(_WIDTHS[0], 32, 1)
        self.full_resolution_block = _build_block(8 + _INPUT_WIDTH, 16)
        self.matte_head = nn.Conv2d(16, 6, 3, 1, 1)

    @override
    def forward(self, image: Tensor, mask: Tensor, repair: Tensor, repair_strokes: Tensor) -> NetworkOutput:
        """`image` is RGB in [-1, 1], and `mask` is 1 under the marks.

        `repair` and `repair_strokes` are an engine's output for the same marks, enlarged to the size of `image`. They
        locate the text roughly, which this network would otherwise take most of its training to learn.
        """
        inputs = torch.cat([image, mask, torch.asinh(8 * (image - repair)) / 2, repair_strokes], 1)
        inputs = features = inputs.contiguous(memory_format=torch.channels_last)
        skips = []
        for stage in self.encoder:
            features = stage(features)
            skips.append(features)
        # Features pooled over the marks give every stroke the same evidence of the text's color and opacity.
        weight = F.avg_pool2d(mask, SIZE_MULTIPLE)
        weighted = features * weight
        pooled = torch.cat([weighted.sum((2, 3)) / (weight.sum((2, 3)) + 1e-3), weighted.amax((2, 3))], 1)
        features = skips.pop() + self.context(pooled)[..., None, None]
        for stage in self.decoder:
            features = stage(torch.cat([F.interpolate(features, scale_factor=2), skips.pop()], 1))
        features = self.full_resolution_block(torch.cat([F.pixel_shuffle(self.upsampler(features), 2), inputs], 1))
        opacity, strokes, offset, color = self.matte_head(features).float().split([1, 1, 1, 3], 1)
        # Blur and sharpening change the opacity that the photo shows, which `offset` allows for.
        alpha = (3 * opacity + offset).sigmoid()
        # The exact gain is alpha / (1 - alpha). The added term takes it to zero where the text is opaque.
        gain = alpha * (1 - alpha) / ((1 - alpha).square() + 0.005)
        background = image + gain * (image - color - self.color_head(pooled).float()[..., None, None])
        return NetworkOutput(background, stroke_logits=3 * strokes, opacity_logits=3 * opacity)


def _build_block(input_width: int, output_width: int, stride: int = 1) -> nn.Sequential:
    return build_conv_block(input_width, output_width, stride=stride, negative_slope=0)
