"""Writing a result to a new file, or over its source file."""

import logging
import os
from collections.abc import Callable
from copy import replace
from functools import partial
from pathlib import Path

from texterase_gui.erasing.api import Result
from texterase_gui.errors import TexteraseError
from texterase_gui.exporting.redaction import NoteCallback, redact_metadata
from texterase_gui.exporting.source_replacement import TrashFunction, replace_source_file
from texterase_gui.photo.formats import ExportOptions
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.writing import write_photo
from texterase_gui.utils.progress import ProgressCallback, ignore_progress

_logger = logging.getLogger(__name__)


def export(
    result: Result,
    path: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    quality: int | None = None,
    longest_side: int | None = None,
    srgb: bool = False,
    metadata: str = "share",
) -> Path:
    """Write `result` to `path`, in the format given by its extension.

    Erased text is also removed from the metadata, and a logged warning names the changed fields.
    """
    return write_result(result, Path(path), ExportOptions(None, quality, longest_side, srgb, metadata), overwrite)


def write_result(
    result: Result,
    path: Path,
    options: ExportOptions,
    overwrite: bool,
    progress: ProgressCallback = ignore_progress,
    notify: NoteCallback | None = None,
) -> Path:
    """Write `result` to `path`. `notify` receives each note about changed metadata; by default they are logged."""
    check_overwrite(path, overwrite, result.source)
    notify = notify or partial(_logger.warning, "%s: %s", path)
    _write_redacted_photo(result, path, options, progress, notify, lambda: None)
    return path


def check_overwrite(path: Path, overwrite: bool, source: Photo | None = None) -> None:
    """Raise `TexteraseError` if `path` exists and `overwrite` is false, or if replacing it loses part of `source`."""
    if source and source.irreplaceable_content and is_source_file(path, source):
        raise TexteraseError(
            f"{path}: overwriting the original would lose content that an export does not keep "
            f"({', '.join(source.irreplaceable_content)}). Export to another name or directory."
        )
    if os.path.exists(path) and not overwrite:  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise TexteraseError(f"{path}: the file already exists. Choose another name, or overwrite it (--overwrite).")


def is_source_file(path: Path, photo: Photo) -> bool:
    """Return whether `path` is the file of `photo`, including through a link or with different letter case."""
    try:
        return photo.path is not None and path.resolve().samefile(photo.path)
    except OSError:
        return False


def save_back(
    result: Result, move_to_trash: TrashFunction, progress: ProgressCallback, notify: NoteCallback
) -> Path | None:
    """Replace the source file. Return None if the original is in the trash, or else the path of its backup."""
    path = result.source.path
    assert path is not None
    write_file = partial(_write_redacted_photo, result, path, ExportOptions(metadata="archive"), progress, notify)
    return replace_source_file(path, write_file, move_to_trash)


def _write_redacted_photo(
    result: Result,
    path: Path,
    options: ExportOptions,
    progress: ProgressCallback,
    notify: NoteCallback,
    before_replace: Callable[[], None],
) -> None:
    def check_cancelled(_: float = 1) -> None:
        progress(1)  # erasing has already filled the progress bar

    def prepare_replace() -> None:
        check_cancelled()  # the last cancellation point
        before_replace()

    metadata, notes = redact_metadata(result, options.metadata, check_cancelled)
    write_photo(replace(result.photo, metadata=metadata), path, options, prepare_replace)
    for note in notes:
        notify(note)
