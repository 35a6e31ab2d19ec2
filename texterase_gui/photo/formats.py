"""Export formats and options. This module imports no image library."""

from dataclasses import dataclass
from pathlib import Path

from texterase_gui.constants import EXPORT_FORMAT_SUFFIXES, METADATA_LEVELS
from texterase_gui.errors import TexteraseError

MAX_PIXELS = 250_000_000


def get_format_from_suffix(path: Path) -> str | None:
    """Return the export format for the suffix of `path`, or None if there is none."""
    return next((name for name, suffixes in EXPORT_FORMAT_SUFFIXES.items() if path.suffix.lower() in suffixes), None)


@dataclass(frozen=True)
class ExportOptions:
    format: str | None = None  # None selects the format by the file's suffix
    quality: int | None = None  # None matches the source as closely as the format allows
    longest_side: int | None = None
    srgb: bool = False
    metadata: str = "share"

    def __post_init__(self) -> None:
        if self.format not in {None, *EXPORT_FORMAT_SUFFIXES}:
            raise TexteraseError(f"The format must be one of {', '.join(EXPORT_FORMAT_SUFFIXES)}, not {self.format!r}.")
        if self.metadata not in METADATA_LEVELS:
            raise TexteraseError(f"Metadata must be one of {', '.join(METADATA_LEVELS)}, not {self.metadata!r}.")
        if self.quality is not None and not 1 <= self.quality <= 100:
            raise TexteraseError(f"The quality must be from 1 to 100, not {self.quality}.")
        if self.longest_side is not None and self.longest_side < 1:
            raise TexteraseError(f"The longest side must be at least 1 pixel, not {self.longest_side}.")


POSTING_PRESET = ExportOptions("jpeg", quality=90, longest_side=2048, srgb=True)
