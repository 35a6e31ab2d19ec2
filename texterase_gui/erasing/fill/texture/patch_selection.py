"""Measuring the detail that the residual filter removed, and whether copied patches restore it or add error."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.inference.engine import Prediction
from texterase_gui.utils.image_ops import (
    CHROMA_PROJECTION,
    Array,
    blur_image,
    compute_channel_max,
    compute_mean_square,
    compute_outer_boundary,
    dilate_image,
)

CHROMA_EMPHASIS = np.eye(3) + 0.8 * CHROMA_PROJECTION  # a chroma error is more visible than a luma error
_MIN_DETAIL_ENERGY = 1.5  # squared levels; grain is sufficient to replace less lost detail than this
# In squared levels. Without this limit, one high-contrast edge would make any patch acceptable.
_MAX_EDGE_BLUR_ENERGY = 25
_COLOR_TOLERANCE = 24  # 8-bit levels
_MIN_PLATE_FRACTION_EXCESS = 0.55  # the dominant color's fraction of the mark, minus its fraction of the boundary
_OUT_OF_RANGE_WEIGHT = 2  # cost weight of colors outside the local range of the prediction
_COLOR_OFFSET_WEIGHT = 0.3  # cost weight of the color correction that a patch needs
_ERROR_TOLERANCE_FACTOR = 3.5  # plausible texture never aligns with the ground truth, so its error may be higher


@dataclass(frozen=True, eq=False)
class DetailLoss:
    """The detail of `prediction` that `background` lacks."""

    crop: WorkingCrop
    prediction: Prediction
    background: Array
    # The averaging scale of errors. It spans a letter, or the confidence would be higher next to narrow letters.
    sigma: float
    dominant_color_fraction: float  # of the marked area

    @property
    def mask(self) -> Array:
        """True where more detail was lost than grain can replace."""
        return self._lost_energy > _MIN_DETAIL_ENERGY

    def compute_confidence(self, synthesized: Array, color_offsets: Array, coverage_mask: Array) -> Array:
        """Return the blend weight of `synthesized`, which is high where it costs less than the lost detail.

        A sign differs from its surroundings, so a patch that matches it only locally does so by chance. The tolerance
        for each patch therefore increases with the quality of the match over the whole mark.
        """
        lost_energy, predicted = self._lost_energy, self.prediction.pixels
        error = self._compute_local_energy(cv2.transform(predicted - synthesized, CHROMA_EMPHASIS))
        kernel = np.ones((7, 7), np.uint8)
        clamped = synthesized.clip(cv2.erode(predicted, kernel), cv2.dilate(predicted, kernel))
        out_of_range_energy = compute_mean_square(synthesized - clamped)
        penalty = _OUT_OF_RANGE_WEIGHT * out_of_range_energy + _COLOR_OFFSET_WEIGHT * compute_mean_square(color_offsets)
        cost = error + blur_image(penalty, self.sigma)
        evaluated_mask = (self.crop.mark_mask & coverage_mask).view(np.uint8)
        match_quality = min(3, cv2.mean(lost_energy, evaluated_mask)[0] / (cv2.mean(error, evaluated_mask)[0] + 0.01))
        confidence = (2.5 - 2 * cost / (_ERROR_TOLERANCE_FACTOR * match_quality * lost_energy + 1e-3)).clip(0, 1)
        if self.dominant_color_fraction > 0.8:  # a single outlier is visible on a uniform surface
            confidence *= dilate_image(out_of_range_energy, 3) < _COLOR_TOLERANCE**2
        interior_mask = cv2.erode(coverage_mask.view(np.uint8), np.ones((5, 5), np.uint8))
        return blur_image(confidence * (lost_energy / _MIN_DETAIL_ENERGY - 1).clip(0, 1) * interior_mask, 1.5)

    @cached_property
    def _lost_energy(self) -> Array:
        # An edge in `background` has the correct position, but upsampling makes it blurrier than the photo's edges.
        edge_energy = self._compute_local_energy(self.background - blur_image(self.background, 2))
        edge_blur_energy = np.minimum(edge_energy / 2, _MAX_EDGE_BLUR_ENERGY)
        return self._compute_local_energy(self.prediction.pixels - self.background) + edge_blur_energy

    @cached_property
    def _weights(self) -> Array:
        """High where the photo's background is visible between the marked strokes."""
        mark_weights = np.where(self.crop.mark_mask, np.float32(1), np.float32(0.02))
        return ((1 - self.prediction.stroke_probability) ** 4 + np.float32(0.03)) * mark_weights

    @cached_property
    def _blurred_weights(self) -> Array:
        return blur_image(self._weights, self.sigma)

    def _compute_local_energy(self, difference: Array) -> Array:
        """Return the weighted mean square of `difference` around each pixel."""
        return blur_image(compute_mean_square(difference) * self._weights, self.sigma) / self._blurred_weights


def measure_detail_loss(
    crop: WorkingCrop, prediction: Prediction, background: Array, sigma: float, halo_amplitude: float
) -> DetailLoss | None:
    """Return the detail loss, or None if patches from around the marks cannot restore it."""
    pixels = prediction.pixels
    # On a uniform background the filter removed only the text's ringing, and noise patches would be matched to it.
    if not (crop.mark_mask.any() and _has_texture_above_noise(pixels, crop.outside_mask, halo_amplitude)):
        return None
    dominant_color = np.median(pixels[crop.mark_mask], axis=0)
    dominant_color_mask = compute_channel_max(np.abs(pixels - dominant_color)) < _COLOR_TOLERANCE
    dominant_color_fraction = float(dominant_color_mask[crop.mark_mask].mean())
    # A plate or small sign ends at the mark, so the surroundings contain no patch of it. The prediction for a texture
    # is also more uniform than its surroundings, but by less than `_MIN_PLATE_FRACTION_EXCESS`.
    boundary_mask = compute_outer_boundary(crop.grown_mask, 4)
    min_boundary_count = (dominant_color_fraction - _MIN_PLATE_FRACTION_EXCESS) * boundary_mask.sum()
    if dominant_color_mask[boundary_mask].sum() < min_boundary_count:
        return None
    return DetailLoss(crop, prediction, background, sigma, dominant_color_fraction)


def _has_texture_above_noise(pixels: Array, mask: Array, halo_amplitude: float) -> bool:
    if not mask.any():
        return False
    blurred = blur_image(pixels, 1.2)
    fine_energy = compute_mean_square(pixels - blurred)[mask]
    coarse_energy = compute_mean_square(blurred - blur_image(blurred, 2.7))[mask]
    threshold = _MIN_DETAIL_ENERGY + (halo_amplitude / 4) ** 2 + np.median(fine_energy[::7])
    return bool((coarse_energy > threshold).mean() > 0.004)
