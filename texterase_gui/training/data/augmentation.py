"""Photometric augmentation: lighting, lens, sensor and JPEG effects, and color jitter."""

import cv2
import numpy as np

from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.utils.image_ops import CHROMA_PROJECTION, Array, blur_image


def simulate_camera(rng: RandomGenerator, images: list[Array]) -> list[Array]:
    """Apply the same random camera effects to each of the square float `images`, and return them as uint8."""
    for probability, apply_effect in (
        (0.45, _apply_uneven_lighting),
        (0.08, _add_glare),
        (0.6, _apply_lens_blur),
        (0.2, _add_flare),
        (0.2, _blur_chroma),
        (0.4, _apply_unsharp_mask),
        (0.5, _add_sensor_noise),
    ):
        if rng.draw_bernoulli(probability):
            images = apply_effect(rng, images)
    quantized = [quantize_image(image) for image in images]
    return add_jpeg_artifacts(rng, quantized) if rng.draw_bernoulli(0.55) else quantized


def quantize_image(image: Array) -> Array:
    """Return the float `image`, from 0 to 255, as uint8."""
    return cv2.convertScaleAbs(np.maximum(image, 0))


def add_grain(rng: RandomGenerator, image: Array) -> Array:
    """Add monochrome or color noise that is correlated over about a pixel, as after demosaicing and denoising."""
    noise = blur_image(rng.draw_noise(*image.shape[:2], rng.choice((1, 1, 3))), rng.draw_log_uniform(0.3, 1.3))
    return image + noise * np.float32(rng.draw_log_uniform(0.5, 6) / noise.std())


def jitter_colors(rng: RandomGenerator, images: list[Array], allow_inversion: bool = False) -> list[Array]:
    """Apply the same random channel order, gain and offset to `images`, and return them as float32.

    This adds variety to a dataset of only a few hundred real photos.
    """
    channel_order = rng.sample(range(3), 3) if rng.draw_bernoulli(0.4) else [0, 1, 2]
    gain = rng.uniform(0.6, 1.25)
    matrix = np.zeros((3, 4), np.float32)
    matrix[range(3), channel_order] = [gain * rng.uniform(0.93, 1.07) for _ in range(3)]
    matrix[:, 3] = rng.uniform(-0.1, 1) * 255 * max(0.1, 1 - gain)
    if allow_inversion and rng.draw_bernoulli(0.25):
        matrix = -matrix
        matrix[:, 3] += 255
    return [cv2.transform(image, matrix).astype(np.float32) for image in images]


def _apply_uneven_lighting(rng: RandomGenerator, images: list[Array]) -> list[Array]:
    illumination = rng.draw_smooth_noise(len(images[0]), rng.choice((2, 3, 4, 7)), 1)
    if rng.draw_bernoulli(0.25):  # the edge of a cast shadow
        illumination = np.tanh(illumination * rng.uniform(2, 12))
    gain = cv2.merge([1 + illumination * rng.draw_log_uniform(0.02, 0.2)] * 3)
    return [image * gain for image in images]


def _add_glare(rng: RandomGenerator, images: list[Array]) -> list[Array]:
    size = len(images[0])
    y, x = (np.square((np.arange(size) - rng.randrange(size)) / rng.draw_log_uniform(6, 50)) for _ in range(2))
    glare = cv2.merge([np.exp(-np.add.outer(y, x), dtype=np.float32) * rng.uniform(0.3, 1)] * 3)
    return [image + glare * (255 - image) for image in images]


def _apply_lens_blur(rng: RandomGenerator, images: list[Array]) -> list[Array]:
    sigma = rng.draw_log_uniform(0.35, 1.3)
    return [blur_image(image, sigma) for image in images]


def _add_flare(rng: RandomGenerator, images: list[Array]) -> list[Array]:
    sigma, amount = rng.draw_log_uniform(1.5, 4), rng.uniform(0.04, 0.25)
    return [cv2.addWeighted(image, 1 - amount, blur_image(image, sigma), amount, 0) for image in images]


def _blur_chroma(rng: RandomGenerator, images: list[Array]) -> list[Array]:
    """Simulate noise reduction, which blurs chroma more than luma."""
    sigma = rng.draw_log_uniform(0.7, 2.5)
    return [image + cv2.transform(blur_image(image, sigma) - image, CHROMA_PROJECTION) for image in images]


def _apply_unsharp_mask(rng: RandomGenerator, images: list[Array]) -> list[Array]:
    """Simulate sharpening. `sigma` goes up to 3.5 because a phone's halo is several pixels wide."""
    sigma, amount = rng.draw_log_uniform(0.7, 3.5), rng.uniform(0.3, 1.3)
    return [cv2.addWeighted(image, 1 + amount, blur_image(image, sigma), -amount, 0) for image in images]


def _add_sensor_noise(rng: RandomGenerator, images: list[Array]) -> list[Array]:
    size = len(images[0])
    noise = cv2.merge([rng.draw_noise(size, size) * rng.draw_log_uniform(0.5, 6)] * 3)
    return [image + noise for image in images]


def add_jpeg_artifacts(rng: RandomGenerator, images: list[Array], min_quality: int = 50) -> list[Array]:
    parameters = [cv2.IMWRITE_JPEG_QUALITY, rng.randint(min_quality, 97)]
    return [np.asarray(cv2.imdecode(cv2.imencode(".jpg", image, parameters)[1], cv2.IMREAD_COLOR)) for image in images]
