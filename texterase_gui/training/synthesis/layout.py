"""The geometry of a synthetic sample: words, panels and marks are drawn on a flat canvas, then warped together."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from texterase_gui.networks.window import WORD_INSET
from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.utils.image_ops import Array, blur_image, dilate_image, resize_image

type Box = tuple[int, int, int, int]  # left, top, right, bottom
type WordSource = Callable[[], Array]  # returns the uint8 mask of the next word

# The range of a mark's padding in letter heights, from clipping the text to very loose, and its relative frequency.
_MARK_PADDING_WEIGHTS = {(-0.2, 0.1): 12, (-0.03, 0.08): 43, (0, 0.3): 33, (0, 0.9): 12}


class Layout(NamedTuple):
    """The masks of one sample. `grown_mask` and `drawn_mask` are boolean; the others are coverage in [0, 1]."""

    text_masks: tuple[Array, Array]  # the primary text, and neighboring text that is painted in another style
    word_mask: Array  # each word's box, less `WORD_INSET`
    grown_mask: Array  # `drawn_mask` after dilation
    drawn_mask: Array  # the mark as a user would draw it
    selection_mask: Array  # the boxes of the words that the mark is meant to cover, even where it clips them
    panel_masks: tuple[Array, Array]  # a sign, and a band or badge on it that contains one line
    divider_mask: Array


def generate_layout(
    rng: RandomGenerator,
    size: int,
    letter_height: float,
    sample_word: WordSource,
    effect_margin: float,
    is_plate: bool = False,
) -> Layout:
    """Lay out lines of words about `letter_height` pixels tall in a square of `size` pixels.

    `effect_margin` is the distance that outlines and shadows will extend beyond the glyphs. If `is_plate` is true, the
    sign is a license plate and the mark follows its edge.
    """
    canvas_size = size * 3 // 2
    masks: Array = np.zeros((8, canvas_size, canvas_size), np.uint8)
    primary_mask, secondary_mask, word_mask, mark_mask, selection_mask, sign_mask, badge_mask, divider_mask = masks
    lines = _draw_paragraph(rng, primary_mask, secondary_mask, size, letter_height, sample_word, effect_margin)
    word_boxes = [box for line in lines for box in line]
    for box in word_boxes:
        _fill_box(word_mask, box, margin=-round(WORD_INSET * (box[3] - box[1])))
    if is_plate:
        _draw_plate(rng, sign_mask, mark_mask, lines[0], letter_height)
        masks[:2] &= sign_mask
    else:
        _draw_mark(rng, mark_mask, selection_mask, lines, letter_height, effect_margin)
        sign_text_box = _merge_boxes(lines[0] if rng.draw_bernoulli(0.5) else word_boxes)
        _draw_panel(rng, sign_mask, sign_text_box, letter_height, effect_margin)
    _draw_panel(rng, badge_mask, _merge_boxes(rng.choice(lines[:3])), letter_height / 3, effect_margin)
    _draw_dividers(rng, divider_mask, _merge_boxes(lines[0]), letter_height)

    map_x, map_y = _generate_warp_maps(rng, size, canvas_size)
    primary_mask, secondary_mask, word_mask, mark_mask, selection_mask, sign_mask, badge_mask, divider_mask = (
        cv2.remap(mask, map_x, map_y, cv2.INTER_LINEAR) / np.float32(255) for mask in masks
    )
    drawn_mask = _perturb_mark_outline(rng, mark_mask, letter_height)
    grown_mask = dilate_image(drawn_mask, rng.uniform(0, 3) if rng.draw_bernoulli(0.06) else rng.uniform(3, 8.5))
    return Layout(
        text_masks=(primary_mask, secondary_mask),
        word_mask=word_mask,
        grown_mask=grown_mask > 0,
        drawn_mask=drawn_mask > 0,
        selection_mask=selection_mask,
        panel_masks=(sign_mask, badge_mask),
        divider_mask=divider_mask,
    )


def _draw_paragraph(
    rng: RandomGenerator,
    primary_mask: Array,
    secondary_mask: Array,
    size: int,
    letter_height: float,
    sample_word: WordSource,
    effect_margin: float,
) -> list[list[Box]]:
    """Draw a central line, then lines above and below it. Return each line's word boxes, the central line first."""
    canvas_size = len(primary_mask)
    central_top = round(canvas_size / 2 - letter_height / 2 + rng.uniform(-0.15, 0.15) * size)
    lines = [_draw_text_line(rng, primary_mask, central_top, letter_height, sample_word)]
    for direction in (-1, 1):
        top, bottom = central_top, central_top + round(letter_height)
        while rng.draw_bernoulli(0.75 if letter_height < 20 else 0.45) and top > 0 and bottom < canvas_size:
            if rng.draw_bernoulli(0.5):
                line_height = letter_height
            else:
                line_height = max(min(6, letter_height), letter_height * rng.draw_log_uniform(0.35, 1.2))
            gap = rng.draw_log_uniform(0.08, 0.9) * line_height + effect_margin * rng.random()
            top = round(bottom + gap if direction > 0 else top - gap - line_height)
            bottom = top + round(line_height)
            text_mask = primary_mask if rng.draw_bernoulli(0.6) else secondary_mask
            lines.append(_draw_text_line(rng, text_mask, top, line_height, sample_word))
    return lines


