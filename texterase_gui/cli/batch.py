"""Process a command's input photos with a progress bar, and continue after failures."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from texterase_gui.cli.console import print_error
from texterase_gui.errors import TexteraseError
from texterase_gui.utils.concurrency import map_batch
from texterase_gui.utils.file_discovery import discover_photos, is_same_file, may_contain_photos


class PhotoBatch:
    """The photos in `input_paths`, which may be files or directories, and the number of failures so far."""

    def __init__(self, input_paths: Sequence[Path], recursive: bool, output_directory: Path | None = None) -> None:
        listing = discover_photos(input_paths, recursive, output_directory)
        self.photo_paths = list(listing.photos)
        self.photos_by_subdirectory = _group_by_subdirectory(listing.photos)
        self._failure_count = len(listing.errors)
        for error in listing.errors:
            print_error(error)
        resolved_input_paths = {path.resolve() for path in input_paths}
        for directory in listing.skipped_directories:
            if directory.resolve() not in resolved_input_paths and may_contain_photos(directory):
                print_error(f"{directory}: {_describe_skipped_directory(directory, recursive, output_directory)}")

    def map_photos[Result](self, function: Callable[[Path], Result]) -> Iterator[tuple[Path, Result]]:
        """Yield (path, `function(path)`) for each photo that succeeds, and print the error of each that fails."""
        photo_count = len(self.photo_paths)
        results = map_batch(function, self.photo_paths)
        for path, result in tqdm(results, total=photo_count, unit="photo", disable=photo_count < 2):
            if isinstance(result, TexteraseError):
                self._failure_count += 1
                print_error(result if str(path) in str(result) else f"{path}: {result}")
            else:
                yield path, result

    def report_failures(self) -> int:
        """Print the failure count if there were failures among several photos, and return the exit code."""
        if self._failure_count and len(self.photo_paths) > 1:
            print_error(f"{self._failure_count} failed; the remaining photos were processed.")
        return int(self._failure_count > 0)


def _group_by_subdirectory(subdirectories_by_photo: dict[Path, Path]) -> dict[Path, list[Path]]:
    """Subdirectories that differ only in case form one group, as the output's file system may ignore case."""
    spellings: dict[str, Path] = {}
    groups: dict[Path, list[Path]] = {}
    for photo_path, subdirectory in subdirectories_by_photo.items():
        groups.setdefault(spellings.setdefault(str(subdirectory).casefold(), subdirectory), []).append(photo_path)
    return groups


def _describe_skipped_directory(directory: Path, recursive: bool, output_directory: Path | None) -> str:
    if is_same_file(directory, output_directory):
        return "skipped this subdirectory, because it is the output directory."
    if recursive or directory.is_symlink():
        return "skipped this link to a directory. Pass it as an input to include it."
    return "skipped this subdirectory. Pass --recursive to include it."
