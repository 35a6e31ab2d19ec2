"""Synthetic background elements: surfaces, panels, lines, bands and patterns. Images are square float RGB."""

import cv2
import numpy as np

from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.training.synthesis.primitives import dilate_subpixel, generate_fill, make_solid_fill
from texterase_gui.utils.image_ops import Array, blend_images, blur_image


def generate_surface(rng: RandomGenerator, size: int, texture: Array) -> Array:
    """Return a board or wall: a solid color or gradient, with a faint copy of `texture` as wear and reflections."""
    surface = make_solid_fill(size, rng.draw_color())
    if rng.draw_bernoulli(0.6):
        surface += rng.draw_smooth_noise(size, rng.randint(2, 4)) * rng.draw_log_uniform(1, 14)
    if rng.draw_bernoulli(0.5):
        surface += (texture - float(texture.mean())) * rng.draw_log_uniform(0.03, 0.4)
    return surface


def paint_panel(rng: RandomGenerator, image: Array, panel_mask: Array, surface: Array) -> Array:
    """Composite `surface` over `image` inside `panel_mask`, with 0 to 2 borders around it."""
    image = blend_images(image, surface, panel_mask)
    for _ in range(rng.choice((0, 0, 0, 1, 1, 2))):
        inner_mask = dilate_subpixel(panel_mask, rng.uniform(0, 4) * rng.draw_bernoulli(0.4))
        image = paint_solid_color(rng, image, dilate_subpixel(inner_mask, rng.draw_log_uniform(0.7, 5)) - inner_mask)
    return image


