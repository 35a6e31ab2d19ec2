"""Detects all words in a photo: the window engine proposes them, and the word classifier rejects false positives."""

import numpy as np

from texterase_gui.detection.window.proposals import WordProposal, build_detection_pyramid, propose_words
from texterase_gui.detection.window.word_outline import compute_complete_outline
from texterase_gui.detection.window.word_verification import compute_text_log_odds
from texterase_gui.inference.window_engine import WindowEngine
from texterase_gui.marks.mark import Mark
from texterase_gui.marks.raster import compute_overlap_fraction, rasterize_marks
from texterase_gui.photo.color import flatten_to_srgb
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.progress import ProgressCallback, iter_with_progress, scale_progress

_CLASSIFIER_WEIGHT = 0.06  # added to a word's score for each unit of the classifier's log odds
_BASE_SCORE_THRESHOLD = 0.74  # for a word whose height is a tenth of the photo's short side
_THRESHOLD_PER_OCTAVE = 0.05  # added for each doubling of the height, because a large false positive does more damage
_DUPLICATE_STROKE_FRACTION = 0.6  # a word is a duplicate if existing marks cover this fraction of its strokes


def detect_all_words(photo: Photo, engine: WindowEngine, progress: ProgressCallback) -> list[Mark]:
    """Return a polygon mark for each word in `photo`."""
    levels = build_detection_pyramid(flatten_to_srgb(photo))
    words = sorted(propose_words(levels, engine, scale_progress(progress, 0, 0.9)), key=lambda word: -word.score)
    marks: list[Mark] = []
    for word, _ in iter_with_progress(words, scale_progress(progress, 0.9, 1)):
        # Adjacent levels propose the same word, and a finer level may propose only fragments of it.
        mark = Mark.polygon(word.outline)
        overlapping_marks = [other for other in marks if other.bounds.overlaps(mark.bounds)]
        if _is_duplicate(word, mark, overlapping_marks):
            continue
        score = word.score + _CLASSIFIER_WEIGHT * compute_text_log_odds(levels, word)
        if score > _compute_score_threshold(word, photo):
            mark = Mark.polygon(compute_complete_outline(levels, word))
            fragments = [other for other in overlapping_marks if compute_overlap_fraction(other, [mark]) > 0.97]
            marks = [*(other for other in marks if other not in fragments), mark]
    return marks


def _compute_score_threshold(word: WordProposal, photo: Photo) -> float:
    return _BASE_SCORE_THRESHOLD + _THRESHOLD_PER_OCTAVE * np.log2(max(10 * word.height / min(photo.size), 0.25))


def _is_duplicate(word: WordProposal, mark: Mark, existing_marks: list[Mark]) -> bool:
    if not existing_marks:
        return False
    rect = mark.bounds
    x, y = (word.stroke_points - rect[:2]).astype(int).clip(0, (rect.width - 1, rect.height - 1)).T
    return bool(rasterize_marks(existing_marks, rect)[y, x].mean() >= _DUPLICATE_STROKE_FRACTION)
