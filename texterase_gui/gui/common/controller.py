"""The editor's controller: the open documents, the selection, and every operation that modifies a document."""

from collections.abc import Collection, Iterable
from copy import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from texterase_gui.detection.ocr.results import Scan, Suggestion
from texterase_gui.documents.collection import DocumentCollection
from texterase_gui.documents.coverage import dismiss_suggestion
from texterase_gui.documents.document import Document
from texterase_gui.documents.marks_store import FileStamp, MarksStore, get_file_stamp
from texterase_gui.documents.search import ScanMatches, SearchCriteria, TextSearch, add_search_marks, find_scan_matches
from texterase_gui.documents.settings_summary import SettingsSummary, summarize_settings
from texterase_gui.documents.snapshot import DocumentSnapshot
from texterase_gui.documents.state import DocumentState, MarkEntry
from texterase_gui.erasing.api import is_mark_on_photo
from texterase_gui.erasing.mask.tasks import EraseTask
from texterase_gui.erasing.patch import Patch
from texterase_gui.errors import TexteraseError
from texterase_gui.gui.common.job_queue import JobQueue
from texterase_gui.marks.erase_settings import EraseSettings
from texterase_gui.marks.mark import Mark
from texterase_gui.photo.photo import Photo


class EditorController(QObject):
    """The only writer of documents. Views and workers read them, and call these methods on the GUI thread."""

    collection_opened = Signal()
    current_changed = Signal()  # `current_document` is another document, or its file was replaced
    document_changed = Signal(object)  # the state, patches, suggestions or status of that document
    selection_changed = Signal()
    status_message = Signal(str)
    error_message = Signal(str)

    def __init__(self, parent: QObject, store: MarksStore, kinds: Iterable[str], erase_settings: EraseSettings) -> None:
        super().__init__(parent)
        self.collection = DocumentCollection((), tuple(kinds))
        self.current_index = 0
        self.erase_settings = erase_settings  # for new marks
        self.selected_index: int | None = None
        self.highlighted_suggestion: Suggestion | None = None
        self.work_queue = JobQueue(self)  # erase and export jobs
        self.save_queue = JobQueue(self)
        self._store = store
        self._unsaved_documents: set[Document] = set()

    def shut_down(self) -> None:
        """Cancel the erase and export jobs, and wait until the marks are saved."""
        self.work_queue.cancel_all()
        self.work_queue.shut_down()
        self.save_queue.shut_down()

    # Queries

    @property
    def current_document(self) -> Document | None:
        return self.document if self.collection.documents else None

    @property
    def document(self) -> Document:
        """`current_document`, for callers that run only while a document is open."""
        return self.collection.documents[self.current_index]

    @property
    def is_ready(self) -> bool:
        """Whether the current document's photo is loaded."""
        return self.current_document is not None and self.current_document.photo is not None

    @property
    def selected_mark(self) -> Mark | None:
        return None if self.selected_index is None else self.document.state.marks[self.selected_index]

    @property
    def settings_summary(self) -> SettingsSummary:
        return summarize_settings(
            self.current_document, self.selected_mark, self.erase_settings, self.private_erase_settings
        )

    @property
    def private_erase_settings(self) -> EraseSettings:
        """`erase_settings` with `private` in place of `detail`, for suggestions and search matches (both sensitive)."""
        settings = self.erase_settings
        return replace(settings, finish="private") if settings.finish == "detail" else settings

    def is_persisted(self, document: Document) -> bool:
        """Whether the marks of `document` would be restored if it were closed now."""
        return document.path is not None and document not in self._unsaved_documents

    # Navigation and selection

    def open_documents(self, documents: Iterable[Document]) -> None:
        self.collection = DocumentCollection(tuple(documents), self.collection.kinds)
        self.current_index = 0
        self.selected_index = self.highlighted_suggestion = None
        self.collection_opened.emit()
        self.set_current_index(0)

    def set_current_index(self, index: int) -> None:
        """Make the document at `index` current. An index out of range is ignored."""
        if 0 <= index < len(self.collection.documents):
            self.current_index, self.highlighted_suggestion = index, None
            # The `detail` finish, chosen for one photo's caption, must not apply to sensitive text in the next photo.
            self.erase_settings = self.private_erase_settings
            self.select_mark(None)
            self.current_changed.emit()

    def select_mark(self, index: int | None) -> None:
        self.selected_index = index
        self.selection_changed.emit()

    def highlight_suggestion(self, suggestion: Suggestion | None) -> None:
        self.highlighted_suggestion = suggestion
        self.selection_changed.emit()

    # Editing marks

    def commit_state(self, state: DocumentState, document: Document | None = None) -> None:
        """Add `state` as one undo step to `document`, which defaults to the current document."""
        document = document or self.document
        if len(state.entries) < len(document.state.entries):
            self._clear_selection_in(document)
        document.push_state(state)
        self._save_and_notify(document)

    def step_history(self, direction: int) -> None:
        """Undo if `direction` is -1, and redo if it is 1."""
        self.select_mark(None)
        self.document.step_history(direction)
        self._save_and_notify(self.document)

    def add_marks(self, marks: Iterable[Mark]) -> None:
        """Add those of `marks` that overlap the current photo."""
        photo = self.document.photo
        assert photo is not None
        self.commit_state(self.document.state.add_marks(mark for mark in marks if is_mark_on_photo(photo, mark)))

    def replace_selected_mark(self, mark: Mark | None) -> None:
        """Replace the selected mark, or delete it if `mark` is None. A `mark` outside the photo is ignored."""
        photo = self.document.photo
        if photo and self.selected_index is not None and (mark is None or is_mark_on_photo(photo, mark)):
            self.commit_state(self.document.state.replace_mark(self.selected_index, mark))

    def update_erase_settings(self, **changes: Any) -> None:
        """Apply `changes` to the selected mark or, without a selection, to new marks and pending marks."""
        if (mark := self.selected_mark) and not mark.subtract:
            self.replace_selected_mark(replace(mark, **changes))
            return
        self.erase_settings = replace(self.erase_settings, **changes)
        if self.is_ready:
            self.commit_state(self.document.state.map_entries(lambda entry: _update_pending_entry(entry, changes)))
            if changes.get("finish") == "detail" and self.settings_summary.get_active_values("finish") != {"detail"}:
                self.status_message.emit("Detail was not applied to accepted suggestions or search matches.")
        self.selection_changed.emit()

    def increment_fill_attempt(self, marks: Collection[Mark]) -> None:
        """Increment `attempt` on `marks`, which makes them erase again with another fill."""

        def update_entry(entry: MarkEntry) -> MarkEntry:
            mark = entry.mark
            return entry._replace(mark=replace(mark, attempt=mark.attempt + 1)) if mark in marks else entry

        self.commit_state(self.document.state.map_entries(update_entry))

    # Suggestions and searches

    def resolve_suggestion(self, suggestion: Suggestion, accept: bool) -> None:
        self.highlighted_suggestion = None
        if accept:
            self.commit_state(self._build_accepted_state(self.document, [suggestion]))
        else:
            self.commit_state(dismiss_suggestion(self.document.state, suggestion.mark))

    def accept_all_and_erase(self) -> None:
        document = self.document
        self.commit_state(self._build_accepted_state(document, document.suggestions).request_erase())

    def set_detection_kinds(self, kinds: Iterable[str]) -> None:
        self.collection = replace(self.collection, kinds=tuple(kinds))
        criteria = SearchCriteria(self.collection.kinds)
        for document in self.collection.documents:
            document.all_suggestions = find_scan_matches(document.scan, criteria).suggestions if document.scan else ()
        if self.current_document:
            self.document_changed.emit(self.current_document)

    def mark_search_matches(self, text: str) -> list[Document]:
        """Mark `text` in the scanned documents now, and in the others once scanned. Return the changed documents."""
        search = TextSearch(text, self.private_erase_settings)
        self.collection = replace(self.collection, searches=(*self.collection.searches, search))
        criteria = SearchCriteria(searches=(search,))
        changed_documents = [
            document
            for document in self.collection.documents
            if document.scan and _add_search_marks(document, find_scan_matches(document.scan, criteria))
        ]
        for document in changed_documents:
            self._save_and_notify(document)
        return changed_documents

    def apply_scan(self, document: Document, scan: Scan, size: tuple[int, int], file_stamp: FileStamp) -> None:
        """Store `scan`, which was computed from the file version with `size` and `file_stamp`."""
        if document.photo and document.path and document.file_stamp != file_stamp:
            return  # stale: the file changed and was reloaded during the scan
        self._update_file_version(document, size, file_stamp)
        matches = find_scan_matches(scan, self.collection.search_criteria)
        document.scan, document.all_suggestions = scan, matches.suggestions
        if _add_search_marks(document, matches):
            self._save_and_notify(document)
        else:
            self.document_changed.emit(document)

    # Erasing

    def request_erase(self) -> None:
        """Erase the current document's pending marks, and allow failed tasks to be retried."""
        for document in self.collection.documents:
            document.failed_tasks = []
        self.commit_state(self.document.state.request_erase())

    def add_and_erase_marks(self, document: Document, marks: Iterable[Mark]) -> None:
        """Add those of `marks` that `document` does not have yet, and erase all pending marks, as one undo step."""
        state = document.state
        self.commit_state(state.add_marks(state.exclude_existing_marks(marks)).request_erase(), document)

    def store_patch(self, document: Document, task: EraseTask, patch: Patch | None) -> None:
        document.store_patch(task, patch)
        self.document_changed.emit(document)

    def abort_erase(self, document: Document, *, has_failed: bool) -> None:
        """Make the marks without a patch pending again, after the erase job was cancelled or `has_failed`."""
        document.revert_unpatched_marks()
        if has_failed:  # an automatic retry of the remaining tasks would fail again
            document.failed_tasks = document.missing_tasks
        self._save_and_notify(document)

    # Loading

    def restore_saved_marks(self, document: Document) -> None:
        """Load the saved marks of `document`. Only the first call for a document has an effect."""
        if document.file_stamp is not None or document.path is None:
            return
        document.file_stamp = get_file_stamp(document.path)
        try:
            saved = self._store.load(document.path)
        except TexteraseError as error:
            saved, document.notice = None, str(error)
        if saved:
            document.restore_save_data(saved)

    def set_photo(self, document: Document, photo: Photo, file_stamp: FileStamp) -> None:
        """Store `photo`, which was decoded from the file version with `file_stamp`."""
        self._update_file_version(document, photo.size, file_stamp)
        document.photo, document.error = photo, None
        self.document_changed.emit(document)

    def unload_photo(self, document: Document) -> None:
        self._clear_selection_in(document)
        document.unload_pixels()
        self.document_changed.emit(document)

    def set_error(self, document: Document, error: str | None) -> None:
        """Record why loading or scanning `document` failed. Only a successful load clears the error."""
        document.error = error
        self.document_changed.emit(document)

    def pop_notice(self, document: Document) -> str:
        notice, document.notice = document.notice, ""
        return notice

    # Exporting

    def prepare_export(self, document: Document, accepted_suggestions: Iterable[Suggestion]) -> None:
        """Accept `accepted_suggestions` and erase all pending marks, as one undo step."""
        state = self._build_accepted_state(document, accepted_suggestions)
        if state.pending_count:
            state = state.request_erase()
        if state != document.state:
            self.commit_state(state, document)

    def apply_export_scan(self, document: Document, initial_state: DocumentState, snapshot: DocumentSnapshot) -> None:
        """Store the scan that an export job computed, and the marks that it added to `initial_state`."""
        if not (snapshot.scan and snapshot.photo and snapshot.file_stamp) or document.file_stamp != snapshot.file_stamp:
            return
        if document.state == initial_state:  # otherwise it was edited meanwhile, and the matches become suggestions
            self.commit_state(snapshot.state, document)
        self.apply_scan(document, snapshot.scan, snapshot.photo.size, snapshot.file_stamp)

    def record_export(self, document: Document, exported_state: DocumentState) -> None:
        document.exported_state = exported_state
        self._save_and_notify(document)

    def record_save_back(self, document: Document, saved_state: DocumentState) -> None:
        """Reset `document` after its file was replaced by the result of `saved_state`."""
        self._clear_selection_in(document)
        # The marks of `saved_state` are part of the new pixels, so only marks added during the export remain.
        saved_marks = saved_state.marks
        remaining_marks = [mark for mark in document.state.marks if mark not in saved_marks]
        empty_state = DocumentState(is_reviewed=True)
        document.reset_history(empty_state.add_marks(remaining_marks))
        document.invalidate_file_data()
        document.file_stamp = get_file_stamp(document.path)
        self.record_export(document, empty_state)
        self.current_changed.emit()

    # Private helpers

    def _clear_selection_in(self, document: Document) -> None:
        if document is self.current_document:
            self.select_mark(None)

    def _build_accepted_state(self, document: Document, suggestions: Iterable[Suggestion]) -> DocumentState:
        marks = [suggestion.mark for suggestion in suggestions]
        return document.state.accept_suggestions(marks, self.private_erase_settings)

    def _update_file_version(self, document: Document, size: tuple[int, int], file_stamp: FileStamp) -> None:
        """Record the `size` and `file_stamp` just read from disk, and reset `document` if its marks predate them."""
        self.restore_saved_marks(document)
        if document.path and (document.file_stamp != file_stamp or document.size not in {None, size}):
            document.invalidate_file_data()
            marks = document.state.marks
            if marks and document.size == size:
                document.notice = f"{document} has changed on disk since it was marked. Check the marks before erasing."
            elif marks:
                backup_path = self._store.back_up_file(document.path)
                document.notice = (
                    f"{document} has changed size since it was marked. Its marks were backed up as {backup_path}."
                )
                marks = ()
            document.reset_history(DocumentState().add_marks(marks))
        document.size, document.file_stamp = size, file_stamp

    def _save_and_notify(self, document: Document) -> None:
        """Save the marks of `document` in the background, and emit `document_changed`."""
        if self.selected_index is not None and self.selected_index >= len(document.state.entries):
            self._clear_selection_in(document)
        if path := document.path:
            store, save_data = self._store, document.save_data
            self.save_queue.submit(
                lambda _: store.save(path, save_data),
                on_success=lambda _: self._unsaved_documents.discard(document),
                on_error=lambda message: self._handle_save_error(document, path, message),
            )
        self.document_changed.emit(document)

    def _handle_save_error(self, document: Document, path: Path, message: str) -> None:
        if not self._unsaved_documents:
            self.error_message.emit(
                f"The marks for {path.name} could not be saved, so they will be lost when you quit.\n\n{message}"
            )
        self._unsaved_documents.add(document)


def _add_search_marks(document: Document, matches: ScanMatches) -> bool:
    """Add the new marks of the searches in `matches` as one undo step. Return whether the state changed."""
    initial_state = document.state
    document.push_state(add_search_marks(initial_state, matches))
    return document.state != initial_state


def _update_pending_entry(entry: MarkEntry, changes: dict[str, Any]) -> MarkEntry:
    """Apply `changes` to a pending entry. Only a mark labeled "text" takes `detail`: a phone number stays private."""
    if entry.is_erased or (changes.get("finish") == "detail" and entry.mark.label != "text"):
        return entry
    return entry._replace(mark=replace(entry.mark, **changes))
