"""The inpainter's U-Net, with self-attention at its coarsest levels."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def encode_image(image: Tensor) -> Tensor:
    """Return RGB `image` in [-1, 1] and its high-pass as six channels."""
    high_pass = image - F.avg_pool2d(image, 3, 1, 1, count_include_pad=False)
    # asinh keeps both grain of one level and edges of a hundred levels visible in bfloat16.
    return torch.cat([image, torch.asinh(32 * high_pass) / 2], 1)


def initialize_weights(network: nn.Module) -> None:
    """Raise torch's default gain of 0.58, which leaves activations near 0.15, where SiLU is almost linear."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
            layer.weight.data *= 2.2
            nn.init.zeros_(layer.bias)


class ResidualBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(width, width, 3, 1, 1), nn.Conv2d(width, width, 3, 1, 1)
        nn.init.zeros_(self.conv2.weight)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.conv2(F.silu(self.conv1(features)))


class AttentionBlock(nn.Module):
    """Convolution, self-attention and MLP. There is no positional encoding, so any input size works."""

    HEAD_WIDTH = 64

    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(width, width, 3, 1, 1)
        self.qkv, self.projection = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.query_scale = nn.Parameter(torch.full((width // self.HEAD_WIDTH, 1, 1), 1.5))
        for layer in self.projection, self.contract:
            nn.init.zeros_(layer.weight)

    def forward(self, features: Tensor) -> Tensor:
        features = features + self.conv(F.silu(features)) / 2
        batch_size, width, row_count, column_count = features.shape
        tokens = features.permute(0, 2, 3, 1).reshape(batch_size, -1, width)
        qkv = self.qkv(_normalize_rms(tokens)).view(batch_size, tokens.shape[1], 3, -1, self.HEAD_WIDTH)
        query, key, value = qkv.permute(2, 0, 3, 1, 4)
        query, key = (_normalize_rms(query) * self.query_scale).to(value.dtype), _normalize_rms(key).to(value.dtype)
        tokens = tokens + self.projection(F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2))
        tokens = tokens + self.contract(F.silu(self.expand(_normalize_rms(tokens))))
        return tokens.view(batch_size, row_count, column_count, width).permute(0, 3, 1, 2)


class AttentionUNet(nn.Module):
    """Four levels, of `widths` channels, from 1/2 to 1/16 resolution. Returns features at 1/2 resolution."""

    def __init__(
        self, input_width: int, widths: tuple[int, int, int, int], attention_count: int, decoder: Sequence[nn.Module]
    ) -> None:
        """`decoder` holds the stages at 1/8, 1/4 and 1/2 resolution."""
        super().__init__()
        first, second, third, fourth = widths
        self.encoder = nn.ModuleList(
            [
                nn.Sequential(nn.Conv2d(input_width, first, 4, 2, 1), nn.SiLU(), nn.Conv2d(first, first, 3, 1, 1)),
                nn.Sequential(nn.Conv2d(first, second, 3, 2, 1), ResidualBlock(second)),
                nn.Sequential(nn.Conv2d(second, third, 3, 2, 1), ResidualBlock(third)),
            ]
        )
        self.bottleneck = nn.Sequential(
            nn.Conv2d(third, fourth, 3, 2, 1), *(AttentionBlock(fourth) for _ in range(attention_count))
        )
        self.upsamplers = nn.ModuleList(
            map(_build_upsampler, (fourth, third, second), (third, second, first), strict=True)
        )
        self.decoder = nn.ModuleList(decoder)

    def forward(self, features: Tensor, decoder_offsets: Sequence[Tensor]) -> Tensor:
        """Each of `decoder_offsets` is added to the input of one decoder stage."""
        features, skips = features.contiguous(memory_format=torch.channels_last), []
        for stage in self.encoder:
            features = stage(features)
            skips.append(features)
        features = self.bottleneck(features)
        for upsampler, offset, stage in zip(self.upsamplers, decoder_offsets, self.decoder, strict=True):
            features = stage(upsampler(features) + skips.pop() + offset)
        return features


def _normalize_rms(tokens: Tensor) -> Tensor:
    return F.rms_norm(tokens, tokens.shape[-1:], eps=1e-4)


def _build_upsampler(input_width: int, output_width: int) -> nn.ConvTranspose2d:
    """Return a 2x transposed convolution that starts as nearest-neighbor upsampling, which avoids a checkerboard."""
    layer = nn.ConvTranspose2d(input_width, output_width, 2, 2)
    with torch.no_grad():
        layer.weight.copy_(torch.randn(input_width, output_width, 1, 1) * 0.7 / input_width**0.5)
    return layer
