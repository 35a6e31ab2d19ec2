"""`texterase find`"""

import json
import os
from argparse import Namespace
from pathlib import Path

from texterase_gui.cli.batch import PhotoBatch
from texterase_gui.cli.console import print_message
from texterase_gui.detection.api import find_suggestions
from texterase_gui.detection.ocr.results import Suggestion
from texterase_gui.exporting.writer import check_overwrite
from texterase_gui.marks.labelme import save_marks
from texterase_gui.marks.mark import Marks
from texterase_gui.marks.marks_directory import MarksTree
from texterase_gui.photo.reading import open_photo


def run_find_command(arguments: Namespace) -> int:
    batch = PhotoBatch(arguments.input_paths, arguments.recursive)
    output_directory = arguments.output_directory
    marks_tree = MarksTree(output_directory, batch.photos_by_subdirectory) if output_directory else None

    def search_photo(path: Path) -> list[Suggestion]:
        photo = open_photo(path)
        marks_path = marks_tree.get_marks_path(path) if marks_tree else None
        if marks_path:
            check_overwrite(marks_path, arguments.overwrite)
        suggestions = find_suggestions(photo, arguments.kinds or None, arguments.queries)
        if marks_path:
            marks = Marks(tuple(suggestion.mark for suggestion in suggestions), photo.size)
            save_marks(marks, marks_path, _compute_relative_path(path, marks_path.parent))
        return suggestions

    results = batch.map_photos(search_photo)
    if arguments.json:
        print(json.dumps([_build_json_record(path, suggestions) for path, suggestions in results]))
    else:
        for path, suggestions in results:
            _print_suggestions(path, suggestions)
    return batch.report_failures()


def _build_json_record(path: Path, suggestions: list[Suggestion]) -> dict[str, object]:
    items = [{"kind": mark.label, "text": text, "points": mark.points} for mark, text in suggestions]
    return {"photo": str(path), "found": items}


def _print_suggestions(path: Path, suggestions: list[Suggestion]) -> None:
    for mark, text in suggestions:
        bounds = mark.bounds
        print_message(f"{path}: {mark.label} at {bounds.left},{bounds.top},{bounds.width},{bounds.height}: {text}")
    if not suggestions:
        print_message(f"{path}: nothing was found. Detection can miss text, so review the photo before sharing it.")


def _compute_relative_path(path: Path, directory: Path) -> str:
    """Return `path` relative to `directory`, or as an absolute path if they are on different drives."""
    directory, path = directory.resolve(), path.resolve()
    return os.path.relpath(path, directory) if path.drive == directory.drive else str(path)
