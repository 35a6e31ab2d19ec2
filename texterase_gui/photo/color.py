"""Conversions from a photo's color space to sRGB, and to and from the networks' working space."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from texterase_gui.photo import vips
from texterase_gui.photo.photo import Photo, has_alpha, to_rgb
from texterase_gui.utils.bit_depth import get_8bit_step, get_max_value, to_uint8
from texterase_gui.utils.image_ops import Array, blend_images

_TILE_SIZE = 1024
_MID_GRAY = 128
_MIN_CURVE_DEVIATION = 10  # in 8-bit levels; a tone curve that is closer than this to sRGB's is left unconverted


def is_profile_usable(profile: bytes, samples: Array) -> bool:
    """Return whether `profile` is a valid ICC profile whose color space, gray or RGB, matches `samples`."""
    try:
        _build_srgb_transform(profile)
    except OSError, ImageCms.PyCMSError:
        return False
    return _is_gray_profile(profile) == (samples.shape[2] < 3)


def convert_for_display(samples: Array, profile: bytes | None) -> Array:
    """Return 8-bit sRGB, followed by the alpha channel if `samples` has one."""
    if samples.dtype == np.uint16:
        samples = to_uint8(samples)
    pixels = to_rgb(samples)
    if profile and (transform := _build_srgb_transform(profile)):
        pixels = np.asarray(transform.apply(Image.fromarray(samples[..., 0] if _is_gray_profile(profile) else pixels)))
    return np.dstack([pixels, samples[..., -1]]) if has_alpha(samples) else pixels


def flatten_to_srgb(photo: Photo) -> Array:
    """Return 8-bit sRGB for text detection, composited over mid-gray so that light and dark text both have contrast."""
    is_8bit_rgb = photo.dtype == np.uint8 and photo.samples.shape[2] == 3
    if is_8bit_rgb and not (photo.profile and _build_srgb_transform(photo.profile)):
        return photo.samples
    pixels = np.empty((*photo.samples.shape[:2], 3), np.uint8)
    for tile_rect in photo.rect.iter_tiles(_TILE_SIZE):
        tile = convert_for_display(photo.samples[tile_rect.slices], photo.profile)
        if photo.has_alpha:
            tile = blend_images(np.full_like(tile[..., :3], _MID_GRAY), tile[..., :3], tile[..., 3] / np.float32(255))
        pixels[tile_rect.slices] = tile
    return pixels


def convert_to_srgb(image: vips.pyvips.Image, profile: bytes) -> vips.pyvips.Image:
    """Convert `image` from `profile` to sRGB, preserving its bit depth."""
    bit_depth = 8 if image.format == "uchar" else 16
    return vips.attach_blob(image, "icc-profile-data", profile).icc_transform("srgb", embedded=True, depth=bit_depth)


def to_working_space(colors: Array, profile: bytes | None) -> Array:
    """Convert float `colors`, from 0 to 255, from the tone curve of `profile` to an sRGB-like one.

    The primaries are not converted, because that would clip colors outside the sRGB gamut.
    """
    curve = _compute_tone_curve(profile)
    return colors if curve is None else np.interp(colors, *curve).astype(np.float32)


def from_working_space(colors: Array, profile: bytes | None) -> Array:
    """Invert `to_working_space`."""
    curve = _compute_tone_curve(profile)
    return colors if curve is None else np.interp(colors, *curve[::-1]).astype(np.float32)


@lru_cache(8)
def _compute_tone_curve(profile: bytes | None) -> tuple[Array, Array] | None:
    """Return gray levels in `profile` and their working-space values, from 0 to 255, or None for the identity."""
    if not profile:
        return None
    step = get_8bit_step(np.uint16)
    source_levels = np.linspace(0, 1, 65) ** 2 * get_max_value(np.uint16)
    ramp = source_levels.astype(np.uint16)[None, :, None].repeat(1 if _is_gray_profile(profile) else 3, 2)
    srgb_levels = vips.to_array(convert_to_srgb(vips.from_array(ramp), profile))[0].mean(1)
    if np.abs(srgb_levels - source_levels).max() < _MIN_CURVE_DEVIATION * step:
        return None
    # Mixing in 2% of the identity makes the curve strictly increasing, and therefore invertible.
    return source_levels / step, (0.98 * np.maximum.accumulate(srgb_levels) + 0.02 * source_levels) / step


def _is_gray_profile(profile: bytes) -> bool:
    return profile[16:20] == b"GRAY"


@lru_cache(8)
def _build_srgb_transform(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    """Return the transform from `profile` to sRGB, or None for the many profiles within 1 level of sRGB."""
    mode = "L" if _is_gray_profile(profile) else "RGB"
    transform = ImageCms.buildTransform(
        ImageCms.ImageCmsProfile(BytesIO(profile)),
        ImageCms.createProfile("sRGB"),
        mode,
        "RGB",
        ImageCms.Intent.RELATIVE_COLORIMETRIC,
        ImageCms.Flags.NOCACHE,
    )
    color_cube = (np.indices((6, 6, 6)).reshape(3, 36, 6).transpose(1, 2, 0) * 51).astype(np.uint8)
    chart = Image.fromarray(color_cube).convert(mode)
    difference = np.asarray(transform.apply(chart), int) - np.asarray(chart.convert("RGB"))
    return transform if np.abs(difference).max() > 1 else None
