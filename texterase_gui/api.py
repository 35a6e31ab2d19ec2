"""The public `erase` function, which combines word detection and erasing."""

import os
from collections.abc import Iterable
from copy import replace
from pathlib import Path

from texterase_gui.erasing.api import Result, build_setting_overrides, compute_missing_patches, validate_marks
from texterase_gui.errors import TexteraseError
from texterase_gui.marks.mark import Mark, Marks
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.progress import ProgressCallback, ignore_progress, scale_progress


def erase(
    photo: Photo,
    marks: Iterable[Mark] | None = None,
    *,
    engine: str | None = None,
    finish: str | None = None,
    whole_image: bool = False,
    weights: str | os.PathLike[str] | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Result:
    """Erase `marks` from `photo`. If `marks` is None and `engine` is "window", erase all detected text.

    `engine`, `finish` and `whole_image` override the settings of each mark. `weights` replaces the bundled weights.
    """
    weights = Path(weights) if weights else None
    overrides = build_setting_overrides(engine, finish, whole_image, weights)
    if marks is None:
        # The window engine only detects the words. MTRNet, the default of their marks, repairs them better.
        if overrides.pop("engine", None) != "window":
            raise TexteraseError("MTRNet needs marks. Provide marks, or use the window engine to erase all text.")
        marks = find_all_text(photo, scale_progress(progress, 0, 0.8), weights)
        progress = scale_progress(progress, 0.8, 1)
    else:
        marks = marks if isinstance(marks, Marks) else Marks(tuple(marks))
        validate_marks(photo, marks)
    configured_marks = tuple(replace(mark, **overrides) for mark in marks)
    return compute_missing_patches(photo, configured_marks, {}, progress, weights)


def find_all_text(photo: Photo, progress: ProgressCallback, weights: Path | None = None) -> list[Mark]:
    """Return a mark for each word that the window engine detects in `photo`."""
    # Deferred, because importing torch takes seconds.
    from texterase_gui.detection.window.word_detector import detect_all_words
    from texterase_gui.inference.loading import load_window_engine

    return detect_all_words(photo, load_window_engine(weights), progress)
