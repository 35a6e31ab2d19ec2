"""The quality of fills on detailed backgrounds, under opaque and under translucent text."""

import random
from collections.abc import Iterator
from copy import replace
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.contact_sheets import ContactSheetWriter
from texterase_gui.benchmarks.drawing import DIGIT_HEIGHT_RATIO, draw_text
from texterase_gui.benchmarks.feature_distance import FeatureDistance
from texterase_gui.errors import TexteraseError
from texterase_gui.marks.mark import Mark
from texterase_gui.photo.color import flatten_to_srgb
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.reading import open_photo
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.rect import Rect

CASE_COUNT = 110
_CROP_SIZE = 384
_LETTER_HEIGHTS = (16, 24, 36, 50, 70)
_FONT_NAMES = ("LiberationSans-Bold.ttf", "LiberationSans-Regular.ttf")
_FEATURE_ROWS = slice(96, -96)  # the rows that the ResNet sees; they contain every mark
_SHEET_ROWS = slice(42, -42)  # 300 rows, so that a contact sheet does not scale the crop
_MAX_PSNR = 50  # in dB, so that a flat crop does not dominate the mean


class TextureCase(NamedTuple):
    """A text-free crop, and a number to draw at its center."""

    ground_truth: Array
    text_mask: Array  # uint8 coverage, with the size of the crop
    mark_rect: Rect


def measure_texture(config: BenchmarkConfig) -> Iterator[str]:
    """Erase opaque numbers from detailed crops, and report feature distance and PSNR against Telea, and detail."""
    if config.resnet_weights is None:
        raise TexteraseError("texture requires --resnet FILE: the model.safetensors of timm/resnet18.a1_in1k.")
    feature_distance = FeatureDistance(config.resnet_weights)
    sheets, scores = ContactSheetWriter(config, "texture"), []
    for ground_truth, text_mask, rect in iter_texture_cases(config):
        pixels, mask = ground_truth.copy(), np.zeros_like(text_mask)
        draw_text(pixels, text_mask, 0, 0, (250,) * 3 if ground_truth[160:224, 60:324].mean() < 130 else (10,) * 3)
        mask[rect.slices] = 1
        erased, telea = _erase_rect(config, pixels, rect), cv2.inpaint(pixels, mask, 3, cv2.INPAINT_TELEA)
        distances = feature_distance.compute_distances(
            [erased[_FEATURE_ROWS], telea[_FEATURE_ROWS]], ground_truth[_FEATURE_ROWS], mask[_FEATURE_ROWS]
        )
        psnr_gain = _compute_psnr(erased, ground_truth, rect) - _compute_psnr(telea, ground_truth, rect)
        detail_ratio = _compute_detail(erased[rect.slices]) / _compute_detail(ground_truth[rect.slices])
        scores.append([*distances, psnr_gain, 0.7 <= detail_ratio <= 1.4])
        sheets.add_pair(pixels[_SHEET_ROWS], erased[_SHEET_ROWS])
    erased_distance, telea_distance, mean_psnr_gain, matching_fraction = np.mean(scores, 0)
    yield f"Feature distance over Telea: {erased_distance / telea_distance:.3f} on {len(scores)} crops"
    yield f"Detail within 0.7 to 1.4 times the truth: {matching_fraction:.1%}"
    yield f"PSNR over Telea: {mean_psnr_gain:+.2f} dB"


def measure_overlay(config: BenchmarkConfig) -> Iterator[str]:
    """Erase white numbers of 30 to 70% opacity from detailed crops, by default with `detail`, and report the PSNR."""
    config = replace(config, finish=config.finish or "detail")
    sheets, scores, rng = ContactSheetWriter(config, "overlay"), [], random.Random(1)
    for ground_truth, text_mask, rect in iter_texture_cases(config):
        pixels = ground_truth.copy()
        draw_text(pixels, text_mask * np.float32(rng.uniform(0.3, 0.7)), 0, 0, (255, 255, 255))
        erased = _erase_rect(config, pixels, rect)
        scores.append([_compute_psnr(image, ground_truth, rect) for image in (erased, pixels)])
        sheets.add_pair(pixels[_SHEET_ROWS], erased[_SHEET_ROWS])
    erased_psnr, untouched_psnr = np.mean(scores, 0)
    yield f"PSNR in the box: {erased_psnr:.2f} dB, untouched {untouched_psnr:.2f} dB, on {len(scores)} crops"


def iter_texture_cases(config: BenchmarkConfig) -> Iterator[TextureCase]:
    """Yield `CASE_COUNT` seeded cases, distributed evenly over the photos in `config.directories`."""
    rng, paths = random.Random(0), sorted(config.list_background_paths())
    loaded_path = None
    for index in range(CASE_COUNT):
        if (path := paths[index * len(paths) // CASE_COUNT]) != loaded_path:
            loaded_path, background = path, flatten_to_srgb(open_photo(path))
        yield TextureCase(_crop_detailed_region(background, rng), *_render_number(rng))


def _crop_detailed_region(background: Array, rng: random.Random) -> Array:
    """Return, of three random crops at one random scale, the one with the most detail at its center."""
    scale = max(_CROP_SIZE / min(background.shape[:2]), rng.choice([1, 0.5, 0.25]))
    scaled = cv2.resize(background, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    corners = [[rng.randint(0, side - _CROP_SIZE) for side in scaled.shape[:2]] for _ in range(3)]
    crops = (scaled[top : top + _CROP_SIZE, left : left + _CROP_SIZE] for top, left in corners)
    return max(crops, key=lambda crop: _compute_detail(crop[150:234, 60:324]))


def _render_number(rng: random.Random) -> tuple[Array, Rect]:
    """Return the coverage of a random number at the center of a crop, and its bounds with a 3 px margin."""
    letter_height = rng.choice(_LETTER_HEIGHTS)
    font = _load_font(rng.choice(_FONT_NAMES), round(letter_height / DIGIT_HEIGHT_RATIO))
    text = "".join(rng.choices("0123456789", k=min(10, 350 // letter_height)))
    image, center = Image.new("L", (_CROP_SIZE, _CROP_SIZE)), (_CROP_SIZE // 2, _CROP_SIZE // 2)
    draw = ImageDraw.Draw(image)
    draw.text(center, text, 255, font, "mm")
    return np.asarray(image), Rect(*map(int, draw.textbbox(center, text, font, "mm"))).expand(3)


def _load_font(file_name: str, size: int) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.truetype(file_name, size)
    except OSError as error:
        raise TexteraseError(
            f"{file_name}: the font is not installed. Install Liberation Sans (fonts-liberation on Debian)."
        ) from error


def _erase_rect(config: BenchmarkConfig, pixels: Array, rect: Rect) -> Array:
    return config.erase_marks(Photo(pixels), [Mark.box(rect.left, rect.top, rect.width, rect.height)]).pixels


def _compute_psnr(pixels: Array, ground_truth: Array, rect: Rect) -> float:
    return min(_MAX_PSNR, cv2.PSNR(pixels[rect.slices], ground_truth[rect.slices]))


def _compute_detail(pixels: Array) -> float:
    """Return the standard deviation of the high-pass of `pixels`, plus 0.3 levels for 8-bit quantization."""
    pixels = pixels.astype(np.float32)
    return float((pixels - cv2.GaussianBlur(pixels, (0, 0), 2)).std()) + 0.3
