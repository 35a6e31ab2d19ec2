"""Drawing known text in Pillow's built-in font, so that benchmarks do not depend on installed fonts."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from texterase_gui.utils.image_ops import Array, blend_images
from texterase_gui.utils.rect import Rect

DIGIT_HEIGHT_RATIO = 0.72  # digit height divided by font size


@lru_cache(256)
def render_text(text: str, height: int, angle: float = 0) -> Array:
    """Return the tightly cropped uint8 coverage of `text`, with digits and capitals `height` pixels tall."""
    font, stroke_width = ImageFont.load_default(height / DIGIT_HEIGHT_RATIO), height // 30
    left, top, right, bottom = font.getbbox(text, stroke_width=stroke_width)
    image = Image.new("L", (int(right - left) + 2, int(bottom - top) + 2))
    ImageDraw.Draw(image).text((1 - left, 1 - top), text, 255, font, stroke_width=stroke_width)
    image = image.rotate(angle, Image.Resampling.BICUBIC, expand=True)
    return np.asarray(image.crop(image.getbbox()))


def draw_text(
    pixels: Array, text_mask: Array, left: int, top: int, color: Array | tuple[int, int, int] | None = None
) -> Rect:
    """Composite `text_mask` onto `pixels` in place, and return its bounds.

    The default `color` is near white on a dark background, and near black on a light one.
    """
    rect = Rect(left, top, left + text_mask.shape[1], top + text_mask.shape[0])
    region = pixels[rect.slices]
    fill = np.full_like(region, color if color is not None else 245 if region.mean() < 128 else 15)
    region[:] = blend_images(region, fill, text_mask / np.float32(255))
    return rect


def generate_phone_number(rng: np.random.Generator) -> str:
    """Return a random number in the North American format, such as 212-555-1042."""
    return f"{rng.integers(201, 990)}-{rng.integers(201, 990)}-{rng.integers(1001, 9990)}"
