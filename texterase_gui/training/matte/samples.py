"""Samples for the matting network: marked text beside unmarked text, frames and lines that must be kept."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import torch

from texterase_gui.erasing.fill.crop import TARGET_LETTER_HEIGHT, get_downscale_factor
from texterase_gui.erasing.mask.tasks import LUMA_RINGING_RADIUS
from texterase_gui.inference.mtrnet_engine import MtrnetEngine
from texterase_gui.inference.runner import NetworkRunner
from texterase_gui.networks.mtrnet import Generator
from texterase_gui.networks.weights import load_weights
from texterase_gui.paths import get_bundled_weights_path
from texterase_gui.training.data.augmentation import (
    add_grain,
    add_jpeg_artifacts,
    jitter_colors,
    quantize_image,
    simulate_camera,
)
from texterase_gui.training.data.datasets import LabeledPhoto
from texterase_gui.training.data.real_crops import CropTransform
from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.training.synthesis.generator import SampleGenerator
from texterase_gui.training.synthesis.layout import Layout, generate_layout
from texterase_gui.training.synthesis.primitives import make_solid_fill
from texterase_gui.training.synthesis.soft_effects import build_cast_shadow_layer, build_glow_layer
from texterase_gui.training.synthesis.styles import (
    Layer,
    TextStyle,
    build_text_layers,
    choose_text_color,
    composite_layers,
    paint_text,
)
from texterase_gui.utils.image_ops import Array, dilate_image, resize_image

SAMPLE_SIZE = 160
_KIND_WEIGHTS = {"styled": 26, "plain": 16, "overlay": 36, "cast_shadow": 11, "glow": 8, "plate": 1, "blank": 2}
_MARK_THICKNESS_FACTOR = 1.2  # letter heights
_RENDERED_HEIGHT = 45  # of the words that `TextRenderer` caches; taller text is enlarged from them


class MatteSample(NamedTuple):
    """uint8 images, and uint8 planes from 0 to 255."""

    pixels: Array
    ground_truth: Array  # `pixels` without the marked text
    repair: Array  # the bundled MTRNet's output
    mark_mask: Array
    repair_strokes: Array
    opacity: Array
    stroke_mask: Array
    valid_mask: Array  # 0 where the labels are unknown


@dataclass(frozen=True)
class MatteSampleGenerator:
    scenes: SampleGenerator

    def generate_sample(self, rng: RandomGenerator) -> MatteSample:
        """Return a sample that is determined by the state of `rng`."""
        letter_height = rng.uniform(13, 50) if rng.draw_bernoulli(0.5) else rng.draw_log_uniform(9, 90)
        if self.scenes.labeled_photos and rng.draw_bernoulli(0.14):
            return _crop_real_sample(rng, rng.choice(self.scenes.labeled_photos), letter_height)
        kind = rng.choices(list(_KIND_WEIGHTS), list(_KIND_WEIGHTS.values()))[0]
        return self._generate_synthetic_sample(rng, kind, min(letter_height, 40) if kind == "plate" else letter_height)

    def _generate_synthetic_sample(self, rng: RandomGenerator, kind: str, letter_height: float) -> MatteSample:
        is_styled = kind == "styled" or (kind == "overlay" and rng.draw_bernoulli(0.2))
        style = TextStyle.generate_random(rng, letter_height) if is_styled else TextStyle()
        margin = style.effect_margin * rng.choice((0.3, 1, 1))
        layout = generate_layout(
            rng, SAMPLE_SIZE, letter_height, lambda: self.scenes.sample_word(rng), margin, kind == "plate"
        )
        background = self._generate_background(rng, kind, layout)
        primary_mask, secondary_mask = (_sharpen_mask(mask, letter_height) for mask in layout.text_masks)
        if secondary_mask.any() and (secondary_mask * layout.drawn_mask).sum() < 0.1 * secondary_mask.sum():
            secondary_style = TextStyle.generate_random(rng, letter_height / 2)
            background, _ = paint_text(rng, background, secondary_mask, secondary_style)
            secondary_mask = np.zeros_like(secondary_mask)

        ground_truth, layers = background, list[Layer]()
        for text_mask in filter(np.any, (primary_mask, secondary_mask)):
            marked_mask, unmarked_mask = _split_text(text_mask, layout)
            color, seed = choose_text_color(rng, background, text_mask), rng.getrandbits(64)
            arguments = background, kind, style, color, letter_height
            ground_truth = composite_layers(ground_truth, _build_layers(seed, unmarked_mask, *arguments))
            layers += [] if kind == "blank" else _build_layers(seed, marked_mask, *arguments)
        images = [composite_layers(ground_truth, layers), ground_truth]
        if rng.draw_bernoulli(0.25 if kind == "overlay" else 0.75):
            images = simulate_camera(rng, images)
        else:  # text that software added to a finished photo
            images = [quantize_image(image) for image in images]
            images = add_jpeg_artifacts(rng, images, min_quality=75) if rng.draw_bernoulli(0.45) else images

        transmittance, stroke_mask = np.ones_like(primary_mask), np.zeros_like(primary_mask)
        for layer in layers:
            transmittance *= 1 - layer.alpha
            if not layer.is_soft:
                stroke_mask = np.maximum(stroke_mask, layer.alpha / max(0.1, float(layer.alpha.max())))
        mark_mask = layout.drawn_mask
        if stroke_mask.any() and rng.draw_bernoulli(0.04):  # a mask image of the glyphs
            mark_mask = dilate_image((stroke_mask > 0.05).view(np.uint8), rng.randint(0, 3)) > 0
        return _build_sample(
            letter_height, images, mark_mask, 1 - transmittance, stroke_mask, np.ones_like(stroke_mask)
        )

    def _generate_background(self, rng: RandomGenerator, kind: str, layout: Layout) -> Array:
        if kind == "plate":
            return self.scenes.generate_plate_background(rng, layout)
        if rng.draw_bernoulli(0.85 if kind == "overlay" else 0.35):
            image = self.scenes.crop_detailed_photo(rng)
        elif rng.draw_bernoulli(0.2):
            image = self.scenes.generate_textured_surface(rng)
        else:
            image = self.scenes.generate_background(rng, layout, is_negative=False)
        if kind == "glow" and rng.draw_bernoulli(0.7):
            image = image * rng.uniform(0.1, 0.6)
        return add_grain(rng, image) if rng.draw_bernoulli(0.15) else image


def _build_layers(
    seed: int, text_mask: Array, background: Array, kind: str, style: TextStyle, color: Array, letter_height: float
) -> list[Layer]:
    """Return the layers of `text_mask`. Calls with one `seed` paint marked and unmarked text alike."""
    if not text_mask.any():
        return []
    rng, layers = RandomGenerator(seed), []
    if kind == "overlay" and rng.draw_bernoulli(0.75):
        color = np.full(3, 255 if rng.draw_bernoulli(0.8) else 0, np.float32)
    if kind == "cast_shadow" or (kind == "overlay" and rng.draw_bernoulli(0.12)):
        layers.append(build_cast_shadow_layer(rng, background, text_mask, letter_height))
        color = np.full(3, 255, np.float32) if rng.draw_bernoulli(0.3) else color
    if kind == "glow":
        hue = rng.draw_color() + 20
        hue = (hue * (255 / hue.max())).astype(np.float32)
        layers.append(build_glow_layer(rng, background, text_mask, letter_height, hue))
        color = 255 - (255 - hue) * np.float32(rng.random())
    if style == TextStyle() and rng.draw_bernoulli(0.9 if kind == "overlay" else 0.6):
        layers.append(Layer(make_solid_fill(SAMPLE_SIZE, color), text_mask))
    else:
        layers += build_text_layers(rng, background, text_mask, style, color)
    if kind == "overlay":
        opacity = np.float32(rng.uniform(0.15, 0.85))
        return [layer._replace(alpha=layer.alpha * opacity) for layer in layers]
    if rng.draw_bernoulli(0.08):  # a different color for each glyph
        count, labels = _label_components(text_mask > 0.02)
        palette = np.array([rng.draw_contrasting_color(background.mean((0, 1))) for _ in range(6)], np.float32)
        layers[-1] = layers[-1]._replace(fill=palette[np.arange(count) % len(palette)][labels])
    return layers


def _label_components(mask: Array) -> tuple[int, Array]:
    """Return the label count and the label image of the boolean `mask`. Label 0 is the background."""
    return cv2.connectedComponents(mask.view(np.uint8))


def _sharpen_mask(mask: Array, letter_height: float) -> Array:
    """Restore edges one pixel wide to glyphs that were enlarged."""
    return ((mask - 0.5) * np.float32(max(1, 1.3 * letter_height / _RENDERED_HEIGHT)) + 0.5).clip(0, 1)


def _split_text(text_mask: Array, layout: Layout) -> tuple[Array, Array]:
    """Return the marked and the unmarked part of `text_mask`. A glyph is marked if about half of it is selected."""
    is_text = text_mask > 0.3
    count, labels = _label_components(is_text)
    selected = layout.drawn_mask | (layout.selection_mask > 0.5)
    selected_areas, areas = (np.bincount(labels[mask], minlength=count) for mask in (is_text & selected, is_text))
    fractions = (selected_areas / np.maximum(areas, 1))[labels]
    is_marked = (fractions > 0.45) | ((fractions > 0.15) & selected)
    near_marked, near_unmarked = (
        dilate_image(mask.view(np.uint8), 2) > 0 for mask in (is_marked, is_text & ~is_marked)
    )
    is_marked |= ~is_text & (near_marked | (selected & ~near_unmarked))
    return text_mask * is_marked, text_mask * ~is_marked


def _crop_real_sample(rng: RandomGenerator, photo: LabeledPhoto, letter_height: float) -> MatteSample:
    target_index = rng.randrange(len(photo.word_polygons))
    polygon = photo.word_polygons[target_index]
    scale = min(2, letter_height / photo.word_heights[target_index])
    center = (rng.choice(list(polygon)) + polygon.mean(0)) / 2 + rng.draw_noise(2) * SAMPLE_SIZE / 10 / scale
    transform = CropTransform(rng, center, scale, SAMPLE_SIZE)
    mark_mask = np.zeros((SAMPLE_SIZE, SAMPLE_SIZE), np.uint8)
    for index, word_polygon in enumerate(photo.word_polygons):
        if index == target_index or rng.draw_bernoulli(0.5):
            transform.fill_polygon(mark_mask, word_polygon)
    stroke_mask = transform.warp_image(photo.stroke_mask) / np.float32(255) * dilate_image(mark_mask, 1 + scale)
    is_stroke = (stroke_mask > 0.5).view(np.uint8)
    # The labels leave out outlines, shadows and halos, so the pixels beside the strokes are unknown.
    fraction = 0.06 if photo.has_stroke_labels else 0.14
    near_strokes = dilate_image(is_stroke, 1.5 + fraction * scale * photo.word_heights[target_index])
    valid_mask = 1 - near_strokes + cv2.erode(is_stroke, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    crops = [transform.warp_image(photo.pixels), transform.warp_image(photo.ground_truth)]
    crops[1] = np.where(near_strokes[..., None] > 0, crops[1], crops[0])
    images = [quantize_image(image) for image in jitter_colors(rng, crops, allow_inversion=True)]
    mark_mask = dilate_image(mark_mask, rng.choice((0, 0, 1, 1, 3, 5)))
    return _build_sample(
        scale * photo.word_heights[target_index], images, mark_mask, stroke_mask, stroke_mask, valid_mask
    )


def _build_sample(letter_height: float, images: list[Array], mark_mask: Array, *labels: Array) -> MatteSample:
    """`images` are the pixels and the ground truth. `mark_mask` and `labels` are planes in [0, 1]."""
    repair, repair_strokes = _run_engine(images[0], mark_mask.astype(np.float32), letter_height)
    planes = (quantize_image(plane * np.float32(255)) for plane in (mark_mask, repair_strokes, *labels))
    return MatteSample(images[0], images[1], quantize_image(repair), *planes)


def _run_engine(pixels: Array, mark_mask: Array, letter_height: float) -> tuple[Array, Array]:
    """Return the repair and the stroke probability, computed at the scale that the erase pipeline would choose."""
    factor = get_downscale_factor(_MARK_THICKNESS_FACTOR * letter_height, TARGET_LETTER_HEIGHT)
    size = round(len(pixels) / factor)
    mark_mask = (resize_image(mark_mask, size, size) > 0).astype(np.float32)
    grown_mask = dilate_image(mark_mask, max(LUMA_RINGING_RADIUS, 0.24 * letter_height) / factor)
    prediction = _load_cpu_engine().remove_text(
        resize_image(pixels, size, size).astype(np.float32), (mark_mask + grown_mask) / 2
    )
    repair, stroke_probability = (resize_image(image, len(pixels), len(pixels)) for image in prediction)
    return repair, stroke_probability


@cache
def _load_cpu_engine() -> MtrnetEngine:
    """Samples are generated in worker processes, which cannot share an accelerator."""
    network = load_weights(get_bundled_weights_path("mtrnet"))
    assert isinstance(network, Generator)
    return MtrnetEngine(NetworkRunner(network, torch.device("cpu")), network.size_multiple)
