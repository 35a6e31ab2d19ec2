"""Text styles, and compositing styled text over a background. Images are square float RGB."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.training.synthesis.primitives import dilate_subpixel, generate_fill, make_solid_fill, translate_mask
from texterase_gui.utils.image_ops import Array, blend_images, blur_image

# The relative frequency of each `TextStyle.kind`.
_KIND_WEIGHTS = {
    "plain": 36,
    "outline": 20,
    "sticker": 10,  # an outline thick enough to merge the letters into one shape
    "shadow": 22,
    "extruded": 9,
    "hollow": 7,
    "embossed": 6,
    "neon": 5,
}


@dataclass(frozen=True)
class TextStyle:
    """The effects that text is painted with. Lengths are in pixels."""

    kind: str = "plain"
    outline_width: float = 0
    shadow_distance: float = 0
    stroke_dilation: float = 0  # as on posters, where strokes are wider than the gaps between them

    @classmethod
    def generate_random(cls, rng: RandomGenerator, letter_height: float) -> Self:
        """Return a random style whose lengths are proportional to `letter_height`."""
        kind = rng.choices(list(_KIND_WEIGHTS), list(_KIND_WEIGHTS.values()))[0]
        if kind == "sticker":
            shadow_distance = rng.draw_log_uniform(0.03, 0.12) * letter_height * rng.draw_bernoulli(0.25)
            outline_width = rng.uniform(0.09, 0.26) * letter_height
            return cls(kind, outline_width, shadow_distance, rng.uniform(0, 0.06) * letter_height)
        has_outline = kind in {"outline", "hollow", "neon"} or (kind == "extruded" and rng.draw_bernoulli(0.3))
        has_shadow = kind in {"shadow", "extruded", "embossed"} or (kind == "outline" and rng.draw_bernoulli(0.4))
        outline_range = (0.02, 0.06) if kind == "hollow" else (0.035, 0.22)
        shadow_range = (0.03, 0.3) if kind == "shadow" else (0.03, 0.17)
        bold_probability = 0.55 if kind == "outline" else 0.16
        return cls(
            kind,
            outline_width=max(0.6, rng.draw_log_uniform(*outline_range) * letter_height) if has_outline else 0,
            shadow_distance=max(0.8, rng.draw_log_uniform(*shadow_range) * letter_height) if has_shadow else 0,
            stroke_dilation=rng.uniform(0.015, 0.06) * letter_height if rng.draw_bernoulli(bold_probability) else 0,
        )

    @property
    def effect_margin(self) -> float:
        """The approximate distance that the effects extend beyond the glyphs."""
        return self.stroke_dilation + self.outline_width + self.shadow_distance * 0.7


class Layer(NamedTuple):
    fill: Array
    alpha: Array
    is_soft: bool = False  # a shadow or glow, as opposed to a face, outline or extrusion


def paint_text(rng: RandomGenerator, image: Array, text_mask: Array, style: TextStyle) -> tuple[Array, Array]:
    """Return `image` with `text_mask` painted on it in `style`, and each pixel's maximum opacity over all layers."""
    layers = build_text_layers(rng, image, text_mask, style, choose_text_color(rng, image, text_mask))
    return composite_layers(image, layers), np.maximum.reduce([layer.alpha for layer in layers])


def composite_layers(image: Array, layers: list[Layer]) -> Array:
    """Return `image` with `layers` composited over it in order."""
    for layer in layers:
        image = blend_images(image, layer.fill, layer.alpha)
    return image


