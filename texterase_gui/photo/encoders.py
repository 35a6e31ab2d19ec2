"""Encoding a photo's samples and metadata in each export format."""

from collections.abc import Callable
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageFile
from PIL.ExifTags import Base

from texterase_gui.photo import vips
from texterase_gui.photo.headers import read_tiff_tags
from texterase_gui.photo.orientation import orient_dpi, undo_orientation
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.vips import pyvips
from texterase_gui.utils.image_ops import Array

type Chunks = list[bytes | memoryview]  # the file is their concatenation

MAX_SIDE_LENGTHS = {"jpeg": 65_500, "webp": 16_383, "avif": 16_384}
# Decoding interpolates chroma and encoding averages it, which together convolve it with (1/8, 3/4, 1/8).
# This kernel approximates the inverse.
_CHROMA_DECONVOLUTION_KERNEL = np.array([-0.007, 0.042, -0.243, 1.416, -0.243, 0.042, -0.007])


def _encode_jpeg(photo: Photo, quality: int | None) -> Chunks:
    exif, samples, dpi = photo.metadata.build_exif(), photo.samples, photo.metadata.dpi
    save_options: dict[str, object]
    source_subsampling = 0
    if photo.jpeg_settings and quality is None:
        # The source's quantization tables on the source's block grid reproduce almost the same DCT coefficients.
        source_subsampling = photo.jpeg_settings.subsampling
        save_options = {
            "qtables": photo.jpeg_settings.quantization_tables,
            "subsampling": source_subsampling,
            "progressive": photo.jpeg_settings.is_progressive,
        }
        if photo.orientation != 1:
            samples, dpi = undo_orientation(samples, photo.orientation), orient_dpi(dpi, photo.orientation)
            exif[Base.Orientation] = photo.orientation
    else:
        quality = quality or 95
        save_options = {"quality": quality, "subsampling": 0 if quality >= 90 else 2}
    if dpi:
        save_options["dpi"] = dpi
        exif.update({Base.XResolution: dpi[0], Base.YResolution: dpi[1], Base.ResolutionUnit: 2})
    # With `optimize`, the file is written to a single buffer, whose size Pillow underestimates for noisy photos.
    ImageFile.MAXBLOCK = max(ImageFile.MAXBLOCK, 2 * samples.size)
    if samples.shape[2] == 1:
        image = Image.fromarray(samples[..., 0])
    else:
        image = _restore_subsampled_chroma(samples, source_subsampling)
    buffer = BytesIO()
    image.save(
        buffer,
        "JPEG",
        optimize=True,
        icc_profile=photo.profile,
        exif=exif or b"",
        xmp=photo.metadata.build_xmp(),
        **save_options,
    )
    return [buffer.getbuffer()]


def _restore_subsampled_chroma(pixels: Array, subsampling: int) -> Image.Image:
    """Return an image whose chroma subsamples to the values that the source JPEG stored.

    `subsampling` is 0 for none, 1 for horizontal, or 2 for horizontal and vertical.
    """
    if not subsampling:
        return Image.fromarray(pixels)
    height, width = pixels.shape[:2]
    luma, red_chroma, blue_chroma = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    vertical_kernel = _CHROMA_DECONVOLUTION_KERNEL if subsampling == 2 else np.ones(1)
    channels = [luma]
    for chroma in blue_chroma, red_chroma:
        padded = cv2.copyMakeBorder(chroma, 0, height % subsampling, 0, width % 2, cv2.BORDER_REPLICATE)
        subsampled_size = padded.shape[1] // 2, padded.shape[0] // subsampling
        subsampled = cv2.resize(padded, subsampled_size, interpolation=cv2.INTER_AREA)
        restored = cv2.sepFilter2D(
            subsampled, -1, _CHROMA_DECONVOLUTION_KERNEL, vertical_kernel, borderType=cv2.BORDER_REFLECT
        )
        channels.append(cv2.resize(restored, padded.shape[::-1], interpolation=cv2.INTER_NEAREST)[:height, :width])
    return Image.merge("YCbCr", [Image.fromarray(channel) for channel in channels])


def _encode_png(photo: Photo, _quality: int | None) -> Chunks:
    return [_build_vips_image(photo).pngsave_buffer(compression=3, filter="paeth", keep=_get_keep_flags(photo))]


def _encode_webp(photo: Photo, quality: int | None) -> Chunks:
    is_lossless = photo.is_lossless and quality is None
    data = _build_vips_image(photo).webpsave_buffer(
        Q=quality or (25 if is_lossless else 95), lossless=is_lossless, effort=2, keep=_get_keep_flags(photo)
    )
    return [data]


def _encode_avif(photo: Photo, quality: int | None) -> Chunks:
    bit_depth = 8 if photo.max_value == 255 else 10
    data = _build_vips_image(photo).heifsave_buffer(
        Q=quality or 90, compression="av1", bitdepth=bit_depth, effort=2, keep=_get_keep_flags(photo)
    )
    return [data]


def _encode_tiff(photo: Photo, _quality: int | None) -> Chunks:
    data = _build_vips_image(photo).tiffsave_buffer(
        compression="deflate", level=2, predictor="horizontal", resunit="inch", keep=_get_keep_flags(photo)
    )
    # libvips writes no EXIF to TIFF, so its IFD is replaced. Pillow adds the length of the new IFD to each strip
    # offset, so the strips must directly follow it.
    tags = read_tiff_tags(BytesIO(data))
    tags.update(photo.metadata.build_exif())
    strip_data_end = np.max(np.add(tags[Base.StripOffsets], tags[Base.StripByteCounts]))
    return [tags.tobytes().removeprefix(b"Exif\0\0"), memoryview(data)[:strip_data_end]]


def _build_vips_image(photo: Photo) -> pyvips.Image:
    """Return the samples as a libvips image, with the resolution, ICC profile, XMP and EXIF attached."""
    x_dpi, y_dpi = photo.metadata.dpi or (72, 72)
    image = vips.from_array(photo.samples).copy(xres=x_dpi / 25.4, yres=y_dpi / 25.4)
    image = vips.attach_blob(image, "icc-profile-data", photo.profile)
    image = vips.attach_blob(image, "xmp-data", photo.metadata.build_xmp())
    if exif := photo.metadata.build_exif():
        # libvips writes only the EXIF tags that it has parsed itself, so it loads them from a 1x1 JPEG.
        buffer = BytesIO()
        Image.new("L", (1, 1)).save(buffer, "JPEG", exif=exif)
        exif_image = pyvips.Image.jpegload_buffer(buffer.getvalue())
        for field_name in exif_image.get_fields():
            if field_name.startswith("exif-"):
                image.set_type(exif_image.get_typeof(field_name), field_name, exif_image.get(field_name))
    return image


def _get_keep_flags(photo: Photo) -> str:
    """Return the metadata blocks for a libvips saver to write, as its `keep` argument."""
    return "icc|xmp|exif" if photo.metadata.build_exif() else "icc|xmp"


ENCODERS: dict[str, Callable[[Photo, int | None], Chunks]] = {
    "jpeg": _encode_jpeg,
    "png": _encode_png,
    "tiff": _encode_tiff,
    "webp": _encode_webp,
    "avif": _encode_avif,
}
