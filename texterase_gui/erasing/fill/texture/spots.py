"""Spot synthesis: stars, dust and flecks in stone. They are too sparse for grain, but their absence is visible."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.photo.photo import Photo, to_rgb
from texterase_gui.utils.bit_depth import to_8bit_range
from texterase_gui.utils.image_ops import Array, compute_channel_max, compute_max_abs_diff, dilate_image
from texterase_gui.utils.rect import Rect

_MIN_CONTRAST = 6  # 8-bit levels
_MAX_SPOT_SIZE = 5  # crop pixels
_MIN_CLEARANCE = 2  # crop pixels; small text can be the size of a spot, but is never isolated
_MAX_DOWNSCALE_FACTOR = 8  # above this, a spot in the crop could be a letter in the photo
_MIN_SPOT_COUNT = 8  # the few screws of a sign must not be copied
_COLOR_TOLERANCE = 16  # 8-bit levels


@dataclass(frozen=True, eq=False)
class Spot:
    rect: Rect
    color_offsets: Array  # 8-bit levels

    def add_to_texture(self, region: Rect, texture: Array) -> None:
        """Add the spot in place to `texture`, which covers `region` of the photo."""
        if not (overlap := self.rect & region).is_empty:
            texture[overlap.get_relative_slices(region)] += self.color_offsets[overlap.get_relative_slices(self.rect)]


class _SpotDetection(NamedTuple):
    centers: Array  # `(x, y)` in crop coordinates
    background: Array  # the crop without the spots
    detectable_mask: Array  # where a spot could be detected


def synthesize_spots(
    photo: Photo, crop: WorkingCrop, get_search_crop: Callable[[], WorkingCrop], fill: Array, rect: Rect, seed: int
) -> list[Spot]:
    """Copy spots from around the marks to random positions in `rect`, at their density on the fill's color."""
    if crop.downscale_factor > _MAX_DOWNSCALE_FACTOR or not len(_detect_spots(crop).centers):
        return []
    search_crop = get_search_crop()
    centers, background, detectable_mask = _detect_spots(search_crop)
    fill_color = np.median(fill[crop.grown_mask], axis=0)
    color_distance = compute_channel_max(np.abs(background - fill_color.astype(np.float32)))
    source_mask = (color_distance < _COLOR_TOLERANCE) & detectable_mask
    centers = _filter_points(centers, source_mask)
    if len(centers) < _MIN_SPOT_COUNT or _is_evenly_spaced(centers):
        return []
    rng = np.random.default_rng([seed, *rect])
    spot_count = round(len(centers) / source_mask.sum() * rect.width * rect.height / search_crop.downscale_factor**2)
    targets = rng.integers(rect[:2], rect[2:], (spot_count, 2))
    targets = targets[np.abs(fill[crop.to_crop_indices(targets)] - fill_color).max(1) < _COLOR_TOLERANCE]
    sources = np.resize(rng.permutation(search_crop.to_photo_points(centers + 0.5).astype(int)), targets.shape)
    return _copy_spots(photo, sources, targets, radius=round((_MAX_SPOT_SIZE / 2 + 1) * search_crop.downscale_factor))


def _copy_spots(photo: Photo, sources: Array, targets: Array, radius: int) -> list[Spot]:
    """Return a windowed copy of each of `sources` at its target. A source that crosses the photo's edge is skipped."""
    taper = np.hanning(2 * radius + 2)[1:-1].astype(np.float32)
    window = to_8bit_range((3 * np.outer(taper, taper)).clip(0, 1)[..., None], photo.dtype)
    spots = []
    for (x, y), (source_x, source_y) in zip(targets.tolist(), sources.tolist(), strict=True):
        source_rect = Rect(source_x, source_y, source_x, source_y).expand(radius)
        if source_rect & photo.rect == source_rect:
            samples = to_rgb(photo.samples[source_rect.slices]).astype(np.float32)
            spots.append(Spot(Rect(x, y, x, y).expand(radius), (samples - np.median(samples, axis=(0, 1))) * window))
    return spots


def _is_evenly_spaced(centers: Array) -> bool:
    """Return whether `centers` form a regular pattern, like rivets or perforations, which patch synthesis handles."""
    neighbor_distances = np.partition(np.linalg.norm(centers[:64, None] - centers, axis=2), 1, axis=1)[:, 1]
    lower_quartile, upper_quartile = np.quantile(neighbor_distances, (0.25, 0.75))
    return bool(upper_quartile < 1.1 * lower_quartile)


def _detect_spots(crop: WorkingCrop) -> _SpotDetection:
    """Find the small, isolated spots outside the marks."""
    background = cv2.medianBlur(crop.pixels, 5)
    foreground_mask = (compute_max_abs_diff(crop.pixels, background) > _MIN_CONTRAST) | ~crop.outside_mask
    dilated_mask = dilate_image(foreground_mask.view(np.uint8), _MIN_CLEARANCE)
    _, labels, stats, centroids = cv2.connectedComponentsWithStats(dilated_mask)
    is_small = stats[:, 2:4].max(1) <= _MAX_SPOT_SIZE + 2 * _MIN_CLEARANCE
    is_small[0] = True  # label 0 is the background
    large_component_mask = dilate_image((~is_small[labels.astype(np.intp)]).view(np.uint8), _MIN_CLEARANCE + 1) > 0
    # The median filter also rounds the corners of large shapes, which would be detected as spots.
    gradient = cv2.morphologyEx(background, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8))
    edge_mask = compute_channel_max(gradient) > 2 * _COLOR_TOLERANCE
    detectable_mask = ~large_component_mask & ~edge_mask
    return _SpotDetection(_filter_points(centroids[1:][is_small[1:]], detectable_mask), background, detectable_mask)


def _filter_points(points: Array, mask: Array) -> Array:
    """Return the `(x, y)` `points` at which `mask` is true."""
    return points[mask[*points.astype(int).T[::-1]]]
