"""Tone mapping from HDR (PQ, HLG or floating point) to standard dynamic range."""

import cv2
import numpy as np

from texterase_gui.photo.photo import has_alpha
from texterase_gui.utils.bit_depth import get_max_value
from texterase_gui.utils.image_ops import Array

_PQ_TRANSFER, _HLG_TRANSFER = 16, 18  # the code points of ITU-T H.273
HDR_TRANSFERS = frozenset({_PQ_TRANSFER, _HLG_TRANSFER})
_REFERENCE_WHITE_NITS = 203  # ITU-R BT.2408
_KNEE = 0.6  # the fraction of reference white above which highlights are compressed
# If a tenth of the float samples exceed this, white is not 1.0: the range is, for example, 0 to 255.
_MAX_NOMINAL_LEVEL = 4


def apply_tone_mapping(samples: Array, transfer: int) -> Array:
    """Return `samples` with the sRGB curve. Luminance is preserved up to 60% of reference white, then compressed."""
    max_value = get_max_value(samples.dtype)
    luminance = _convert_signal_to_nits(np.linspace(0, 1, max_value + 1), transfer) / _REFERENCE_WHITE_NITS
    excess = np.maximum(luminance - _KNEE, 0)
    luminance = np.minimum(luminance, _KNEE) + (1 - _KNEE) * excess / (excess + 1 - _KNEE)
    encoded = np.where(luminance <= 0.0031308, luminance * 12.92, 1.055 * luminance ** (1 / 2.4) - 0.055)
    result = cv2.LUT(samples, np.rint(encoded * max_value).astype(samples.dtype)).reshape(samples.shape)
    if has_alpha(samples):
        result[..., -1] = samples[..., -1]
    return result


def quantize_float_samples(samples: Array) -> tuple[Array, bool]:
    """Return `samples` as `uint16` with no highlight clipped, and whether any color value exceeded 1.0."""
    is_infinite = np.isposinf(samples)
    values = np.nan_to_num(samples, posinf=0, neginf=0)
    colors = values[..., :-1] if has_alpha(values) else values
    if is_tone_mapped := bool(colors.max() > 1):
        bright_level, white_level = np.quantile(colors[::4, ::4], (0.9, 0.99))
        if bright_level > _MAX_NOMINAL_LEVEL:
            colors /= white_level
        _compress_highlights(colors)
    values[is_infinite] = 1
    values.clip(0, 1, out=values)
    values *= get_max_value(np.uint16)
    return np.rint(values, out=values).astype(np.uint16), is_tone_mapped


def _compress_highlights(colors: Array) -> None:
    """Map `_KNEE` to the maximum onto `_KNEE` to 1, in place. This extended Reinhard curve is the identity at 1."""
    max_excess = (max(float(colors.max()), 1) - _KNEE) / (1 - _KNEE)
    is_highlight = colors > _KNEE
    excess = (colors[is_highlight].astype(np.float64) - _KNEE) / (1 - _KNEE)
    colors[is_highlight] = _KNEE + (1 - _KNEE) * excess * (1 + excess / max_excess**2) / (1 + excess)


def _convert_signal_to_nits(signal: Array, transfer: int) -> Array:
    """Apply the EOTF of ITU-R BT.2100. HLG assumes a 1000-nit display."""
    if transfer == _PQ_TRANSFER:
        root = signal ** (1 / 78.84375)
        return 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    scene_light = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return 1000 * scene_light**1.2
