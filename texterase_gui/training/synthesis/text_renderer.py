"""Rendering random words in many scripts and fonts, and the logos and barcodes that users mark beside them."""

import string
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont, TTLibError
from PIL import Image, ImageDraw, ImageFont

from texterase_gui.errors import TexteraseError
from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.utils.image_ops import Array, resize_image

FONT_SIZE = 56
VOCABULARY_SIZE = 40_000  # distinct words; each is rendered once and cached


class Script(NamedTuple):
    """A character set that words are sampled from."""

    alphabet: str  # a repeated character is sampled more often
    weight: int  # the relative frequency of words in this script


def _join_code_points(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


_ENGLISH_ALPHABET = "eeeeetttaaaoooiiinnnsssrrrhhllddcumfpgwyb" + string.ascii_lowercase
SCRIPTS = {
    "uppercase": Script(_ENGLISH_ALPHABET.upper(), 27),
    "lowercase": Script(_ENGLISH_ALPHABET, 22),
    "digits": Script(string.digits * 4 + "--.()+/:", 17),
    "plate": Script(string.digits * 3 + string.ascii_uppercase, 5),
    "han": Script(_join_code_points(0x4E00, 0x9FA5), 17),
    "kana": Script(_join_code_points(0x3041, 0x3093) + _join_code_points(0x30A1, 0x30F3), 2),
    "hangul": Script(_join_code_points(0xAC00, 0xD7A3), 1),
    "cyrillic": Script(_join_code_points(0x410, 0x44F), 3),
    "arabic": Script(_join_code_points(0x627, 0x63A) + _join_code_points(0x641, 0x64A), 2),
    "devanagari": Script(_join_code_points(0x915, 0x928) * 2 + _join_code_points(0x93E, 0x942), 2),
    "thai": Script(_join_code_points(0xE01, 0xE2E) * 2 + _join_code_points(0xE30, 0xE39), 2),
}
_PICTOGRAM_CHARACTERS = set(_join_code_points(0x2600, 0x2767) + _join_code_points(0x1F300, 0x1F6FF))
_PRIVATE_USE_CHARACTERS = set(_join_code_points(0xE000, 0xF8FF))
_MIN_PICTOGRAM_COUNT = 400  # per font; this excludes text fonts, which all contain the same few pictograms
_FONT_SUFFIXES = {".ttf", ".otf", ".ttc"}


class TextRenderer:
    """Renders a fixed vocabulary of random words, each as a uint8 coverage mask cropped to its bounding box."""

    def __init__(self, font_directory: Path) -> None:
        # A directory is sampled first and then a font in it, so that a family of 40 weights is not over-represented.
        families: dict[str, dict[Path, list[tuple[Path, str]]]] = defaultdict(lambda: defaultdict(list))
        self._pictograms: list[tuple[Path, str]] = []
        for font_path in sorted(font_directory.rglob("*")):
            if font_path.suffix.lower() in _FONT_SUFFIXES:
                characters = _read_font_characters(font_path)
                for script_name, alphabet in _find_supported_alphabets(characters).items():
                    families[script_name][font_path.parent].append((font_path, alphabet))
                self._pictograms += [(font_path, pictogram) for pictogram in _find_pictograms(characters)]
        if not families:
            raise TexteraseError(f"{font_directory}: no TrueType or OpenType fonts with letters or digits were found.")
        self._families_by_script = {name: list(by_directory.values()) for name, by_directory in families.items()}
        self._word_cache: dict[int, Array] = {}

    def sample_word(self, rng: RandomGenerator) -> Array:
        """Return the mask of a random word in the vocabulary. The array is cached, so callers must not modify it."""
        word_index = rng.randrange(VOCABULARY_SIZE)
        if word_index not in self._word_cache:
            self._word_cache[word_index] = self._render_word(RandomGenerator(word_index))
        return self._word_cache[word_index]

    def sample_symbol(self, rng: RandomGenerator) -> Array:
        """Return the mask of a non-text shape: a pictogram, if the fonts have any, or a generated logo."""
        if self._pictograms and rng.draw_bernoulli(0.7):
            return _rasterize_text(*rng.choice(self._pictograms), stroke_width=0)
        return _generate_logo(rng)

    def _render_word(self, rng: RandomGenerator) -> Array:
        script_names = list(self._families_by_script)
        script_name = rng.choices(script_names, [SCRIPTS[name].weight for name in script_names])[0]
        font_path, alphabet = rng.choice(rng.choice(self._families_by_script[script_name]))
        text = "".join(rng.choices(alphabet, k=rng.randint(2, 5 if script_name in {"han", "hangul"} else 8)))
        if rng.draw_bernoulli(0.07):
            text = text[0] if text[0].isalnum() else text
        if script_name == "lowercase" and rng.draw_bernoulli(0.5):
            text = text.capitalize()
        if rng.draw_bernoulli(0.11):  # wide letter spacing
            text = (" " * rng.choice((1, 1, 2, 3))).join(text[:6])
        text_mask = _rasterize_text(font_path, text, rng.choice((0, 0, 0, 0, 1, 1, 2, 3)))
        return text_mask if text_mask.any() else self._render_word(rng)


def generate_barcode(rng: RandomGenerator) -> Array:
    """Return a 64x64 mask of random modules that resembles a QR code or a linear barcode."""
    column_count = rng.randint(8, 25)
    row_count = column_count if rng.draw_bernoulli(0.75) else 1
    modules = (rng.draw_noise(row_count, column_count) > 0).astype(np.uint8) * 255
    return resize_image(cv2.resize(modules, (128, 128), interpolation=cv2.INTER_NEAREST), 64, 64)


def _generate_logo(rng: RandomGenerator) -> Array:
    """Return a 64x64 mask made by adding and subtracting 1 to 4 ellipses and polygons."""
    mask = np.zeros((64, 64), np.uint8)
    for shape_index in range(rng.randint(1, 4)):
        value = 255 if shape_index == 0 or rng.draw_bernoulli(0.6) else 0
        if rng.draw_bernoulli(0.4):
            center = rng.randint(24, 40), rng.randint(24, 40)
            axes = rng.randint(10, 24), rng.randint(10, 24)
            cv2.ellipse(mask, center, axes, rng.uniform(0, 180), 0, 360, value, -1, cv2.LINE_AA)
        else:
            vertices = [(rng.randrange(64), rng.randrange(64)) for _ in range(rng.randint(3, 6))]
            cv2.fillPoly(mask, [np.array(vertices)], value, cv2.LINE_AA)
    return mask


def _rasterize_text(font_path: Path, text: str, stroke_width: int) -> Array:
    font = ImageFont.truetype(font_path, FONT_SIZE)
    left, top, right, bottom = font.getbbox(text, stroke_width=stroke_width)
    image = Image.new("L", (int(right - left) + 1, int(bottom - top) + 1))
    ImageDraw.Draw(image).text((-left, -top), text, 255, font, stroke_width=stroke_width)
    return np.asarray(image.crop(image.getbbox()))


def _read_font_characters(font_path: Path) -> set[str]:
    try:
        with TTFont(font_path, fontNumber=0, lazy=True) as font:
            return set(map(chr, font.getBestCmap() or {}))
    except TTLibError as error:
        raise TexteraseError(f"{font_path}: the font cannot be read ({error}).") from error


def _find_supported_alphabets(characters: set[str]) -> dict[str, str]:
    """Map each script name to the part of its alphabet in `characters`, if that is at least 90% or 2,000 characters."""
    alphabets = {}
    for name, script in SCRIPTS.items():
        supported = "".join(character for character in script.alphabet if character in characters)
        if len(supported) >= min(2000, 0.9 * len(script.alphabet)):
            alphabets[name] = supported
    return alphabets


def _find_pictograms(characters: set[str]) -> list[str]:
    # An icon font stores pictograms in the private use area, where a text font stores alternate glyphs.
    is_text_font = "!" in characters
    pictograms = characters & (_PICTOGRAM_CHARACTERS if is_text_font else _PRIVATE_USE_CHARACTERS)
    return sorted(pictograms) if len(pictograms) > _MIN_PICTOGRAM_COUNT else []
