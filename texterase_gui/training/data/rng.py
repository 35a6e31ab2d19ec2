"""The random distributions used by synthesis and augmentation."""

import colorsys
import math
import random

import cv2
import numpy as np

from texterase_gui.utils.image_ops import Array

_MAX_COLOR_ATTEMPTS = 8


class RandomGenerator(random.Random):
    """A seeded `random.Random` that also draws colors and noise images."""

    def draw_bernoulli(self, probability: float) -> bool:
        """Return true with the given `probability`."""
        return self.random() < probability

    def draw_log_uniform(self, low: float, high: float) -> float:
        """Return a value in [`low`, `high`] whose logarithm is uniform, which suits sizes and scale factors."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def draw_color(self) -> Array:
        """Return a float RGB color in [0, 255]. As on real signs, 70% are near white, near black or saturated."""
        selector = self.random()
        if selector < 0.25:
            saturation, value = self.uniform(0, 0.15), self.uniform(0.7, 1.05)
        elif selector < 0.43:
            saturation, value = self.uniform(0, 0.5), self.uniform(-0.03, 0.25)
        elif selector < 0.7:
            saturation, value = self.uniform(0.7, 1), self.uniform(0.5, 1.05)
        else:
            saturation, value = self.random() * 0.8, self.uniform(0.2, 1)
        return np.array(colorsys.hsv_to_rgb(self.random(), saturation, value), np.float32).clip(0, 1) * 255

    def draw_contrasting_color(self, reference: Array) -> Array:
        """Return a color that differs from `reference` by a random 30 to 150 levels or more, else black or white."""
        min_contrast = self.draw_log_uniform(30, 150)
        min_brightness_diff = min_contrast / 4 * self.draw_bernoulli(0.85)  # the other 15% may differ in hue only
        for _ in range(_MAX_COLOR_ATTEMPTS):
            color = self.draw_color()
            difference = color - reference
            if np.abs(difference).max() > min_contrast and abs(difference.mean()) >= min_brightness_diff:
                return color
        return np.full(3, 255 * (reference.mean() < 128), np.float32)

    def draw_noise(self, *shape: int) -> Array:
        """Return float32 standard normal noise of the given `shape`."""
        return np.random.default_rng(self.getrandbits(64)).standard_normal(shape, np.float32)

    def draw_smooth_noise(self, size: int, grid_size: int, channel_count: int = 3) -> Array:
        """Return a square of noise with standard deviation near 1, upsampled from `grid_size` to `size` pixels."""
        grid = self.draw_noise(grid_size, grid_size, channel_count)
        return cv2.resize(grid, (size, size), interpolation=cv2.INTER_CUBIC)
