"""Handling of uncaught exceptions: each is logged and shown in a dialog, and the editor keeps running."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

import platformdirs
from PySide6.QtWidgets import QMessageBox, QWidget

from texterase_gui.gui.common.dialogs import show_message

_DIALOG_OBJECT_NAME = "crash"


def create_excepthook(window: QWidget) -> Callable[[type[BaseException], BaseException, TracebackType | None], None]:
    """Return a `sys.excepthook` that shows at most one dialog at a time over `window`."""

    def handle_exception(error_type: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            window.close()
            return
        log_path = platformdirs.user_log_path("texterase", appauthor=False) / "errors.log"
        _log_exception(log_path, error_type, trace)
        if not any(dialog.objectName() == _DIALOG_OBJECT_NAME for dialog in window.findChildren(QMessageBox)):
            headline = f"An unexpected error occurred ({error_type.__name__}). Your marks are kept."
            show_message(window, headline, f"The details are in {log_path}").setObjectName(_DIALOG_OBJECT_NAME)

    return handle_exception


def _log_exception(log_path: Path, error_type: type[BaseException], trace: TracebackType | None) -> None:
    """Append the type and traceback to `log_path`. The message is omitted, because it may contain recognized text."""
    timestamp = datetime.now().isoformat(timespec="seconds")
    formatted_trace = "".join(traceback.format_tb(trace))
    with suppress(OSError):
        log_path.parent.mkdir(parents=True, exist_ok=True)
        with log_path.open("a", encoding="utf-8") as log_file:
            log_file.write(f"{timestamp} {error_type.__qualname__}\n{formatted_trace}\n")
