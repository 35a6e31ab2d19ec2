"""Measures the latency of the real window. `texterase measure speed` runs this module in a subprocess."""

import math
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from texterase_gui.documents.marks_store import MarksStore
from texterase_gui.gui.application import start_editor
from texterase_gui.gui.canvas.canvas import Canvas
from texterase_gui.gui.main_window import MainWindow
from texterase_gui.marks.mark import Mark

_FRAME_INTERVAL_SECONDS = 1 / 60


def run_benchmark(photo_directory: Path, launch_time: float, text_left: float, text_top: float) -> None:
    """Print one line per measurement.

    `launch_time` is `time.time()` when the parent started this process. The second photo in `photo_directory` has a
    number at (`text_left`, `text_top`).
    """
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(photo_directory.parent / "settings"))
    application = QApplication(["texterase"])
    window = start_editor(application, [photo_directory], MarksStore(photo_directory.parent / "saved"))
    _report_startup(window, launch_time)
    _report_bulk_erase(window)
    _report_next_photo(window, text_left, text_top)
    window.shut_down()


def _report_startup(window: MainWindow, launch_time: float) -> None:
    window.resize(1366, 768)
    QTest.qWaitForWindowExposed(window)
    import_order = "after" if "torch" in sys.modules else "before"
    print(f"Editor, window on screen: {time.time() - launch_time:.2f} s, {import_order} importing torch")
    _wait_until(lambda: window.controller.is_ready)
    print(f"Editor, 45 MP photo on screen: {time.time() - launch_time:.2f} s")
    _report_frame_times(window.canvas, "while starting up")
    _wait_until(lambda: not window.controller.work_queue.jobs)


def _report_bulk_erase(window: MainWindow) -> None:
    _measure_action_ms(window, "erase")
    window.controller.add_marks(
        Mark.box(300 + 700 * (index % 10), 200 + 250 * (index // 10), 600, 120) for index in range(200)
    )
    window.action_registry["erase"].trigger()
    _report_frame_times(window.canvas, "while erasing 200 marks")
    _wait_until(lambda: not window.controller.work_queue.jobs)
    _reset_canvas(window)
    window.canvas.repaint()
    for action_name in "undo", "redo":
        print(f"Editor, {action_name} of that erase: {_measure_action_ms(window, action_name):.0f} ms")


def _report_next_photo(window: MainWindow, text_left: float, text_top: float) -> None:
    print(f"Editor, next photo: {_measure_action_ms(window, 'next_photo'):.0f} ms")
    _report_frame_times(window.canvas, "while scanning")
    _reset_canvas(window)
    window.controller.add_marks([Mark.box(text_left, text_top, 600, 120)])
    print(f"Editor, from Enter to a 600x120 repair on screen: {_measure_action_ms(window, 'erase'):.0f} ms")


def _report_frame_times(canvas: Canvas, scenario: str) -> None:
    """Zoom, pan and draw a stroke at up to 60 frames per second. A frame's time includes the queued events."""
    canvas.zoom_to_fit()
    steps: list[Callable[[], object]] = [lambda: canvas.set_zoom(canvas.viewport.zoom * 1.04)] * 60
    steps += [lambda: canvas.pan_by_offset(QPointF(14, 6))] * 60
    steps.append(lambda: QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=QPoint(200, 300)))
    stroke_points = [QPoint(200 + 7 * index, 300 + round(40 * math.sin(index / 5))) for index in range(60)]
    steps += [partial(QTest.mouseMove, canvas, point) for point in stroke_points]
    steps.append(lambda: QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=QPoint(620, 300)))
    frame_seconds = []
    for step in steps:
        start_time = time.perf_counter()
        step()
        QApplication.processEvents()
        frame_seconds.append(time.perf_counter() - start_time)
        time.sleep(max(0, _FRAME_INTERVAL_SECONDS - frame_seconds[-1]))
    fast_fraction, max_frame_ms = np.mean(np.less(frame_seconds, 0.016)), max(frame_seconds) * 1000
    print(f"Editor, frames on 45 MP {scenario}: {fast_fraction:.0%} under 16 ms, longest {max_frame_ms:.0f} ms")


def _reset_canvas(window: MainWindow) -> None:
    """Revert the stroke and the zoom of `_report_frame_times`."""
    window.action_registry["undo"].trigger()
    window.canvas.zoom_to_fit()


def _measure_action_ms(window: MainWindow, action_name: str) -> float:
    """Return the time from triggering the action until its result is painted."""
    start_time = time.perf_counter()
    window.action_registry[action_name].trigger()
    _wait_until(lambda: window.controller.is_ready and not window.controller.document.missing_tasks)
    window.canvas.repaint()
    return (time.perf_counter() - start_time) * 1000


def _wait_until(predicate: Callable[[], object]) -> None:
    while not predicate():
        time.sleep(0.002)
        QApplication.processEvents()


if __name__ == "__main__":
    run_benchmark(Path(sys.argv[1]), *map(float, sys.argv[2:]))
