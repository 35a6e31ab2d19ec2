"""The fills and mask operations that text styles and backgrounds share."""

import cv2
import numpy as np

from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.utils.image_ops import Array, dilate_image


def make_solid_fill(size: int, color: Array) -> Array:
    """Return a float32 square of `size` pixels in one `color`."""
    return np.tile(np.tile(color.astype(np.float32), (size, 1)), (size, 1, 1))


def generate_fill(rng: RandomGenerator, size: int, color: Array) -> Array:
    """Return a square of `color`. In 30% of calls, smooth noise with a deviation of 22 levels is added."""
    fill = make_solid_fill(size, color)
    if rng.draw_bernoulli(0.3):
        noise = rng.draw_smooth_noise(size, rng.choice((3, 6, 12, 32)), rng.choice((1, 3)))
        fill += noise.reshape(size, size, -1) * 22
    return fill


def dilate_subpixel(mask: Array, radius: float) -> Array:
    """Dilate `mask` by a fractional `radius`, interpolating between the two nearest integer radii."""
    if radius == 0:
        return mask
    integer_radius, fraction = divmod(radius, 1)
    return cv2.addWeighted(
        dilate_image(mask, integer_radius), 1 - fraction, dilate_image(mask, integer_radius + 1), fraction, 0
    )


def translate_mask(mask: Array, dx: float, dy: float) -> Array:
    """Shift `mask` by (`dx`, `dy`) pixels, filling with zeros."""
    return cv2.warpAffine(mask, np.array([[1, 0, dx], [0, 1, dy]]), mask.shape[::-1])
