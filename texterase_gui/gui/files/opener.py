"""Opening photos from file dialogs, drag and drop, the clipboard, the recent list and command-line arguments."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from texterase_gui.constants import READABLE_SUFFIXES
from texterase_gui.documents.document import Document
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.dialogs import ask_question, format_count, format_list
from texterase_gui.gui.common.preferences import Preferences
from texterase_gui.gui.common.qimage import convert_to_photo
from texterase_gui.paths import get_sample_path
from texterase_gui.utils.file_discovery import discover_photos


class Opener(QObject):
    def __init__(
        self,
        window: QWidget,
        controller: EditorController,
        preferences: Preferences,
        finish_gesture: Callable[[], None],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._controller = controller
        self._preferences = preferences
        self._finish_gesture = finish_gesture

    def open_paths(self, paths: Sequence[Path], *, may_be_accidental: bool = False) -> None:
        """Replace the open documents with the photos at `paths`, which may be files or directories."""
        listing = discover_photos(paths)
        if listing.photos and self._confirm_close_documents(may_be_accidental=may_be_accidental):
            self._controller.open_documents(Document(path) for path in listing.photos)
            if paths[0].exists():
                self._preferences.add_recent_path(paths[0])
            if skipped_names := [path.name for path in listing.skipped_directories]:
                self._controller.status_message.emit(f"Subfolders were not opened: {', '.join(skipped_names)}")
        if listing.errors:
            self._controller.error_message.emit("\n".join(map(str, listing.errors)))

    def open_sample(self) -> None:
        self.open_paths([get_sample_path()])

    def choose_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in READABLE_SUFFIXES)
        file_names, _ = QFileDialog.getOpenFileNames(
            self._window,
            "Open photos",
            self._get_last_directory(),
            f"Photos ({patterns});;All files (*)",
            options=QFileDialog.Option.HideNameFilterDetails,
        )
        self.open_paths([Path(file_name) for file_name in file_names])

    def choose_directory(self) -> None:
        title = "Open a folder of photos"
        if directory := QFileDialog.getExistingDirectory(self._window, title, self._get_last_directory()):
            self.open_paths([Path(directory)])

    def paste_from_clipboard(self) -> None:
        mime_data = QGuiApplication.clipboard().mimeData()
        if self.can_open_mime_data(mime_data):
            self.open_mime_data(mime_data)
        else:
            self._controller.status_message.emit("The clipboard holds no picture.")

    def can_open_mime_data(self, mime_data: QMimeData | None) -> bool:
        return mime_data is not None and (mime_data.hasImage() or any(url.isLocalFile() for url in mime_data.urls()))

    def open_mime_data(self, mime_data: QMimeData) -> None:
        """Open the local files in `mime_data` or, if there are none, its image."""
        if paths := [Path(url.toLocalFile()) for url in mime_data.urls() if url.isLocalFile()]:
            self.open_paths(paths, may_be_accidental=True)
        elif (image := QImage(mime_data.imageData())).isNull():
            self._controller.error_message.emit("The picture on the clipboard could not be read.")
        elif self._confirm_close_documents(may_be_accidental=True):
            self._controller.open_documents([Document(None, convert_to_photo(image))])

    def populate_recent_menu(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._preferences.recent:
            menu.addAction(path.replace("&", "&&"), partial(self._open_recent_path, path))
        if not self._preferences.recent:
            menu.addAction("Nothing yet").setEnabled(False)

    def _open_recent_path(self, path: str, checked: bool = False) -> None:
        self.open_paths([Path(path)])

    def _get_last_directory(self) -> str:
        return str(Path(self._preferences.recent[0]).parent) if self._preferences.recent else ""

    def _confirm_close_documents(self, *, may_be_accidental: bool) -> bool:
        """Return whether the open documents may be closed. Always asks if marks would be lost.

        If `may_be_accidental` (a paste or a drop), also asks before closing several photos or an edited one.
        """
        self._finish_gesture()
        controller = self._controller
        documents = controller.collection.documents
        unsaved_names = [
            str(document)
            for document in documents
            if document.has_unexported_work and not controller.is_persisted(document)
        ]
        if unsaved_names:
            headline = format_list("Marks that are not exported or saved", unsaved_names)
            return bool(ask_question(self._window, headline, "", "Discard them", is_destructive=True))
        is_edited = any(document.state.marks or document.can_undo or document.can_redo for document in documents)
        if may_be_accidental and (len(documents) > 1 or is_edited):
            subject = f"this shoot of {format_count(len(documents), 'photo')}" if documents[1:] else str(documents[0])
            headline, detail = f"Close {subject} and open the new picture?", "The undo history will be lost."
            return bool(ask_question(self._window, headline, detail, "Close and open", is_destructive=True))
        return True
