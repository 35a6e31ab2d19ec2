"""`texterase erase`"""

import os
from argparse import Namespace
from copy import replace
from pathlib import Path
from typing import NamedTuple

from texterase_gui.api import erase
from texterase_gui.cli.batch import PhotoBatch
from texterase_gui.cli.console import print_error, print_message
from texterase_gui.cli.mark_sources import MarkSources
from texterase_gui.constants import READABLE_SUFFIXES
from texterase_gui.erasing.api import build_setting_overrides
from texterase_gui.errors import TexteraseError
from texterase_gui.exporting.output_paths import OutputPaths
from texterase_gui.exporting.writer import check_overwrite, write_result
from texterase_gui.photo.formats import POSTING_PRESET, ExportOptions
from texterase_gui.photo.reading import open_photo
from texterase_gui.photo.writing import resolve_export_format
from texterase_gui.utils.file_discovery import is_same_file


class _EraseSummary(NamedTuple):
    output_path: Path
    mark_count: int  # excludes subtractions
    notes: list[str]


def run_erase_command(arguments: Namespace) -> int:
    overrides = build_setting_overrides(arguments.engine, arguments.finish, arguments.whole_image, arguments.weights)
    if arguments.growth is not None:
        overrides["growth"] = arguments.growth
    output_directory = Path(arguments.output).expanduser()
    batch = PhotoBatch(arguments.input_paths, arguments.recursive, output_directory)
    options = _build_export_options(arguments)
    sources = MarkSources(arguments, batch.photos_by_subdirectory, overrides.get("engine"))
    output_file = _resolve_output_file(arguments, batch.photo_paths, options)
    output_paths: dict[Path, OutputPaths] = {}
    for subdirectory, paths in batch.photos_by_subdirectory.items():
        output_paths |= dict.fromkeys(paths, OutputPaths(output_directory / subdirectory, paths, options.format))
    resolved_photo_paths = {path.resolve() for path in batch.photo_paths}

    weights = arguments.weights
    if sources.detects_all_text:  # The window engine only detects the words, and MTRNet repairs them.
        del overrides["engine"]
        weights = None

    def erase_photo(path: Path) -> _EraseSummary:
        photo = open_photo(path)
        output_path = output_file or output_paths[path].get_output_path(photo)
        if output_path.resolve() in resolved_photo_paths and not is_same_file(output_path, path):
            raise TexteraseError(f"{path}: its output {output_path} is another input photo. Choose another --output.")
        check_overwrite(output_path, arguments.overwrite, photo)
        marks = [replace(mark, **overrides) for mark in sources.collect_marks(photo)]
        result, notes = erase(photo, marks, weights=weights), list(photo.notes)
        write_result(result, output_path, options, arguments.overwrite, notify=notes.append)
        return _EraseSummary(output_path, sum(not mark.subtract for mark in marks), notes)

    for path, (output_path, mark_count, notes) in batch.map_photos(erase_photo):
        for note in notes:
            print_error(f"{path}: {note}")
        if mark_count:
            print_message(f"{path}: erased {mark_count} mark{'s' * (mark_count > 1)}, wrote {output_path}")
        else:
            print_error(f"{path}: {sources.no_marks_reason}, so it was exported unerased to {output_path}")
    return batch.report_failures()


def _build_export_options(arguments: Namespace) -> ExportOptions:
    """Return the defaults or the --for-posting preset, overridden by each export option that is set."""
    defaults = POSTING_PRESET if arguments.for_posting else ExportOptions()
    return ExportOptions(
        format=arguments.format or defaults.format,
        quality=arguments.quality or defaults.quality,
        longest_side=arguments.longest_side or defaults.longest_side,
        srgb=arguments.srgb or defaults.srgb,
        metadata=arguments.metadata,
    )


def _resolve_output_file(arguments: Namespace, photo_paths: list[Path], options: ExportOptions) -> Path | None:
    """Return the --output path if it names a file, or None if it names a directory."""
    output_path = Path(arguments.output).expanduser()
    if output_path.is_dir() or arguments.output.endswith(("/", os.sep)):
        return None
    # With one input file, an alphabetic suffix (out.xyz) is a mistyped file name. 2027.01.02 is a directory name.
    is_file = (
        output_path.suffix.lower() in READABLE_SUFFIXES
        or output_path.is_file()
        or (arguments.input_paths[0].is_file() and len(photo_paths) == 1 and output_path.suffix[1:].isalpha())
    )
    if not is_file:
        return None
    if len(photo_paths) > 1:
        raise TexteraseError(
            f"{output_path}: cannot write {len(photo_paths)} photos to one file. Pass a directory to --output."
        )
    resolve_export_format(output_path, options)  # rejects an invalid suffix before any photo is processed
    return output_path
