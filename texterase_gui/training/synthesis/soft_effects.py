"""Shadows and glows that extend well beyond a mark that covers only the glyphs."""

import cv2
import numpy as np

from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.training.synthesis.primitives import translate_mask
from texterase_gui.training.synthesis.styles import Layer
from texterase_gui.utils.image_ops import Array, blur_image, compute_channel_max

_GAMMA = 2.2


def build_cast_shadow_layer(rng: RandomGenerator, image: Array, text_mask: Array, letter_height: float) -> Layer:
    """Return a shadow that is offset by up to 0.55 and blurred by up to 0.25 times `letter_height`."""
    angle = rng.gauss(1.1, 0.6) if rng.draw_bernoulli(0.65) else rng.uniform(0, 2 * np.pi)  # most light is from above
    distance = rng.uniform(0, rng.choice((0.25, 0.55))) * letter_height
    shifted_mask = translate_mask(text_mask, distance * np.cos(angle), distance * np.sin(angle))
    alpha = blur_image(shifted_mask, max(0.5, rng.draw_log_uniform(0.02, 0.25) * letter_height))
    return Layer(np.zeros_like(image), (alpha * rng.uniform(0.15, 1.1)).clip(0, 1), is_soft=True)


def build_glow_layer(rng: RandomGenerator, image: Array, text_mask: Array, letter_height: float, color: Array) -> Layer:
    """Return a glow of `color`: one blur blended over `image`, or three that add to it in linear light."""
    sigma = rng.draw_log_uniform(0.05, 0.16) * letter_height
    if rng.draw_bernoulli(0.4):
        alpha = blur_image(text_mask, sigma * rng.uniform(1, 2.5)) * rng.draw_log_uniform(0.3, 2)
        return Layer(np.zeros_like(image) + color, alpha.clip(0, 1), is_soft=True)
    weights = 0.25, rng.uniform(0.03, 0.2), rng.uniform(0, 0.08)
    bloom = sum(weight * blur_image(text_mask, sigma * 2.2**index) for index, weight in enumerate(weights))
    light = cv2.merge([bloom * np.float32(gain) for gain in rng.draw_log_uniform(0.15, 1.5) * color / 255])
    image = image.clip(0, 255)
    change = 255 * cv2.pow(np.minimum(cv2.pow(image / 255, _GAMMA) + light, 1), 1 / _GAMMA) - image
    alpha = compute_channel_max(change / (256 - image)).clip(0, 1)
    return Layer(image + change / (alpha[..., None] + np.float32(1e-4)), alpha, is_soft=True)
