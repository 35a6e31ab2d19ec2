"""The libvips configuration, and conversion between libvips images and arrays. Import `pyvips` from here."""

import logging

import numpy as np
import pyvips

from texterase_gui.utils.image_ops import Array

__all__ = ["attach_blob", "from_array", "get_error_message", "pyvips", "to_array"]

pyvips.cache_set_max(0)  # the operation cache would return stale file contents, and keep whole photos in memory
logging.getLogger("pyvips").setLevel(logging.ERROR)


def to_array(image: pyvips.Image) -> Array:
    dtype = np.uint8 if image.format == "uchar" else np.uint16
    return np.frombuffer(image.write_to_memory(), dtype).reshape(image.height, image.width, image.bands)


def from_array(samples: Array) -> pyvips.Image:
    height, width, channel_count = samples.shape
    if samples.dtype == np.uint16:
        band_format, interpretation = "ushort", "rgb16" if channel_count >= 3 else "grey16"
    else:
        band_format, interpretation = "uchar", "srgb" if channel_count >= 3 else "b-w"
    image = pyvips.Image.new_from_memory(np.ascontiguousarray(samples).data, width, height, channel_count, band_format)
    return image.copy(interpretation=interpretation)


def attach_blob(image: pyvips.Image, field_name: str, data: bytes | None) -> pyvips.Image:
    """Return a copy of `image` with the metadata field set to `data`, unless `data` is empty."""
    image = image.copy()
    if data:
        image.set_type(pyvips.GValue.blob_type, field_name, data)
    return image


def get_error_message(error: pyvips.Error) -> str:
    """Return the first line of the libvips error log, without its domain prefix."""
    lines = (error.detail or error.message).strip().splitlines()
    return str(lines[0].split(": ", 1)[-1]) if lines else "unknown error"
