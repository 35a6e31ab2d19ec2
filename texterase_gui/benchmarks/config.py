"""The options that all benchmarks share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from texterase_gui.api import erase
from texterase_gui.erasing.api import Result
from texterase_gui.errors import TexteraseError
from texterase_gui.marks.mark import Mark, Marks
from texterase_gui.marks.marks_directory import iter_labeled_photos
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.reading import open_photo
from texterase_gui.utils.file_discovery import list_photos


@dataclass(frozen=True)
class BenchmarkConfig:
    """The options of `texterase measure`."""

    directories: tuple[Path, ...] = ()
    output_directory: Path | None = None  # for contact sheets
    engine: str | None = None
    finish: str | None = None
    weights: Path | None = None
    sample_count: int = 10_000  # digits per leak case
    digits_per_row: int = 10
    classifier_width: int = 16  # the channel count of the attack classifier's first layer
    lama_baseline: str | None = None  # LaMa's time in seconds, or the path of a script that prints it
    resnet_weights: Path | None = None  # for the feature distance

    def erase_marks(self, photo: Photo, marks: Iterable[Mark] | None) -> Result:
        """Call `erase` with the configured `engine`, `finish` and `weights`."""
        return erase(photo, marks, engine=self.engine, finish=self.finish, weights=self.weights)

    def iter_labeled_photos(self) -> Iterator[tuple[Path, Photo, Marks]]:
        """Yield the path, decoded photo and marks of each labeled photo in `directories`."""
        return ((path, open_photo(path), marks) for path, marks in self.iter_marks())

    def iter_marks(self) -> Iterator[tuple[Path, Marks]]:
        """Yield the path and marks of each labeled photo in `directories`."""
        return (pair for directory in self._require_directories() for pair in iter_labeled_photos(directory))

    def iter_backgrounds(self) -> Iterator[Photo]:
        """Yield every photo in `directories` and their subdirectories."""
        return map(open_photo, self.list_background_paths())

    def list_background_paths(self) -> list[Path]:
        """Return the path of every photo in `directories` and their subdirectories."""
        return [path for directory in self._require_directories() for path in list_photos(directory, recursive=True)]

    def _require_directories(self) -> tuple[Path, ...]:
        if not self.directories:
            raise TexteraseError("This benchmark requires a directory of photos.")
        return self.directories
