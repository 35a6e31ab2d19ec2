"""Writing a `Photo` to a file."""

from collections.abc import Callable
from pathlib import Path

from texterase_gui.constants import EXPORT_FORMAT_SUFFIXES
from texterase_gui.errors import TexteraseError
from texterase_gui.photo import vips
from texterase_gui.photo.encoders import ENCODERS, MAX_SIDE_LENGTHS
from texterase_gui.photo.export_conversion import convert_for_export
from texterase_gui.photo.formats import ExportOptions, get_format_from_suffix
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.atomic_write import write_file_atomically


def write_photo(
    photo: Photo, path: Path, options: ExportOptions, before_replace: Callable[[], None] | None = None
) -> None:
    """Encode `photo` and write it atomically. `before_replace` is passed to `write_file_atomically`."""
    file_format = resolve_export_format(path, options)
    photo = convert_for_export(photo, file_format, options)
    if (max_side_length := MAX_SIDE_LENGTHS.get(file_format)) and max(photo.size) > max_side_length:
        raise TexteraseError(
            f"{path}: a side of {max(photo.size)} pixels exceeds the {file_format} limit of {max_side_length}. "
            "Export as PNG or TIFF."
        )
    try:
        chunks = ENCODERS[file_format](photo, options.quality)
    except (vips.pyvips.Error, OSError, ValueError) as error:
        raise TexteraseError(f"{path}: cannot be encoded ({' '.join(str(error).split())}).") from error
    write_file_atomically(path, *chunks, before_replace=before_replace)


def resolve_export_format(path: Path, options: ExportOptions) -> str:
    """Return the format for the suffix of `path`. It must equal any `options.format`, so that content matches name."""
    suffix_format = get_format_from_suffix(path)
    if suffix_format is None:
        default_suffixes = ", ".join(suffixes[0] for suffixes in EXPORT_FORMAT_SUFFIXES.values())
        raise TexteraseError(f"{path}: exports must be named with one of {default_suffixes}.")
    if options.format not in {None, suffix_format}:
        raise TexteraseError(f"{path}: the suffix means {suffix_format}, but the requested format is {options.format}.")
    return suffix_format


def choose_default_format(photo: Photo) -> str:
    """Return the format for the suffix of `photo.path` if it is exportable, or else one that suits the samples."""
    suffix_format = get_format_from_suffix(photo.path) if photo.path else None
    return suffix_format or ("png" if photo.is_lossless or photo.has_alpha or photo.max_value > 255 else "jpeg")
