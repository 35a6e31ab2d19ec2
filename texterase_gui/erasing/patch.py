"""Patches, and the function that renders them onto a photo for both the canvas and exports."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from texterase_gui.photo.photo import Photo
from texterase_gui.utils.image_ops import Array, blend_images
from texterase_gui.utils.rect import Rect

_TILE_SIZE = 1024


@dataclass(frozen=True, eq=False)
class Patch:
    """Replacement samples for a rectangle, in the bit depth, channels and color space of the photo."""

    rect: Rect
    samples: Array
    opacity: Array  # a single uint8 channel


def render_patches(photo: Photo, patches: Iterable[Patch], rect: Rect) -> Array:
    """Return a copy of the samples of `photo` in `rect`, with `patches` blended over them in order."""
    samples = photo.samples[rect.slices].copy()
    for patch in patches:
        for tile in (patch.rect & rect).iter_tiles(_TILE_SIZE):
            background, patch_slices = samples[tile.get_relative_slices(rect)], tile.get_relative_slices(patch.rect)
            background[:] = _blend_samples(background, patch.samples[patch_slices], patch.opacity[patch_slices])
    return samples


def merge_patches(patches: Sequence[Patch], rect: Rect) -> Patch:
    """Return one patch for `rect`, assembled from disjoint `patches` inside it."""
    if patches[0].rect == rect:
        return patches[0]
    first_samples, shape = patches[0].samples, (rect.height, rect.width)
    samples, opacity = np.zeros((*shape, first_samples.shape[2]), first_samples.dtype), np.zeros(shape, np.uint8)
    for patch in patches:
        slices = patch.rect.get_relative_slices(rect)
        samples[slices], opacity[slices] = patch.samples, patch.opacity
    return Patch(rect, samples, opacity)


def _blend_samples(background: Array, foreground: Array, opacity: Array) -> Array:
    if not opacity.any():
        return background
    if opacity.min() == 255:
        return foreground
    if background.dtype == np.uint8:
        return blend_images(background, foreground, opacity / np.float32(255))
    # OpenCV's blend is off by one at 16 bits, but pixels with zero opacity must not change.
    weight = cv2.merge([opacity] * background.shape[2]).reshape(background.shape).astype(np.uint32)
    return (foreground * weight + background * (255 - weight) + 127) // 255
