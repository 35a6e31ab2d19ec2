"""One entry in a document's undo history. It is immutable and contains only geometry."""

from collections.abc import Callable, Collection, Iterable
from copy import replace
from dataclasses import dataclass
from typing import NamedTuple

from texterase_gui.marks.erase_settings import EraseSettings
from texterase_gui.marks.mark import Mark
from texterase_gui.utils.rect import Rect


class MarkEntry(NamedTuple):
    mark: Mark
    is_erased: bool = False  # erasing was requested; the patch may not be computed yet


@dataclass(frozen=True)
class DocumentState:
    """The marks and review progress of a document. Every method returns a new state."""

    entries: tuple[MarkEntry, ...] = ()
    dismissed_bounds: frozenset[Rect] = frozenset()  # of the dismissed suggestions
    is_reviewed: bool = False
    accepted_marks: frozenset[Mark] = frozenset()  # accepted suggestions and search matches, as they were detected

    @property
    def marks(self) -> tuple[Mark, ...]:
        return tuple(entry.mark for entry in self.entries)

    @property
    def erased_marks(self) -> tuple[Mark, ...]:
        """The marks applied to the preview. A subtracting mark applies without an erase request."""
        return tuple(mark for mark, is_erased in self.entries if is_erased or mark.subtract)

    @property
    def pending_marks(self) -> tuple[Mark, ...]:
        """The marks for which erasing has not been requested."""
        return tuple(mark for mark, is_erased in self.entries if not is_erased and not mark.subtract)

    @property
    def pending_count(self) -> int:
        return len(self.pending_marks)

    def add_marks(self, marks: Iterable[Mark]) -> DocumentState:
        return replace(self, entries=(*self.entries, *map(MarkEntry, marks)))

    def replace_mark(self, index: int, mark: Mark | None) -> DocumentState:
        """Replace the mark at `index`, or delete it if `mark` is None."""
        replacement = [self.entries[index]._replace(mark=mark)] if mark else []
        return replace(self, entries=(*self.entries[:index], *replacement, *self.entries[index + 1 :]))

    def map_entries(self, transform: Callable[[MarkEntry], MarkEntry]) -> DocumentState:
        return replace(self, entries=tuple(map(transform, self.entries)))

    def request_erase(self) -> DocumentState:
        """Set `is_erased` on every entry and `is_reviewed` on the state."""
        return replace(self.map_entries(lambda entry: entry._replace(is_erased=True)), is_reviewed=True)

    def accept_suggestions(self, suggested_marks: Collection[Mark], settings: EraseSettings) -> DocumentState:
        """Add `suggested_marks` as pending marks with `settings`, and record them in `accepted_marks`."""
        state = self.add_marks(mark.apply_settings(settings) for mark in suggested_marks)
        return state.record_accepted_marks(suggested_marks)

    def record_accepted_marks(self, suggested_marks: Collection[Mark]) -> DocumentState:
        """Record `suggested_marks`, so that each is suggested again if it becomes uncovered."""
        return replace(
            self,
            accepted_marks=self.accepted_marks.union(suggested_marks),
            dismissed_bounds=self.dismissed_bounds - {mark.bounds for mark in suggested_marks},
        )

    def exclude_existing_marks(self, marks: Iterable[Mark]) -> list[Mark]:
        """Return those of `marks` whose points differ from the points of every mark in this state."""
        existing_points = {mark.points for mark in self.marks}
        return [mark for mark in marks if mark.points not in existing_points]
