"""Scan a photo with OCR, and convert the scan to suggested marks."""

from collections.abc import Iterable, Iterator

from texterase_gui.constants import KINDS
from texterase_gui.detection.matchers.line_matching import match_lines
from texterase_gui.detection.matchers.patterns import (
    TextMatcher,
    build_literal_matcher,
    match_emails,
    match_urls,
    match_words,
)
from texterase_gui.detection.matchers.phone_numbers import match_phone_numbers
from texterase_gui.detection.matchers.plates import detect_plates
from texterase_gui.detection.matchers.qr_codes import find_qr_codes
from texterase_gui.detection.ocr.results import Scan, Suggestion, TextLine
from texterase_gui.detection.ocr.scanner import scan_lines
from texterase_gui.errors import TexteraseError
from texterase_gui.marks.mark import Mark, Marks
from texterase_gui.marks.raster import compute_overlap_fraction
from texterase_gui.photo.color import flatten_to_srgb
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.progress import ProgressCallback, ignore_progress, iter_with_progress, scale_progress

_MATCHERS_BY_KIND: dict[str, TextMatcher] = {"phone": match_phone_numbers, "email": match_emails, "url": match_urls}
_MIN_DUPLICATE_OVERLAP = 0.9
_MIN_FRAGMENT_OVERLAP = 0.75


def find(
    photo: Photo,
    kinds: Iterable[str] | str | None = None,
    match: Iterable[str] | str | None = None,
    *,
    progress: ProgressCallback = ignore_progress,
) -> Marks:
    """Return marks, labeled by kind, for text of the given `kinds` and for each occurrence of a string in `match`.

    `kinds` defaults to phone numbers, unless `match` is given.
    """
    return Marks(tuple(suggestion.mark for suggestion in find_suggestions(photo, kinds, match, progress)), photo.size)


def find_suggestions(
    photo: Photo,
    kinds: Iterable[str] | str | None,
    match: Iterable[str] | str | None,
    progress: ProgressCallback = ignore_progress,
) -> list[Suggestion]:
    """Return the marks of `find`, each with its recognized text."""
    queries = _list_queries(match)
    if kinds is None:
        kinds = () if queries else ("phone",)
    kinds = tuple(kinds.replace(",", " ").split() if isinstance(kinds, str) else kinds)
    if unknown_kinds := [kind for kind in kinds if kind not in KINDS]:
        raise TexteraseError(f"Each item of kinds must be one of {', '.join(KINDS)}, not {unknown_kinds[0]!r}.")
    return build_suggestions(scan_photo(photo, progress, detect_qr_codes="qr" in kinds), kinds, queries)


def scan_photo(photo: Photo, progress: ProgressCallback = ignore_progress, detect_qr_codes: bool = True) -> Scan:
    """Return the complete scan of `photo`."""
    *_, complete_scan = scan_in_passes(photo, progress, detect_qr_codes)
    return complete_scan


def scan_in_passes(photo: Photo, progress: ProgressCallback, detect_qr_codes: bool = True) -> Iterator[Scan]:
    """Yield a coarse scan if `photo` is large, and then the complete scan."""
    pixels = flatten_to_srgb(photo)
    for lines, is_complete in scan_lines(pixels, scale_progress(progress, 0, 0.9)):
        plates = detect_plates(pixels, lines)
        qr_codes = find_qr_codes(pixels) if detect_qr_codes and is_complete else []
        fitted_lines = _fit_lines(pixels, lines, scale_progress(progress, 0.9, 1)) if is_complete else lines
        yield Scan(tuple(fitted_lines), tuple(plates), tuple(qr_codes), is_complete)


def build_suggestions(scan: Scan, kinds: Iterable[str], match: Iterable[str] | str | None = None) -> list[Suggestion]:
    """Return the suggestions for `kinds` and `match`, sorted from top to bottom and then from left to right."""
    suggestions: list[Suggestion] = []
    for query in _list_queries(match):
        suggestions += match_lines(scan.lines, build_literal_matcher(query), "match")
    for kind in dict.fromkeys(kinds):
        if kind in _MATCHERS_BY_KIND:
            suggestions += match_lines(scan.lines, _MATCHERS_BY_KIND[kind], kind, join_lines=kind == "phone")
        elif kind == "text":
            suggestions += [Suggestion(Mark.polygon(line.outline), line.text) for line in scan.lines]
        else:
            suggestions += scan.plates if kind == "plate" else scan.qr_codes
    return sorted(_remove_duplicates(suggestions), key=lambda item: (item.mark.bounds.top, item.mark.bounds.left))


def build_word_marks(scan: Scan) -> list[Mark]:
    """Return one mark per detected word. A line with no recognized text counts as one word."""
    words = match_lines(scan.lines, match_words, "text", join_lines=False)
    unrecognized_marks = [Mark.polygon(line.outline) for line in scan.lines if not line.text.strip()]
    return [word.mark for word in words if not _is_fragment(word, words)] + unrecognized_marks


def _fit_lines(pixels: Array, lines: list[TextLine], progress: ProgressCallback) -> list[TextLine]:
    # Deferred, because importing torch takes seconds.
    from texterase_gui.detection.window.line_fitting import fit_line
    from texterase_gui.inference.loading import load_window_engine

    engine = load_window_engine()
    return [fit_line(pixels, line, engine) for line, _ in iter_with_progress(lines, progress)]


def _is_fragment(word: Suggestion, words: list[Suggestion]) -> bool:
    """Return whether `word` is part of a longer one of `words`, as happens where two detected lines overlap."""
    return any(
        len(other.text) > len(word.text)
        and other.mark.bounds.overlaps(word.mark.bounds)
        and other.mark.thickness < 1.5 * word.mark.thickness
        and compute_overlap_fraction(word.mark, [other.mark]) > _MIN_FRAGMENT_OVERLAP
        for other in words
    )


def _list_queries(match: Iterable[str] | str | None) -> list[str]:
    return [query for query in ([match] if isinstance(match, str) else match or ()) if query]


def _remove_duplicates(suggestions: list[Suggestion]) -> list[Suggestion]:
    """Drop each suggestion that larger ones of its kind cover, as happens when a region is recognized twice."""
    unique: list[Suggestion] = []
    for suggestion in sorted(suggestions, key=lambda item: -item.mark.bounds.width * item.mark.bounds.height):
        mark = suggestion.mark
        overlapping_marks = [
            other.mark for other in unique if other.mark.label == mark.label and other.mark.bounds.overlaps(mark.bounds)
        ]
        if not overlapping_marks or compute_overlap_fraction(mark, overlapping_marks) < _MIN_DUPLICATE_OVERLAP:
            unique.append(suggestion)
    return unique
