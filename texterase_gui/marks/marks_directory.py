"""Pairing photos with the marks files in a directory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from texterase_gui.errors import TexteraseError
from texterase_gui.marks.labelme import load_marks
from texterase_gui.marks.mark import Marks
from texterase_gui.utils.file_discovery import list_photos


class MarksDirectory:
    """A directory of marks files, each named after its photo's stem or, if stems collide, its full file name."""

    def __init__(self, directory: Path, photo_paths: Iterable[Path]) -> None:
        self.directory = directory
        photo_paths = list(photo_paths)
        self._stem_counts = Counter(path.stem.casefold() for path in photo_paths)
        self._name_counts = Counter(path.name for path in photo_paths)

    @cached_property
    def _paths_by_casefolded_name(self) -> dict[str, Path]:
        try:
            return {path.name.casefold(): path for path in self.directory.iterdir() if path.is_file()}
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise TexteraseError(f"{self.directory}: cannot be read ({error.strerror}).") from error

    def get_marks_path(self, photo_path: Path) -> Path:
        """Return the path at which the marks of `photo_path` are written."""
        if self._name_counts[photo_path.name] > 1:
            raise TexteraseError(f"{photo_path}: another photo has the same file name, so its marks file is ambiguous.")
        has_stem_collision = self._stem_counts[photo_path.stem.casefold()] > 1
        return self.directory / f"{photo_path.name if has_stem_collision else photo_path.stem}.json"

    def find_marks_file(self, photo_path: Path) -> Path:
        """Return the existing marks file of `photo_path`, matched case-insensitively, or raise `TexteraseError`."""
        expected_path = self.get_marks_path(photo_path)
        for path in self.directory / f"{photo_path.name}.json", expected_path:
            if existing_path := path if path.is_file() else self._paths_by_casefolded_name.get(path.name.casefold()):
                return existing_path
        cause = "is not a regular file" if expected_path.exists(follow_symlinks=False) else "is missing"
        message = f"{photo_path}: its marks file {expected_path} {cause}."
        if expected_path.stem != photo_path.stem:
            message += f" Another photo has the stem {photo_path.stem}, so the full file name is required."
        raise TexteraseError(message)


class MarksTree:
    """One `MarksDirectory` under `root` for each relative path in `photos_by_subdirectory`."""

    def __init__(self, root: Path, photos_by_subdirectory: Mapping[Path, list[Path]]) -> None:
        self._directories_by_photo: dict[Path, MarksDirectory] = {}
        for subdirectory, photo_paths in photos_by_subdirectory.items():
            self._directories_by_photo |= dict.fromkeys(photo_paths, MarksDirectory(root / subdirectory, photo_paths))

    def get_marks_path(self, photo_path: Path) -> Path:
        return self._directories_by_photo[photo_path].get_marks_path(photo_path)

    def find_marks_file(self, photo_path: Path) -> Path:
        return self._directories_by_photo[photo_path].find_marks_file(photo_path)


def iter_labeled_photos(dataset_directory: Path) -> Iterator[tuple[Path, Marks]]:
    """Yield the path of each photo in the `images/` subdirectory, with its marks from `marks/`."""
    photo_paths = list_photos(dataset_directory / "images")
    marks_directory = MarksDirectory(dataset_directory / "marks", photo_paths)
    for photo_path in photo_paths:
        yield photo_path, load_marks(marks_directory.find_marks_file(photo_path))
