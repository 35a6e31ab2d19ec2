"""Samples cropped from labeled photos of real text."""

import cv2
import numpy as np

from texterase_gui.networks.window import WORD_INSET
from texterase_gui.training.data.augmentation import jitter_colors, simulate_camera
from texterase_gui.training.data.datasets import LabeledPhoto
from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.training.data.sample import Sample
from texterase_gui.utils.image_ops import Array, dilate_image, resize_image

_MIN_EXTRACTED_WORD_HEIGHT = 20  # pixels


class CropTransform:
    """A similarity transform, with a random rotation, from a photo to a square of `size` pixels around `center`."""

    def __init__(self, rng: RandomGenerator, center: Array, scale: float, size: int) -> None:
        angle = rng.uniform(-180, 180) if rng.draw_bernoulli(0.08) else rng.gauss(0, 6)
        self._matrix = np.array(cv2.getRotationMatrix2D((float(center[0]), float(center[1])), angle, scale), float)
        self._matrix[:, 2] += size / 2 - center
        self._size, self._scale = size, scale

    def warp_image(self, pixels: Array) -> Array:
        """Return the crop of `pixels`."""
        # Supersampling prevents aliasing when `scale` is under 0.9. The border is replicated because reflecting it
        # would show unlabeled text.
        supersampling = int(min(4, max(1, np.ceil(0.9 / self._scale))))
        matrix = self._matrix * supersampling + [[0, 0, (supersampling - 1) / 2]] * 2
        crop = cv2.warpAffine(pixels, matrix, (self._size * supersampling,) * 2, borderMode=cv2.BORDER_REPLICATE)
        return resize_image(crop, self._size, self._size)

    def fill_polygon(self, mask: Array, polygon: Array, inset: int = 0) -> None:
        """Set the crop-sized `mask` inside `polygon`, given in photo coordinates, less a border of `inset` pixels."""
        vertices = [np.rint(polygon @ self._matrix[:, :2].T + self._matrix[:, 2]).astype(np.int32)]
        interior = cv2.fillPoly(np.zeros_like(mask), vertices, 1)
        mask |= cv2.polylines(interior, vertices, True, 0, 2 * inset) if inset else interior


def crop_real_sample(rng: RandomGenerator, photo: LabeledPhoto, size: int, mask_guided: bool) -> Sample:
    """Return an augmented square crop of `photo`, `size` pixels wide and usually near one of its words."""
    target_index = rng.randrange(len(photo.word_polygons))
    target_polygon = photo.word_polygons[target_index]
    scale = min(2.5, rng.draw_log_uniform(12, 56 if mask_guided else 40) / photo.word_heights[target_index])
    center = rng.choice(list(target_polygon)) / 2 + target_polygon.mean(0) / 2
    if not mask_guided and rng.draw_bernoulli(0.3):  # a random position, because most of a photo is not text
        scale = rng.draw_log_uniform(0.3, 2)
        center = np.array([rng.random(), rng.random()]) * photo.pixels.shape[1::-1]
    transform = CropTransform(rng, center + rng.draw_noise(2) * size / 8 / scale, scale, size)

    drawn_mask, word_mask, ambiguous_mask, out_of_range_mask = np.zeros((4, size, size), np.uint8)
    for index, (polygon, height) in enumerate(zip(photo.word_polygons, photo.word_heights, strict=True)):
        if 8 <= (scaled_height := height * scale) <= 44:
            transform.fill_polygon(word_mask, polygon, round(WORD_INSET * scaled_height))
        else:
            transform.fill_polygon(ambiguous_mask if 5.5 < scaled_height < 64 else out_of_range_mask, polygon)
        if index == target_index or rng.draw_bernoulli(0.6):
            transform.fill_polygon(drawn_mask, polygon)
    drawn_mask = dilate_image(drawn_mask, rng.choice((0, 0, 1, 1, 3)))
    grown_mask, ambiguous_mask = dilate_image(drawn_mask, rng.uniform(3, 8)), dilate_image(ambiguous_mask, 2)

    crops = [transform.warp_image(photo.pixels), transform.warp_image(photo.ground_truth)]
    crops = jitter_colors(rng, crops, allow_inversion=True)
    pixels, ground_truth = (
        simulate_camera(rng, crops) if rng.draw_bernoulli(0.4) else [c.astype(np.uint8) for c in crops]
    )
    coverage = transform.warp_image(photo.stroke_mask)
    return Sample(
        pixels=pixels,
        ground_truth=ground_truth,
        grown_mask=grown_mask > 0,
        drawn_mask=drawn_mask > 0,
        stroke_mask=dilate_image((coverage > 24).view(np.uint8), 1 + 0.7 * scale) > 0 if mask_guided else coverage > 64,
        word_mask=word_mask > 0,
        valid_mask=((ambiguous_mask | out_of_range_mask) == 0) | mask_guided,
        word_valid_mask=ambiguous_mask == 0,
    )


def extract_word_masks(photo: LabeledPhoto) -> list[Array]:
    """Return the stroke mask of each word in `photo` that is tall enough to draw on other backgrounds."""
    boxes = [cv2.boundingRect(polygon.clip(0)) for polygon in photo.word_polygons]
    masks = [
        photo.stroke_mask[top : top + height, left : left + width]
        for left, top, width, height in boxes
        if height >= _MIN_EXTRACTED_WORD_HEIGHT
    ]
    return [mask for mask in masks if mask.any()]
