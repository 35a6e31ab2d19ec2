"""Exporting all open documents to one directory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from PySide6.QtWidgets import QWidget

from texterase_gui.documents.document import Document
from texterase_gui.documents.snapshot import DocumentSnapshot
from texterase_gui.documents.state import DocumentState
from texterase_gui.errors import TexteraseError
from texterase_gui.exporting.output_paths import OutputPaths
from texterase_gui.exporting.writer import write_result
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.dialogs import ask_question, format_count, format_list, show_message
from texterase_gui.gui.common.job_queue import Job
from texterase_gui.gui.files.export_dialog import ExportDialog
from texterase_gui.gui.files.exporter import Exporter
from texterase_gui.photo.formats import ExportOptions
from texterase_gui.utils.concurrency import map_batch

_KEEP_ANSWER = "Keep them"
_REPLACE_ANSWER = "Replace them"


class _BatchSettings(NamedTuple):
    output_directory: Path
    options: ExportOptions
    include_unreviewed: bool


@dataclass
class _BatchReport:
    errors: list[str]
    unreviewed_documents: list[Document]
    written_paths: list[Path] = field(default_factory=list)
    metadata_notes: list[str] = field(default_factory=list)

    @classmethod
    def from_documents(cls, documents: Sequence[Document]) -> Self:
        unreviewed_documents = [
            document
            for document in documents
            if not document.error and (document.suggestions or not document.state.is_reviewed)
        ]
        return cls([document.error for document in documents if document.error], unreviewed_documents)

    def format_details(self, unreviewed_heading: str, max_items: int) -> str:
        sections = (
            format_list("Failed", self.errors, max_items),
            format_list(unreviewed_heading, list(map(str, self.unreviewed_documents)), max_items),
            format_list("Metadata changed", self.metadata_notes, max_items),
        )
        return "\n".join(filter(None, sections))


def export_all(window: QWidget, controller: EditorController, exporter: Exporter) -> None:
    documents = controller.collection.documents
    for document in documents:
        controller.restore_saved_marks(document)
    source_paths = [document.path for document in documents if document.path]
    settings = _ask_batch_settings(window, source_paths, _BatchReport.from_documents(documents))
    if settings is None:
        return
    # Scanning continued while the dialog was open and may have added suggestions, so the report is built again.
    report = _BatchReport.from_documents(documents)
    skipped_documents = set(() if settings.include_unreviewed else report.unreviewed_documents)
    included_documents = [
        document for document in documents if not document.error and document not in skipped_documents
    ]
    output_paths = OutputPaths(settings.output_directory, source_paths, settings.options.format)
    overwrite = _ask_overwrite(window, included_documents, output_paths)
    if overwrite is None:
        return
    snapshots = _create_snapshots(controller, exporter, included_documents)
    exporter.submit_job(
        partial(_write_snapshots, controller, exporter, snapshots, output_paths, settings.options, overwrite, report),
        lambda _: _show_report(window, report, settings),
    )


def _ask_batch_settings(window: QWidget, source_paths: list[Path], report: _BatchReport) -> _BatchSettings | None:
    """Return None if the user cancels, or chooses a directory that contains one of `source_paths`."""
    dialog = ExportDialog(
        window,
        None,
        source_paths[0].absolute().parent / "erased",
        report.format_details("Not reviewed", max_items=5),
        "Export the unreviewed photos too, erasing every suggestion" if report.unreviewed_documents else "",
    )
    is_accepted = dialog.exec()
    settings = _BatchSettings(dialog.destination, dialog.options, dialog.erase_suggestions_checkbox.isChecked())
    dialog.deleteLater()
    if not is_accepted:
        return None
    if settings.output_directory.resolve() in {path.parent.resolve() for path in source_paths}:
        show_message(window, "That folder holds the originals.", "Choose another one, so that none is replaced.")
        return None
    return settings


def _ask_overwrite(window: QWidget, documents: list[Document], output_paths: OutputPaths) -> bool | None:
    """Return whether to overwrite existing output files, or None if the user cancels. Asks only if any exist."""
    existing_names = [
        path.name
        for document in documents
        if document.path
        for path in output_paths.get_candidate_paths(document.path)
        if path.exists()
    ]
    if not existing_names:
        return False
    headline = format_list("Already in that folder", existing_names)
    answer = ask_question(window, headline, "", _KEEP_ANSWER, _REPLACE_ANSWER)
    return None if answer is None else answer == _REPLACE_ANSWER


def _create_snapshots(
    controller: EditorController, exporter: Exporter, documents: list[Document]
) -> dict[Document, DocumentSnapshot]:
    """Accept every suggestion. A document whose scan is unfinished is scanned by the export job."""
    criteria = controller.collection.search_criteria._replace(suggestion_settings=controller.private_erase_settings)
    return {
        document: exporter.create_snapshot(document, document.suggestions, None if document.is_scanned else criteria)
        for document in documents
    }


def _write_snapshots(
    controller: EditorController,
    exporter: Exporter,
    snapshots: Mapping[Document, DocumentSnapshot],
    output_paths: OutputPaths,
    options: ExportOptions,
    overwrite: bool,
    report: _BatchReport,
    job: Job,
) -> None:
    """Runs on the worker thread, and adds each document's output path or error to `report`."""

    def check_cancelled(_: float) -> None:
        job.report_progress(job.progress)  # the progress bar counts whole photos

    def write_document(document: Document) -> tuple[Path, DocumentState]:
        initial_snapshot = snapshots[document]
        snapshot = initial_snapshot.apply_pending_criteria(check_cancelled)
        job.post_callback(controller.apply_export_scan, document, initial_snapshot.state, snapshot)
        result = snapshot.compute_result(check_cancelled)
        output_path = output_paths.get_output_path(result.source)
        notes: list[str] = []
        write_result(result, output_path, options, overwrite, check_cancelled, notify=notes.append)
        report.metadata_notes.extend([f"{document}: {note}" for note in notes])
        return output_path, snapshot.state

    for finished_count, (document, outcome) in enumerate(map_batch(write_document, snapshots), 1):
        if isinstance(outcome, TexteraseError):
            report.errors.append(str(outcome))
            if document in report.unreviewed_documents:  # it must not be listed as exported
                report.unreviewed_documents.remove(document)
        else:
            output_path, exported_state = outcome
            report.written_paths.append(output_path)
            job.post_callback(exporter.finish_export, document, exported_state, f"Exported {document}")
        job.report_progress(finished_count / len(snapshots))


def _show_report(window: QWidget, report: _BatchReport, settings: _BatchSettings) -> None:
    headline = f"Exported {format_count(len(report.written_paths), 'photo')} to {settings.output_directory}"
    unreviewed_heading = "Exported without review" if settings.include_unreviewed else "Not reviewed, and left out"
    show_message(window, headline, report.format_details(unreviewed_heading, max_items=12))
