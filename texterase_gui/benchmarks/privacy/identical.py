"""The fraction of plain signs whose export does not depend on the erased number, which proves that none leaks."""

import itertools
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.contact_sheets import ContactSheetWriter
from texterase_gui.benchmarks.drawing import draw_text, generate_phone_number, render_text
from texterase_gui.exporting.writer import export
from texterase_gui.marks.mark import Mark
from texterase_gui.photo.color import flatten_to_srgb
from texterase_gui.photo.reading import open_photo
from texterase_gui.utils.image_ops import Array, resize_image
from texterase_gui.utils.rect import Rect

LETTER_HEIGHTS = (14, 22, 36, 60)
SIGNS_PER_HEIGHT = 6  # for each surface; every third has a frame
_SURFACES = ("flat", "gradient", "sensor noise", "photo texture")
_FORMAT_NAMES = {".png": "Lossless", ".jpg": "JPEG"}
_MAX_TEXTURE_COUNT = 24


class SignPair(NamedTuple):
    """Two photos that differ only in the digits inside `mark_rect`."""

    surface: str
    is_framed: bool
    images: list[Array]
    mark_rect: Rect
    jpeg_quality: int


def measure_identical(config: BenchmarkConfig) -> Iterator[str]:
    """Report, by format and surface, how often both photos of a sign export to identical bytes."""
    backgrounds = itertools.islice(config.iter_backgrounds(), _MAX_TEXTURE_COUNT)
    textures = [flatten_to_srgb(photo)[:512, :1024].copy() for photo in backgrounds]
    sheets = ContactSheetWriter(config, "identical")
    for suffix, format_name in _FORMAT_NAMES.items():
        outcomes = defaultdict[str, list[bool]](list)
        for pair in iter_sign_pairs(textures):
            (first_file, first_pixels), (second_file, _) = (
                _export_erased_sign(config, pair, image, suffix) for image in pair.images
            )
            for category in "all", pair.surface, "framed" if pair.is_framed else "unframed":
                outcomes[category].append(first_file == second_file)
            if first_file != second_file:
                sheets.add_pair(pair.images[0], first_pixels)
        yield f"{format_name} signs that export identically: {np.mean(outcomes['all']):.1%} of {len(outcomes['all'])}"
        categories = *_SURFACES, "unframed", "framed"
        yield "  " + "; ".join(f"{category} {np.mean(outcomes[category]):.0%}" for category in categories)


def iter_sign_pairs(textures: Sequence[Array]) -> Iterator[SignPair]:
    """Yield the seeded signs. Those with a photo texture take it from `textures`."""
    rng = np.random.default_rng(0)
    for surface, letter_height, index in itertools.product(_SURFACES, LETTER_HEIGHTS, range(SIGNS_PER_HEIGHT)):
        yield _generate_sign_pair(surface, letter_height, index % 3 == 0, textures, rng)


def _generate_sign_pair(
    surface: str, letter_height: int, is_framed: bool, textures: Sequence[Array], rng: np.random.Generator
) -> SignPair:
    text_masks = [render_text(generate_phone_number(rng)[4:], letter_height) for _ in range(2)]
    text_height, text_width = map(int, np.max([mask.shape for mask in text_masks], 0))
    margin = max(2 * letter_height, 64) + int(rng.integers(16))  # varies the alignment to JPEG's blocks
    text_rect = Rect(margin, margin, margin + text_width, margin + text_height)
    is_light = rng.random() < 0.6
    sign_color = rng.integers(150, 241, 3) if is_light else rng.integers(15, 111, 3)
    text_color = rng.integers(0, 91, 3) if is_light else rng.integers(180, 256, 3)
    shading = _generate_shading(surface, text_rect.right + margin, text_rect.bottom + margin, textures, rng)
    background = sign_color + shading
    if is_framed:
        inner_rect = text_rect.expand(round(rng.uniform(0.35, 0.8) * letter_height))
        background = _draw_frame(background, inner_rect, max(2, letter_height // 8), text_color, rng)
    noise = rng.normal(0, rng.uniform(1, 4) if surface == "sensor noise" else 0, background.shape)
    images = []
    for text_mask in text_masks:
        pixels = background.round().clip(0, 255).astype(np.uint8)
        draw_text(pixels, text_mask, margin, margin, text_color)
        images.append((pixels + noise).round().clip(0, 255).astype(np.uint8))
    mark_rect = text_rect.expand(max(2, letter_height // 10))
    return SignPair(surface, is_framed, images, mark_rect, int(rng.integers(75, 96)))


def _generate_shading(
    surface: str, width: int, height: int, textures: Sequence[Array], rng: np.random.Generator
) -> Array:
    """Return the offset of each pixel from the sign's color, in levels, with three channels."""
    shading = np.zeros((height, width, 3))
    if surface == "gradient":
        y, x = np.indices((height, width, 1))[:2]
        shading += rng.uniform(-40, 40) * (x / width - 0.5) + rng.uniform(-25, 25) * (y / height - 0.5)
    elif surface == "photo texture":
        texture = resize_image(textures[int(rng.integers(len(textures)))], width, height)
        shading += texture - texture.mean((0, 1))
        shading *= rng.uniform(2, 5) / max(1, shading.std())
    return shading


def _draw_frame(sign: Array, inner_rect: Rect, line_width: int, line_color: Array, rng: np.random.Generator) -> Array:
    """Return `sign` inside `inner_rect`, surrounded by a border line and then by a random color."""
    framed = np.full_like(sign, rng.integers(20, 236, 3))
    framed[inner_rect.expand(line_width).slices] = line_color
    framed[inner_rect.slices] = sign[inner_rect.slices]
    return framed


def _export_erased_sign(config: BenchmarkConfig, pair: SignPair, image: Array, suffix: str) -> tuple[bytes, Array]:
    """Save `image` with `suffix`, open and erase it, and return the exported file and the erased pixels."""
    rect = pair.mark_rect
    with tempfile.TemporaryDirectory() as directory:
        source_path = Path(directory, "source" + suffix)
        Image.fromarray(image).save(source_path, quality=pair.jpeg_quality, compress_level=1)
        result = config.erase_marks(open_photo(source_path), [Mark.box(rect.left, rect.top, rect.width, rect.height)])
        return export(result, source_path.with_stem("export")).read_bytes(), result.pixels
