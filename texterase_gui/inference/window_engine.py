"""The window engine: a sliding-window network that needs no mask, run on tiles of windows."""

from collections.abc import Callable
from typing import override

import cv2
import numpy as np

from texterase_gui.inference.engine import Engine, Prediction
from texterase_gui.inference.runner import NetworkRunner, pad_network_input
from texterase_gui.inference.smooth_fill import apply_tensor_fill, fill_membrane
from texterase_gui.networks.window import WINDOW_MARGIN, WINDOW_STRIDE, fill_strokes
from texterase_gui.utils.image_ops import Array, blend_images, blur_image, compute_max_abs_diff, dilate_image
from texterase_gui.utils.progress import ProgressCallback, ignore_progress, iter_with_progress
from texterase_gui.utils.rect import Rect

_MIN_TILE_RANGE = 12  # 8-bit levels; a tile with a smaller range in every channel contains no text

# Receives the rectangle of a tile, and its pixels, stroke probability and word probability.
type TileCallback = Callable[[Rect, Array, Array, Array], None]


class WindowEngine(Engine):
    windows_per_tile = 16  # along each side; the windows of a tile share one convolutional pass

    name = "window"
    median_width_factor = 1.5  # This network misses more strokes than MTRNet on a textured background.
    halo_fraction = 0.15
    has_loose_strokes = True
    supports_patch_synthesis = False  # Patches would match the missed strokes and reproduce the letters.
    supports_upscaling = False  # It would treat upscaled ringing as background, whose tint identifies the letters.

    def __init__(self, runner: NetworkRunner) -> None:
        self.runner = runner

    def run_tiles(self, pixels: Array, on_tile: TileCallback, progress: ProgressCallback) -> None:
        """Run the network on each tile that is not uniform, and pass its output, without margins, to `on_tile`."""
        image_rect = Rect(0, 0, pixels.shape[1], pixels.shape[0])
        padded = pad_network_input(pixels, WINDOW_MARGIN, WINDOW_STRIDE, cv2.BORDER_REPLICATE)
        tiles = list(image_rect.iter_tiles(self.windows_per_tile * WINDOW_STRIDE))
        for tile, _ in iter_with_progress(tiles, progress):
            height, width = (
                length + -length % WINDOW_STRIDE + 2 * WINDOW_MARGIN for length in (tile.height, tile.width)
            )
            tile_input = padded[tile.top : tile.top + height, tile.left : tile.left + width]
            if not _is_uniform(tile_input):
                center = np.s_[WINDOW_MARGIN : WINDOW_MARGIN + tile.height, WINDOW_MARGIN : WINDOW_MARGIN + tile.width]
                on_tile(tile, *(output[center] for output in self.runner(tile_input) if output is not None))

    @override
    def remove_text(
        self, pixels: Array, guide_mask: Array, progress: ProgressCallback = ignore_progress, blind: bool = False
    ) -> Prediction:
        mask = guide_mask > 0
        if blind:  # This network has no mask input, so it cannot ignore the masked pixels.
            return Prediction(fill_membrane(pixels, ~mask), mask.astype(np.float32))
        erased, stroke_probability = pixels.copy(), np.zeros(mask.shape, np.float32)

        def store_tile(tile: Rect, tile_pixels: Array, tile_strokes: Array, _tile_words: Array) -> None:
            erased[tile.slices], stroke_probability[tile.slices] = tile_pixels, tile_strokes

        self.run_tiles(pixels, store_tile, progress)
        initial_fill = apply_tensor_fill(fill_strokes, pixels, erased, stroke_probability)
        dilated_strokes = dilate_image(stroke_probability, 1)
        # A pixel next to a stroke that differs from `initial_fill` belongs to the stroke's soft edge.
        stroke_edges = (compute_max_abs_diff(pixels, blur_image(initial_fill, 2)) / 12 - 1).clip(0, 1) * dilated_strokes
        final_fill = apply_tensor_fill(fill_strokes, pixels, erased, np.maximum(stroke_probability, stroke_edges))
        return Prediction(blend_images(pixels, final_fill, mask), dilated_strokes)


def _is_uniform(pixels: Array) -> bool:
    return all(high - low < _MIN_TILE_RANGE for low, high, *_ in map(cv2.minMaxLoc, cv2.split(pixels)))
