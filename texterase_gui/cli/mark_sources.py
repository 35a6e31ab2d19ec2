"""Combine the marks from the --box, --marks, --mask, --find and --match options of `texterase erase`."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

from texterase_gui.api import find_all_text
from texterase_gui.detection.api import find
from texterase_gui.erasing.api import validate_marks
from texterase_gui.errors import TexteraseError
from texterase_gui.marks.labelme import load_marks
from texterase_gui.marks.mark import Mark, Marks
from texterase_gui.marks.marks_directory import MarksTree
from texterase_gui.marks.mask_image import binarize_mask_image
from texterase_gui.marks.raster import convert_mask_to_marks, merge_mark_sets
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.reading import open_photo
from texterase_gui.utils.progress import ignore_progress


class MarkSources:
    """The union of the mark sources in `arguments`. With none, the window engine detects all text."""

    def __init__(
        self, arguments: Namespace, photos_by_subdirectory: Mapping[Path, list[Path]], engine: str | None
    ) -> None:
        marks_paths, mask_paths = dict.fromkeys(arguments.marks_paths), dict.fromkeys(arguments.mask_paths)
        self._arguments = arguments
        self._uses_ocr = bool(arguments.kinds or arguments.queries)
        self.detects_all_text = not (arguments.boxes or marks_paths or mask_paths or self._uses_ocr)
        if self.detects_all_text and engine != "window":
            raise TexteraseError(
                "No marks were specified. Pass --box, --marks, --mask, --find or --match, or use --engine window."
            )
        self._marks_trees = [MarksTree(path, photos_by_subdirectory) for path in marks_paths if path.is_dir()]
        self._shared_mark_sets = [
            Marks(tuple(Mark.box(*box) for box in arguments.boxes)),
            *(load_marks(path) for path in marks_paths if not path.is_dir()),
            *map(_load_mask, mask_paths),
        ]

    @property
    def no_marks_reason(self) -> str:
        """The cause to report for a photo that has no marks."""
        return "nothing was found" if self._uses_ocr or self.detects_all_text else "there are no marks for it"

    def collect_marks(self, photo: Photo) -> list[Mark]:
        """Return the marks for `photo` from every source."""
        assert photo.path is not None
        if self.detects_all_text:
            return find_all_text(photo, ignore_progress, self._arguments.weights)
        mark_sets = [load_marks(tree.find_marks_file(photo.path)) for tree in self._marks_trees]
        mark_sets += self._shared_mark_sets
        for marks in mark_sets:
            validate_marks(photo, marks)
        if self._uses_ocr:
            mark_sets.append(find(photo, self._arguments.kinds, self._arguments.queries))
        return merge_mark_sets(mark_sets, photo.rect)


def _load_mask(path: Path) -> Marks:
    image = open_photo(path)
    alpha = image.samples[..., -1] if image.has_alpha else None
    try:
        mask = binarize_mask_image(image.pixels.max(2), alpha, image.is_lossless)
    except ValueError as error:
        raise TexteraseError(f"{path}: not a usable mask ({error}). Use a PNG with white regions on black.") from error
    return Marks(tuple(convert_mask_to_marks(mask)), image.size, path)
