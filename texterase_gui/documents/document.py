"""One open photo, with its undo history, suggestions and cached patches."""

from copy import replace
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import override

from texterase_gui.detection.ocr.results import Scan, Suggestion
from texterase_gui.documents.coverage import find_unresolved_suggestions
from texterase_gui.documents.marks_store import NO_FILE_STAMP, FileStamp, SavedDocument
from texterase_gui.documents.state import DocumentState
from texterase_gui.erasing.mask.tasks import EraseTask, MarkGroup, plan_tasks
from texterase_gui.erasing.patch import Patch
from texterase_gui.photo.photo import Photo

MAX_UNUSED_PATCH_BYTES = 256 * 2**20  # cached for undo; evicted patches are recomputed on demand


class DocumentStatus(StrEnum):
    SCANNING = "Scanning"
    TO_REVIEW = "To review"
    DONE = "Done"
    FAILED = "Failed"
    EXPORTED = "Exported"


@dataclass(eq=False)
class Document:
    """Any code may read the attributes and properties. Only `EditorController` assigns them or calls the methods.

    Patches are keyed by the task that produced them, so a late result cannot be applied to the wrong state.
    """

    path: Path | None  # None for an image from the clipboard
    photo: Photo | None = None  # loaded only for the current document and its two neighbors
    size: tuple[int, int] | None = None
    file_stamp: FileStamp | None = None  # of the file version that the marks refer to
    error: str | None = None
    scan: Scan | None = None
    all_suggestions: tuple[Suggestion, ...] = ()  # including the resolved ones
    exported_state: DocumentState | None = None
    notice: str = ""  # shown once, when the photo is next displayed
    failed_tasks: list[EraseTask] = field(default_factory=list)  # `missing_tasks` after the last failed erase

    def __post_init__(self) -> None:
        self._patch_cache: dict[EraseTask, Patch | None] = {}
        self._suggestions_key: tuple[DocumentState, tuple[Suggestion, ...]] | None = None
        self._suggestions: list[Suggestion] = []
        self.reset_history(DocumentState())

    @override
    def __str__(self) -> str:
        return self.path.name if self.path else "Pasted picture"

    @property
    def state(self) -> DocumentState:
        return self._history[self._history_index]

    @property
    def can_undo(self) -> bool:
        return self._history_index > 0

    @property
    def can_redo(self) -> bool:
        return self._history_index < len(self._history) - 1

    @property
    def suggestions(self) -> list[Suggestion]:
        """The unresolved suggestions. They are cached, because every repaint reads them."""
        key = self.state, self.all_suggestions
        if key != self._suggestions_key:
            self._suggestions_key, self._suggestions = key, find_unresolved_suggestions(*key)
        return list(self._suggestions)

    @property
    def is_scanned(self) -> bool:
        return self.scan is not None and self.scan.is_complete

    @property
    def status(self) -> DocumentStatus:
        if self.error:
            return DocumentStatus.FAILED
        if self.exported_state == self.state and not self.suggestions:
            return DocumentStatus.EXPORTED
        if not self.is_scanned:
            return DocumentStatus.SCANNING
        return DocumentStatus.DONE if self.state.is_reviewed and not self.suggestions else DocumentStatus.TO_REVIEW

    @property
    def has_unexported_work(self) -> bool:
        """Whether there are marks, and they differ from both the initial state and `exported_state`."""
        marks, exported_marks = self.state.marks, (self.exported_state or DocumentState()).marks
        return bool(marks) and marks != self._history[0].marks and marks != exported_marks

    @property
    def missing_tasks(self) -> list[EraseTask]:
        """The tasks of the current state that have no cached result."""
        return [task for task in self.tasks if task not in self._patch_cache]

    @property
    def patches(self) -> list[Patch]:
        """The preview's patches. A group keeps its previous patch while it is recomputed for a new neighbor."""
        latest_patches = self._get_latest_patches()
        patches = (self._patch_cache.get(task, latest_patches.get(task.group)) for task in self.tasks)
        return [patch for patch in patches if patch]

    @property
    def cached_patches(self) -> dict[EraseTask, Patch | None]:
        """A copy of the patch cache, which another thread can read."""
        return dict(self._patch_cache)

    @property
    def save_data(self) -> SavedDocument:
        return SavedDocument(self.state, self.size, self.file_stamp or NO_FILE_STAMP, self.exported_state == self.state)

    def restore_save_data(self, saved: SavedDocument) -> None:
        self.reset_history(saved.state)
        self.size, self.file_stamp = saved.size, saved.file_stamp
        self.exported_state = saved.state if saved.is_exported else None

    def reset_history(self, initial_state: DocumentState) -> None:
        self._history, self._history_index = [initial_state], 0
        self._update_tasks()

    def push_state(self, state: DocumentState) -> None:
        """Append `state` to the history and discard the redo entries, unless it equals the current state."""
        if state != self.state:
            self._history[self._history_index + 1 :] = [state]
            self.step_history(1)

    def step_history(self, direction: int) -> None:
        """Undo if `direction` is -1, and redo if it is 1."""
        self._history_index = min(max(self._history_index + direction, 0), len(self._history) - 1)
        self._update_tasks()

    def store_patch(self, task: EraseTask, patch: Patch | None) -> None:
        self._patch_cache[task] = patch
        self._evict_unused_patches()

    def revert_unpatched_marks(self) -> None:
        """Make the marks that have no patch pending again, after an erase was cancelled or failed."""
        latest_patches = self._get_latest_patches()
        unpatched_marks = {
            mark for task in self.tasks if task.group not in latest_patches for mark in task.group.additive_marks
        }
        if not unpatched_marks:
            return
        state = self.state.map_entries(
            lambda entry: entry._replace(is_erased=entry.is_erased and entry.mark not in unpatched_marks)
        )
        if self.can_undo and self._history[self._history_index - 1].entries == state.entries:
            self.step_history(-1)
        else:
            self._history[self._history_index] = replace(state, is_reviewed=False)
            self._update_tasks()

    def unload_pixels(self) -> None:
        self.photo, self._patch_cache = None, {}

    def invalidate_file_data(self) -> None:
        """Discard everything derived from the file's previous contents, except the marks."""
        self.unload_pixels()
        self.scan, self.all_suggestions, self.exported_state = None, (), None

    def _update_tasks(self) -> None:
        self.tasks = plan_tasks(self.state.erased_marks)

    def _get_latest_patches(self) -> dict[MarkGroup, Patch | None]:
        return {task.group: patch for task, patch in self._patch_cache.items()}

    def _evict_unused_patches(self) -> None:
        """Evict the oldest patches of other states until the rest fit in `MAX_UNUSED_PATCH_BYTES`."""
        current_tasks = set(self.tasks)
        unused_byte_counts = {
            task: patch.samples.nbytes
            for task, patch in self._patch_cache.items()
            if patch and task not in current_tasks
        }
        excess_bytes = sum(unused_byte_counts.values()) - MAX_UNUSED_PATCH_BYTES
        for task, byte_count in unused_byte_counts.items():
            if excess_bytes <= 0:
                break
            del self._patch_cache[task]
            excess_bytes -= byte_count
