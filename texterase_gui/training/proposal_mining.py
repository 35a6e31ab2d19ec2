"""The word classifier's training samples: the bundled window network's true and false proposals."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from texterase_gui.detection.window.proposals import build_detection_pyramid, propose_words
from texterase_gui.detection.window.word_verification import WordCrop, extract_word_crops
from texterase_gui.inference.loading import load_window_engine
from texterase_gui.networks.word_classifier import WORD_CROP_SIZE
from texterase_gui.training.data.augmentation import jitter_colors
from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.training.data.sample import Sample
from texterase_gui.training.synthesis.generator import SampleGenerator
from texterase_gui.utils.image_ops import Array, dilate_image, resize_image
from texterase_gui.utils.progress import ignore_progress


class _Category(NamedTuple):
    is_real: bool  # false if the source image is synthetic
    is_text: bool


class _SourceImage(NamedTuple):
    is_real: bool
    pyramid: list[Array]
    text_mask: Array


_STORED_CROP_SIZE = (136, 80)  # larger than `WORD_CROP_SIZE`, to allow for translation and rotation
_SYNTHETIC_IMAGES_PER_BACKGROUND = 4
_MIN_SYNTHETIC_IMAGE_COUNT = 40
_MAX_NEGATIVE_SCORE = 0.85  # an unlabeled proposal with a higher score is probably text whose label is missing
_CATEGORY_WEIGHTS = {
    _Category(is_real=True, is_text=True): 30,
    _Category(is_real=True, is_text=False): 34,
    _Category(is_real=False, is_text=True): 20,
    _Category(is_real=False, is_text=False): 16,
}


class ProposalSampler:
    """An unbounded dataset of augmented word crops, in which `seed` and the index determine the sample."""

    def __init__(self, generator: SampleGenerator, seed: int) -> None:
        self.seed = seed
        self._crops = _mine_word_crops(generator, RandomGenerator(seed))

    def __getitem__(self, index: int) -> Sample:
        rng, categories = RandomGenerator(f"{self.seed} {index}"), list(self._crops)
        category = rng.choices(categories, [_CATEGORY_WEIGHTS[category] for category in categories])[0]
        crop = rng.choice(self._crops[category])
        matrix = _generate_affine_matrix(rng, category.is_text)
        warped = cv2.warpAffine(crop.pixels, matrix, WORD_CROP_SIZE, borderMode=cv2.BORDER_REPLICATE)
        pixels = _jitter_uint8_colors(rng, warped)
        outline_mask = cv2.warpAffine(crop.outline_mask, matrix, WORD_CROP_SIZE) > 0
        text_mask = outline_mask & category.is_text
        return Sample(
            pixels=pixels,
            ground_truth=pixels,
            grown_mask=outline_mask,
            drawn_mask=outline_mask,
            stroke_mask=text_mask,
            word_mask=text_mask,
            valid_mask=outline_mask,
            word_valid_mask=outline_mask,
        )


def _mine_word_crops(generator: SampleGenerator, rng: RandomGenerator) -> dict[_Category, list[WordCrop]]:
    """Return the crops of the window network's proposals by category, omitting those with an ambiguous label."""
    engine = load_window_engine()
    crops: dict[_Category, list[WordCrop]] = defaultdict(list)
    for is_real, pyramid, text_mask in _iter_source_images(generator, rng):
        for proposal in propose_words(pyramid, engine, ignore_progress):
            for crop in extract_word_crops(pyramid, proposal, _STORED_CROP_SIZE):
                x, y = crop.stroke_points.astype(int).clip(0, np.subtract(text_mask.shape[::-1], 1)).T
                text_fraction = float(text_mask[y, x].mean())
                if text_fraction > 0.7 or (text_fraction < 0.15 and proposal.score < _MAX_NEGATIVE_SCORE):
                    crops[_Category(is_real, is_text=text_fraction > 0.5)].append(crop)
    return crops


def _iter_source_images(generator: SampleGenerator, rng: RandomGenerator) -> Iterator[_SourceImage]:
    """Yield the labeled photos, the backgrounds and synthetic samples."""
    for photo in generator.labeled_photos:
        text_mask = np.zeros(photo.pixels.shape[:2], np.uint8)
        for polygon in photo.word_polygons:
            cv2.fillPoly(text_mask, [np.rint(polygon).astype(np.int32)], 1)
        yield _SourceImage(True, build_detection_pyramid(photo.pixels), text_mask)
        flipped = _jitter_uint8_colors(rng, photo.pixels[::-1])
        yield _SourceImage(True, build_detection_pyramid(flipped), text_mask[::-1])
    # The backgrounds are augmented because the window network was trained on the originals.
    for background in generator.backgrounds * 2:
        rotated = np.rot90(background, rng.choice((0, 0, 1, 2)))[:, ::-1]
        width, height = np.maximum(1, np.multiply(rotated.shape[1::-1], rng.draw_log_uniform(0.6, 1.1))).astype(int)
        pixels = _jitter_uint8_colors(rng, resize_image(rotated, width, height))
        yield _SourceImage(True, build_detection_pyramid(pixels), np.zeros((1, 1)))
    for _ in range(max(_MIN_SYNTHETIC_IMAGE_COUNT, _SYNTHETIC_IMAGES_PER_BACKGROUND * len(generator.backgrounds))):
        sample = generator.generate_sample(rng)
        yield _SourceImage(False, [sample.pixels], dilate_image(sample.stroke_mask.view(np.uint8), 1))


def _generate_affine_matrix(rng: RandomGenerator, is_text: bool) -> Array:
    """Return a random rotation, scale, flip and translation from `_STORED_CROP_SIZE` to `WORD_CROP_SIZE`."""
    matrix = cv2.getRotationMatrix2D((0, 0), rng.gauss(0, 5), rng.draw_log_uniform(0.8, 1.25))
    matrix[0] *= rng.draw_log_uniform(0.8, 1.25)
    for row in matrix:  # mirrored text is rare, but other objects occur equally in both orientations
        row *= -1 if rng.draw_bernoulli(0.1 if is_text else 0.5) else 1
    source_center = np.divide(_STORED_CROP_SIZE, 2) + rng.draw_noise(2) * (6, 2)
    matrix[:, 2] = np.divide(WORD_CROP_SIZE, 2) - matrix[:, :2] @ source_center
    return matrix


def _jitter_uint8_colors(rng: RandomGenerator, pixels: Array) -> Array:
    return cv2.convertScaleAbs(np.maximum(jitter_colors(rng, [pixels], allow_inversion=True)[0], 0))
