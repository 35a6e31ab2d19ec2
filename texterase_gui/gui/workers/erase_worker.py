"""Background computation of the patches that the documents' current states require."""

from copy import replace
from typing import NamedTuple

from PySide6.QtCore import QObject

from texterase_gui.api import find_all_text
from texterase_gui.documents.document import Document
from texterase_gui.erasing.mask.tasks import EraseTask
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.job_queue import Job
from texterase_gui.marks.mark import Mark
from texterase_gui.photo.photo import Photo


class _ActiveErase(NamedTuple):
    job: Job
    tasks: list[EraseTask]


class EraseWorker(QObject):
    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self._controller = controller
        self._active_erases: dict[Document, _ActiveErase] = {}
        controller.document_changed.connect(self._schedule_missing_tasks)

    def erase_pending_marks(self) -> None:
        self._controller.request_erase()

    def erase_all_text(self) -> None:
        """Erase the detected words with the finish and growth that the panel displays, or the default if mixed."""
        controller = self._controller
        document, summary = controller.document, controller.settings_summary
        values_by_field = {field: summary.get_active_values(field) for field in ("finish", "growth")}
        overrides = {field: values.pop() for field, values in values_by_field.items() if len(values) == 1}
        photo = document.photo
        assert photo is not None

        def erase_detected_marks(marks: list[Mark]) -> None:
            controller.add_and_erase_marks(document, [replace(mark, **overrides) for mark in marks])
            controller.status_message.emit(
                "Look the photo over: text can be missed."
                if marks
                else "No text was seen. That does not mean there is none."
            )

        controller.work_queue.submit(
            lambda job: find_all_text(photo, job.report_progress),
            on_success=erase_detected_marks,
            on_error=controller.error_message.emit,
            title="Looking for text",
        )

    def cancel_jobs(self) -> None:
        """Cancel all erase and export jobs. Marks without a patch become pending again."""
        self._controller.work_queue.cancel_all()
        for document in list(self._active_erases):
            self._abort_erase(document, has_failed=False)
        self._controller.status_message.emit("Cancelled.")

    def _schedule_missing_tasks(self, document: Document) -> None:
        photo = document.photo
        missing_tasks = document.missing_tasks if photo else []
        if document in self._active_erases:
            job, tasks = self._active_erases[document]
            if missing_tasks and missing_tasks == tasks[-len(missing_tasks) :] and not job.is_cancelled:
                return  # the job's remaining tasks are exactly `missing_tasks`
            job.cancel()
            del self._active_erases[document]
        if photo and missing_tasks and missing_tasks != document.failed_tasks:
            job = self._submit_tasks(document, photo, missing_tasks)
            self._active_erases[document] = _ActiveErase(job, missing_tasks)

    def _submit_tasks(self, document: Document, photo: Photo, tasks: list[EraseTask]) -> Job:
        def compute_patches(job: Job) -> None:
            from texterase_gui.erasing.pipeline import erase_tasks  # importing torch takes seconds

            # More threads would contend for the GIL, and the GUI thread would drop frames.
            patches = erase_tasks(photo, tasks, job.report_progress, thread_count=1)
            for task, patch in zip(tasks, patches, strict=True):
                job.post_callback(self._controller.store_patch, document, task, patch)

        def handle_error(message: str) -> None:
            self._abort_erase(document, has_failed=True)
            self._controller.error_message.emit(message)

        return self._controller.work_queue.submit(
            compute_patches, on_error=handle_error, title="Erasing", photo_name=str(document)
        )

    def _abort_erase(self, document: Document, *, has_failed: bool) -> None:
        self._active_erases.pop(document, None)
        self._controller.abort_erase(document, has_failed=has_failed)