def paint_lines(rng: RandomGenerator, image: Array) -> Array:
    """Add 1 to 3 lines, such as seams and wires, that the network must continue through the erased text."""
    size = len(image)
    line_mask = np.zeros((size, size), np.uint8)
    for _ in range(rng.randint(1, 3)):
        start, offset = rng.randrange(size), rng.randint(-size // 3, size // 3)
        is_horizontal = rng.draw_bernoulli(0.6)
        endpoints = [(0, start), (size, start + offset)] if is_horizontal else [(start, 0), (start + offset, size)]
        cv2.line(line_mask, endpoints[0], endpoints[1], 255, rng.choice((1, 1, 2, 3, 5)), cv2.LINE_AA)
    alpha = line_mask * np.float32(rng.uniform(0.2, 1) / 255)
    if rng.draw_bernoulli(0.3):
        alpha = (blur_image(alpha, rng.draw_log_uniform(1, 4)) * 2).clip(0, 1)
    return paint_solid_color(rng, image, alpha)


def paint_bands(rng: RandomGenerator, image: Array) -> Array:
    """Add 1 to 4 parallel bands, such as planks, folds and horizons, that span `image` and so pass behind its text."""
    size = len(image)
    y, x = np.indices((size, size), np.float32) - size / 2
    angle = rng.gauss(0, 0.08) if rng.draw_bernoulli(0.65) else rng.uniform(0, np.pi)
    normal_offset = y * np.cos(angle) + x * np.sin(angle) + x * x * rng.gauss(0, 0.002) * rng.draw_bernoulli(0.3)
    for _ in range(rng.randint(1, 4)):
        signed_distance = rng.draw_log_uniform(1, 30) - np.abs(normal_offset - rng.gauss(0, size / 5))
        alpha = (0.5 + 0.5 * np.tanh(signed_distance / rng.draw_log_uniform(0.5, 7))) * rng.uniform(0.15, 0.9)
        if rng.draw_bernoulli(0.4):
            fill = make_solid_fill(size, rng.draw_color())
        else:
            fill = image * rng.draw_log_uniform(0.25, 1.5)
        image = blend_images(image, fill, alpha)
    return image


def paint_solid_color(rng: RandomGenerator, image: Array, alpha: Array) -> Array:
    """Composite one random color over `image` with opacity `alpha`."""
    return blend_images(image, make_solid_fill(len(image), rng.draw_color()), alpha)


def paint_pattern(rng: RandomGenerator, image: Array) -> Array:
    """Add a periodic pattern, such as bricks, railings, windows or dots, which is easily misclassified as text."""
    size = len(image)
    y, x = np.indices((size, size), np.float32)
    angle = rng.gauss(0, 0.15) if rng.draw_bernoulli(0.8) else rng.uniform(0, np.pi)
    depth = 1 + x * (rng.uniform(-0.3, 0.3) / size)
    period_u, period_v = rng.draw_log_uniform(5, 36), rng.draw_log_uniform(5, 30)
    u = (x * np.cos(angle) + y * np.sin(angle)) / depth / period_u
    v = (y * np.cos(angle) - x * np.sin(angle)) / depth / period_v
    row_mask = np.abs(v - rng.uniform(0.2, 0.8) * size / period_v) < rng.choice((0.5, 1, 2, 99, 99))
    u = u + rng.choice((0, 0.5)) * np.floor(v)
    column_distance, row_distance = (
        np.abs(phase % 1 - 0.5) * period - period * rng.uniform(0.15, 0.45)
        for phase, period in ((u, period_u), (v, period_v))
    )
    grid_distance = np.maximum(column_distance, row_distance)
    signed_distance = rng.choice((column_distance, grid_distance, -grid_distance, column_distance + row_distance))
    alpha = (signed_distance + 0.5).clip(0, 1) * row_mask * rng.uniform(0.4, 1)
    fill = generate_fill(rng, size, rng.draw_color())
    return blend_images(image, fill, alpha * (0.9 + 0.2 * rng.draw_smooth_noise(size, 24, 1)).clip(0, 1))


def paint_tiles(rng: RandomGenerator, image: Array, surface: Array) -> Array:
    """Cover `image` with bricks, tiles, planks or perforations of `surface`, with a period of up to 64 pixels."""
    size = len(image)
    y, x = np.indices((size, size), np.float32) + np.float32(rng.uniform(0, 64))
    angle = rng.choices((0, rng.gauss(0, 0.1), rng.uniform(0, np.pi)), (4, 4, 2))[0]
    depth = 1 + x * (rng.uniform(-0.2, 0.2) / size * rng.draw_bernoulli(0.4))
    period_v = rng.draw_log_uniform(8, 44)
    period_u = min(64, period_v * rng.choice((1, 2, rng.uniform(1, 3)))) if rng.draw_bernoulli(0.85) else 1000
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    v = (y * cos - x * sin) / depth / period_v
    u = (x * cos + y * sin) / depth / period_u + rng.choice((0, 0.5)) * np.floor(v)
    offset_u, offset_v = np.abs(u % 1 - 0.5) * period_u, np.abs(v % 1 - 0.5) * period_v
    if rng.draw_bernoulli(0.8):
        joint_distance = np.minimum(period_u / 2 - offset_u, period_v / 2 - offset_v)
    else:
        joint_distance = np.hypot(offset_u, offset_v)
    shades = rng.draw_noise(16, 16, 1) * np.float32(rng.draw_log_uniform(1, 14) * rng.draw_bernoulli(0.6))
    tiles = surface + shades[np.floor(v).astype(int) % 16, np.floor(u).astype(int) % 16]
    return blend_images(image, tiles, (joint_distance - period_v * rng.uniform(0.02, 0.13) + 0.5).clip(0, 1))


def paint_spots(rng: RandomGenerator, image: Array) -> Array:
    """Add stars, dust or flecks at random positions."""
    size, sigma = len(image), rng.draw_log_uniform(0.5, 1.6)
    impulses = np.zeros((size, size), np.float32)
    for _ in range(round(rng.draw_log_uniform(12, 300))):
        impulses[rng.randrange(size), rng.randrange(size)] = rng.draw_log_uniform(0.1, 1) * 2 * np.pi * sigma**2
    fill = make_solid_fill(size, np.full(3, 255 * (image.mean() < 140)))
    return blend_images(image, fill, blur_image(impulses, sigma).clip(0, 1))
