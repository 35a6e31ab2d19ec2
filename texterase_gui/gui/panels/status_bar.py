"""The status bar, with the tool hint or latest message, the job progress, and the photo's index, size and zoom."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QToolButton

from texterase_gui.gui.canvas.canvas import Canvas
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.widgets import create_label

_MESSAGE_TIMEOUT_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self, controller: EditorController, canvas: Canvas, cancel_action: QAction) -> None:
        super().__init__(sizeGripEnabled=False)
        self._controller = controller
        self._canvas = canvas
        self.message_label = create_label()
        self.message_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._photo_info_label = create_label(object_name="quiet")
        self.progress_bar = QProgressBar(maximum=100)
        self.progress_bar.setFixedSize(190, 16)
        self.progress_bar.setAccessibleName("Progress")
        self._cancel_button = QToolButton()
        self._cancel_button.setDefaultAction(cancel_action)
        self._cancel_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._message_timer = QTimer(self, singleShot=True, interval=_MESSAGE_TIMEOUT_MS)
        self.setFixedHeight(30)
        self.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.message_label, 1)
        for widget in self.progress_bar, self._cancel_button, self._photo_info_label:
            self.addPermanentWidget(widget)
        controller.status_message.connect(self._show_message)
        canvas.tool_changed.connect(self._message_timer.stop)
        for signal in (
            controller.work_queue.changed,
            controller.current_changed,
            canvas.view_changed,
            canvas.tool_changed,
            self._message_timer.timeout,
        ):
            signal.connect(self._update_widgets)
        self._update_widgets()

    def _update_widgets(self) -> None:
        if not self._message_timer.isActive():
            self.message_label.setText(self._canvas.tool.status_hint if self._canvas.tile_cache else "")
        self._update_progress()
        self._photo_info_label.setText(self._format_photo_info())

    def _update_progress(self) -> None:
        job = next((job for job in self._controller.work_queue.jobs if job.title and not job.is_cancelled), None)
        self.progress_bar.setVisible(job is not None)
        self._cancel_button.setVisible(job is not None)
        if job:
            self.progress_bar.setFormat(f"{job.title} %p%")
            self.progress_bar.setValue(round(job.progress * 100))

    def _format_photo_info(self) -> str:
        document_count = len(self._controller.collection.documents)
        fields = [f"{self._controller.current_index + 1} of {document_count}"] if document_count > 1 else []
        if tile_cache := self._canvas.tile_cache:
            width, height = tile_cache.photo.size
            fields += [f"{width} × {height}", f"{self._canvas.viewport.zoom:.0%}"]
        return "     ".join(fields)

    def _show_message(self, text: str) -> None:
        self.message_label.setText(" ".join(text.split()))
        self._message_timer.start()
