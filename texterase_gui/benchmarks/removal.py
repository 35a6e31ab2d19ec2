"""The number of words that PP-OCR still detects after erasing, using rapidocr's pipeline with its default settings."""

from collections.abc import Iterator
from copy import replace
from functools import cache
from typing import Any

import numpy as np

from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.contact_sheets import ContactSheetWriter
from texterase_gui.detection.ocr.offline import create_offline_ocr
from texterase_gui.marks.mark import Mark
from texterase_gui.marks.raster import compute_overlap_fraction, rasterize_marks
from texterase_gui.photo.color import flatten_to_srgb
from texterase_gui.utils.image_ops import Array

# The fraction of a box that words must cover in DetEval, the protocol that both papers use.
_MIN_AREA_PRECISION = 0.4


def measure_removal(config: BenchmarkConfig) -> Iterator[str]:
    """Erase the labeled words, and report how many are still detected."""
    return _measure_remaining_words(config, "removal", use_marks=True)


def measure_automatic_removal(config: BenchmarkConfig) -> Iterator[str]:
    """Erase the text that the window engine detects, and report how many labeled words are still detected."""
    return _measure_remaining_words(replace(config, engine="window"), "sweep", use_marks=False)


def recognize_text(pixels: Array) -> list[tuple[Mark, str]]:
    """Return the box and text of each line that rapidocr recognizes in the RGB `pixels`."""
    result = _load_reference_ocr()(np.ascontiguousarray(pixels[..., ::-1]))
    if not result.txts:
        return []
    return [(Mark.polygon(box), text) for box, text in zip(result.boxes, result.txts, strict=True)]


def count_detected_words(pixels: Array, words: list[Mark]) -> tuple[int, int]:
    """Return how many of `words` are detected by any box, and how many by a box that meets `_MIN_AREA_PRECISION`.

    A word is detected if boxes of two or more characters cover half of it, or one lies half within it.
    """
    boxes = [box for box, text in recognize_text(pixels) if len(text.strip()) > 1]
    precise_boxes = [box for box in boxes if compute_overlap_fraction(box, words) >= _MIN_AREA_PRECISION]
    return _count_matched_words(words, boxes), _count_matched_words(words, precise_boxes)


@cache
def _load_reference_ocr() -> Any:
    return create_offline_ocr({})


def _count_matched_words(words: list[Mark], boxes: list[Mark]) -> int:
    return sum(
        compute_overlap_fraction(word, boxes) >= 0.5
        or any(compute_overlap_fraction(box, [word]) >= 0.5 for box in boxes)
        for word in words
    )


def _measure_remaining_words(config: BenchmarkConfig, benchmark_name: str, use_marks: bool) -> Iterator[str]:
    sheets = ContactSheetWriter(config, benchmark_name)
    word_total, detected_total, precise_total = 0, 0, 0
    changed_fractions, unmarked_areas = [], []
    for path, photo, marks in config.iter_labeled_photos():
        before = flatten_to_srgb(photo)
        after = flatten_to_srgb(config.erase_marks(photo, marks if use_marks else None).photo)
        words = [mark for mark in marks if mark.label != "illegible"]
        detected_count, precise_count = count_detected_words(after, words)
        word_total += len(words)
        detected_total += detected_count
        precise_total += precise_count
        if (unmarked_mask := rasterize_marks(marks, photo.rect) == 0).any():
            changed_fractions.append((np.abs(before.astype(np.int16) - after).max(2) > 16)[unmarked_mask].mean())
            unmarked_areas.append(unmarked_mask.sum())
        sheets.add_pair(before, after)
        if detected_count:
            yield f"  {path.name}: {detected_count} of {len(words)} words"
    yield f"Words still found: {detected_total} of {word_total}, {detected_total / max(1, word_total):.2%}"
    yield (
        f"Of those, by a box that marked words fill to {_MIN_AREA_PRECISION:.0%}: "
        f"{precise_total}, {precise_total / max(1, word_total):.2%}"
    )
    yield (
        f"Other pixels changed by more than 16 levels: {np.average(changed_fractions, weights=unmarked_areas):.2%} "
        f"pooled, {np.mean(changed_fractions):.2%} averaged by photo"
    )
