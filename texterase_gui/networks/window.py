"""Scene Text Eraser (Nakamura et al., 2017): four convolutions and four deconvolutions with summed skip connections."""

from itertools import pairwise, starmap
from typing import override

import torch
from torch import Tensor, nn

from texterase_gui.networks.fill import fill_push_pull
from texterase_gui.networks.layers import NetworkOutput, build_downsampling_block, build_upsampling_block

WINDOW_SIZE = 64
WINDOW_STRIDE = 32  # also the size of the central square that is kept from each window
WINDOW_MARGIN = (WINDOW_SIZE - WINDOW_STRIDE) // 2
# The fraction of a word's height that the word map omits on each side, so that adjacent lines do not merge.
WORD_INSET = 0.15


class WindowEraser(nn.Module):
    """Predicts a residual to add to its input, a stroke map and a word map. It takes no mask."""

    def __init__(self, widths: tuple[int, ...] = (32, 96, 192, 320)) -> None:
        super().__init__()
        self.down = nn.ModuleList(starmap(build_downsampling_block, pairwise((3, *widths))))
        # `negative_slope=1` defers the activation until after the skip connection, as in the paper's equation 1.
        self.up = nn.ModuleList(
            build_upsampling_block(*channels, negative_slope=1) for channels in pairwise(reversed(widths))
        )
        self.out = nn.ConvTranspose2d(widths[0], 5, 4, 2, 1)
        nn.init.zeros_(self.out.weight)

    @override
    def forward(self, pixels: Tensor) -> NetworkOutput:
        features = pixels.contiguous(memory_format=torch.channels_last)
        skips = []
        for down in self.down:
            features = down(features)
            skips.append(features)
        for up, skip in zip(self.up, skips[-2::-1], strict=True):
            features = (up(features) + skip).relu()
        residual, stroke_logits, word_logits = self.out(features).float().split((3, 1, 1), 1)
        return NetworkOutput(pixels + residual / 2, stroke_logits * 2, word_logits * 2)


def fill_strokes(pixels: Tensor, erased: Tensor, stroke_probability: Tensor) -> Tensor:
    """Propagate the background of `pixels` over the strokes.

    The regressed colors in `erased` retain a trace of the text, so their confidence is only 0.001. They take effect
    only where no background is visible.
    """
    return fill_push_pull(pixels.lerp(erased, stroke_probability), (1 - stroke_probability) ** 4 + 0.001)
