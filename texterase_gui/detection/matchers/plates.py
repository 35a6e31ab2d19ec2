"""Detect license plates from their recognized text, and expand each text line to the plate's face."""

import re
from collections.abc import Iterable

import numpy as np

from texterase_gui.detection.matchers.patterns import normalize_text
from texterase_gui.detection.matchers.phone_numbers import NON_PHONE_PATTERN
from texterase_gui.detection.matchers.plate_face import compute_face_outline
from texterase_gui.detection.ocr.line_recognition import rectify_line
from texterase_gui.detection.ocr.results import Suggestion, TextLine
from texterase_gui.marks.mark import Mark
from texterase_gui.utils.image_ops import Array

_SEARCH_MARGIN = 0.6  # in line heights, beyond each side of the line
_BACKGROUND_TOLERANCE = 0.4  # as a fraction of the text's contrast


def detect_plates(pixels: Array, lines: Iterable[TextLine]) -> list[Suggestion]:
    """Return a suggestion that covers the plate's face for each of `lines` that is a registration."""
    suggestions = []
    for line in lines:
        is_alphabetic = re.fullmatch(r"(?:[A-Z][ \-·]?){5,8}", line.text)  # a vanity plate, or a word on a sign
        if 1.2 < line.length / line.height < 7 and (
            is_plate_number(line.text)
            or (is_alphabetic and line.length < 3.6 * line.height and _has_side_edges(pixels, line))
        ):
            suggestions.append(Suggestion(Mark.polygon(compute_face_outline(pixels, line), "plate"), line.text))
    return suggestions


def is_plate_number(text: str) -> bool:
    """Return whether `text` has 4 to 10 uppercase letters and digits, including a digit, as most plates do."""
    text = normalize_text(text)
    characters = [character for character in text if character.isalnum()]
    digit_count = sum(map(str.isdigit, characters))
    lowercase_count = sum(map(str.islower, characters))
    non_ascii_count = sum(not character.isascii() for character in characters)
    if not 4 <= len(characters) <= 10 or lowercase_count > 1 or non_ascii_count > 2:
        return False
    if NON_PHONE_PATTERN.fullmatch(text) or re.search(r"\d:\d\d|[$€£%,]", text):
        return False
    return digit_count >= 5 if digit_count == len(characters) else digit_count >= 1 + (len(characters) < 5)


def _has_side_edges(pixels: Array, line: TextLine) -> bool:
    """Return whether the background color ends within `_SEARCH_MARGIN` of both ends of `line`."""
    strip = rectify_line(pixels, line.expand(*[_SEARCH_MARGIN] * 4)).astype(np.float32)
    line_height = len(strip) / (1 + 2 * _SEARCH_MARGIN)
    border = round(_SEARCH_MARGIN * line_height)
    interior = slice(border, -border)
    background_color = np.median(strip[interior, interior].reshape(-1, 3), axis=0)
    difference = np.abs(strip - background_color).sum(2)
    background_mask = difference < _BACKGROUND_TOLERANCE * np.quantile(difference[interior, interior], 0.95)
    is_outside = background_mask[interior].mean(0) < 0.15
    return bool(is_outside[: border + 1].any() and is_outside[-border:].any())
