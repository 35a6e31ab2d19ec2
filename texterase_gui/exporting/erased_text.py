"""Recognizing the text under a result's marks. Marks store no text, so it is read from the source at export time."""

import re
from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass

from texterase_gui.detection.api import scan_photo
from texterase_gui.detection.ocr.results import Scan, TextLine
from texterase_gui.marks.mark import Mark
from texterase_gui.marks.raster import compute_overlap_fraction
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.image_ops import resize_image
from texterase_gui.utils.progress import ProgressCallback, iter_with_progress
from texterase_gui.utils.rect import Rect

_MIN_CONFIDENCE = 0.8
# A character is erased if marks cover this fraction of its cell. A mask of the strokes reaches only the first value,
# and a loose box reaches it in neighboring characters too, so the text is extracted once for each value.
_COVERAGE_THRESHOLDS = (0.15, 0.6)
_MIN_CONTEXT_MARGIN = 24  # in pixels
_TARGET_THICKNESS = 48  # in pixels; the detector splits a line that is over about 100 px high into fragments


@dataclass(frozen=True)
class ErasedText:
    passages: tuple[str, ...]  # the erased text of each region, with a newline between lines
    is_complete: bool  # False if a mark covers no text that was recognized reliably


def recognize_erased_text(photo: Photo, marks: Sequence[Mark], progress: ProgressCallback) -> ErasedText:
    """Return the text and the QR code contents that `marks` cover in the unerased `photo`."""
    passages: list[str] = []
    is_complete = True
    for region, region_progress in iter_with_progress(_compute_regions(photo, marks), progress):
        crop = replace(photo, samples=photo.samples[region.slices].copy())
        region_marks = [mark.translate(-region.left, -region.top) for mark in marks if mark.bounds.overlaps(region)]
        scans = [scan_photo(crop, region_progress)]
        # A thick mark covers either large text or several lines of small text, so both scales are scanned.
        if (thickness := max(mark.thickness for mark in region_marks)) > 1.5 * _TARGET_THICKNESS:
            scans.append(_scan_downscaled(crop, _TARGET_THICKNESS / thickness, region_progress))
        passages += [passage for scan in scans for passage in _extract_passages(scan, region_marks)]
        is_complete &= any(_is_recognition_complete(scan, region_marks) for scan in scans)
    return ErasedText(tuple(filter(None, dict.fromkeys(passages))), is_complete)


def _compute_regions(photo: Photo, marks: Sequence[Mark]) -> list[Rect]:
    """Return disjoint rectangles that contain the marks, with the surrounding context that the detector needs."""
    regions: list[Rect] = []
    for mark in marks:
        region = mark.bounds.expand(max(_MIN_CONTEXT_MARGIN, round(mark.thickness))) & photo.rect
        if mark.subtract or region.is_empty:
            continue
        while overlapping_regions := [other for other in regions if other.overlaps(region)]:
            regions = [other for other in regions if other not in overlapping_regions]
            region = Rect.from_union([region, *overlapping_regions])
        regions.append(region)
    return regions


def _scan_downscaled(photo: Photo, scale: float, progress: ProgressCallback) -> Scan:
    """Scan `photo` at `scale`, and return its lines in full-size coordinates."""
    samples = resize_image(photo.samples, *(max(1, round(length * scale)) for length in photo.size))
    scan = scan_photo(replace(photo, samples=samples), progress, detect_qr_codes=False)
    return Scan(tuple(replace(line, top=line.top / scale, bottom=line.bottom / scale) for line in scan.lines))


def _extract_passages(scan: Scan, marks: list[Mark]) -> list[str]:
    lines = sorted(scan.lines, key=lambda line: float(line.outline[:, 1].mean()))
    coverages_by_line = {line: _compute_character_coverages(line, marks) for line in lines}
    passages = [code.text for code in scan.qr_codes if compute_overlap_fraction(code.mark, marks) > 0]
    for threshold in _COVERAGE_THRESHOLDS:
        characters = (
            character if coverage >= threshold else "\n"
            for line, coverages in coverages_by_line.items()
            for character, coverage in (*zip(line.text, coverages, strict=True), ("\n", 0))
        )
        passages.append(re.sub(r"\n+", "\n", "".join(characters)).strip())
    return passages


def _compute_character_coverages(line: TextLine, marks: list[Mark]) -> list[float]:
    cells = [Mark.polygon(line.compute_span_outline(index, index + 1)) for index in range(len(line.text))]
    coverages = [compute_overlap_fraction(cell, marks) for cell in cells]
    # A space has no strokes for a mask to cover, so it takes the coverage of the preceding character.
    return [
        coverages[index - 1] if index and character.isspace() else coverages[index]
        for index, character in enumerate(line.text)
    ]


def _is_recognition_complete(scan: Scan, marks: list[Mark]) -> bool:
    """Return whether every mark covers recognized text, and no mark covers a line that could not be recognized."""
    recognized_areas = [code.mark for code in scan.qr_codes if code.text]
    for line in scan.lines:
        area = Mark.polygon(line.outline)
        if line.text.strip() and line.confidence >= _MIN_CONFIDENCE:
            recognized_areas.append(area)
        elif compute_overlap_fraction(area, marks) >= _COVERAGE_THRESHOLDS[0]:
            return False
    return all(
        mark.subtract or compute_overlap_fraction(mark, recognized_areas) >= _COVERAGE_THRESHOLDS[0] for mark in marks
    )
