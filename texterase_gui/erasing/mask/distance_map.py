"""The distance of each nearby pixel from a group of marks."""

from collections.abc import Callable, Iterable
from copy import replace
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from texterase_gui.erasing.mask.tasks import MarkGroup
from texterase_gui.marks.mark import Shape
from texterase_gui.marks.raster import rasterize_marks
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.rect import Rect

OUT_OF_RANGE = 255

type DistanceMapGetter = Callable[[MarkGroup], DistanceMap | None]


@dataclass(frozen=True, eq=False)
class DistanceMap:
    rect: Rect
    # uint8: 0 under the marks, the distance to them up to `max_change_radius`, and `OUT_OF_RANGE` elsewhere.
    distance: Array
    growth_radius: int
    ringing_radius: int  # at least `growth_radius`; larger where a clipped letter may ring
    max_change_radius: int  # at least `ringing_radius`; larger where chroma ringing is smoothed
    thickness: float

    @classmethod
    def from_group(cls, group: MarkGroup, photo: Photo) -> Self | None:
        """Return the map of `group`, or None if the group is outside `photo` or entirely subtracted."""
        max_change_radius = group.get_max_change_radius(photo.has_subsampled_chroma)
        rect = group.mark_bounds.expand(max_change_radius) & photo.rect
        if rect.is_empty or not (mark_mask := rasterize_marks(group.marks, rect)).any():
            return None
        distance = cv2.convertScaleAbs(_compute_inner_distance(1 - mark_mask))
        if all(mark.shape not in {Shape.BRUSH, Shape.BITMAP} for mark in group.additive_marks):
            thickness = max(mark.thickness for mark in group.additive_marks)
        else:
            thickness, closed_mask = _measure_freehand_mask(mark_mask, distance, group.growth_radius)
            distance[closed_mask] = 0
        distance[distance > max_change_radius] = OUT_OF_RANGE
        if group.subtracted_areas:
            distance[rasterize_marks(group.subtracted_areas, rect) > mark_mask] = OUT_OF_RANGE
        thickness = max(1.0, min(thickness, *cv2.boundingRect(mark_mask)[2:]))
        return cls(rect, distance, group.growth_radius, group.ringing_radius, max_change_radius, thickness)

    def split_into_tiles(self, tile_size: int) -> list[DistanceMap]:
        """Split a long or diagonal mark, so that the cost of erasing it depends on its area and not on its bounds."""
        rect = self.rect
        short_side, long_side = sorted((rect.width, rect.height))
        if long_side <= 2 * tile_size or (long_side < 12 * short_side and (self.distance == 0).mean() > 0.25):
            return [self]
        tiles = []
        for tile in rect.iter_tiles(tile_size):
            in_range_mask = self.distance[tile.get_relative_slices(rect)] <= self.ringing_radius
            x, y, width, height = cv2.boundingRect(in_range_mask.view(np.uint8))
            if width:
                trimmed = Rect(tile.left + x, tile.top + y, tile.left + x + width, tile.top + y + height)
                tiles.append(replace(self, rect=trimmed, distance=self.distance[trimmed.get_relative_slices(rect)]))
        return tiles


def compute_unaffected_mask(distance_maps: Iterable[DistanceMap], rect: Rect) -> Array:
    """Return a mask of the pixels of `rect` that are beyond the ringing radius of all `distance_maps`."""
    unaffected_mask = np.ones((rect.height, rect.width), bool)
    for distance_map in distance_maps:
        if not (intersection := distance_map.rect & rect).is_empty:
            distance = distance_map.distance[intersection.get_relative_slices(distance_map.rect)]
            unaffected_mask[intersection.get_relative_slices(rect)] &= distance > distance_map.ringing_radius
    return unaffected_mask


def _measure_freehand_mask(mark_mask: Array, distance: Array, growth_radius: int) -> tuple[float, Array]:
    """Return the thickness of a brush or bitmap mask, and its morphological closing by `growth_radius`.

    The closing fills the gaps between adjacent brush strokes.
    """
    inner_distance = _compute_inner_distance((distance <= growth_radius).view(np.uint8))
    closed_mask = inner_distance > growth_radius + 1.5
    if np.count_nonzero(mark_mask) > 0.8 * np.count_nonzero(closed_mask):  # The mask has few gaps.
        return 2 * float(_compute_inner_distance(mark_mask).max()), closed_mask
    return 2 * (float(inner_distance.max()) - growth_radius), closed_mask


def _compute_inner_distance(mask: Array) -> Array:
    """Return the distance from each pixel to the nearest zero of `mask`. The image border does not count as zero."""
    return cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_5)
