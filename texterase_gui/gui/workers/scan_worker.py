"""Background scanning of all documents, starting at the current one. It pauses for erase and export jobs."""

from PySide6.QtCore import QObject

from texterase_gui.detection.api import scan_in_passes
from texterase_gui.detection.ocr.results import Scan
from texterase_gui.documents.document import Document
from texterase_gui.documents.marks_store import NO_FILE_STAMP, FileStamp, get_file_stamp
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.job_queue import Job, JobQueue
from texterase_gui.photo.reading import open_photo


class ScanWorker(QObject):
    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self.queue = JobQueue(self, yields_to=controller.work_queue)
        self._controller = controller
        self._active_document: Document | None = None
        controller.collection_opened.connect(self._cancel_scan)
        controller.current_changed.connect(self._prioritize_current_document)
        controller.document_changed.connect(self._schedule_next_scan)

    def _cancel_scan(self) -> None:
        self.queue.cancel_all()
        self._active_document = None

    def _prioritize_current_document(self) -> None:
        document = self._controller.document
        if self._active_document not in {None, document} and _is_scan_required(document):
            self._cancel_scan()
        self._schedule_next_scan()

    def _schedule_next_scan(self) -> None:
        if self._active_document is not None:
            return
        documents, index = self._controller.collection.documents, self._controller.current_index
        document = next(filter(_is_scan_required, documents[index:] + documents[:index]), None)
        if document is None:
            return
        if document is self._controller.current_document and document.photo is None:
            return  # `LoadWorker` is decoding it, and `document_changed` is emitted when that finishes
        self._submit_scan(document)

    def _submit_scan(self, document: Document) -> None:
        path, loaded_photo, loaded_stamp = document.path, document.photo, document.file_stamp or NO_FILE_STAMP

        def run_scan(job: Job) -> None:
            file_stamp = loaded_stamp if loaded_photo else get_file_stamp(path)
            photo = loaded_photo or open_photo(path or "")
            for scan in scan_in_passes(photo, job.report_progress):
                job.post_callback(apply_scan, scan, photo.size, file_stamp)

        def apply_scan(scan: Scan, size: tuple[int, int], file_stamp: FileStamp) -> None:
            try:
                self._controller.apply_scan(document, scan, size, file_stamp)
            except Exception:
                # An unscanned document without an error would be scanned again forever, ahead of the others.
                self._controller.set_error(document, f"{document}: An unexpected error stopped the scan.")
                raise

        def finish_scan(error: str | None) -> None:
            self._active_document = None
            self._controller.set_error(document, error or document.error)

        self._active_document = document
        self.queue.submit(run_scan, lambda _: finish_scan(None), finish_scan, photo_name=str(document))


def _is_scan_required(document: Document) -> bool:
    return not document.is_scanned and not document.error
