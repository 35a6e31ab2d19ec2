"""Unique output file names for a batch of photos."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from texterase_gui.constants import EXPORT_FORMAT_SUFFIXES
from texterase_gui.photo.formats import get_format_from_suffix
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.writing import choose_default_format


class OutputPaths:
    """Maps each source path to a path in `output_directory` that is unique even on a case-insensitive file system."""

    def __init__(self, output_directory: Path, source_paths: Sequence[Path], file_format: str | None) -> None:
        self._output_directory = output_directory
        self._file_format = file_format
        self._stems = self._assign_stems(source_paths)

    def get_candidate_paths(self, source_path: Path) -> list[Path]:
        """Return one output path, or two (JPEG and PNG) if the format depends on the decoded photo."""
        stem = self._stems[source_path]
        return [self._output_directory / (stem + suffix) for suffix in self._get_suffixes(source_path)]

    def get_output_path(self, photo: Photo) -> Path:
        assert photo.path is not None
        file_format = self._file_format or choose_default_format(photo)
        return next(
            path for path in self.get_candidate_paths(photo.path) if get_format_from_suffix(path) == file_format
        )

    def _assign_stems(self, source_paths: Sequence[Path]) -> dict[Path, str]:
        name_counts = Counter(name for path in source_paths for name in self._get_folded_names(path, path.stem))
        used_names: set[str] = set()
        stems = {}
        # Sources whose suffix does not change are assigned first, so that they keep their exact names.
        for path in sorted(source_paths, key=self._is_suffix_changed):
            has_collision = any(name_counts[name] > 1 for name in self._get_folded_names(path, path.stem))
            stem = base_stem = path.name if has_collision and self._is_suffix_changed(path) else path.stem
            sequence_number = 1
            while used_names & self._get_folded_names(path, stem):
                sequence_number += 1
                stem = f"{base_stem}-{sequence_number}"
            used_names |= self._get_folded_names(path, stem)
            stems[path] = stem
        return stems

    def _get_suffixes(self, source_path: Path) -> list[str]:
        source_format = get_format_from_suffix(source_path)
        if source_format and self._file_format in {None, source_format}:
            return [source_path.suffix]
        file_formats = [self._file_format] if self._file_format else ["jpeg", "png"]
        return [EXPORT_FORMAT_SUFFIXES[file_format][0] for file_format in file_formats]

    def _is_suffix_changed(self, source_path: Path) -> bool:
        return self._get_suffixes(source_path) != [source_path.suffix]

    def _get_folded_names(self, source_path: Path, stem: str) -> set[str]:
        """Return the case-folded file names that `source_path` may be written to with `stem`."""
        return {(stem + suffix).casefold() for suffix in self._get_suffixes(source_path)}
