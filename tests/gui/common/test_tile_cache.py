import numpy as np

from texterase_gui import Mark, Photo, erase
from texterase_gui.gui.common.qimage import convert_to_photo
from texterase_gui.gui.common.tile_cache import TileCache
from texterase_gui.utils.image_ops import downsample_by_two

from ...scenes import make_background


def test_tiles_match_downsampled_export_at_every_level(qapp):
    photo = Photo(make_background(1301, 1103, noise=30))
    result = erase(photo, [Mark.box(1203, 490, 200, 77)], finish="solid")
    tile_cache = TileCache(photo)
    expected_pixels = result.pixels
    for level in range(len(tile_cache.levels)):
        for tile_rect, tile in tile_cache.get_tiles(level, photo.rect, result.patches):
            tile_pixels = convert_to_photo(tile.toImage()).pixels
            assert np.array_equal(tile_pixels, expected_pixels[tile_rect.scale(0.5**level).slices])
        expected_pixels = downsample_by_two(expected_pixels)
