"""An immutable copy of a document, which a background job exports while editing continues."""

from copy import replace
from dataclasses import dataclass
from pathlib import Path
from typing import Self, override

from texterase_gui.detection.api import scan_photo
from texterase_gui.detection.ocr.results import Scan
from texterase_gui.documents.coverage import find_unresolved_suggestions
from texterase_gui.documents.document import Document
from texterase_gui.documents.marks_store import FileStamp, get_file_stamp
from texterase_gui.documents.search import SearchCriteria, add_search_marks, find_scan_matches
from texterase_gui.documents.state import DocumentState
from texterase_gui.erasing.api import Result, compute_missing_patches
from texterase_gui.erasing.mask.tasks import EraseTask
from texterase_gui.erasing.patch import Patch
from texterase_gui.errors import TexteraseError
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.reading import open_photo
from texterase_gui.utils.progress import ProgressCallback


@dataclass(frozen=True, eq=False)
class DocumentSnapshot:
    path: Path | None
    photo: Photo | None
    file_stamp: FileStamp | None
    state: DocumentState
    cached_patches: dict[EraseTask, Patch | None]
    pending_criteria: SearchCriteria | None  # if set, the job scans the photo and also erases the matches
    scan: Scan | None = None  # set by `apply_pending_criteria`

    @classmethod
    def from_document(cls, document: Document, pending_criteria: SearchCriteria | None = None) -> Self:
        return cls(
            document.path,
            document.photo,
            document.file_stamp,
            document.state,
            document.cached_patches,
            pending_criteria,
        )

    @override
    def __str__(self) -> str:
        return str(self.path)

    def check_file_unchanged(self) -> None:
        if self.path and get_file_stamp(self.path) != self.file_stamp:
            raise TexteraseError(f"{self.path}: the file has changed on disk since it was marked. Open it again.")

    def apply_pending_criteria(self, progress: ProgressCallback) -> DocumentSnapshot:
        """Scan the photo, and return a snapshot whose state has marks for the matches of `pending_criteria`."""
        criteria = self.pending_criteria
        if criteria is None:
            return self
        photo = self._load_photo()
        scan = scan_photo(photo, progress)
        matches = find_scan_matches(scan, criteria)
        state = add_search_marks(self.state, matches)
        suggested_marks = [suggestion.mark for suggestion in find_unresolved_suggestions(state, matches.suggestions)]
        state = state.accept_suggestions(suggested_marks, criteria.suggestion_settings)
        state = state.request_erase() if state.pending_count else state
        return replace(self, photo=photo, state=state, pending_criteria=None, scan=scan)

    def compute_result(self, progress: ProgressCallback) -> Result:
        """Erase every mark, computing the patches that are not in `cached_patches`."""
        snapshot = self.apply_pending_criteria(progress)
        return compute_missing_patches(snapshot._load_photo(), snapshot.state.marks, self.cached_patches, progress)

    def _load_photo(self) -> Photo:
        if self.photo is not None:
            return self.photo
        assert self.path is not None
        photo = open_photo(self.path)
        self.check_file_unchanged()
        return photo
