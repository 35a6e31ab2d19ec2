"""Scaling between `uint8` or `uint16` samples and the 8-bit range, 0 to 255, in which all thresholds are stated."""

from typing import Any

import cv2
import numpy as np

from texterase_gui.utils.image_ops import Array

type SampleType = np.dtype[Any] | type[np.unsignedinteger]


def get_max_value(dtype: SampleType) -> int:
    """Return the sample value of white: 255 for `uint8`, 65535 for `uint16`."""
    return int(np.iinfo(dtype).max)


def get_8bit_step(dtype: SampleType) -> int:
    """Return the size of one 8-bit level in samples of `dtype`: 1 for `uint8`, 257 for `uint16`."""
    return get_max_value(dtype) // 255


def to_8bit_range(samples: Array, dtype: SampleType | None = None) -> Array:
    """Return a `float32` copy of `samples`, scaled to 0 to 255. If they are floats, `dtype` gives their range."""
    return samples.astype(np.float32, copy=False) * np.float32(_get_scale_to_8bit(samples, dtype))


def to_uint8(samples: Array, dtype: SampleType | None = None) -> Array:
    """Return a `uint8` copy of `samples`, scaled and rounded. If they are floats, `dtype` gives their range."""
    return cv2.convertScaleAbs(samples, alpha=_get_scale_to_8bit(samples, dtype)).reshape(samples.shape)


def from_8bit_range(values: Array, dtype: SampleType) -> Array:
    """Scale `values` from 0 to 255 to samples of `dtype`, with rounding and saturation."""
    depth = cv2.CV_8U if dtype == np.uint8 else cv2.CV_16U
    return cv2.addWeighted(values, get_8bit_step(dtype), values, 0, 0, dtype=depth).reshape(values.shape)


def _get_scale_to_8bit(samples: Array, dtype: SampleType | None) -> float:
    return 1 / get_8bit_step(samples.dtype if dtype is None else dtype)
