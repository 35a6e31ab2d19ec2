"""Replacing a source file, so that its original content survives any sequence of failures.

The order is: write the new file under a temporary name, back up the original in its directory, move the original to
the trash, and rename the new file. The backup is deleted only when the original is verified to be in the trash.
"""

import filecmp
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from texterase_gui.errors import TexteraseError
from texterase_gui.utils.atomic_write import write_file_atomically

type TrashFunction = Callable[[Path], Path | None]  # returns the file's path in the trash, or None on failure
type WriteFunction = Callable[[Callable[[], None]], None]  # its argument is `before_replace` of an atomic write

_MAX_STEM_BYTE_COUNT = 220  # leaves room for the backup's suffix in a 255-byte file name


def replace_source_file(path: Path, write_file: WriteFunction, move_to_trash: TrashFunction) -> Path | None:
    """Replace `path` with `write_file`. Return None if the original is in the trash, or else the path of its backup.

    On an error, the original is restored to `path`. If that fails too, the error names the backup.
    """
    path = path.resolve()
    backup_path = trash_path = None

    def archive_original() -> None:
        nonlocal backup_path, trash_path
        backup_path = _create_backup(path)
        with suppress(OSError):
            trash_path = move_to_trash(path)

    try:
        write_file(archive_original)
    except BaseException:
        if backup_path:
            _restore_backup(backup_path, path)
        raise
    assert backup_path is not None
    # A trash function can report success after deleting permanently, as Windows does on network drives.
    with suppress(OSError):
        if trash_path and filecmp.cmp(trash_path, backup_path, shallow=False):
            backup_path.unlink()
            return None
    return backup_path


def _create_backup(path: Path) -> Path:
    """Create STEM-original.SUFFIX, or STEM-original-2.SUFFIX and so on if it exists, and return its path."""
    stem = os.fsencode(path.stem)[:_MAX_STEM_BYTE_COUNT].decode(errors="ignore")
    candidates = (path.with_stem(f"{stem}-original{f'-{number}' * (number > 1)}") for number in count(1))
    backup_path = next(candidate for candidate in candidates if not os.path.lexists(candidate))
    try:
        os.link(path, backup_path)
    except OSError:  # memory cards and many network drives have no hard links
        write_file_atomically(backup_path, path.read_bytes())
        with suppress(OSError):
            shutil.copystat(path, backup_path)
    return backup_path


def _restore_backup(backup_path: Path, path: Path) -> None:
    # `path` may exist and hold the new content, because a network drive can report a completed rename as failed.
    try:
        if not (path.exists() and filecmp.cmp(path, backup_path, shallow=False)):
            os.replace(backup_path, path)
    except OSError as error:
        raise TexteraseError(
            f"{path}: cannot be replaced ({error.strerror or error}). The original is saved as {backup_path}."
        ) from error
    with suppress(OSError):
        backup_path.unlink()
