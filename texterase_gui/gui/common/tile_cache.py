"""An image pyramid of a photo, with tiles that are converted to pixmaps when they become visible."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from PySide6.QtGui import QPixmap

from texterase_gui.erasing.patch import Patch, render_patches
from texterase_gui.gui.common.qimage import convert_to_qimage
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.image_ops import Array, build_pyramid, downsample_by_two
from texterase_gui.utils.rect import Rect

TILE_SIZE = 256
_MAX_CACHED_TILES = 600


class _TileKey(NamedTuple):
    level: int
    rect: Rect
    has_patches: bool  # the original and the erased tile are cached separately, for the comparison views


class _CachedTile(NamedTuple):
    patches: list[Patch]
    pixmap: QPixmap


class TileCache:
    """May be constructed on any thread. `get_tiles` creates pixmaps, so it must be called on the GUI thread."""

    def __init__(self, photo: Photo) -> None:
        self.photo = photo
        self.levels = build_pyramid(photo.samples, min_long_side=2 * TILE_SIZE + 1)
        self._tiles: OrderedDict[_TileKey, _CachedTile] = OrderedDict()
        # A tile at a coarse level contains many patches, and a change to one must not render all of them again.
        self._render_region = lru_cache(_MAX_CACHED_TILES)(partial(_render_region, photo))

    def get_tiles(self, level: int, visible_rect: Rect, patches: Sequence[Patch]) -> list[tuple[Rect, QPixmap]]:
        """Return the tiles of `level` that overlap `visible_rect`, each with its rectangle in photo coordinates."""
        span = TILE_SIZE << level
        aligned_rect = visible_rect._replace(left=visible_rect.left // span * span, top=visible_rect.top // span * span)
        tiles = []
        for cell in aligned_rect.iter_tiles(span):
            rect = Rect(cell.left, cell.top, cell.left + span, cell.top + span) & self.photo.rect
            overlapping_patches = [patch for patch in patches if patch.rect.overlaps(rect)]
            tiles.append((rect, self._get_pixmap(level, rect, overlapping_patches)))
        return tiles

    def _get_pixmap(self, level: int, rect: Rect, patches: list[Patch]) -> QPixmap:
        key = _TileKey(level, rect, bool(patches))
        if key not in self._tiles or self._tiles[key].patches != patches:
            image = convert_to_qimage(self._render_tile(level, rect, patches), self.photo.profile)
            self._tiles[key] = _CachedTile(patches, QPixmap.fromImage(image))
        self._tiles.move_to_end(key)
        if len(self._tiles) > _MAX_CACHED_TILES:
            self._tiles.popitem(last=False)
        return self._tiles[key].pixmap

    def _render_tile(self, level: int, rect: Rect, patches: list[Patch]) -> Array:
        level_rect = rect.scale(1 / 2**level)
        samples = self.levels[level][level_rect.slices].copy()
        for patch in patches:
            level_region = (patch.rect & rect).scale(1 / 2**level)
            photo_region = level_region.scale(2**level) & rect
            region_patches = tuple(other for other in patches if other.rect.overlaps(photo_region))
            region_samples = self._render_region(level, photo_region, region_patches)
            samples[level_region.get_relative_slices(level_rect)] = region_samples
        return samples


def _render_region(photo: Photo, level: int, rect: Rect, patches: tuple[Patch, ...]) -> Array:
    """Render `rect` with `patches` at full resolution, and downsample it to `level`."""
    samples = render_patches(photo, patches, rect)
    for _ in range(level):
        samples = downsample_by_two(samples)
    return samples
