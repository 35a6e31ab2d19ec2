"""Validating a prediction before it is used as a fill."""

from collections.abc import Callable

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.inference.engine import Prediction
from texterase_gui.utils.image_ops import Array, compute_max_abs_diff, compute_mean_square, compute_outer_boundary

_MAX_STROKE_FRACTION = 0.03  # of the marked area, that may still contain strokes or a color cast
_MAX_GRADIENT_ENERGY_RATIO = 0.5  # of the marked area, after erasing to before
_MIN_DETECTED_TEXT_FRACTION = 0.3  # of the marked area
_MIN_DENSE_TEXT_FRACTION = 0.75  # of the marked area
_COLOR_CAST_THRESHOLD = 5  # 8-bit levels
_COLOR_CHANGE_THRESHOLD = 32  # 8-bit levels
_MIN_TEXT_GRADIENT_ENERGY = 9  # squared levels; below this, the mark contained nothing to erase
_MAX_COLOR_SAMPLE_COUNT = 200

type StrokePredictor = Callable[[Array], Array]


def is_repair_clean(
    crop: WorkingCrop, prediction: Prediction, background: Array, predict_strokes: StrokePredictor
) -> bool:
    """Return whether `prediction` has no color cast, differs from the marked input, and contains no strokes.

    `background` is the output of `filter_text_residual`. `predict_strokes` maps pixels to stroke probabilities.
    """
    return not crop.mark_mask.any() or not (
        _has_color_cast(crop, prediction, background)
        or _has_input_edges(crop, prediction)
        or _has_remaining_strokes(crop, prediction.pixels, background, predict_strokes)
    )


def _has_color_cast(crop: WorkingCrop, prediction: Prediction, background: Array) -> bool:
    """Return whether text that covers most of the mark left a color that does not occur next to the mark."""
    difference = compute_max_abs_diff(crop.pixels, prediction.pixels)[crop.mark_mask]
    if (difference > _COLOR_CHANGE_THRESHOLD).mean() < _MIN_DENSE_TEXT_FRACTION:
        return False
    fill_colors, boundary_colors = (
        colors[:: len(colors) // _MAX_COLOR_SAMPLE_COUNT + 1]
        for colors in (background[crop.mark_mask], prediction.pixels[compute_outer_boundary(crop.mark_mask, 4)])
    )
    nearest_distances = np.abs(fill_colors[:, None] - boundary_colors).max(2).min(1, initial=255)
    return bool((nearest_distances > _COLOR_CAST_THRESHOLD).mean() > _MAX_STROKE_FRACTION)


def _has_input_edges(crop: WorkingCrop, prediction: Prediction) -> bool:
    """Return whether the network passed the marked edges through to its output."""
    input_energy, output_energy = _compute_gradient_energy(crop.pixels), _compute_gradient_energy(prediction.pixels)
    # The edges of a small sign can outweigh its text, so detected text is evaluated by its median pixel.
    text_mask = crop.mark_mask & (prediction.stroke_probability > 0.5)
    if text_mask.sum() > _MIN_DETECTED_TEXT_FRACTION * crop.mark_mask.sum() and (
        np.median(output_energy[text_mask]) < _MAX_GRADIENT_ENERGY_RATIO**2 * np.median(input_energy[text_mask])
    ):
        return False
    background_energy = 0 if crop.grown_mask.all() else float(np.median(input_energy[~crop.grown_mask]))
    input_excess, output_excess = (
        float(energy[crop.mark_mask].mean()) - background_energy for energy in (input_energy, output_energy)
    )
    return input_excess > _MIN_TEXT_GRADIENT_ENERGY and output_excess > _MAX_GRADIENT_ENERGY_RATIO * input_excess


def _has_remaining_strokes(
    crop: WorkingCrop, predicted: Array, background: Array, predict_strokes: StrokePredictor
) -> bool:
    # A fill without edges has no strokes. This check saves a forward pass for most marks.
    if (_compute_gradient_energy(background)[crop.mark_mask] > 4).mean() <= _MAX_STROKE_FRACTION:
        return False
    # A small blank sign is detected as a logo. It is excluded by its color, which is the one that replaced the text.
    colors, difference = predicted[crop.mark_mask], compute_max_abs_diff(crop.pixels, predicted)[crop.mark_mask]
    text_mask = difference > max(_COLOR_CHANGE_THRESHOLD, difference.max() / 2)
    remaining_mask = np.ones(len(difference), bool)
    if text_mask.mean() > _MAX_STROKE_FRACTION:
        remaining_mask = np.abs(colors - np.median(colors[text_mask], axis=0)).max(1) > _COLOR_CHANGE_THRESHOLD
    # The median filter can round a small sign into a logo-like shape, so a stroke must also be in `predicted`.
    for pixels in background, predicted:
        if remaining_mask.mean() > _MAX_STROKE_FRACTION:
            remaining_mask = remaining_mask & (predict_strokes(pixels)[crop.mark_mask] > 0.5)
    return bool(remaining_mask.mean() > _MAX_STROKE_FRACTION)


def _compute_gradient_energy(pixels: Array) -> Array:
    """Return the squared gradient magnitude, averaged over the channels."""
    gradient_x, gradient_y = cv2.Sobel(pixels, -1, 1, 0, scale=1 / 8), cv2.Sobel(pixels, -1, 0, 1, scale=1 / 8)
    return compute_mean_square(gradient_x) + compute_mean_square(gradient_y)
