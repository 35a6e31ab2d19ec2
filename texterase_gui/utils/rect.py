"""Axis-aligned rectangles with integer pixel coordinates."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self


class Rect(NamedTuple):
    """The half-open ranges of columns `[left, right)` and rows `[top, bottom)`."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def from_float_edges(cls, left: float, top: float, right: float, bottom: float) -> Self:
        """Return the smallest integer rectangle that contains the given edges."""
        return cls(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))

    @classmethod
    def from_union(cls, rects: Iterable[Rect]) -> Self:
        """Return the bounding rectangle of `rects`, which must not be empty."""
        lefts, tops, rights, bottoms = zip(*rects, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def is_empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    @property
    def slices(self) -> tuple[slice, slice]:
        """The row and column slices, for indexing an array whose origin is (0, 0)."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def get_relative_slices(self, outer: Rect) -> tuple[slice, slice]:
        """Return the row and column slices of this rectangle in an array that covers `outer`."""
        rows = slice(self.top - outer.top, self.bottom - outer.top)
        columns = slice(self.left - outer.left, self.right - outer.left)
        return rows, columns

    def expand(self, margin: int) -> Rect:
        """Return a copy with each edge moved outward by `margin`."""
        return Rect(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def scale(self, factor: float) -> Rect:
        """Return a copy with each coordinate multiplied by `factor` and rounded outward."""
        return Rect.from_float_edges(*(edge * factor for edge in self))

    def __and__(self, other: Rect) -> Rect:
        """Return the intersection, which `is_empty` if the rectangles do not overlap."""
        return Rect(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def overlaps(self, other: Rect) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def iter_tiles(self, tile_size: int) -> Iterator[Rect]:
        """Yield square tiles in row-major order, clipped to this rectangle."""
        for top in range(self.top, self.bottom, tile_size):
            for left in range(self.left, self.right, tile_size):
                yield Rect(left, top, left + tile_size, top + tile_size) & self
