"""Conversion of a scan to suggestions and marks, for both the editor and its export jobs."""

from typing import NamedTuple

from texterase_gui.detection.api import build_suggestions
from texterase_gui.detection.ocr.results import Scan, Suggestion
from texterase_gui.documents.state import DocumentState
from texterase_gui.marks.erase_settings import EraseSettings
from texterase_gui.marks.mark import Mark


class TextSearch(NamedTuple):
    """A query from the search field, with the settings that were active when it was entered."""

    text: str
    erase_settings: EraseSettings


class SearchCriteria(NamedTuple):
    kinds: tuple[str, ...] = ()
    searches: tuple[TextSearch, ...] = ()
    suggestion_settings: EraseSettings = EraseSettings()  # for the matches of `kinds` that an export job accepts


class ScanMatches(NamedTuple):
    suggestions: tuple[Suggestion, ...]  # the matches for `SearchCriteria.kinds`
    search_results: list[tuple[TextSearch, list[Mark]]]  # the marks have default erase settings


def find_scan_matches(scan: Scan, criteria: SearchCriteria) -> ScanMatches:
    """Apply `criteria` to `scan`. Text searches are skipped unless `scan.is_complete`."""
    searches = criteria.searches if scan.is_complete else ()
    return ScanMatches(
        tuple(build_suggestions(scan, criteria.kinds)),
        [(search, [match.mark for match in build_suggestions(scan, (), search.text)]) for search in searches],
    )


def add_search_marks(state: DocumentState, matches: ScanMatches) -> DocumentState:
    """Return `state` with a pending mark for each of the `search_results` that it does not have yet."""
    for search, marks in matches.search_results:
        state = state.accept_suggestions(state.exclude_existing_marks(marks), search.erase_settings)
        state = state.record_accepted_marks(marks)
    return state
