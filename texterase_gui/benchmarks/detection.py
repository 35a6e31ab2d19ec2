"""The recall of phone number and license plate detection, and its false positives."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import cv2
import numpy as np

from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.contact_sheets import ContactSheetWriter
from texterase_gui.benchmarks.drawing import draw_text, generate_phone_number, render_text
from texterase_gui.benchmarks.removal import recognize_text
from texterase_gui.detection.api import find
from texterase_gui.marks.mark import Mark
from texterase_gui.marks.raster import compute_overlap_fraction, rasterize_marks
from texterase_gui.photo.color import flatten_to_srgb
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.image_ops import Array

_SYNTHETIC_LETTER_HEIGHTS = (10, 12, 16, 22, 32, 48)
_SYNTHETIC_ANGLES = (0, 25)  # degrees
_MAX_AREA_RATIO = 5  # a suggestion larger than this multiple of the text's area does not count as detecting it


def measure_detection(config: BenchmarkConfig) -> Iterator[str]:
    """Detect the labeled numbers and plates if every directory has `marks/`, else numbers drawn on the photos."""
    is_labeled = all((directory / "marks").is_dir() for directory in config.directories)
    return _measure_labeled_detection(config) if is_labeled else _measure_synthetic_detection(config)


def _measure_labeled_detection(config: BenchmarkConfig) -> Iterator[str]:
    marks_by_photo = [marks for _, marks in config.iter_marks()]
    labels = {mark.label for marks in marks_by_photo for mark in marks}
    kinds = [kind for kind in ("phone", "plate") if kind in labels]
    sheets = ContactSheetWriter(config, "finding")
    target_counts, miss_counts, false_positive_counts = Counter[str](), Counter[str](), Counter[str]()
    for path, photo, marks in config.iter_labeled_photos():
        pixels, all_suggestions = flatten_to_srgb(photo), list(find(photo, kinds))
        for kind in kinds:
            suggestions = [mark for mark in all_suggestions if mark.label == kind]
            targets = [mark for mark in marks if mark.label == kind]
            miss_count = sum(not is_detected(pixels, target, suggestions, targets) for target in targets)
            false_positive_count = sum(compute_overlap_fraction(mark, targets) < 0.1 for mark in suggestions)
            target_counts[kind] += len(targets)
            miss_counts[kind] += miss_count
            false_positive_counts[kind] += false_positive_count
            if miss_count or false_positive_count:
                yield f"  {path.name}: {miss_count} missed, {false_positive_count} other"
        outlines = [mark.path.astype(np.int32) for mark in all_suggestions]
        sheets.add_pair(pixels, cv2.polylines(pixels.copy(), outlines, True, (255, 200, 0), 1 + len(pixels) // 200))
    for kind in kinds:
        hit_count = target_counts[kind] - miss_counts[kind]
        yield (
            f"{kind}: {hit_count} of {target_counts[kind]} polygons, {hit_count / target_counts[kind]:.1%}; "
            f"{false_positive_counts[kind] / len(marks_by_photo):.2f} other suggestions a photo"
        )


def is_detected(pixels: Array, target: Mark, suggestions: list[Mark], all_targets: list[Mark]) -> bool:
    """Return whether `suggestions` cover 80% of `target`, or cover part of it and leave no digit in it readable.

    The second rule applies because a phone's polygon may hold a whole line, and a plate's includes its frame.
    A suggestion is ignored if its area exceeds `_MAX_AREA_RATIO` times that of the `all_targets` it overlaps.
    """

    def compute_overlapped_target_area(suggestion: Mark) -> float:
        return sum(_compute_area(other) for other in all_targets if compute_overlap_fraction(other, [suggestion]) > 0)

    matches = [
        suggestion
        for suggestion in suggestions
        if compute_overlap_fraction(target, [suggestion]) > 0
        and _compute_area(suggestion) <= _MAX_AREA_RATIO * compute_overlapped_target_area(suggestion)
    ]
    if compute_overlap_fraction(target, matches) >= 0.8:
        return True
    if not matches:
        return False
    rect = target.bounds.expand(8) & Photo(pixels).rect
    uncovered_mask = rasterize_marks([target], rect) > rasterize_marks(matches, rect)
    remainder = pixels[rect.slices].copy()
    remainder[~uncovered_mask] = np.median(remainder, axis=(0, 1))
    return not any(re.search(r"\d", text) for _, text in recognize_text(remainder))


def _measure_synthetic_detection(config: BenchmarkConfig) -> Iterator[str]:
    rng, false_positive_count, image_count = np.random.default_rng(0), 0, 0
    hits: dict[int, dict[int, list[bool]]] = {angle: defaultdict(list) for angle in _SYNTHETIC_ANGLES}
    for photo in config.iter_backgrounds():
        for angle in _SYNTHETIC_ANGLES:
            pixels = flatten_to_srgb(photo).copy()
            targets = _draw_phone_number_grid(pixels, angle, rng)
            suggestions = list(find(Photo(pixels)))
            for letter_height, target in targets:
                max_area = _MAX_AREA_RATIO * target.bounds.width * target.bounds.height
                matches = [suggestion for suggestion in suggestions if _compute_area(suggestion) <= max_area]
                hits[angle][letter_height].append(compute_overlap_fraction(target, matches) >= 0.99)
            false_positive_count += sum(
                not any(target.bounds.overlaps(suggestion.bounds) for _, target in targets)
                for suggestion in suggestions
            )
            image_count += 1
    for angle, hits_by_height in hits.items():
        all_hits = [is_hit for height_hits in hits_by_height.values() for is_hit in height_hits]
        breakdown = ", ".join(f"{height} px {np.mean(hits_by_height[height]):.0%}" for height in sorted(hits_by_height))
        yield f"Drawn numbers at {angle} degrees: {np.mean(all_hits):.1%} of {len(all_hits)} ({breakdown})"
    yield f"Other suggestions a photo: {false_positive_count / image_count:.2f}"


def _draw_phone_number_grid(pixels: Array, angle: int, rng: np.random.Generator) -> list[tuple[int, Mark]]:
    """Draw a number in each cell of a 6x3 grid where it fits, and return each one's letter height and stroke mask."""
    row_count, column_count = len(_SYNTHETIC_LETTER_HEIGHTS), 3
    cell_shape = np.floor_divide(pixels.shape[:2], (row_count, column_count))
    targets = []
    for row, column in np.ndindex(row_count, column_count):
        letter_height = _SYNTHETIC_LETTER_HEIGHTS[(row + 2 * column) % row_count]
        text_mask = render_text(generate_phone_number(rng), letter_height, angle * (-1) ** row)
        if (cell_shape > text_mask.shape).all():
            top, left = cell_shape * (row, column) + rng.integers(cell_shape - text_mask.shape)
            rect = draw_text(pixels, text_mask, int(left), int(top))
            targets.append((letter_height, Mark.from_mask(text_mask > 127, rect.left, rect.top)))
    return targets


def _compute_area(mark: Mark) -> float:
    return cv2.contourArea(mark.path.astype(np.float32))
