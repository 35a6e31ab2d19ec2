"""Format detection and decoding: pillow-heif for HEIC, Pillow for BMP, and libvips for all other formats."""

import re
from collections.abc import Callable
from typing import BinaryIO

import numpy as np
from PIL import BmpImagePlugin
from PIL.ExifTags import Base

from texterase_gui.photo import headers, vips
from texterase_gui.photo.formats import MAX_PIXELS
from texterase_gui.photo.headers import Header
from texterase_gui.photo.metadata import parse_exif
from texterase_gui.photo.photo import has_alpha
from texterase_gui.photo.tone_mapping import quantize_float_samples
from texterase_gui.photo.vips import pyvips
from texterase_gui.utils.image_ops import Array

RAW_FILE_MESSAGE = "it is a camera raw file. Export it as TIFF or JPEG from your raw converter"
# The first match is used, so raw formats precede the containers that they are based on.
_SIGNATURES = {
    "raw": rb"II\*\0....CR|II(RO|RS|U\0)|FUJIFILM|....ftypcrx ",
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "webp": rb"RIFF....WEBP",
    "gif": rb"GIF8[79]a",
    "avif": rb"....ftyp(....){0,6}avi[fs]",
    "heic": rb"....ftyp(hei[cxms]|hev[cx]|mif1|msf1)",
    "bmp": rb"BM....\0\0\0\0",
}
_HEADER_READERS: dict[str, Callable[[BinaryIO, Header], object]] = {
    "jpeg": headers.read_jpeg_header,
    "png": headers.read_png_header,
    "tiff": headers.read_tiff_header,
    "webp": headers.read_webp_header,
    "avif": headers.read_heif_header,
}
_TIFF_ALPHA_TYPES = {1, 2}  # the ExtraSamples values for premultiplied and straight alpha; 0 is unspecified data


class UnsupportedImageError(Exception):
    """The file's format or size is not supported. The message is the reason, as a clause to follow the file name."""


def detect_format(file: BinaryIO) -> str:
    """Return the format that the signature of `file` identifies, and rewind it."""
    prefix = file.read(64)
    file.seek(0)
    if not prefix:
        raise UnsupportedImageError("the file is empty")
    file_format = next((name for name, pattern in _SIGNATURES.items() if re.match(pattern, prefix, re.DOTALL)), None)
    if file_format is None:
        raise UnsupportedImageError("it is not a JPEG, PNG, TIFF, WebP, AVIF, HEIC, BMP or GIF image")
    if file_format == "raw" or (file_format == "tiff" and Base.DNGVersion in headers.read_tiff_tags(file)):
        raise UnsupportedImageError(RAW_FILE_MESSAGE)
    file.seek(0)
    return file_format


def decode_image(file: BinaryIO, file_format: str) -> tuple[Array, Header]:
    """Return the samples in stored order, and the header. `file` must be unbuffered, because libvips seeks in it."""
    match file_format:
        case "heic":
            return _decode_heic(file)
        case "bmp":
            return _decode_bmp(file)
        case _:
            return _decode_with_vips(file, file_format)


def _decode_heic(file: BinaryIO) -> tuple[Array, Header]:
    header = Header()
    heif_file = headers.read_heif_header(file, header)
    _check_pixel_count(*heif_file.size)
    samples = np.atleast_3d(np.array(heif_file))
    _expand_alpha_range(samples, heif_file.info["bit_depth"])
    return samples, header


def _decode_bmp(file: BinaryIO) -> tuple[Array, Header]:
    image = BmpImagePlugin.BmpImageFile(file)
    _check_pixel_count(*image.size)
    header = Header(dpi=image.info["dpi"] if all(image.info.get("dpi", (0,))) else None)
    return np.atleast_3d(np.array(image if image.mode in {"L", "RGBA"} else image.convert("RGB"))), header


def _decode_with_vips(file: BinaryIO, file_format: str) -> tuple[Array, Header]:
    extra_sample_types = _read_extra_sample_types(file) if file_format == "tiff" else ()
    # Calling the loader by name stops libvips from decoding a JPEG with a gain map as HDR.
    load_source = getattr(pyvips.Image, f"{'heif' if file_format == 'avif' else file_format}load_source")
    image = load_source(pyvips.Source.new_from_descriptor(file.fileno()), access="sequential", fail_on="error")
    _check_pixel_count(image.width, image.height)
    header = _read_vips_header(image)
    image = _drop_extra_channels(image, extra_sample_types, header)
    samples = vips.to_array(_convert_to_gray_or_rgb(image, header))
    if file_format in _HEADER_READERS:
        file.seek(0)
        _HEADER_READERS[file_format](file, header)
    if file_format == "avif":
        _expand_alpha_range(samples, image.get("bits-per-sample"))
    return samples, header


