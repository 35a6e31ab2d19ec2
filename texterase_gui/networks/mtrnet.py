"""MTRNet (Tursun et al., 2019): two mask-guided generators and the pixel-level discriminator."""

from abc import ABC, abstractmethod
from itertools import pairwise, starmap
from typing import override

import torch
from torch import Tensor, nn

from texterase_gui.networks.fill import fill_push_pull, fill_with_kernels
from texterase_gui.networks.layers import (
    NetworkOutput,
    build_conv_block,
    build_downsampling_block,
    build_upsampling_block,
)

PAPER_INPUT_SIZE = 256
# With these logits `fill_with_kernels` approximates `fill_push_pull`, so training starts from a usable fill.
_INITIAL_KERNEL_LOGITS = (0.0, 1, 0, 1, 5, 1, 0, 1, 0, -2, -1, -2, -1, 1, -1, -2, -1, -2)


class Generator(nn.Module, ABC):
    """The base class of the mask-guided generators."""

    size_multiple: int  # the input's height and width must be multiples of this
    uses_mask = True  # false for the paper's ablation, in which the network does not receive the text's position

    @override
    def forward(self, pixels: Tensor, guide_mask: Tensor, blind: Tensor) -> NetworkOutput:
        """Erase the text in `pixels`, which are in [-1, 1], wherever `guide_mask` is nonzero.

        `guide_mask` is 1 under a mark, 0.5 in its growth margin and 0 elsewhere. `blind` is 0 or 1 for each sample.
        Where it is 1, the output is independent of the masked pixels.
        """
        if not self.uses_mask:
            return self._remove_text(pixels, torch.ones_like(guide_mask), torch.zeros_like(guide_mask))
        blind_mask = guide_mask.ceil() * blind.view(-1, 1, 1, 1)
        return self._remove_text(pixels, torch.maximum(guide_mask, blind_mask), blind_mask)

    @abstractmethod
    def _remove_text(self, pixels: Tensor, guide_mask: Tensor, blind_mask: Tensor) -> NetworkOutput:
        """Run the network, ignoring `pixels` where `blind_mask` is 1."""


class CompactGenerator(Generator):
    """A narrower version of the paper's U-Net, which segments the strokes and propagates colors over them."""

    size_multiple = 32

    def __init__(self, widths: tuple[int, ...] = (32, 48, 80, 128, 160)) -> None:
        super().__init__()
        decoder_channels = list(pairwise(reversed(widths)))
        self.down = nn.ModuleList(
            nn.Sequential(build_downsampling_block(in_channels, width), build_conv_block(width, width))
            for in_channels, width in pairwise((8, *widths))
        )
        self.up = nn.ModuleList(build_upsampling_block(*channels, negative_slope=0) for channels in decoder_channels)
        self.mix = nn.ModuleList(build_conv_block(2 * width, width) for _, width in decoder_channels)
        self.heads = nn.ModuleList(
            _init_constant_output(nn.Conv2d(width, 18, 1), _INITIAL_KERNEL_LOGITS) for _, width in decoder_channels
        )
        self.out = _init_constant_output(nn.Conv2d(widths[0], 16, 3, 1, 1), (0.0,) * 16)

    @override
    def _remove_text(self, pixels: Tensor, guide_mask: Tensor, blind_mask: Tensor) -> NetworkOutput:
        mask = guide_mask.ceil()
        background = fill_push_pull(pixels, 1 - mask)
        pixels = torch.where(blind_mask > 0, background, pixels)
        features = torch.cat([pixels, (pixels - background) * 2, guide_mask, blind_mask], 1)
        features = features.contiguous(memory_format=torch.channels_last)
        skips, kernels = [], []
        for down in self.down:
            features = down(features)
            skips.append(features)
        for up, mix, head, skip in zip(self.up, self.mix, self.heads, skips[-2::-1], strict=True):
            features = mix(torch.cat([up(features), skip], 1))
            kernels.append(head(features))
        residual, stroke_logits = nn.functional.pixel_shuffle(self.out(features).float().contiguous(), 2).split(3, 1)
        stroke_logits = stroke_logits * 4
        # Strokes outside `mask` also get low confidence, so that the color of neighboring text is not propagated.
        stroke_probability = torch.maximum(stroke_logits.sigmoid(), blind_mask)
        fill = fill_with_kernels(pixels, (1 - stroke_probability) ** 2, kernels) + residual / 4
        return NetworkOutput(pixels + stroke_probability * mask * (fill - pixels), stroke_logits)


class PaperGenerator(Generator):
    """The paper's generator. The paper states seven encoder layers but lists eight widths; this has eight."""

    size_multiple = PAPER_INPUT_SIZE

    def __init__(self, widths: tuple[int, ...] = (64, 128, 256, 512, 512, 512, 512, 512)) -> None:
        super().__init__()
        decoder_channels = list(pairwise(reversed(widths)))
        self.down = nn.ModuleList(starmap(build_downsampling_block, pairwise((4, *widths))))
        self.up = nn.ModuleList(starmap(build_upsampling_block, decoder_channels))
        self.mix = nn.ModuleList(
            nn.Sequential(_build_even_kernel_padding(), build_conv_block(2 * width, width, kernel_size=4))
            for _, width in decoder_channels
        )
        self.out = nn.Sequential(
            build_upsampling_block(widths[0], widths[0]),
            _build_even_kernel_padding(),
            nn.Conv2d(widths[0], 3, 4, 1, 1),
            nn.Tanh(),
        )

    @override
    def _remove_text(self, pixels: Tensor, guide_mask: Tensor, blind_mask: Tensor) -> NetworkOutput:
        features = torch.cat([pixels * (1 - blind_mask), guide_mask.ceil()], 1)
        skips = []
        for down in self.down:
            features = down(features)
            skips.append(features)
        for up, mix, skip in zip(self.up, self.mix, skips[-2::-1], strict=True):
            features = mix(torch.cat([up(features), skip], 1))
        return NetworkOutput(self.out(features).float())


class Discriminator(nn.Module):
    """A PatchGAN with 1x1 patches, which outputs one real-or-fake logit per pixel."""

    def __init__(self, widths: tuple[int, ...] = (64, 128, 256, 512)) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *starmap(build_downsampling_block, pairwise((7, *widths))),
            *starmap(build_upsampling_block, pairwise((widths[-1], *reversed(widths)))),
            _build_even_kernel_padding(),
            nn.Conv2d(widths[0], 1, 4, 1, 1),
        )

    @override
    def forward(self, pixels: Tensor, mask: Tensor, candidate: Tensor) -> Tensor:
        logits: Tensor = self.layers(torch.cat([pixels, mask, candidate], 1))
        return logits.float()


def _build_even_kernel_padding() -> nn.Module:
    """Return the extra row and column of padding that a 4x4 kernel at stride 1 needs to preserve its input size."""
    return nn.ZeroPad2d((0, 1, 0, 1))


def _init_constant_output(layer: nn.Conv2d, bias: tuple[float, ...]) -> nn.Conv2d:
    """Initialize `layer` so that it outputs `bias` for any input, and return it."""
    nn.init.zeros_(layer.weight)
    layer.bias = nn.Parameter(torch.tensor(bias))
    return layer
