"""A mark: a shape in the coordinates of the upright photo, with its erase settings."""

from collections.abc import Iterator
from copy import replace
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from texterase_gui.marks.erase_settings import EraseSettings
from texterase_gui.marks.splines import compute_band_outline, compute_spline
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.rect import Rect

type Point = tuple[float, float]  # (x, y); (0, 0) is the top left corner of the top left pixel


class Shape(StrEnum):
    """How `Mark.points` is interpreted."""

    BOX = "box"  # two opposite corners
    POLYGON = "polygon"  # vertices; a spline passes through those whose index is in `smooth`
    BRUSH = "brush"  # the path of a round brush of diameter `width`
    BAND = "band"  # the control points of a center line, stroked at `width` with flat caps
    BITMAP = "bitmap"  # the top left and bottom right corners of `bitmap`


@dataclass(frozen=True)
class Mark:
    """An area to erase or, with `subtract`, an area to exclude from earlier marks."""

    shape: Shape
    points: tuple[Point, ...]
    width: float = 0
    smooth: frozenset[int] = frozenset()
    bitmap: bytes = field(default=b"", repr=False)  # packed bits in row-major order
    subtract: bool = False
    label: str = "text"
    engine: str = EraseSettings.engine
    whole_image: bool = EraseSettings.whole_image
    finish: str = EraseSettings.finish
    growth: int | None = EraseSettings.growth
    attempt: int = 0  # incremented by each "Try another fill"

    @classmethod
    def box(cls, x: float, y: float, width: float, height: float) -> Self:
        """Return a rectangular mark whose top left corner is (`x`, `y`)."""
        return cls(Shape.BOX, ((x, y), (x + width, y + height)))

    @classmethod
    def polygon(cls, points: Array, label: str = "text") -> Self:
        """Return a polygonal mark, with `points` rounded to 0.1 px."""
        return cls(Shape.POLYGON, tuple((round(float(x), 1), round(float(y), 1)) for x, y in points), label=label)

    @classmethod
    def from_mask(cls, mask: Array, left: int = 0, top: int = 0) -> Self:
        """Return a bitmap mark for the boolean `mask`, whose top left corner is at (`left`, `top`)."""
        corners = (left, top), (left + mask.shape[1], top + mask.shape[0])
        return cls(Shape.BITMAP, corners, bitmap=np.packbits(mask).tobytes())

    @cached_property
    def path(self) -> Array:
        """The vertices of the outline or, for a brush, of the center line."""
        points = np.array(self.points, float)
        if self.shape in {Shape.BOX, Shape.BITMAP}:
            (left, top), (right, bottom) = points.min(0), points.max(0)
            return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        if self.shape is Shape.BAND:
            return compute_band_outline(points, self.width)
        return compute_spline(points, self.smooth, is_closed=True) if self.smooth else points

    @cached_property
    def bounds(self) -> Rect:
        """The bounding rectangle, at least 1x1 px."""
        margin = self.width / 2 if self.shape is Shape.BRUSH else 0
        rect = Rect.from_float_edges(*(self.path.min(0) - margin), *(self.path.max(0) + margin))
        return rect._replace(right=max(rect.right, rect.left + 1), bottom=max(rect.bottom, rect.top + 1))

    @cached_property
    def thickness(self) -> float:
        """The estimated height, in pixels, of a line of text that fills the mark."""
        if self.shape is Shape.BAND:
            return self.width
        path = self.path.astype(np.float32)
        if self.shape is Shape.BRUSH:  # a zigzag stroke covers more than `width`
            return self.width + min(1.5 * self.width, *cv2.minAreaRect(path)[1])
        # The short side of the rectangle with the same area and perimeter, which is also valid for curved words.
        half_perimeter, area = cv2.arcLength(path, True) / 2, cv2.contourArea(path)
        return max(1.0, float(half_perimeter - np.sqrt(max(half_perimeter**2 - 4 * area, 0))) / 2)

    @property
    def mask(self) -> Array:
        """`bitmap`, unpacked to a `uint8` array of zeros and ones that covers `bounds`."""
        bits = np.unpackbits(np.frombuffer(self.bitmap, np.uint8), count=self.bounds.width * self.bounds.height)
        return bits.reshape(self.bounds.height, -1)

    @property
    def settings(self) -> EraseSettings:
        return EraseSettings(self.engine, self.whole_image, self.finish, self.growth)

    def apply_settings(self, settings: EraseSettings) -> Mark:
        """Return a copy with the same geometry and the given `settings`."""
        return replace(self, **asdict(settings))

    def translate(self, dx: float, dy: float) -> Mark:
        """Return a copy offset by (`dx`, `dy`). A bitmap's offset is rounded to whole pixels."""
        if self.shape is Shape.BITMAP:
            dx, dy = round(dx), round(dy)
        return replace(self, points=tuple((x + dx, y + dy) for x, y in self.points))


@dataclass(frozen=True)
class Marks:
    """The marks of one photo, in creation order."""

    marks: tuple[Mark, ...]
    size: tuple[int, int] | None = None  # the (width, height) of the photo
    path: Path | None = field(default=None, compare=False)  # the file that they were loaded from

    def __iter__(self) -> Iterator[Mark]:
        return iter(self.marks)

    def __len__(self) -> int:
        return len(self.marks)

    def __getitem__(self, index: int) -> Mark:
        return self.marks[index]
