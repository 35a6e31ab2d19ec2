"""Automatically saved marks: one file per photo in the user data directory, with geometry but no pixels or text."""

import hashlib
import os
import time
from contextlib import suppress
from copy import replace
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import BaseModel, Field, ValidationError

from texterase_gui.constants import MAX_COORDINATE
from texterase_gui.documents.state import DocumentState, MarkEntry
from texterase_gui.errors import TexteraseError
from texterase_gui.marks.labelme import read_marks_file, write_marks_file
from texterase_gui.marks.mark import Mark, Marks, Shape
from texterase_gui.utils.rect import Rect

type FileStamp = tuple[int, int]  # (size in bytes, modification time in nanoseconds)
NO_FILE_STAMP: FileStamp = (0, 0)


def get_file_stamp(path: Path | None) -> FileStamp:
    """Return the stamp of `path`, or `NO_FILE_STAMP` if `path` is None or `stat` fails."""
    if path is None:
        return NO_FILE_STAMP
    try:
        stat_result = path.stat()
    except OSError:
        return NO_FILE_STAMP
    return stat_result.st_size, stat_result.st_mtime_ns


@dataclass(frozen=True)
class SavedDocument:
    state: DocumentState
    size: tuple[int, int] | None
    file_stamp: FileStamp
    is_exported: bool


_Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE, allow_inf_nan=False)]


class _AcceptedRecord(BaseModel):
    """An item of `DocumentState.accepted_marks`, all of which are polygons."""

    label: str
    points: tuple[tuple[_Coordinate, _Coordinate], ...] = Field(min_length=3)


class _ReviewRecord(BaseModel):
    """The fields that a save file adds to a marks file. The field names are stored keys: do not rename them."""

    stamp: tuple[int, int]
    erased: list[Annotated[int, Field(ge=0)]]  # indices of the entries with `is_erased`
    answered: list[tuple[int, int, int, int]]  # `DocumentState.dismissed_bounds`
    accepted: list[_AcceptedRecord] | None = None  # if absent, `answered` also includes the accepted suggestions
    reviewed: bool
    exported: bool


class MarksStore:
    def __init__(self, directory: Path | None = None) -> None:
        self.directory = directory or platformdirs.user_data_path("texterase", appauthor=False) / "marks"

    def get_save_path(self, photo_path: Path) -> Path:
        return self.directory / f"{hashlib.sha256(os.fsencode(photo_path.resolve())).hexdigest()[:32]}.json"

    def save(self, photo_path: Path, saved: SavedDocument) -> None:
        state = saved.state
        record = _ReviewRecord(
            stamp=saved.file_stamp,
            erased=[index for index, entry in enumerate(state.entries) if entry.is_erased],
            answered=sorted(state.dismissed_bounds),
            accepted=[
                _AcceptedRecord(label=label, points=points)
                for label, points in sorted((mark.label, mark.points) for mark in state.accepted_marks)
            ],
            reviewed=state.is_reviewed,
            exported=saved.is_exported,
        )
        marks = Marks(state.marks, saved.size)
        write_marks_file(marks, self.get_save_path(photo_path), str(photo_path.resolve()), record.model_dump())

    def load(self, photo_path: Path) -> SavedDocument | None:
        """Return what was saved for `photo_path`. A corrupt save file is backed up, and raises `TexteraseError`."""
        save_path = self.get_save_path(photo_path)
        if not save_path.exists():
            return None
        try:
            marks, extra_fields = read_marks_file(save_path)
            record = _ReviewRecord.model_validate(extra_fields)
        except (TexteraseError, ValidationError) as error:
            backup_path = self.back_up_file(photo_path)
            raise TexteraseError(
                f"{photo_path}: its saved marks could not be read, and were backed up as {backup_path}."
            ) from error
        return SavedDocument(_build_state(marks, record), marks.size, record.stamp, record.exported)

    def back_up_file(self, photo_path: Path) -> Path:
        """Rename the save file of `photo_path` so that it is neither loaded nor overwritten. Return the new path."""
        save_path = self.get_save_path(photo_path)
        backup_path = save_path.with_suffix(f".{time.time_ns()}.set-aside.json")
        with suppress(OSError):
            save_path.rename(backup_path)
        return backup_path


def _build_state(marks: Marks, record: _ReviewRecord) -> DocumentState:
    erased_indices = set(record.erased)
    entries = tuple(MarkEntry(mark, index in erased_indices) for index, mark in enumerate(marks))
    state = DocumentState(entries, frozenset(Rect(*bounds) for bounds in record.answered), record.reviewed)
    if record.accepted is None:
        return _infer_accepted_marks(state)
    accepted_marks = frozenset(Mark(Shape.POLYGON, item.points, label=item.label) for item in record.accepted)
    return replace(state, accepted_marks=accepted_marks)


def _infer_accepted_marks(state: DocumentState) -> DocumentState:
    """Remove the accepted suggestions from `dismissed_bounds`, for a save file that has no `accepted` key."""
    polygons = [mark for mark in state.marks if mark.shape is Shape.POLYGON and not mark.subtract]
    state = state.record_accepted_marks(
        [Mark(mark.shape, mark.points, label=mark.label) for mark in polygons if mark.bounds in state.dismissed_bounds]
    )
    # Bounds that only overlap a detected mark belong to a suggestion that was accepted, then moved or resized.
    detected_bounds = [mark.bounds for mark in polygons if mark.label != "text"]
    dismissed_bounds = [bounds for bounds in state.dismissed_bounds if not any(map(bounds.overlaps, detected_bounds))]
    return replace(state, dismissed_bounds=frozenset(dismissed_bounds))