def _draw_text_line(
    rng: RandomGenerator, text_mask: Array, top: int, letter_height: float, sample_word: WordSource
) -> list[Box]:
    """Draw one line of words on `text_mask`, and return their boxes, which may extend beyond it."""
    canvas_size = len(text_mask)
    left = round(rng.uniform(-0.1, 0.45) * canvas_size)
    line_end = rng.uniform(0.47, 1.1) * canvas_size
    width_scale = rng.draw_log_uniform(0.65, 1.3)
    boxes: list[Box] = []
    while left < line_end:
        word = sample_word()
        height = round(letter_height)
        width = max(2, round(min(word.shape[1] / word.shape[0], 9) * letter_height * width_scale))
        x0, y0, x1, y1 = max(left, 0), max(top, 0), min(left + width, canvas_size), min(top + height, canvas_size)
        if x1 > x0 and y1 > y0:
            text_mask[y0:y1, x0:x1] = resize_image(word, width, height)[y0 - top : y1 - top, x0 - left : x1 - left]
        boxes.append((left, top, left + width, top + height))
        left += width + round(letter_height * rng.uniform(0.25, 0.9))
    return boxes


def _draw_mark(
    rng: RandomGenerator,
    mark_mask: Array,
    selection_mask: Array,
    lines: list[list[Box]],
    letter_height: float,
    effect_margin: float,
) -> None:
    """Mark the central word, part or all of the central line, each word, each line or the whole paragraph."""
    word_boxes = [box for line in lines for box in line]
    line_boxes = [_merge_boxes(line) for line in lines]
    central_word_box = min(lines[0], key=lambda box: abs(box[0] + box[2] - len(mark_mask)))
    left, top, right, bottom = line_boxes[0]
    cut = min(max(left, round(len(mark_mask) * rng.uniform(0.3, 0.7))), right)
    partial_box = (left, top, cut, bottom) if cut - left > right - cut else (cut, top, right, bottom)
    selections = [[central_word_box], [partial_box], line_boxes[:1], word_boxes, line_boxes, [_merge_boxes(word_boxes)]]
    padding_range = rng.choices(list(_MARK_PADDING_WEIGHTS), list(_MARK_PADDING_WEIGHTS.values()))[0]
    base_padding = effect_margin * rng.uniform(0.5, 1.1)
    for box in rng.choices(selections, (2, 1, 3, 2, 2, 1))[0]:
        _fill_box(selection_mask, box)
        paddings = [round(base_padding + rng.uniform(*padding_range) * letter_height) for _ in range(4)]
        _fill_box(mark_mask, _pad_box(box, *paddings))


def _draw_plate(
    rng: RandomGenerator, plate_mask: Array, mark_mask: Array, line: list[Box], letter_height: float
) -> None:
    """Draw a license plate around the central part of `line`, and a mark within 3 px of its edge."""
    left, top, right, bottom = _merge_boxes(line)
    center_x, half_width = np.clip(len(plate_mask) / 2, left, right), rng.uniform(1.6, 3.5) * letter_height
    padding_x, padding_y = rng.uniform(0.1, 0.4) * letter_height, rng.uniform(0.12, 0.55) * letter_height
    plate_box = (
        round(max(left, center_x - half_width) - padding_x),
        round(top - padding_y),
        round(min(right, center_x + half_width) + padding_x),
        round(bottom + padding_y),
    )
    _fill_box(plate_mask, plate_box)
    _fill_box(mark_mask, plate_box, margin=rng.randint(-1, 3))


