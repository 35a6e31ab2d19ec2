"""The conversions that precede encoding: metadata filtering, downscaling, color space, alpha and bit depth."""

from copy import replace

from texterase_gui.photo import vips
from texterase_gui.photo.color import convert_to_srgb
from texterase_gui.photo.formats import ExportOptions
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.vips import pyvips
from texterase_gui.utils.bit_depth import get_8bit_step

_RGB_ONLY_FORMATS = {"webp", "avif"}  # a gray ICC profile is invalid in these
_8BIT_ONLY_FORMATS = {"jpeg", "webp"}


def convert_for_export(photo: Photo, file_format: str, options: ExportOptions) -> Photo:
    """Return `photo` with `options` applied, and with the conversions that `file_format` requires."""
    photo = replace(photo, metadata=photo.metadata.filter_by_level(options.metadata))
    image = source_image = vips.from_array(photo.samples)
    if options.longest_side and options.longest_side < max(photo.size):
        image, photo = _downscale_image(image, options.longest_side), replace(photo, jpeg_settings=None)
    if photo.profile and (options.srgb or (image.bands < 3 and file_format in _RGB_ONLY_FORMATS)):
        image = convert_to_srgb(image, photo.profile)
        photo = replace(photo, profile=image.get("icc-profile-data"))
    if photo.has_alpha and file_format == "jpeg":
        image = image.flatten(background=photo.max_value)
    elif photo.has_alpha:  # the color of transparent pixels is invisible, so the user cannot have reviewed it for text
        image = (image[image.bands - 1] == 0).ifthenelse(0, image)
    if photo.max_value > 255 and file_format in _8BIT_ONLY_FORMATS:
        image = (image / get_8bit_step(photo.dtype) + 0.5).cast("uchar")
    return photo if image is source_image else replace(photo, samples=vips.to_array(image))


def _downscale_image(image: pyvips.Image, longest_side: int) -> pyvips.Image:
    scale = longest_side / max(image.width, image.height)
    x_scale, y_scale = (max(1, round(length * scale)) / length for length in (image.width, image.height))
    if not image.hasalpha():
        return image.resize(x_scale, vscale=y_scale)
    return image.premultiply().resize(x_scale, vscale=y_scale).unpremultiply().rint().cast(image.format)
