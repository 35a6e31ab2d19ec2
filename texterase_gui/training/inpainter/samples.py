"""Samples for the inpainting network: a scene, a mask, a hint, and text outside the mask that must not be continued."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from texterase_gui.networks.inpainter import HintMode
from texterase_gui.training.data.augmentation import (
    add_grain,
    add_jpeg_artifacts,
    jitter_colors,
    quantize_image,
    simulate_camera,
)
from texterase_gui.training.data.real_crops import CropTransform
from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.training.synthesis.backgrounds import paint_lines, paint_pattern, paint_spots, paint_tiles
from texterase_gui.training.synthesis.generator import SampleGenerator
from texterase_gui.training.synthesis.layout import Layout, generate_layout
from texterase_gui.training.synthesis.styles import TextStyle, paint_text
from texterase_gui.utils.image_ops import Array, blur_image, dilate_image, resize_image

SAMPLE_SIZE = 192
_SCENE_WEIGHTS = {"photo": 52, "synthetic": 21, "tiles": 9, "spots": 3, "plate": 5, "real_sign": 10}
_HINT_WEIGHTS = {HintMode.NONE: 38, HintMode.MEDIAN: 44, HintMode.UPSAMPLED: 18}
_STROKE_MASK_PROBABILITIES = {HintMode.NONE: 0.5, HintMode.MEDIAN: 0, HintMode.UPSAMPLED: 0.15}
_MIN_MASK_AREA = 300


class InpainterSample(NamedTuple):
    """uint8 images, and uint8 planes."""

    ground_truth: Array
    hint: Array
    mask: Array  # 1 where to fill
    hint_mode: Array  # one `HintMode` in every pixel


@dataclass(frozen=True)
class InpainterSampleGenerator:
    scenes: SampleGenerator

    def generate_sample(self, rng: RandomGenerator) -> InpainterSample:
        """Return a sample that is determined by the state of `rng`."""
        while (sample := self._try_generate_sample(rng)) is None:
            pass
        return sample

    def _try_generate_sample(self, rng: RandomGenerator) -> InpainterSample | None:
        """Return None if the mask is too small to learn from, or leaves too little context."""
        kind = rng.choices(list(_SCENE_WEIGHTS), list(_SCENE_WEIGHTS.values()))[0]
        hint_mode = rng.choices(list(_HINT_WEIGHTS), list(_HINT_WEIGHTS.values()))[0]
        hint_mode = HintMode.MEDIAN if kind == "plate" and hint_mode == HintMode.NONE else hint_mode
        uses_strokes = rng.draw_bernoulli(_STROKE_MASK_PROBABILITIES[hint_mode])
        letter_height = rng.draw_log_uniform(*(35, 120) if hint_mode == HintMode.UPSAMPLED else (14, 76))
        layout = generate_layout(
            rng, SAMPLE_SIZE, letter_height, lambda: self.scenes.sample_word(rng), 0, kind == "plate"
        )
        text_mask = np.maximum(*layout.text_masks)
        mask = _build_stroke_mask(rng, layout, text_mask) if uses_strokes else _build_area_mask(rng, layout)
        if mask.mean() > (0.8 if hint_mode == HintMode.UPSAMPLED else 0.6):
            return None
        if kind == "real_sign" and self.scenes.labeled_photos:
            scene, word_mask = self._crop_real_sign(rng)
            mask &= 1 - word_mask
        else:
            scene = self._generate_scene(rng, kind, layout)
        if mask.sum() < _MIN_MASK_AREA:
            return None

        textless_scene = scene
        if rng.draw_bernoulli(0.6 if kind in {"synthetic", "plate"} else 0.12):
            outside_mask = 1 - dilate_image(mask | layout.drawn_mask, rng.choice((0, 1, 2, 4)))
            scene, _ = paint_text(rng, scene, text_mask * outside_mask, TextStyle())
        is_synthetic = kind not in {"photo", "real_sign"}
        if rng.draw_bernoulli(0.6 if is_synthetic else 0.25):
            scene = add_grain(rng, scene)
        if rng.draw_bernoulli(0.55 if is_synthetic else 0.15):
            images = simulate_camera(rng, [scene, textless_scene])
        else:
            images = [quantize_image(scene), quantize_image(textless_scene)]
            images = add_jpeg_artifacts(rng, images, min_quality=80) if rng.draw_bernoulli(0.15) else images
        match hint_mode:
            case HintMode.NONE:
                hint = np.zeros_like(images[0])
            case HintMode.MEDIAN:
                hint = _simulate_median_hint(rng, images[1], text_mask, letter_height)
            case HintMode.UPSAMPLED:
                hint = _resample_image(images[0], round(SAMPLE_SIZE / rng.uniform(1.3, 4)))
        return InpainterSample(images[0], hint, mask, np.full_like(mask, hint_mode))

    def _generate_scene(self, rng: RandomGenerator, kind: str, layout: Layout) -> Array:
        if kind == "plate":
            return self.scenes.generate_plate_background(rng, layout)
        if kind == "tiles":
            return paint_tiles(rng, *(self.scenes.generate_textured_surface(rng) for _ in range(2)))
        if kind == "spots":
            return paint_spots(rng, self.scenes.generate_textured_surface(rng))
        if kind == "synthetic":
            scene = self.scenes.generate_background(rng, layout, is_negative=False)
            return paint_pattern(rng, scene) if rng.draw_bernoulli(0.12) else scene
        scene = self.scenes.crop_detailed_photo(rng)
        return paint_lines(rng, scene) if rng.draw_bernoulli(0.05) else scene

    def _crop_real_sign(self, rng: RandomGenerator) -> tuple[Array, Array]:
        """Return a crop near real text, and the mask of its words, which the network must not learn to draw."""
        photo = rng.choice(self.scenes.labeled_photos)
        center = rng.choice(photo.word_polygons).mean(0) + rng.draw_noise(2) * 40
        transform = CropTransform(rng, center, rng.draw_log_uniform(0.8, 1.6), SAMPLE_SIZE)
        word_mask = np.zeros((SAMPLE_SIZE, SAMPLE_SIZE), np.uint8)
        for polygon in photo.word_polygons:
            transform.fill_polygon(word_mask, polygon)
        return jitter_colors(rng, [transform.warp_image(photo.pixels)])[0], dilate_image(word_mask, rng.randint(2, 6))


def _build_area_mask(rng: RandomGenerator, layout: Layout) -> Array:
    """Return the mark with a margin. In a quarter of calls the margin is ragged, as where it spares nearby edges."""
    drawn_mask = layout.drawn_mask.view(np.uint8)
    mask = dilate_image(drawn_mask, rng.uniform(0, 9))
    if rng.draw_bernoulli(0.25):
        mask = drawn_mask | (mask & (rng.draw_smooth_noise(SAMPLE_SIZE, rng.choice((12, 24, 48)), 1) > 0))
    return mask


def _build_stroke_mask(rng: RandomGenerator, layout: Layout, text_mask: Array) -> Array:
    """Return the dilated glyphs or, in 12% of calls, only a band along their edges."""
    strokes = ((text_mask > 0.15) & layout.grown_mask).view(np.uint8)
    mask = dilate_image(strokes, rng.choice((0, 1, 1, 2, 2, 3, 5)))
    return mask & dilate_image(1 - strokes, rng.randint(2, 4)) if rng.draw_bernoulli(0.12) else mask


def _simulate_median_hint(rng: RandomGenerator, scene: Array, text_mask: Array, letter_height: float) -> Array:
    """Return what the `private` finish keeps of an engine's repair of `scene`, in which the strokes are blurred."""
    size = round(SAMPLE_SIZE / max(1.5, letter_height / 22))
    letter_height *= size / SAMPLE_SIZE
    repair = resize_image(scene, size, size).astype(np.float32)
    weight = 1.001 - dilate_image(resize_image(text_mask, size, size), rng.randint(0, 1))[..., None].clip(0, 1)
    sigma = max(1, letter_height / 7)
    stroke_fill = blur_image(repair * weight, sigma) / blur_image(weight, sigma)
    repair = quantize_image(repair * weight + (1 - weight) * stroke_fill)
    kernel_size = max(3, round(letter_height * rng.uniform(0.45, 1.2))) | 1
    hint = cv2.medianBlur(repair, kernel_size)
    # The finish restores square corners and long lines, which a median removes.
    for probability, shape in (0.7, (kernel_size * 3 // 4 | 1,) * 2), (0.3, (1, 3 * kernel_size)):
        if rng.draw_bernoulli(probability):
            kernel = np.ones(shape, np.uint8)
            hint = hint.clip(*(cv2.morphologyEx(repair, kind, kernel) for kind in (cv2.MORPH_OPEN, cv2.MORPH_CLOSE)))
    hint = resize_image(hint, SAMPLE_SIZE, SAMPLE_SIZE)
    if rng.draw_bernoulli(0.5):  # the text tints the repair
        tint = rng.draw_smooth_noise(SAMPLE_SIZE, rng.choice((3, 6, 12)), 1)[..., None] * rng.draw_log_uniform(0.5, 5)
        hint = quantize_image(hint + tint)
    return hint


def _resample_image(image: Array, size: int) -> Array:
    return resize_image(resize_image(image, size, size), SAMPLE_SIZE, SAMPLE_SIZE)
