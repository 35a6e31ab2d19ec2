"""Removing erased text from the metadata that an export keeps."""

import re
from collections.abc import Callable, Iterable

from texterase_gui.detection.matchers.patterns import Span
from texterase_gui.erasing.api import Result
from texterase_gui.exporting.erased_text import recognize_erased_text
from texterase_gui.exporting.text_matching import ErasedTextMatcher, match_contact_details
from texterase_gui.photo.metadata import AUTHORED_FIELD_LABELS, Metadata
from texterase_gui.utils.progress import ProgressCallback

type NoteCallback = Callable[[str], None]  # receives a sentence for the user


def redact_metadata(result: Result, level: str, progress: ProgressCallback) -> tuple[Metadata, list[str]]:
    """Return the metadata that `level` keeps, without the erased text, and notes that name the changed fields.

    The notes do not quote the text, because they may be logged.
    """
    metadata = result.source.metadata.filter_by_level(level)
    if not any(label in AUTHORED_FIELD_LABELS or match_contact_details(text) for label, text in metadata.list_texts()):
        return metadata, []  # OCR is skipped
    erased_text = recognize_erased_text(result.source, result.marks, progress)
    matcher = ErasedTextMatcher(erased_text.passages)

    def match_erased_text(label: str, text: str) -> list[Span]:
        # Erasing the brand name on a camera strap must not remove the camera's make.
        return matcher.match_identifiers(text) + (matcher.match_phrases(text) if label in AUTHORED_FIELD_LABELS else [])

    def match_possibly_erased_text(label: str, text: str) -> list[Span]:
        return match_contact_details(text) if label in AUTHORED_FIELD_LABELS else []

    notes = []
    metadata, changed_fields = _remove_matches(metadata, match_erased_text)
    if changed_fields:
        notes.append(f"The erased text was also removed from the metadata: {changed_fields}.")
    if not erased_text.is_complete:
        metadata, changed_fields = _remove_matches(metadata, match_possibly_erased_text)
        if changed_fields:
            notes.append(
                "Some erased text could not be recognised, so all phone numbers, e-mail addresses and links were "
                f"removed from the metadata: {changed_fields}."
            )
    return metadata, notes


def _remove_matches(metadata: Metadata, match_text: Callable[[str, str], list[Span]]) -> tuple[Metadata, str]:
    """Return `metadata` without the spans of `match_text(label, text)`, and the changed fields' labels."""
    changed_labels = set()

    def redact_text(label: str, text: str) -> str:
        if not (spans := match_text(label, text)):
            return text
        changed_labels.add(label)
        return _remove_spans(text, spans)

    return metadata.map_texts(redact_text), ", ".join(sorted(changed_labels))


def _remove_spans(text: str, spans: Iterable[Span]) -> str:
    """Return `text` without `spans` and the separators that they leave, or "" if only punctuation would remain."""
    removed_indices = {index for span in spans for index in range(*span)}
    remainder = "".join(" " if index in removed_indices else character for index, character in enumerate(text))
    remainder = re.sub(r" {2,}", " ", re.sub(r"\( +\)|< +>", " ", remainder)).strip(" \n,;:|/-")
    return remainder if any(map(str.isalnum, remainder)) else ""
