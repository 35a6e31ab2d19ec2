"""Atomic file replacement: after an error or a kill, the old file is intact and no partial file remains."""

import os
import shutil
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from texterase_gui.errors import TexteraseError


def write_file_atomically(
    path: Path, *chunks: bytes | memoryview, before_replace: Callable[[], None] | None = None
) -> None:
    """Write `chunks` to `path`, creating its directory. `before_replace` runs between the fsync and the rename."""
    target_path = path.resolve()  # replace a symbolic link's target, not the link
    temporary_path = target_path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if target_path.exists() and not _is_writable(target_path):
            raise PermissionError("the file is read-only")
        target_path.parent.mkdir(parents=True, exist_ok=True)
        _write_temporary_file(temporary_path, chunks)
        if target_path.exists():
            with suppress(PermissionError):  # the file systems of memory cards have no permission bits
                shutil.copymode(target_path, temporary_path)
        if before_replace:
            before_replace()
        os.replace(temporary_path, target_path)
    except OSError as error:
        raise TexteraseError(f"{path}: cannot be written ({error.strerror or error}).") from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def _is_writable(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o222) and os.access(path, os.W_OK)


def _write_temporary_file(path: Path, chunks: tuple[bytes | memoryview, ...]) -> None:
    # An O_TMPFILE file has no directory entry until it is linked, so even SIGKILL leaves no partial file.
    descriptor = None
    if sys.platform == "linux":
        with suppress(OSError):  # not every file system supports O_TMPFILE
            descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    with open(path if descriptor is None else descriptor, "wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
        if descriptor is not None:
            # `src_dir_fd` makes Python call linkat, which follows the /proc link. An absolute path ignores its value.
            os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