def _draw_panel(
    rng: RandomGenerator, panel_mask: Array, text_box: Box, letter_height: float, effect_margin: float
) -> None:
    """Draw a sign around `text_box`, sometimes smaller than the mark, or a stripe or edge that crosses the canvas."""
    canvas_size = len(panel_mask)
    paddings = [round(rng.draw_log_uniform(0.08, 1.8) * letter_height + effect_margin) for _ in range(4)]
    left, top, right, bottom = _pad_box(text_box, *paddings)
    selector = rng.random()
    if selector < 0.52:  # a rectangle, optionally with rounded corners
        radius = round(rng.uniform(0, 0.5) * letter_height) if rng.draw_bernoulli(0.5) else 0
        inner_box = left + radius, top + radius, right - radius, bottom - radius
        _fill_box(panel_mask, inner_box)
        cv2.rectangle(panel_mask, inner_box[:2], inner_box[2:], 255, 2 * radius + 1)
    elif selector < 0.68:
        center = (left + right) // 2, (top + bottom) // 2
        axes = round((right - left) * 0.6), round((bottom - top) * 0.62)
        cv2.ellipse(panel_mask, center, axes, 0, 0, 360, 255, -1, cv2.LINE_AA)
    elif selector < 0.78:  # a straight stripe
        _fill_box(panel_mask, (0, top, canvas_size, bottom))
    elif selector < 0.92:  # a sinusoidal stripe
        coordinates = np.arange(canvas_size)
        y = coordinates[:, None] + _generate_sine_wave(rng, coordinates) * rng.uniform(0, 0.4) * letter_height
        panel_mask[:] = np.minimum(y - top, bottom - y).clip(0, 1) * 255
    else:  # everything left of a random edge
        edge = [(rng.randrange(canvas_size), edge_y) for edge_y in (0, canvas_size)]
        cv2.fillPoly(panel_mask, [np.array([(0, 0), *edge, (0, canvas_size)])], 255, cv2.LINE_AA)


def _draw_dividers(rng: RandomGenerator, divider_mask: Array, text_box: Box, letter_height: float) -> None:
    """Draw straight or sinusoidal lines above or below `text_box`, close enough for its mark to cover them."""
    x = np.arange(0, len(divider_mask) + 4, 4)
    wave = _generate_sine_wave(rng, x) * rng.uniform(0, 0.3) * rng.draw_bernoulli(0.4)
    thickness = max(1, round(rng.draw_log_uniform(0.03, 0.2) * letter_height))
    for edge_y, direction in rng.sample([(text_box[1], -1), (text_box[3], 1)], rng.randint(1, 2)):
        y = edge_y + (direction * rng.uniform(0.1, 0.5) + wave) * letter_height
        points = np.stack([x * 16, y * 16], 1).astype(np.int32)  # fixed point with 4 fractional bits
        cv2.polylines(divider_mask, [points], False, 255, thickness, cv2.LINE_AA, shift=4)


def _generate_sine_wave(rng: RandomGenerator, x: Array) -> Array:
    return np.sin(x / rng.draw_log_uniform(15, 60) + rng.uniform(0, 7))


def _generate_warp_maps(rng: RandomGenerator, size: int, canvas_size: int) -> tuple[Array, Array]:
    """Return each sample pixel's x and y on the canvas, under a random rotation, shear, perspective and arc."""
    angle = rng.uniform(-np.pi, np.pi) if rng.draw_bernoulli(0.15) else rng.gauss(0, 0.13) * rng.draw_bernoulli(0.65)
    offsets = np.arange(size, dtype=np.float32) - size / 2
    u, v = offsets[None, :], offsets[:, None]
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    x, y = u * cos + v * sin, v * cos - u * sin
    if rng.draw_bernoulli(0.25):
        depth = 1 + x * (rng.uniform(-0.4, 0.4) / size)
        x, y = (x + y * rng.uniform(-0.3, 0.3)) / depth, y / depth
    if rng.draw_bernoulli(0.25):
        radius, direction = rng.draw_log_uniform(0.4, 3) * size, rng.choice((-1, 1))
        radial_y = radius + direction * y
        x, y = np.arctan2(x, radial_y) * radius, direction * (np.hypot(x, radial_y) - radius)
    return x + canvas_size / 2, y + canvas_size / 2


def _perturb_mark_outline(rng: RandomGenerator, mark_mask: Array, letter_height: float) -> Array:
    """Binarize `mark_mask`, giving 25% of marks the irregular, rounded outline of a brush stroke."""
    if rng.draw_bernoulli(0.25):
        blurred = blur_image(dilate_image(mark_mask, 1), 1 + letter_height / 12)
        mark_mask = blurred * (1 + 0.35 * rng.draw_smooth_noise(len(mark_mask), 8, 1)) + 0.12
    return (mark_mask > 0.5).astype(np.float32)


def _merge_boxes(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _pad_box(box: Box, left: int, top: int, right: int, bottom: int) -> Box:
    return box[0] - left, box[1] - top, box[2] + right, box[3] + bottom


def _fill_box(mask: Array, box: Box, margin: int = 0) -> None:
    cv2.rectangle(mask, (box[0] - margin, box[1] - margin), (box[2] + margin - 1, box[3] + margin - 1), 255, -1)
