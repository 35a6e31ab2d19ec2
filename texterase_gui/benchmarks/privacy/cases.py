"""The photos of the leak benchmark: rows of digits, under the backgrounds and camera effects that leak the most."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import override

import cv2
import numpy as np
import pillow_heif
from PIL import Image

from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.utils.image_ops import Array, blur_image
from texterase_gui.utils.rect import Rect

_DIGIT_HEIGHTS = (12, 22, 50, 120)
_FORMAT_NAMES = {".jpg": "JPEG", ".png": "PNG", ".webp": "WebP", ".heic": "HEIC"}
_RED, _BLUE = np.array([200, 0, 0]), np.array([20, 130, 180])
_BLOOM_WEIGHTS = {1 / 12: 0.25, 1 / 5: 0.12, 1 / 2.5: 0.04}  # by Gaussian sigma, in digit heights


@dataclass(frozen=True)
class LeakCase:
    """A best case for an attacker: one font, high contrast, known digit positions, and a mark with no margin."""

    height: int  # of the digits, in pixels
    suffix: str
    textures: Sequence[Array] = ()  # if empty, the background is flat
    colored: bool = False  # a fixed red on blue, which has the widest chroma ringing
    clipped: bool = False  # the mark omits 10% of `height` at the top and at the bottom
    sharpened: bool = False  # blur, noise and then a wide unsharp mask, as on a phone
    framed: bool = False  # on a small sign, whose color is independent of the background around the mark
    glowing: bool = False  # luminous digits on a dark background
    shadowed: bool = False  # red or white digits, with a soft shadow below and to the right
    enlarged: bool = False  # saved as a JPEG at half the size and then upscaled, which doubles the reach of ringing

    @override
    def __str__(self) -> str:
        flags = {
            "red on blue": self.colored,
            "clipped": self.clipped,
            "sharpened": self.sharpened,
            "on a small sign": self.framed,
            "lit": self.glowing,
            "shadowed": self.shadowed,
            "enlarged": self.enlarged,
        }
        labels = [f"{self.height} px", _FORMAT_NAMES[self.suffix], "textured" if self.textures else "flat"]
        return ", ".join(labels + [label for label, is_set in flags.items() if is_set])

    @property
    def pitch(self) -> int:
        """The horizontal distance between digits, in pixels."""
        return round(0.85 * self.height)

    def get_row_rect(self, digit_count: int) -> Rect:
        """Return the bounds of a row of `digit_count` digits."""
        margin = max(2 * self.height, 64)  # includes the area that patch synthesis copies from
        return Rect(margin, margin, margin + digit_count * self.pitch, margin + max(map(len, self._digit_masks)))

    def write_photo(self, digits: Array, path: Path, rng: np.random.Generator) -> None:
        """Write a photo of `digits` to `path`, with a random background and compression quality."""
        rect = self.get_row_rect(len(digits))
        pixels = self._generate_background(rect.right + rect.left, rect.bottom + rect.top, rng)
        color = rng.integers(70, size=3)
        if self.colored:
            pixels, color = cv2.addWeighted(pixels, 0.3 * bool(self.textures), np.full_like(pixels, _BLUE), 1, 0), _RED
        if self.glowing:
            pixels = self._composite_glowing_text(255 - pixels, self._render_row_mask(pixels, digits), rng)
        elif self.shadowed:
            pixels = self._composite_shadowed_text(pixels, self._render_row_mask(pixels, digits), rng)
        else:
            self._draw_digits(pixels, digits, color)
        if self.framed:
            pixels = _add_frame(pixels, rect.expand(self.height // 3), rng)
        if self.sharpened:
            pixels = _simulate_sharpening(pixels, rng)
        if self.enlarged:
            pixels = _simulate_enlargement(pixels, rng)
        image, quality = Image.fromarray(pixels), int(rng.integers(75, 96))
        if self.suffix == ".heic":  # HEIC quality 50 is comparable to JPEG quality 85
            pillow_heif.from_pillow(image).save(path, quality=quality - 35, enc_params={"preset": "ultrafast"})
        else:
            image.save(path, quality=quality, compress_level=1)

    @cached_property
    def _digit_masks(self) -> list[Array]:
        return [render_text(str(digit), self.height) for digit in range(10)]

    def _draw_digits(self, pixels: Array, digits: Array, color: Array) -> None:
        rect = self.get_row_rect(len(digits))
        for index, mask in enumerate(self._digit_masks[digit] for digit in digits):
            left = rect.left + index * self.pitch + (self.pitch - mask.shape[1]) // 2
            draw_text(pixels, mask, left, rect.top + (rect.height - len(mask)) // 2, color)

    def _render_row_mask(self, background: Array, digits: Array) -> Array:
        """Return the coverage of `digits` in [0, 1], with one channel and the size of `background`."""
        canvas = np.zeros_like(background)
        self._draw_digits(canvas, digits, np.full(3, 255))
        return canvas[..., :1] / np.float32(255)

    def _generate_background(self, width: int, height: int, rng: np.random.Generator) -> Array:
        if not self.textures:
            return np.full((height, width, 3), rng.integers(150, 256, 3), np.uint8)
        texture = self.textures[int(rng.integers(len(self.textures)))]
        translation = np.array([[1, 0, -rng.integers(texture.shape[1])], [0, 1, -rng.integers(len(texture))]], float)
        crop = cv2.warpAffine(texture, translation, (width, height), borderMode=cv2.BORDER_REFLECT)
        return cv2.convertScaleAbs(crop, alpha=0.6, beta=100)

    def _composite_glowing_text(self, background: Array, text_mask: Array, rng: np.random.Generator) -> Array:
        """Add the text and its bloom in linear light, then apply gamma 2.2. The glyphs themselves are overexposed."""
        color = rng.uniform(0.1, 1, 3)
        bloom = sum(weight * blur_image(text_mask, sigma * self.height) for sigma, weight in _BLOOM_WEIGHTS.items())
        intensity = 1.5 * blur_image(text_mask, 0.7) + rng.uniform(0.25, 1) * bloom
        linear = (background / 255) ** 2.2 + color / color.max() * intensity
        return _add_noise(255 * linear ** (1 / 2.2), rng)

    def _composite_shadowed_text(self, background: Array, text_mask: Array, rng: np.random.Generator) -> Array:
        offset, sigma = rng.uniform(0.05, 0.15, 2) * self.height
        attenuation = 1 - 0.6 * blur_image(np.roll(text_mask, round(offset), (0, 1)), sigma)
        color = _RED if rng.integers(2) else 255
        return _add_noise(background * attenuation * (1 - text_mask) + text_mask * color, rng)


def build_leak_cases(textures: Sequence[Array]) -> list[LeakCase]:
    """Return every case of the benchmark. The textured cases crop their backgrounds from `textures`."""
    backgrounds = (), textures
    return [
        *itertools.starmap(LeakCase, itertools.product(_DIGIT_HEIGHTS, (".jpg", ".png"), backgrounds)),
        *(LeakCase(22, ".jpg", background, colored=True) for background in backgrounds),
        *(LeakCase(50, ".jpg", background, clipped=True) for background in backgrounds),
        *(LeakCase(36, ".jpg", background, glowing=True) for background in backgrounds),
        *(LeakCase(50, ".jpg", background, shadowed=True) for background in backgrounds),
        LeakCase(22, ".webp"),
        LeakCase(22, ".heic"),
        LeakCase(22, ".jpg", sharpened=True),
        LeakCase(36, ".jpg", sharpened=True),
        LeakCase(36, ".jpg", framed=True),
        LeakCase(36, ".jpg", sharpened=True, framed=True),
        LeakCase(36, ".jpg", enlarged=True),
    ]


def _simulate_enlargement(pixels: Array, rng: np.random.Generator) -> Array:
    height, width = pixels.shape[:2]
    buffer = BytesIO()
    Image.fromarray(pixels).reduce(2).save(buffer, "JPEG", quality=int(rng.integers(75, 96)))
    return np.asarray(Image.open(buffer).resize((width, height), Image.Resampling.BICUBIC))


def _add_noise(pixels: Array, rng: np.random.Generator) -> Array:
    return np.asarray(pixels + rng.normal(0.5, 1.5, (*pixels.shape[:2], 1))).clip(0, 255).astype(np.uint8)


def _add_frame(pixels: Array, sign_rect: Rect, rng: np.random.Generator) -> Array:
    """Return `pixels` with everything outside `sign_rect` replaced by a random dark color."""
    framed = np.full_like(pixels, rng.integers(20, 110, 3))
    framed[sign_rect.slices] = pixels[sign_rect.slices]
    return framed


def _simulate_sharpening(pixels: Array, rng: np.random.Generator) -> Array:
    blurred = blur_image(pixels.astype(np.float32), 1.2) + rng.normal(0, 1.5, (*pixels.shape[:2], 1))
    return cv2.addWeighted(blurred, 2.2, blur_image(blurred, 3), -1.2, 0, dtype=cv2.CV_8U)