def build_text_layers(
    rng: RandomGenerator, image: Array, text_mask: Array, style: TextStyle, color: Array
) -> list[Layer]:
    """Return the layers that paint `text_mask` over `image`. The draws from `rng` do not depend on `text_mask`."""
    size, text_mask = len(image), dilate_subpixel(text_mask, style.stroke_dilation)
    outlined_mask = dilate_subpixel(text_mask, style.outline_width)
    if style.kind == "sticker" and rng.draw_bernoulli(0.6):  # morphological closing
        outlined_mask = 1 - dilate_subpixel(1 - dilate_subpixel(outlined_mask, 2), 2)
    shadow_angle = rng.uniform(0, 2 * np.pi)
    dx, dy = style.shadow_distance * np.cos(shadow_angle), style.shadow_distance * np.sin(shadow_angle)

    layers = []
    if style.kind == "extruded":
        layers.append(_build_extrusion_layer(rng, outlined_mask, color, dx, dy))
    elif style.shadow_distance:
        shadow_alpha = _generate_shadow_alpha(rng, translate_mask(outlined_mask, dx, dy), style.shadow_distance)
        if rng.draw_bernoulli(0.25):  # on a light background, white text may be visible only by its shadow
            color = np.full(3, 255, np.float32)
        layers.append(Layer(image * rng.uniform(0, 0.4), shadow_alpha, is_soft=True))

    match style.kind:
        case "neon":
            glow_alpha = (blur_image(outlined_mask, style.outline_width * 1.2 + 0.5) * rng.uniform(0.7, 1.5)).clip(0, 1)
            layers.append(Layer(make_solid_fill(size, color), glow_alpha, is_soft=True))
            layers.append(Layer(make_solid_fill(size, 255 - (255 - color) * rng.uniform(0, 0.4)), text_mask))
        case "hollow":
            interior_mask = text_mask if rng.draw_bernoulli(0.5) else 1 - dilate_subpixel(1 - text_mask, 0.5)
            layers.append(Layer(make_solid_fill(size, color), (outlined_mask - interior_mask).clip(0, 1)))
        case "embossed":
            shifted_mask = translate_mask(text_mask, dx * 0.6, dy * 0.6)
            relief = (text_mask - shifted_mask)[..., None] * rng.uniform(30, 120)
            layers.append(Layer(image * rng.uniform(0.7, 1.3) + relief, np.maximum(text_mask, shifted_mask)))
        case _:
            layers += _build_filled_text_layers(rng, text_mask, outlined_mask, color, style.outline_width)
    return layers


def choose_text_color(rng: RandomGenerator, image: Array, text_mask: Array) -> Array:
    """Return a color that contrasts with the mean of `image` under `text_mask`."""
    background_color = np.array(cv2.mean(image, (text_mask > 0.3).view(np.uint8))[:3], np.float32)
    color = rng.draw_contrasting_color(background_color)
    if rng.draw_bernoulli(0.3):  # real text often has the color of its sign's frame or surroundings
        size = len(image)
        candidates = image[[rng.randrange(size) for _ in range(40)], [rng.randrange(size) for _ in range(40)]]
        contrasts = np.abs(candidates - background_color).max(1)
        if contrasts.max() > 70:
            return candidates[contrasts.argmax()]
    return color


def _build_extrusion_layer(rng: RandomGenerator, mask: Array, text_color: Array, dx: float, dy: float) -> Layer:
    alpha = np.maximum.reduce([translate_mask(mask, dx * fraction, dy * fraction) for fraction in (0.33, 0.66, 1)])
    color = text_color * rng.uniform(0.2, 0.7) if rng.draw_bernoulli(0.6) else rng.draw_color()
    return Layer(make_solid_fill(len(mask), color), alpha)


def _generate_shadow_alpha(rng: RandomGenerator, shadow_mask: Array, shadow_distance: float) -> Array:
    sigma = rng.uniform(1, 4.5) if rng.draw_bernoulli(0.55) else rng.draw_log_uniform(0.3, shadow_distance + 0.3)
    return blur_image(shadow_mask, sigma) * rng.uniform(0.3, 1)


def _build_filled_text_layers(
    rng: RandomGenerator, text_mask: Array, outlined_mask: Array, color: Array, outline_width: float
) -> list[Layer]:
    """Return 0 to 2 outline layers, followed by the layer that fills the glyphs."""
    size, layers = len(text_mask), []
    if outline_width:
        if rng.draw_bernoulli(0.15):
            outer_mask = dilate_subpixel(outlined_mask, outline_width * 0.5)
            layers.append(Layer(make_solid_fill(size, rng.draw_color()), outer_mask))
        if rng.draw_bernoulli(0.3):  # a white or black border, which may have low contrast with the background
            color = np.full(3, rng.choice((0, 255)), np.float32)
        layers.append(Layer(make_solid_fill(size, color), outlined_mask))
        color = rng.draw_contrasting_color(color)
    return [*layers, Layer(generate_fill(rng, size, color), text_mask * _generate_opacity(rng, size))]


def _generate_opacity(rng: RandomGenerator, size: int) -> Array | float:
    """Return the opacity of the glyph fill, which is 1 in 82% of calls."""
    selector = rng.random()
    if selector < 0.08:  # a watermark
        return rng.uniform(0.3, 0.9)
    if selector < 0.15:  # chalk or peeling paint
        return (0.9 + 0.35 * rng.draw_smooth_noise(size, rng.choice((24, 64)), 1)).clip(0, 1)
    if selector < 0.18:  # a dot matrix
        wave = np.sin(np.arange(size, dtype=np.float32) * rng.uniform(1.4, 2.4))
        return np.asarray((np.add.outer(wave, wave) + 0.7).clip(0, 1))
    return 1.0
