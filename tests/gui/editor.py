"""A test driver that controls the real main window with mouse and key events."""

import threading
import time
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from texterase_gui.detection.api import scan_in_passes
from texterase_gui.detection.ocr.results import Scan, TextLine
from texterase_gui.documents.marks_store import MarksStore
from texterase_gui.erasing import pipeline
from texterase_gui.erasing.patch import render_patches
from texterase_gui.gui.common.qimage import convert_to_photo
from texterase_gui.gui.common.theme import apply_theme
from texterase_gui.gui.main_window import MainWindow
from texterase_gui.gui.workers import scan_worker

from ..scenes import BACKGROUND_COLOR, compute_max_abs_error

LEFT_BUTTON = Qt.MouseButton.LeftButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier
TEXT_BOX_CORNERS = (85, 75), (315, 117)  # a box around the text drawn by `save_sign_photo`
_DIALOG_POLL_MS = 5
EMPTY_SCAN = Scan(())
# A scan result for `save_sign_photo`, for tests that need a suggestion without the cost of OCR.
PHONE_SCAN = Scan(
    (
        TextLine(
            top=np.array([(85.0, 75), (315, 75)]),
            bottom=np.array([(85.0, 117), (315, 117)]),
            text="555-0142",
            character_extents=tuple((index / 8, (index + 1) / 8) for index in range(8)),
            confidence=1,
        ),
    )
)


class EditorDriver:
    """All points are `(x, y)` in photo coordinates."""

    def __init__(self, application, monkeypatch, marks_directory, paths, enable_scan, stub_scan):
        self._monkeypatch = monkeypatch
        monkeypatch.setattr(scan_worker, "scan_in_passes", scan_in_passes if enable_scan else lambda *_: [stub_scan])
        if not application.styleSheet():
            apply_theme(application)
        self.window = MainWindow(MarksStore(marks_directory))
        self.controller, self.canvas = self.window.controller, self.window.canvas
        self.window.resize(1300, 760)
        self.window.show()
        self.window.opener.open_paths(paths)
        self.wait_until_idle()

    def dispose(self):
        self.window.shut_down()
        self.pop_messages()
        self.window.hide()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @property
    def marks(self):
        return self.controller.document.state.marks

    @property
    def preview(self):
        document = self.controller.document
        return render_patches(document.photo, document.patches, document.photo.rect)

    @property
    def is_erased(self):
        return compute_max_abs_error(self.preview, BACKGROUND_COLOR) <= 8

    def wait_until(self, predicate, timeout=90):
        deadline = time.monotonic() + timeout
        QApplication.processEvents()
        while not predicate():
            assert time.monotonic() < deadline, f"predicate was still false after timeout={timeout} s"
            time.sleep(0.002)
            QApplication.processEvents()

    def wait_until_idle(self):
        controller, window = self.controller, self.window
        queues = controller.work_queue, window.load_worker.queue, window.scan_worker.queue, controller.save_queue
        self.wait_until(lambda: not any(queue.jobs for queue in queues))

    def press_keys(self, keys):
        """Send each of the space-separated key sequences in `keys` to the focused widget."""
        for key in keys.split():
            if not self.window.isActiveWindow():
                self.window.activateWindow()
                self.wait_until(self.window.isActiveWindow)
            QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(key))

    def map_to_canvas(self, point, pane_index=-1):
        return self.canvas.viewport.get_transform(self.canvas.panes[pane_index]).map(QPointF(*point)).toPoint()

    def click(self, *points, modifiers=NO_MODIFIER, button=LEFT_BUTTON):
        for point in points:
            QTest.mouseMove(self.canvas, self.map_to_canvas(point))
            QTest.mouseClick(self.canvas, button, modifiers, self.map_to_canvas(point))

    def double_click(self, point):
        self.click(point)
        QTest.mouseDClick(self.canvas, LEFT_BUTTON, NO_MODIFIER, self.map_to_canvas(point))
        QTest.mouseRelease(self.canvas, LEFT_BUTTON, NO_MODIFIER, self.map_to_canvas(point))

    def drag(self, *points, modifiers=NO_MODIFIER):
        positions = [self.map_to_canvas(point) for point in points]
        QTest.mousePress(self.canvas, LEFT_BUTTON, modifiers, positions[0])
        for position in positions[1:]:
            QTest.mouseMove(self.canvas, position)
        QTest.mouseRelease(self.canvas, LEFT_BUTTON, modifiers, positions[-1])

    def erase_text(self):
        self.press_keys("M")
        self.drag(*TEXT_BOX_CORNERS)
        self.press_keys("Return")
        self.wait_until_idle()

    def export_all_including_unreviewed(self):
        def include_unreviewed(dialog):
            dialog.erase_suggestions_checkbox.setChecked(True)
            dialog.accept()

        self.queue_dialog_responses(include_unreviewed)
        self.press_keys("Ctrl+Shift+E")
        self.wait_until_idle()

    def grab_region(self, left, top, right, bottom, pane_index=-1):
        """Return the pixels that the canvas displays for a rectangle of the photo."""
        start, end = self.map_to_canvas((left, top), pane_index), self.map_to_canvas((right, bottom), pane_index)
        pixels = convert_to_photo(self.canvas.grab().toImage()).pixels
        return np.array(pixels[start.y() : end.y(), start.x() : end.x()])

    def queue_dialog_responses(self, response, *remaining_responses):
        """Queue one response per upcoming modal dialog: a button's text, or a function that takes the dialog."""

        def respond_to_dialog():
            if (dialog := QApplication.activeModalWidget()) is None:
                QTimer.singleShot(_DIALOG_POLL_MS, respond_to_dialog)
                return
            if remaining_responses:
                self.queue_dialog_responses(*remaining_responses)
            if callable(response):
                response(dialog)
            else:
                button = next(button for button in dialog.buttons() if button.text().replace("&", "") == response)
                QTest.mouseClick(button, LEFT_BUTTON)

        QTimer.singleShot(_DIALOG_POLL_MS, respond_to_dialog)

    def export_to(self, path, keys="Ctrl+E"):
        def enter_destination(dialog):
            dialog.destination_edit.selectAll()
            QTest.keyClicks(dialog.destination_edit, str(path))
            QTest.keyClick(dialog.destination_edit, Qt.Key.Key_Return)

        self.queue_dialog_responses(enter_destination)
        self.press_keys(keys)
        self.wait_until_idle()
        return path

    def pop_messages(self):
        """Close the visible message boxes and return their text."""
        message_boxes = [box for box in self.window.findChildren(QMessageBox) if box.isVisible()]
        assert all(box.textFormat() is Qt.TextFormat.PlainText for box in message_boxes)
        text = "\n".join(box.text() for box in message_boxes)
        for box in message_boxes:
            box.close()
        return text

    @contextmanager
    def block_erasing(self):
        """Block every erase job at 50% progress until the context exits. A blocked job can be cancelled."""
        release_event, erase_tasks = threading.Event(), pipeline.erase_tasks

        def erase_after_release(photo, tasks, progress, *args, **kwargs):
            while not release_event.wait(0.005):
                progress(0.5)
            yield from erase_tasks(photo, tasks, progress, *args, **kwargs)

        self._monkeypatch.setattr(pipeline, "erase_tasks", erase_after_release)
        try:
            yield
        finally:
            release_event.set()
