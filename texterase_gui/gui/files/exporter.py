"""Exporting the current photo to a new file, to the clipboard, or over its source file."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QFile, QObject, QStandardPaths
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from texterase_gui.constants import EXPORT_FORMAT_SUFFIXES
from texterase_gui.detection.ocr.results import Suggestion
from texterase_gui.documents.document import Document
from texterase_gui.documents.search import SearchCriteria
from texterase_gui.documents.snapshot import DocumentSnapshot
from texterase_gui.documents.state import DocumentState
from texterase_gui.exporting import writer
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.dialogs import ask_question, format_count, show_message
from texterase_gui.gui.common.job_queue import Job
from texterase_gui.gui.common.qimage import convert_to_qimage
from texterase_gui.gui.files.export_dialog import ExportDialog
from texterase_gui.paths import is_sample_path
from texterase_gui.photo.formats import ExportOptions, get_format_from_suffix
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.writing import choose_default_format


class Exporter(QObject):
    """Every export first erases the document's pending marks."""

    def __init__(self, window: QWidget, controller: EditorController) -> None:
        super().__init__(window)
        self._window = window
        self._controller = controller
        self._jobs: list[Job] = []

    @property
    def is_busy(self) -> bool:
        self._jobs = [job for job in self._jobs if job in self._controller.work_queue.jobs and not job.is_cancelled]
        return bool(self._jobs)

    @property
    def can_save_back(self) -> bool:
        path = self._controller.document.path
        return path is not None and get_format_from_suffix(path) is not None and not is_sample_path(path)

    def export_current(self) -> None:
        document = self._controller.document
        photo, suggestions = document.photo, document.suggestions
        assert photo is not None
        checkbox_text = f"Also erase {format_count(len(suggestions), 'suggestion')} that you have not answered"
        dialog = ExportDialog(
            self._window,
            photo,
            _get_default_output_path(photo),
            _format_warning(document),
            checkbox_text if suggestions else "",
        )
        dialog.erase_suggestions_checkbox.setChecked(True)
        if dialog.exec():
            accepted_suggestions = suggestions if dialog.erase_suggestions_checkbox.isChecked() else []
            snapshot = self.create_snapshot(document, accepted_suggestions)
            self._submit_file_export(document, snapshot, dialog.destination, dialog.options)
        dialog.deleteLater()

    def copy_to_clipboard(self) -> None:
        document = self._controller.document
        accepted_suggestions = self._confirm_export(document, "Copy") if document.suggestions else []
        if accepted_suggestions is None:
            return
        snapshot = self.create_snapshot(document, accepted_suggestions)

        def render_image(job: Job) -> QImage:
            photo = snapshot.compute_result(job.report_progress).photo
            return convert_to_qimage(photo.samples, photo.profile)

        def set_clipboard_image(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._controller.status_message.emit("Copied the result.")

        self.submit_job(render_image, set_clipboard_image)

    def save_back(self) -> None:
        document = self._controller.document
        accepted_suggestions = self._confirm_export(document, "Replace", _format_save_back_question(document))
        if accepted_suggestions is None:
            return
        snapshot = self.create_snapshot(document, accepted_suggestions)
        notes: list[str] = []

        def replace_source_file(job: Job) -> Path | None:
            result = snapshot.compute_result(job.report_progress)
            snapshot.check_file_unchanged()
            return writer.save_back(result, move_to_trash, job.report_progress, notes.append)

        def handle_success(backup_path: Path | None) -> None:
            self._controller.record_save_back(document, snapshot.state)
            if backup_path:
                location = f"The trash is not available, so the unerased original is kept as {backup_path}."
                notes.insert(0, location)
            else:
                location = "The original is in the trash."
            self._controller.status_message.emit(f"Saved {document}. {location}")
            self._show_notes(f"Saved {document}.", notes)

        self.submit_job(replace_source_file, handle_success)

    def create_snapshot(
        self,
        document: Document,
        accepted_suggestions: Iterable[Suggestion],
        pending_criteria: SearchCriteria | None = None,
    ) -> DocumentSnapshot:
        """Accept `accepted_suggestions`, erase the pending marks, and return the input of an export job."""
        self._controller.prepare_export(document, accepted_suggestions)
        return DocumentSnapshot.from_document(document, pending_criteria)

    def submit_job[T](self, work: Callable[[Job], T], on_success: Callable[[T], None]) -> None:
        controller = self._controller
        self._jobs.append(controller.work_queue.submit(work, on_success, controller.error_message.emit, "Exporting"))

    def finish_export(self, document: Document, exported_state: DocumentState, message: str) -> None:
        self._controller.record_export(document, exported_state)
        self._controller.status_message.emit(message)

    def _submit_file_export(
        self, document: Document, snapshot: DocumentSnapshot, path: Path, options: ExportOptions
    ) -> None:
        notes: list[str] = []

        def write_file(job: Job) -> None:
            result = snapshot.compute_result(job.report_progress)
            # `ExportDialog` has already asked before replacing an existing file.
            writer.write_result(
                result, path, options, overwrite=True, progress=job.report_progress, notify=notes.append
            )

        def handle_success(_: None) -> None:
            self.finish_export(document, snapshot.state, f"Exported {path}")
            self._show_notes(f"Exported {path}", notes)

        self.submit_job(write_file, handle_success)

    def _show_notes(self, headline: str, notes: list[str]) -> None:
        if notes:
            show_message(self._window, headline, "\n\n".join(notes))

    def _confirm_export(self, document: Document, verb: str, question: str = "") -> list[Suggestion] | None:
        """Ask `question`. Return the unresolved suggestions that the user chose to erase, or None on Cancel."""
        suggestions = document.suggestions
        answers = [f"Erase them and {verb.lower()}", f"{verb} without erasing them"] if suggestions else [verb]
        detail = f"Not yet answered: {format_count(len(suggestions), 'suggestion')}." if suggestions else ""
        answer = ask_question(self._window, question, detail, *answers)
        if answer is None:
            return None
        return suggestions if answer == answers[0] else []


def move_to_trash(path: Path) -> Path | None:
    """Return the path of the file in the system's trash, or None if it was not moved."""
    file = QFile(path)
    return Path(file.fileName()) if file.moveToTrash() and file.fileName() else None


def _format_save_back_question(document: Document) -> str:
    assert document.photo is not None
    paragraphs = [f"Replace {document} with the erased photo?"]
    if lost_content := document.photo.irreplaceable_content:
        paragraphs.append(f"The new file will lose: {', '.join(lost_content)}. To keep them, cancel and use Export.")
    paragraphs.append(
        "The original goes to the trash or, on a drive without one, stays in its folder under another name. "
        "Its text can still be read there. GPS and captions are kept."
    )
    return "\n\n".join(paragraphs)


def _get_default_output_path(photo: Photo) -> Path:
    """Return STEM-erased.SUFFIX next to the source, or in the Pictures directory for a pasted image or the sample."""
    source_path = photo.path or Path("pasted")
    if photo.path is None or is_sample_path(source_path):
        pictures_directory = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation)
        source_path = Path(pictures_directory, source_path.name)
    suffix = source_path.suffix
    if not get_format_from_suffix(source_path):
        suffix = EXPORT_FORMAT_SUFFIXES[choose_default_format(photo)][0]
    return source_path.absolute().with_name(f"{source_path.stem}-erased{suffix}")


def _format_warning(document: Document) -> str:
    warning = "" if document.state.marks or document.suggestions else "Nothing is marked, so nothing will be erased. "
    if not document.is_scanned and not document.error:
        warning += "The scan for phone numbers has not finished."
    return warning
