"""The editor's entry point."""

import ctypes
import gc
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImageReader
from PySide6.QtWidgets import QApplication

from texterase_gui.documents.marks_store import MarksStore
from texterase_gui.gui.common.job_queue import Job
from texterase_gui.gui.common.theme import apply_theme
from texterase_gui.gui.crash_handler import create_excepthook
from texterase_gui.gui.main_window import MainWindow

_MAX_PASTED_IMAGE_MIB = 1024
_WARM_UP_DELAY_MS = 200


def run_editor(paths: Sequence[Path]) -> int:
    """Block until the window closes, as a program that launches an external editor expects. Return the exit code."""
    application = QApplication(["texterase"])
    sys.excepthook = create_excepthook(start_editor(application, paths, MarksStore()))
    return application.exec()


def start_editor(application: QApplication, paths: Sequence[Path], store: MarksStore) -> MainWindow:
    application.setDesktopFileName("texterase")
    QImageReader.setAllocationLimit(_MAX_PASTED_IMAGE_MIB)
    apply_theme(application)
    window = MainWindow(store)
    window.show()
    window.opener.open_paths(paths)
    QTimer.singleShot(_WARM_UP_DELAY_MS, lambda: window.controller.work_queue.submit(_warm_up_engine))
    return window


def _warm_up_engine(job: Job) -> None:
    """Import torch and run one inference before the first erase request."""
    _preload_torch_library()
    gc.disable()  # the import allocates millions of objects, and a collection over them would block the GUI thread
    try:
        from texterase_gui.inference.loading import load_engine
    finally:
        gc.freeze()
        gc.enable()
    job.report_progress(0)
    load_engine("mtrnet").remove_text(np.zeros((64, 64, 3), np.float32), np.eye(64, dtype=bool))


def _preload_torch_library() -> None:
    """Load libtorch through ctypes, which releases the GIL. `import torch` would hold it for 0.3 s while loading."""
    if sys.platform == "linux" and (spec := find_spec("torch")) and spec.origin:
        ctypes.CDLL(None).dlopen(os.fsencode(Path(spec.origin).with_name("lib") / "libtorch_cpu.so"), os.RTLD_LAZY)
