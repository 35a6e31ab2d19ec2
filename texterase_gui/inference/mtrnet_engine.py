"""The MTRNet engine: a mask-guided generator, run on overlapping tiles."""

from typing import override

import cv2
import numpy as np

from texterase_gui.inference.engine import Engine, Prediction
from texterase_gui.inference.runner import NetworkRunner, list_network_tiles, pad_network_input
from texterase_gui.inference.smooth_fill import fill_membrane
from texterase_gui.utils.image_ops import Array, compute_max_abs_diff, dilate_image
from texterase_gui.utils.progress import ProgressCallback, ignore_progress, iter_with_progress


class MtrnetEngine(Engine):
    TILE_SIZE = 384
    TILE_OVERLAP = 64

    name = "mtrnet"
    median_width_factor = 1.0
    halo_fraction = 0.05
    has_loose_strokes = False
    supports_patch_synthesis = True
    supports_upscaling = True

    def __init__(self, runner: NetworkRunner, size_multiple: int) -> None:
        self.runner = runner
        self._size_multiple = size_multiple

    @override
    def remove_text(
        self, pixels: Array, guide_mask: Array, progress: ProgressCallback = ignore_progress, blind: bool = False
    ) -> Prediction:
        mask, guide_mask = guide_mask > 0, guide_mask.astype(np.float32, copy=False)
        if blind:
            pixels = fill_membrane(pixels, ~mask)  # This also gives context to a tile that is entirely masked.
            if mask.all():
                return Prediction(pixels, mask.astype(np.float32))
        output_pixels, stroke_probability = pixels.copy(), np.zeros(mask.shape, np.float32)
        tiles = list_network_tiles(mask, self.TILE_SIZE, self.TILE_OVERLAP)
        for (tile, input_rect), _ in iter_with_progress(tiles, progress):
            inputs = (
                pad_network_input(image[input_rect.slices], 0, self._size_multiple, cv2.BORDER_REFLECT)
                for image in (pixels, guide_mask)
            )
            output = self.runner(*inputs, np.array(blind and mask[input_rect.slices].mean() < 0.9))
            tile_slices, tile_mask = tile.get_relative_slices(input_rect), mask[tile.slices]
            tile_pixels = output.pixels[tile_slices]
            np.copyto(output_pixels[tile.slices], tile_pixels, where=tile_mask[..., None])
            if output.stroke_probability is None:
                # The paper's generator has no stroke head, so the pixels that it changed count as strokes.
                difference = compute_max_abs_diff(tile_pixels, pixels[tile.slices])
                stroke_probability[tile.slices] = dilate_image((difference / 16 - 1).clip(0, 1), 1) * tile_mask
            else:
                stroke_probability[tile.slices] = output.stroke_probability[tile_slices]
        return Prediction(output_pixels, stroke_probability)
