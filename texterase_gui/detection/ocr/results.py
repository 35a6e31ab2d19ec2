"""The data types of OCR scans and of the suggestions that are built from them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from texterase_gui.marks.mark import Mark
from texterase_gui.utils.image_ops import Array


class Suggestion(NamedTuple):
    mark: Mark  # its label is the kind
    text: str  # displayed to the user, and never saved


@dataclass(frozen=True, eq=False)
class TextLine:
    """A straight or curved line of text between two polylines. Positions along it range from 0 to 1."""

    top: Array  # evenly spaced points on the top edge, in reading order
    bottom: Array
    text: str = ""
    character_extents: tuple[tuple[float, float], ...] = ()  # the start and end position of each character
    confidence: float = 0

    @property
    def height(self) -> float:
        return float(np.linalg.norm(self.top - self.bottom, axis=1).mean())

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.top + self.bottom, axis=0), axis=1).sum() / 2)

    @property
    def outline(self) -> Array:
        return np.vstack([self.top, self.bottom[::-1]])

    def interpolate_edges(self, positions: Array) -> tuple[Array, Array]:
        """Return the points of the top edge and of the bottom edge at `positions`."""
        vertex_positions = np.linspace(0, 1, len(self.top))
        top, bottom = (
            np.stack([np.interp(positions, vertex_positions, coordinates) for coordinates in edge.T], 1)
            for edge in (self.top, self.bottom)
        )
        return top, bottom

    def expand(self, above: float, below: float, left: float, right: float) -> TextLine:
        """Return the quadrilateral between the ends of this line, expanded by four margins in line heights."""
        top, bottom = self.interpolate_edges(np.array([0, 1]))
        end_offsets = np.outer((-left, right), top[1] - top[0]) * self.height / self.length
        height_vectors = bottom - top
        return TextLine(top + end_offsets - above * height_vectors, bottom + end_offsets + below * height_vectors)

    def compute_span_outline(self, start: int, end: int) -> Array:
        """Return the polygon around the characters `text[start:end]`."""
        start_position, end_position = self.character_extents[start][0], self.character_extents[end - 1][1]
        point_count = 2 + round((len(self.top) - 2) * (end_position - start_position))
        top, bottom = self.interpolate_edges(np.linspace(start_position, end_position, point_count))
        return np.vstack([top, bottom[::-1]])


@dataclass(frozen=True)
class Scan:
    """The result of a scan. `plates` and `qr_codes` are precomputed, because they need the pixels."""

    lines: tuple[TextLine, ...]
    plates: tuple[Suggestion, ...] = ()
    qr_codes: tuple[Suggestion, ...] = ()
    is_complete: bool = True  # False after the coarse pass over a large photo
