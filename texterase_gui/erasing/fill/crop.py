"""The working crop: a mark and its context, downscaled to the letter height that the networks were trained on."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from texterase_gui.erasing.mask.distance_map import OUT_OF_RANGE, DistanceMap
from texterase_gui.erasing.mask.tasks import EraseTask, MarkGroup
from texterase_gui.inference.smooth_fill import fill_push_pull
from texterase_gui.networks.mtrnet import PAPER_INPUT_SIZE
from texterase_gui.photo.color import to_working_space
from texterase_gui.photo.photo import Photo, to_rgb
from texterase_gui.utils.bit_depth import to_8bit_range
from texterase_gui.utils.image_ops import Array, resize_image
from texterase_gui.utils.rect import Rect

TARGET_LETTER_HEIGHT = 25  # crop pixels
_DOWNSCALE_ROUNDING_OFFSET = 0.4  # below 0.5, because undersized letters are erased worse than oversized ones
_BEYOND_GROWTH = OUT_OF_RANGE - 1  # the distance value between a mark's growth radius and its maximum change radius
_SIZE_MULTIPLE = 32  # the networks pad inputs whose sides are not multiples of this


@dataclass(frozen=True, eq=False)
class WorkingCrop:
    rect: Rect  # in photo coordinates
    pixels: Array  # float RGB from 0 to 255, with an sRGB-like transfer curve
    alpha: Array | None  # from 0 to 1; None if the crop is opaque
    distance: Array  # the minimum `DistanceMap.distance` under each pixel, over the group and its neighbors
    neighbor_maps: tuple[DistanceMap, ...]
    letter_height: float  # photo pixels

    @property
    def downscale_factor(self) -> float:
        """Photo pixels per crop pixel."""
        return max(self.rect.width / self.pixels.shape[1], self.rect.height / self.pixels.shape[0])

    @property
    def scaled_letter_height(self) -> float:
        """The letter height in crop pixels."""
        return self.letter_height / self.downscale_factor

    @cached_property
    def mark_mask(self) -> Array:
        """True under the marks."""
        return self.distance == 0

    @cached_property
    def grown_mask(self) -> Array:
        """True under the marks and within their growth radius."""
        return self.distance < _BEYOND_GROWTH

    @cached_property
    def guide_mask(self) -> Array:
        """1 under the marks and 0.5 in their growth, to distinguish a letter's outline from a tight sign's edge."""
        return np.add(self.mark_mask, self.grown_mask, dtype=np.float32) / 2

    @cached_property
    def outside_mask(self) -> Array:
        """True beyond the maximum change radius of every mark."""
        return self.distance == OUT_OF_RANGE

    def to_crop_indices(self, points: Array) -> tuple[Array, Array]:
        """Convert `(x, y)` photo coordinates to row and column indices, clamped to the crop."""
        height, width = self.pixels.shape[:2]
        rows = ((points[..., 1] - self.rect.top) * height / self.rect.height).astype(int).clip(0, height - 1)
        columns = ((points[..., 0] - self.rect.left) * width / self.rect.width).astype(int).clip(0, width - 1)
        return rows, columns

    def to_photo_points(self, points: Array) -> Array:
        """Convert `(x, y)` crop coordinates to photo coordinates."""
        height, width = self.pixels.shape[:2]
        return points * (self.rect.width / width, self.rect.height / height) + self.rect[:2]

    def upsample_region(self, image: Array, region: Rect, size: tuple[int, int] | None = None) -> Array:
        """Resample `image`, which covers the crop, to `region` of the photo at `size`, by default the photo's own."""
        width, height = size or (region.width, region.height)
        scale_x, scale_y = image.shape[1] / self.rect.width, image.shape[0] / self.rect.height
        step_x, step_y = region.width / width, region.height / height
        left = (region.left - self.rect.left + step_x / 2) * scale_x - 0.5
        top = (region.top - self.rect.top + step_y / 2) * scale_y - 0.5
        return cv2.warpAffine(
            image,
            np.array([[scale_x * step_x, 0, left], [0, scale_y * step_y, top]]),
            (width, height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def get_downscale_factor(letter_height: float, target_letter_height: int) -> int:
    """Return the integer factor that brings `letter_height` closest to `target_letter_height`."""
    return max(1, int(letter_height / target_letter_height + _DOWNSCALE_ROUNDING_OFFSET))


def extract_working_crop(
    photo: Photo,
    task: EraseTask,
    region: Rect,
    letter_height: float,
    get_distance_map: Callable[[MarkGroup], DistanceMap | None],
    context_margin: int,
    target_letter_height: int = TARGET_LETTER_HEIGHT,
) -> WorkingCrop:
    """Crop `region` of `photo` with at least `context_margin` crop pixels around it.

    The crop is downscaled by an integer factor, so that `letter_height` becomes about `target_letter_height`.
    """
    if task.group.settings.whole_image:
        rect, factor = photo.rect, max(1.0, max(photo.size) / PAPER_INPUT_SIZE)
    else:
        factor = get_downscale_factor(letter_height, target_letter_height)
        rect = _align_crop_rect(region.expand(context_margin * factor), factor, photo.rect & task.context_rect)
    size = max(1, round(rect.width / factor)), max(1, round(rect.height / factor))
    pixels, alpha = _read_working_pixels(photo, rect, size)
    neighbors = (group for group in task.neighbors if group.bounds.overlaps(rect))
    neighbor_maps = tuple(filter(None, map(get_distance_map, neighbors)))
    distance = _merge_distance_maps([*filter(None, [get_distance_map(task.group)]), *neighbor_maps], rect, size)
    return WorkingCrop(rect, pixels, alpha, distance, neighbor_maps, letter_height)


def _align_crop_rect(rect: Rect, downscale_factor: int, bounds: Rect) -> Rect:
    """Expand `rect` to a size that needs no padding after downscaling, and shift it to lie within `bounds`."""
    intervals = []
    for start, end, lower_bound, upper_bound in (
        (rect.left, rect.right, bounds.left, bounds.right),
        (rect.top, rect.bottom, bounds.top, bounds.bottom),
    ):
        crop_length = math.ceil(((end - start) / downscale_factor) / _SIZE_MULTIPLE) * _SIZE_MULTIPLE
        length = min(upper_bound - lower_bound, crop_length * downscale_factor)
        aligned_start = min(max((start + end - length) // 2, lower_bound), upper_bound - length)
        intervals.append((aligned_start, aligned_start + length))
    (left, right), (top, bottom) = intervals
    return Rect(left, top, right, bottom)


def _read_working_pixels(photo: Photo, rect: Rect, size: tuple[int, int]) -> tuple[Array, Array | None]:
    """Return `rect` of `photo` resized to `size`, as working-space RGB and, unless it is opaque, alpha."""
    samples = to_8bit_range(resize_image(photo.samples[rect.slices], *size))
    pixels = to_working_space(np.ascontiguousarray(to_rgb(samples)), photo.profile)
    if photo.has_alpha and samples[..., -1].min() < 254.999:
        alpha = samples[..., -1] / 255
        # The color of a transparent pixel is arbitrary, so it is interpolated from opaque pixels.
        return fill_push_pull(pixels, (alpha * 8).clip(0, 1)), alpha
    return pixels, None


def _merge_distance_maps(distance_maps: list[DistanceMap], rect: Rect, size: tuple[int, int]) -> Array:
    """Return the minimum of `distance_maps` over `rect`, min-pooled to `size`."""
    merged = np.full((rect.height, rect.width), OUT_OF_RANGE, np.uint8)
    for distance_map in distance_maps:
        if (overlap := distance_map.rect & rect).is_empty:
            continue
        distance = distance_map.distance[overlap.get_relative_slices(distance_map.rect)]
        if distance_map.max_change_radius > distance_map.growth_radius:
            distance = np.where(distance > distance_map.growth_radius, np.maximum(distance, _BEYOND_GROWTH), distance)
        target = merged[overlap.get_relative_slices(rect)]
        np.minimum(target, distance, out=target)
    width, height = size
    return np.ascontiguousarray(_min_pool_rows(cv2.transpose(_min_pool_rows(merged, height)), width).T)


def _min_pool_rows(plane: Array, row_count: int) -> Array:
    """Downsample `plane` to `row_count` rows, each the minimum of the input rows that it covers."""
    bin_edges = np.arange(row_count + 1) * len(plane) // row_count
    max_bin_size = math.ceil(len(plane) / row_count)
    rows = np.minimum(bin_edges[:-1] + np.arange(max_bin_size)[:, None], bin_edges[1:] - 1)
    return plane[rows].min(0)
