"""Listing the photos in directories."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from natsort import natsort_keygen, ns

from texterase_gui.constants import RAW_SUFFIXES, READABLE_SUFFIXES
from texterase_gui.errors import TexteraseError

_natural_sort_key = natsort_keygen(alg=ns.PATH)  # PATH compares stems before suffixes, so a.jpg precedes a2.jpg


@dataclass
class PhotoListing:
    # Each photo's path, mapped to its directory relative to the directory that was listed.
    photos: dict[Path, Path] = field(default_factory=dict)
    skipped_directories: list[Path] = field(default_factory=list)
    errors: list[TexteraseError] = field(default_factory=list)


def discover_photos(
    paths: Iterable[Path], recursive: bool = False, excluded_directory: Path | None = None
) -> PhotoListing:
    """Expand the directories in `paths`, and list each photo once. Hidden entries are ignored.

    `recursive` enters every subdirectory except symbolic links and `excluded_directory`.
    """
    listing, resolved_paths = PhotoListing(), set()
    for path in paths:
        is_directory = path.is_dir()
        for photo_path in _list_directory(path, recursive, excluded_directory, listing) if is_directory else [path]:
            if error := _check_regular_file(photo_path):
                listing.errors.append(error)
            elif (resolved_path := photo_path.resolve()) not in resolved_paths:
                resolved_paths.add(resolved_path)
                listing.photos[photo_path] = photo_path.parent.relative_to(path) if is_directory else Path()
    return listing


def list_photos(directory: Path, recursive: bool = False) -> list[Path]:
    """Return the photos in `directory`, in case-insensitive natural order, or raise `TexteraseError`."""
    listing = PhotoListing()
    photo_paths = _list_directory(directory, recursive, None, listing)
    for error in filter(None, [*listing.errors, *map(_check_regular_file, photo_paths)]):
        raise error
    return photo_paths


def may_contain_photos(directory: Path) -> bool:
    """Return whether the tree at `directory` contains a photo, or a directory that cannot be read."""
    errors: list[OSError] = []
    for _, directory_names, file_names in os.walk(directory, onerror=errors.append):
        directory_names[:] = _remove_hidden_names(directory_names)
        if _select_photo_names(file_names):
            return True
    return bool(errors)


def _list_directory(
    directory: Path, recursive: bool, excluded_directory: Path | None, listing: PhotoListing
) -> list[Path]:
    """Return the sorted paths that have a photo's suffix. Errors and skipped directories are added to `listing`."""
    photo_paths: list[Path] = []
    errors: list[OSError] = []
    for parent, directory_names, file_names in os.walk(directory, onerror=errors.append):
        photo_paths += (Path(parent, name) for name in _select_photo_names(file_names))
        subdirectories = [Path(parent, name) for name in sorted(_remove_hidden_names(directory_names))]
        directory_names.clear()
        for path in subdirectories:
            if recursive and not (path.is_symlink() or path.is_junction() or is_same_file(path, excluded_directory)):
                directory_names.append(path.name)
            else:
                listing.skipped_directories.append(path)
    listing.errors += (TexteraseError(f"{error.filename}: cannot be read ({error.strerror}).") for error in errors)
    if not photo_paths and not errors:
        listing.errors.append(TexteraseError(f"{directory}: the directory contains no photos."))
    return sorted(photo_paths, key=lambda path: (_natural_sort_key(str(path).casefold()), path))


def is_same_file(path: Path, other_path: Path | None) -> bool:
    """Return whether both paths exist and refer to the same file or directory."""
    try:
        return other_path is not None and path.samefile(other_path)
    except OSError:
        return False


def _remove_hidden_names(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.startswith(".")]


def _select_photo_names(file_names: Iterable[str]) -> list[str]:
    paths = [Path(name) for name in _remove_hidden_names(file_names)]
    readable_paths = [path for path in paths if path.suffix.lower() in READABLE_SUFFIXES]
    # A raw file with the stem of a readable file is the same photo. Any other is listed, so that it is reported.
    readable_stems = {path.stem for path in readable_paths}
    raw_paths = [path for path in paths if path.suffix.lower() in RAW_SUFFIXES and path.stem not in readable_stems]
    return [path.name for path in readable_paths + raw_paths]


def _check_regular_file(path: Path) -> TexteraseError | None:
    """Return an error unless `path` is a regular file or a link to one. Opening a FIFO would block forever."""
    try:
        is_regular_file = stat.S_ISREG(path.stat().st_mode)
    except OSError as error:
        return TexteraseError(f"{path}: cannot be read ({error.strerror}).")
    return None if is_regular_file else TexteraseError(f"{path}: cannot be read (not a regular file).")
