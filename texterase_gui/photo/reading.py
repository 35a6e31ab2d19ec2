"""Reading a file into a `Photo`."""

import os
import struct
from copy import replace
from pathlib import Path

from texterase_gui.constants import RAW_SUFFIXES
from texterase_gui.errors import TexteraseError
from texterase_gui.photo import profiles, vips
from texterase_gui.photo.color import is_profile_usable
from texterase_gui.photo.decoders import RAW_FILE_MESSAGE, UnsupportedImageError, decode_image, detect_format
from texterase_gui.photo.headers import Header
from texterase_gui.photo.metadata import Metadata
from texterase_gui.photo.orientation import apply_orientation, orient_dpi
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.tone_mapping import HDR_TRANSFERS, apply_tone_mapping
from texterase_gui.utils.image_ops import Array

# The exceptions that Pillow, libheif and struct raise for a truncated or inconsistent file.
_DECODE_ERRORS = (SyntaxError, ValueError, EOFError, RuntimeError, LookupError, struct.error, OSError)


def open_photo(path: str | os.PathLike[str]) -> Photo:
    """Read a photo, upright and at its source bit depth. Raise `TexteraseError` unless it decodes completely."""
    path = Path(path)
    has_raw_suffix = path.suffix.lower() in RAW_SUFFIXES
    try:
        with path.open("rb", buffering=0) as file:
            file_format = detect_format(file)
            if file_format == "tiff" and has_raw_suffix:  # the first page of a TIFF-based raw file is only a preview
                raise UnsupportedImageError(RAW_FILE_MESSAGE)
            return _build_photo(path, *decode_image(file, file_format))
    except UnsupportedImageError as error:
        raise TexteraseError(f"{path}: {RAW_FILE_MESSAGE if has_raw_suffix else error}.") from error
    except (vips.pyvips.Error, *_DECODE_ERRORS) as error:
        if isinstance(error, OSError) and error.strerror:
            raise TexteraseError(f"{path}: cannot be read ({error.strerror}).") from error
        cause = vips.get_error_message(error) if isinstance(error, vips.pyvips.Error) else " ".join(str(error).split())
        raise TexteraseError(f"{path}: the file is truncated or damaged ({cause}).") from error


def _build_photo(path: Path, samples: Array, header: Header) -> Photo:
    notes, profile = list(header.notes), header.profile
    if header.page_count > 1:
        notes.append(f"Only the first of {header.page_count} pages or frames is kept; the rest are dropped.")
    if header.cicp and header.cicp[1] in HDR_TRANSFERS:
        samples, profile = apply_tone_mapping(samples, header.cicp[1]), None
        header.dropped_content.add("HDR range")
        notes.append("HDR was tone-mapped to standard range.")
    if profile and not is_profile_usable(profile, samples):
        profile = None
        notes.append("Its colour profile is unusable, so it is treated as sRGB.")
    metadata = Metadata.from_blocks(header.exif, header.xmp, header.iptc)
    return Photo(
        samples=apply_orientation(samples, header.orientation),
        path=path,
        is_lossless=header.is_lossless,
        profile=profile or _make_equivalent_profile(header, is_gray=samples.shape[2] < 3),
        orientation=header.orientation,
        jpeg_settings=header.jpeg_settings,
        metadata=replace(metadata, dpi=orient_dpi(header.dpi, header.orientation)),
        dropped_content=header.list_dropped_content(),
        notes=tuple(notes),
    )


def _make_equivalent_profile(header: Header, is_gray: bool) -> bytes | None:
    """Return an ICC profile for the CICP code points, gamma or chromaticities in `header`, or None for sRGB."""
    if header.cicp:
        return profiles.make_cicp_profile(*header.cicp, is_gray)
    if header.gamma or header.chromaticities != profiles.SRGB:
        return profiles.make_profile(header.chromaticities, header.gamma, is_gray)
    return None
