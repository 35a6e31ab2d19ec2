"""Generating samples of synthetic text on real and synthetic backgrounds."""

from dataclasses import dataclass

import cv2
import numpy as np

from texterase_gui.training.data.augmentation import jitter_colors, simulate_camera
from texterase_gui.training.data.datasets import LabeledPhoto
from texterase_gui.training.data.real_crops import CropTransform, extract_word_masks
from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.training.data.sample import Sample
from texterase_gui.training.synthesis.backgrounds import (
    generate_surface,
    paint_bands,
    paint_lines,
    paint_panel,
    paint_pattern,
    paint_solid_color,
)
from texterase_gui.training.synthesis.layout import Layout, generate_layout
from texterase_gui.training.synthesis.styles import TextStyle, paint_text
from texterase_gui.training.synthesis.text_renderer import TextRenderer, generate_barcode
from texterase_gui.utils.image_ops import Array, blend_images, blur_image, dilate_image, resize_image


@dataclass
class SampleGenerator:
    """Generates square synthetic samples, `sample_size` pixels wide."""

    backgrounds: list[Array]
    labeled_photos: list[LabeledPhoto]
    text_renderer: TextRenderer
    sample_size: int
    # A mask-guided network must fill whatever is marked. Any other must leave non-text unchanged.
    mask_guided: bool

    def __post_init__(self) -> None:
        self._real_word_masks = [
            mask for photo in self.labeled_photos if photo.has_stroke_labels for mask in extract_word_masks(photo)
        ]

    def generate_sample(self, rng: RandomGenerator) -> Sample:
        """Return a sample that is determined by the state of `rng`."""
        if rng.draw_bernoulli(0.06 if self.mask_guided else 0.04):
            return self._generate_positive_sample(rng, rng.uniform(10, 28), is_plate=True)
        if self.mask_guided:  # most text is near the letter height that the engine scales its input to
            letter_height = rng.uniform(15, 32) if rng.draw_bernoulli(0.6) else rng.draw_log_uniform(8, 52)
            return self._generate_positive_sample(rng, letter_height)
        if rng.draw_bernoulli(0.38):
            return self._generate_negative_sample(rng)
        if rng.draw_bernoulli(0.85):
            return self._generate_positive_sample(rng, rng.draw_log_uniform(8, 40))
        return self._generate_out_of_range_sample(rng)

    def _generate_positive_sample(self, rng: RandomGenerator, letter_height: float, is_plate: bool = False) -> Sample:
        style = TextStyle() if is_plate else TextStyle.generate_random(rng, letter_height)
        layout = generate_layout(
            rng, self.sample_size, letter_height, lambda: self.sample_word(rng), style.effect_margin, is_plate
        )
        if is_plate:
            background = self.generate_plate_background(rng, layout)
        else:
            background = self.generate_background(rng, layout, is_negative=False)
        pixels, text_alpha = background, np.zeros_like(layout.word_mask)
        if self.mask_guided and rng.draw_bernoulli(0.03):  # an erased mark, where validation must detect no strokes
            filtered = cv2.medianBlur(cv2.convertScaleAbs(background), round(letter_height) | 1).astype(np.float32)
            pixels = background = blend_images(background, filtered, layout.grown_mask)
        else:
            styles = style, TextStyle.generate_random(rng, letter_height / 2)
            for text_mask, text_style in zip(layout.text_masks, styles, strict=True):
                if text_mask.any():
                    pixels, alpha = paint_text(rng, pixels, text_mask, text_style)
                    text_alpha = np.maximum(text_alpha, alpha)
        pixels, ground_truth = simulate_camera(rng, [pixels, background])
        full_mask = np.ones(text_alpha.shape, bool)
        return Sample(
            pixels=pixels,
            ground_truth=ground_truth,
            grown_mask=layout.grown_mask,
            drawn_mask=layout.drawn_mask,
            stroke_mask=dilate_image(text_alpha, 1) > 0.1 if self.mask_guided else text_alpha > 0.25,
            word_mask=layout.word_mask > 0.5,
            valid_mask=full_mask,
            word_valid_mask=full_mask,
        )

    def _generate_negative_sample(self, rng: RandomGenerator) -> Sample:
        """Return a sample without text, which the network must leave unchanged."""
        symbol_height = rng.draw_log_uniform(8, 40)
        layout = generate_layout(
            rng, self.sample_size, symbol_height, lambda: self.text_renderer.sample_symbol(rng), effect_margin=0
        )
        image = self.generate_background(rng, layout, is_negative=True)
        if rng.draw_bernoulli(0.3):
            image, _ = paint_text(rng, image, layout.text_masks[0], TextStyle.generate_random(rng, symbol_height))
        (pixels,) = simulate_camera(rng, [image])
        empty_mask = np.zeros(layout.grown_mask.shape, bool)
        return Sample(
            pixels=pixels,
            ground_truth=pixels,
            grown_mask=layout.grown_mask,
            drawn_mask=layout.drawn_mask,
            stroke_mask=empty_mask,
            word_mask=empty_mask,
            valid_mask=~empty_mask,
            word_valid_mask=~empty_mask,
        )

    def _generate_out_of_range_sample(self, rng: RandomGenerator) -> Sample:
        """Return a sample of unlabeled text, 3 to 5 or 64 to 110 px tall, which another pyramid level handles."""
        letter_height = rng.uniform(3, 5) if rng.draw_bernoulli(0.6) else rng.uniform(64, 110)
        sample = self._generate_positive_sample(rng, letter_height)
        ignored_mask = dilate_image(sample.stroke_mask.view(np.uint8), 2) > 0
        return sample._replace(word_mask=np.zeros_like(sample.word_mask), valid_mask=sample.valid_mask & ~ignored_mask)

    def sample_word(self, rng: RandomGenerator) -> Array:
        if self.mask_guided and rng.draw_bernoulli(0.05):
            return rng.choice((self.text_renderer.sample_symbol, generate_barcode))(rng)
        if self._real_word_masks and rng.draw_bernoulli(0.08):
            return rng.choice(self._real_word_masks)
        return self.text_renderer.sample_word(rng)

    def generate_background(self, rng: RandomGenerator, layout: Layout, is_negative: bool) -> Array:
        if rng.draw_bernoulli(0.1 if is_negative else 0.22):
            image = self.generate_textured_surface(rng)
        elif self.labeled_photos and rng.draw_bernoulli(0.3):
            image = self._crop_text_free_sign(rng)
        else:  # crops with strong gradients are the hardest negatives
            crops = [self.crop_background_photo(rng) for _ in range(3 if is_negative else 1)]
            image = max(crops, key=_compute_gradient_score)
        panel_probabilities = (0.15, 0.05) if is_negative else (0.42, 0.17)
        for panel_mask, probability in zip(layout.panel_masks, panel_probabilities, strict=True):
            if rng.draw_bernoulli(probability):
                image = paint_panel(rng, image, panel_mask, self.generate_textured_surface(rng))
        if rng.draw_bernoulli(0.14):
            image = paint_bands(rng, image)
        if rng.draw_bernoulli(0.12):
            image = paint_solid_color(rng, image, layout.divider_mask)
        if rng.draw_bernoulli(0.3 if is_negative else 0.06):
            image = paint_pattern(rng, image)
        return paint_lines(rng, image) if rng.draw_bernoulli(0.15) else image

    def generate_plate_background(self, rng: RandomGenerator, layout: Layout) -> Array:
        """Return a blank license plate, which the network must preserve although the mark covers all of it."""
        vehicle = paint_bands(rng, self.crop_background_photo(rng))
        return paint_panel(rng, vehicle, layout.panel_masks[0], generate_surface(rng, self.sample_size, vehicle))

    def generate_textured_surface(self, rng: RandomGenerator) -> Array:
        return generate_surface(rng, self.sample_size, self.crop_background_photo(rng))

    def _crop_text_free_sign(self, rng: RandomGenerator) -> Array:
        """Return a crop of a labeled photo's ground truth, near the position of one of its words."""
        photo = rng.choice(self.labeled_photos)
        center = rng.choice(photo.word_polygons).mean(0) + rng.draw_noise(2) * rng.choice((20, 90))
        transform = CropTransform(rng, center, rng.draw_log_uniform(0.6, 2), self.sample_size)
        return jitter_colors(rng, [transform.warp_image(photo.ground_truth)])[0]

    def crop_detailed_photo(self, rng: RandomGenerator) -> Array:
        """Return the more detailed of one or two crops that are not enlarged, so that they keep their true grain."""
        factors = [max(1, rng.draw_log_uniform(0.5, 2.5)) for _ in range(rng.randint(1, 2))]
        return max((self.crop_background_photo(rng, factor) for factor in factors), key=_compute_gradient_score)

    def crop_background_photo(self, rng: RandomGenerator, downscale_factor: float | None = None) -> Array:
        photo = rng.choice(self.backgrounds)
        if downscale_factor is None:
            downscale_factor = rng.draw_log_uniform(0.25, 2) if self.mask_guided else rng.draw_log_uniform(0.5, 4)
        height, width = photo.shape[:2]
        crop_size = max(1, min(height, width, round(self.sample_size * downscale_factor)))
        left, top = rng.randint(0, width - crop_size), rng.randint(0, height - crop_size)
        crop = resize_image(photo[top : top + crop_size, left : left + crop_size], self.sample_size, self.sample_size)
        if rng.draw_bernoulli(0.5):
            crop = cv2.flip(crop, 1)
        if rng.draw_bernoulli(0.15):
            crop = cv2.transpose(crop)
        if rng.draw_bernoulli(0.12):  # defocus
            crop = blur_image(crop, rng.uniform(1, 4))
        return jitter_colors(rng, [crop])[0]


def _compute_gradient_score(image: Array) -> float:
    """Return the product of the L2 norms of the vertical and horizontal gradients."""
    return cv2.norm(image[2:], image[:-2]) * cv2.norm(image[:, 2:], image[:, :-2])
