"""Separates marked text from its background with the matting network."""

from typing import NamedTuple

import cv2
import numpy as np

from texterase_gui.inference.engine import Prediction
from texterase_gui.inference.loading import load_bundled_runner
from texterase_gui.inference.runner import list_network_tiles, pad_network_input
from texterase_gui.networks.matte import SIZE_MULTIPLE
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.progress import ProgressCallback, iter_with_progress

_TILE_SIZE = 384
_TILE_OVERLAP = 48


class Matte(NamedTuple):
    background: Array  # float RGB from 0 to 255: the image without the marked text, unreliable where that is opaque
    opacity: Array  # from 0 to 1, of the marked text with its shadow and glow
    stroke_probability: Array  # from 0 to 1, of its face, outline and extrusion


def predict_matte(pixels: Array, mark_mask: Array, prediction: Prediction, progress: ProgressCallback) -> Matte:
    """Return the matte of the text under the boolean `mark_mask`, including the parts that extend beyond the mask.

    `prediction` is an engine's output for the same marks, at the size of `pixels`.
    """
    runner = load_bundled_runner("matte")
    matte = Matte(pixels.copy(), np.zeros(mark_mask.shape, np.float32), np.zeros(mark_mask.shape, np.float32))
    near_mask = cv2.dilate(mark_mask.view(np.uint8), np.ones((_TILE_OVERLAP,) * 2, np.uint8))
    for (tile, input_rect), _ in iter_with_progress(list_network_tiles(near_mask, _TILE_SIZE, _TILE_OVERLAP), progress):
        output = runner(
            *(
                pad_network_input(image[input_rect.slices], 0, SIZE_MULTIPLE, cv2.BORDER_REFLECT)
                for image in (pixels, mark_mask.view(np.uint8), *prediction)
            )
        )
        for target, source in zip(matte, (output.pixels, output.opacity, output.stroke_probability), strict=True):
            assert source is not None
            target[tile.slices] = source[tile.get_relative_slices(input_rect)]
    return matte
