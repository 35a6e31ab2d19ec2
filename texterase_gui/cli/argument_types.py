"""Converters for argparse's `type` parameter. Each raises `ArgumentTypeError` for an invalid value."""

import os
import re
import unicodedata
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from texterase_gui.constants import EXPORT_FORMAT_SUFFIXES, KINDS, MAX_COORDINATE


def parse_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on a file named ~draft.jpg)


def parse_format(text: str) -> str:
    """Return the format name for a suffix such as "JPG" or ".tif". argparse's `choices` rejects other values."""
    suffix = text.lower().lstrip(".")
    return next((name for name, suffixes in EXPORT_FORMAT_SUFFIXES.items() if f".{suffix}" in suffixes), suffix)


def parse_box(text: str) -> tuple[float, ...]:
    """Return (x, y, width, height)."""
    try:
        _, _, width, height = box = tuple(map(float, _split_list(text)))
    except ValueError:
        raise ArgumentTypeError(f"expected four numbers X,Y,W,H, got {text.strip()!r}") from None
    if not all(abs(value) <= MAX_COORDINATE for value in box):
        raise ArgumentTypeError(f"values must be from -{MAX_COORDINATE} to {MAX_COORDINATE}, got {text.strip()!r}")
    if min(width, height) <= 0:
        raise ArgumentTypeError(f"width and height must be positive, got {text.strip()!r}")
    return box


def parse_kinds(text: str) -> tuple[str, ...]:
    """Return the kinds in `text`, accepting plurals and hyphens, as in "e-mails"."""
    kinds = tuple(item.replace("-", "").removesuffix("s") for item in _split_list(text))
    if not kinds or not set(kinds) <= set(KINDS):
        raise ArgumentTypeError(f"expected one or more of {', '.join(KINDS)}, got {text!r}")
    return kinds


def parse_query(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError(f"expected non-blank text, got {text!r}")
    return text


def build_number_parser[Number: (int, float)](
    number_type: type[Number], minimum: float, maximum: float
) -> Callable[[str], Number]:
    """Return a converter to `number_type` that accepts values from `minimum` to `maximum`, inclusive."""

    def parse_number(text: str) -> Number:
        try:
            value = number_type(text)
        except ValueError:  # argparse's own message would contain this function's name
            raise ArgumentTypeError(f"invalid {number_type.__name__} value: {text!r}") from None
        if not minimum <= value <= maximum:
            raise ArgumentTypeError(f"must be from {minimum} to {maximum}, got {text}")
        return value

    return parse_number


def _split_list(text: str) -> list[str]:
    """Split `text` at whitespace, commas, semicolons and brackets, after NFKC normalization and lowercasing."""
    return re.findall(r"[^\s,;()\[\]]+", unicodedata.normalize("NFKC", text).lower())