def _read_extra_sample_types(file: BinaryIO) -> tuple[int, ...]:
    """Return the ExtraSamples tag of a TIFF, which has one value per non-color channel, and rewind `file`."""
    value = headers.read_tiff_tags(file).get(Base.ExtraSamples, ())
    file.seek(0)
    return (value,) if isinstance(value, int) else tuple(value)


def _drop_extra_channels(image: pyvips.Image, extra_sample_types: tuple[int, ...], header: Header) -> pyvips.Image:
    """Return the color channels and the first alpha channel. Saved selections and infrared channels are not alpha."""
    color_count = image.bands - len(extra_sample_types)
    alpha_indices = [index for index, value in enumerate(extra_sample_types, color_count) if value in _TIFF_ALPHA_TYPES]
    if color_count < 1 or color_count + len(alpha_indices[:1]) == image.bands:
        return image
    header.dropped_content.add("extra channels")
    header.notes.append("Channels other than colour and transparency are dropped.")
    return image[:color_count].bandjoin(image[alpha_indices[0]]) if alpha_indices else image[:color_count]


def _expand_alpha_range(samples: Array, bit_depth: int) -> None:
    """Replicate alpha's high bits in place. Decoders shift 10 or 12 bits to 16, which leaves opaque below 65535."""
    if bit_depth > 8 and has_alpha(samples):
        samples[..., -1] |= samples[..., -1] >> bit_depth


def _check_pixel_count(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnsupportedImageError(f"it is {width}x{height} pixels, and the limit is {MAX_PIXELS // 10**6} megapixels")


def _read_vips_header(image: pyvips.Image) -> Header:
    field_names = set(image.get_fields())

    def get_field[T](name: str, default: T) -> T:
        return image.get(name) if name in field_names else default

    raw_profiles = _read_png_raw_profiles(image, field_names)
    header = Header(
        exif=parse_exif(get_field("exif-data", raw_profiles.get("exif", raw_profiles.get("app1", b"")))),
        xmp=get_field("xmp-data", raw_profiles.get("xmp", b"")),
        profile=get_field("icc-profile-data", None),
        orientation=get_field("orientation", 1),
        page_count=image.get_n_pages(),
    )
    if image.xres > 0.05 and image.yres > 0.05 and image.xres != 1:  # libvips reports 1 px/mm if it is unspecified
        header.dpi = round(image.xres * 25.4, 1), round(image.yres * 25.4, 1)
    return header


def _read_png_raw_profiles(image: pyvips.Image, field_names: set[str]) -> dict[str, bytes]:
    """Return the metadata blocks that ImageMagick and exiv2 store in a PNG as hexadecimal text, by lowercase type."""
    return {
        match[1].lower(): bytes.fromhex("".join(re.findall("[0-9a-f]{2}", "".join(image.get(name).split()[2:]))))
        for name in field_names
        if (match := re.search("Raw profile type (exif|xmp|APP1)$", name))
    }


def _convert_to_gray_or_rgb(image: pyvips.Image, header: Header) -> pyvips.Image:
    """Return `image` with 8 or 16 bits and at most four channels, and record any conversion in `header`."""
    if image.interpretation == "cmyk":
        header.profile = None
        header.dropped_content.add("CMYK channels")
        header.notes.append("CMYK was converted to sRGB.")
        bit_depth = 8 if image.format == "uchar" else 16
        return image.icc_transform("srgb", embedded=True, input_profile="cmyk", depth=bit_depth)
    if image.interpretation in {"lab", "labs", "labq"}:
        header.profile = None
        header.dropped_content.add("Lab channels")
        header.notes.append("Lab was converted to 16-bit sRGB.")
        return image.colourspace("rgb16")
    if image.bands > 4:
        header.dropped_content.add("extra channels")
        image = image[:4]
    if image.format in {"float", "double"}:
        header.gamma = 1
        header.notes.append("Floating-point samples were converted to 16 bits.")
        samples, is_tone_mapped = quantize_float_samples(np.atleast_3d(image.cast("float").numpy()))
        if is_tone_mapped:
            header.dropped_content.add("HDR range")
            header.notes.append("Values above 1.0 were tone-mapped to standard range.")
        return vips.from_array(samples)
    if image.format not in {"uchar", "ushort"}:
        raise UnsupportedImageError("its samples are signed or 32-bit integers. Save it with 8 or 16 bits")
    return image
