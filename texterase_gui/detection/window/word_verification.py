"""Scores a word proposal with the word classifier, on crops of a few letters each."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from texterase_gui.detection.window.proposals import WordProposal
from texterase_gui.inference.runner import NetworkRunner
from texterase_gui.networks.weights import load_weights
from texterase_gui.networks.word_classifier import WORD_CROP_SIZE, WORD_HEIGHT
from texterase_gui.paths import get_bundled_weights_path
from texterase_gui.utils.image_ops import Array

_MAX_CROP_COUNT = 3


class WordCrop(NamedTuple):
    pixels: Array
    outline_mask: Array  # the word's outline, filled
    stroke_points: Array  # the points, in photo coordinates, that the crop is centered on


def compute_text_log_odds(levels: list[Array], word: WordProposal) -> float:
    """Return the log odds that `word` is text, and not a pattern or a pictogram."""
    classifier, crops = _load_word_classifier(), extract_word_crops(levels, word, WORD_CROP_SIZE)
    probabilities = np.array([classifier(crop.pixels, crop.outline_mask).word_probability for crop in crops])
    probability = np.clip(probabilities.mean(), 0.01, 0.99)
    return float(np.log(probability / (1 - probability)))


def extract_word_crops(levels: list[Array], word: WordProposal, size: tuple[int, int]) -> Iterator[WordCrop]:
    """Yield crops of `size` (width, height) along `word`, rotated to horizontal and scaled to `WORD_HEIGHT`."""
    angle = _estimate_angle(word.outline)
    offsets = word.stroke_points @ [np.cos(np.radians(angle)), np.sin(np.radians(angle))]
    crop_count = int(np.clip(round(np.ptp(offsets) / (3 * word.height)), 1, _MAX_CROP_COUNT))
    level_index = int(np.clip(np.log2(1.2 * word.height / WORD_HEIGHT), 0, len(levels) - 1))
    level_scale = 2**level_index
    for stroke_points in np.array_split(word.stroke_points[offsets.argsort()], crop_count):
        center = stroke_points.mean(0) / level_scale - 0.5
        matrix = cv2.getRotationMatrix2D(center.tolist(), angle, WORD_HEIGHT * level_scale / word.height)
        matrix[:, 2] += np.divide(size, 2) - center
        corners = np.rint((word.outline / level_scale - 0.5) @ matrix[:, :2].T + matrix[:, 2]).astype(np.int32)
        pixels = cv2.warpAffine(levels[level_index], matrix, size, borderMode=cv2.BORDER_REPLICATE)
        yield WordCrop(pixels, cv2.fillPoly(np.zeros(size[::-1], np.uint8), [corners], 1), stroke_points)


def _estimate_angle(outline: Array) -> float:
    """Return the direction of the baseline, in degrees."""
    _, (width, height), angle = cv2.minAreaRect(outline.astype(np.float32))
    if max(width, height) < 1.5 * min(width, height):  # A single letter has no long axis, so use the smallest rotation.
        return (angle + 45) % 90 - 45
    return (angle + 90 * (width < height) + 90) % 180 - 90


@cache
def _load_word_classifier() -> NetworkRunner:
    return NetworkRunner(load_weights(get_bundled_weights_path("sifter")))
