"""Estimates the height of the letters under a mark. A box may contain a paragraph, and a wide brush a small word."""

import math

import cv2
import numpy as np

from texterase_gui.erasing.mask.distance_map import DistanceMap
from texterase_gui.photo.photo import Photo, to_rgb
from texterase_gui.utils.bit_depth import to_uint8
from texterase_gui.utils.image_ops import Array, resize_image

_MIN_ANALYZED_THICKNESS = 40  # pixels; the thickness of a thinner mark is used as its letter height
_ANALYSIS_THICKNESS = 160  # pixels; a thicker mark is downscaled for the analysis
_MIN_COMPONENT_COUNT = 3
_MIN_COMPONENT_AREA = 6  # pixels


def estimate_letter_height(photo: Photo, distance_map: DistanceMap) -> float:
    """Return the thickness of the mark, divided by the largest power of two that the size of its letters allows.

    The result is quantized to powers of two so that it reveals almost nothing about which letters they are.
    """
    thickness, rect = distance_map.thickness, distance_map.rect
    if thickness < _MIN_ANALYZED_THICKNESS:
        return thickness
    downscale_factor = math.ceil(thickness / max(_ANALYSIS_THICKNESS, math.sqrt(thickness) * 12))
    width, height = max(1, rect.width // downscale_factor), max(1, rect.height // downscale_factor)
    pixels = to_uint8(to_rgb(resize_image(photo.samples[rect.slices], width, height)))
    mark_mask = resize_image(distance_map.distance, width, height) == 0
    sizes, areas = _measure_components(pixels, mark_mask)
    if len(sizes) < _MIN_COMPONENT_COUNT:
        return thickness
    largest_size = downscale_factor * float(np.quantile(sizes, 0.85, weights=areas, method="inverted_cdf"))
    # A mark is about 1.3 times as thick as the letters that fill it.
    exponent = math.floor(math.log2(thickness / max(16, 1.3 * largest_size)))
    return thickness / 2.0 ** max(0, exponent)


def _measure_components(pixels: Array, mark_mask: Array) -> tuple[Array, Array]:
    """Return the sizes and areas of the connected components that contrast with the rest of `mark_mask`."""
    if not mark_mask.any():
        return np.empty(0), np.empty(0)
    sparse_mask = mark_mask[::3, ::3]
    background = np.median(pixels[::3, ::3][sparse_mask] if sparse_mask.any() else pixels[mark_mask], axis=0)
    contrast = cv2.cvtColor(cv2.absdiff(pixels, np.array([*background, 0.0])), cv2.COLOR_RGB2GRAY)
    threshold, _ = cv2.threshold(contrast[mark_mask][None], 0, 1, cv2.THRESH_OTSU)
    text_mask = (contrast > max(threshold, 12)) & mark_mask
    stats = cv2.connectedComponentsWithStats(text_mask.view(np.uint8))[2][1:]
    stats = stats[stats[:, cv2.CC_STAT_AREA] >= _MIN_COMPONENT_AREA]
    side_lengths = stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]]
    # Touching letters form one long component, whose short side is the better estimate.
    sizes = np.minimum(side_lengths.max(1), 2.5 * side_lengths.min(1))
    return sizes, stats[:, cv2.CC_STAT_AREA].astype(float)
