"""The opacity of a fill outside the mark: which pixels of the grown area are replaced, and which are preserved."""

import math

import cv2
import numpy as np

from texterase_gui.erasing.context import EraseContext
from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.upscaled_repair import measure_text_contrast
from texterase_gui.erasing.mask.tasks import LUMA_RINGING_RADIUS
from texterase_gui.inference.engine import Prediction
from texterase_gui.photo.photo import to_rgb
from texterase_gui.utils.bit_depth import to_8bit_range
from texterase_gui.utils.image_ops import Array, blur_image, compute_max_abs_diff, dilate_image
from texterase_gui.utils.rect import Rect

_SEAM_THRESHOLD = 10  # 8-bit levels; a smaller difference gets a wide feather, which would smear a stronger edge
_MAX_OVERHANG = 0.2  # letter heights by which a clipped letter may extend the ringing radius
_MIN_TEXT_CONTRAST = 20  # 8-bit levels
_CONTRAST_OCTAVE_BASE = 190  # 8-bit levels; the octave from 134 to 255 then holds most signs
_WIDE_FEATHER = 0.12  # letter heights
_NARROW_FEATHER = 0.025  # letter heights


class BlendMask:
    """Classifies the predicted strokes as marked text or neighboring text, and derives the fill's opacity from that.

    Attributes:
        text_contrast: The contrast of the marked text, in 8-bit levels.
        clipped_mask: The crop pixels of marked glyphs that lie outside the mark.
        text_mask: The crop pixels of the marked text, including the parts outside the mark.
    """

    def __init__(
        self, context: EraseContext, prediction: Prediction, has_loose_strokes: bool, is_blind: bool = False
    ) -> None:
        """`has_loose_strokes` means that `prediction` also changes some of the background next to each stroke.

        If `is_blind` is true and the mark clips no glyph, the opacity does not depend on the shapes of the strokes.
        """
        self._context, crop = context, context.crop
        change = compute_max_abs_diff(crop.pixels, prediction.pixels)
        self.text_contrast = measure_text_contrast(crop, prediction)
        contrast = max(self.text_contrast, _MIN_TEXT_CONTRAST)
        if is_blind:  # Whole octaves give the same amplitude for all text of one color.
            contrast = _CONTRAST_OCTAVE_BASE * 2 ** round(math.log2(contrast / _CONTRAST_OCTAVE_BASE))
        self._ringing_amplitude = 0.1 * contrast

        stroke_mask = prediction.stroke_probability > 0.5
        inside_fraction, outside_fraction = _compute_component_fractions(stroke_mask, crop.mark_mask, ~crop.grown_mask)
        marked_strokes = (inside_fraction > 0.5) & (outside_fraction < 0.1 * inside_fraction) & crop.grown_mask
        neighbor_strokes = (inside_fraction < 0.3) & stroke_mask
        if context.requires_blind_fill:  # The engine takes a sharp shadow for text, but that ends within the growth.
            neighbor_strokes &= outside_fraction > 0
        glyph_mask = stroke_mask & (change > max(_SEAM_THRESHOLD, 0.25 * self.text_contrast))
        if has_loose_strokes:
            glyph_mask = _exclude_background(crop, glyph_mask, change)
        clipped_glyphs = _find_clipped_glyphs(crop, glyph_mask)
        self.clipped_mask: Array = dilate_image(clipped_glyphs.view(np.uint8), 1) > 0
        if is_blind and not clipped_glyphs.any():
            stroke_mask = marked_strokes = neighbor_strokes = clipped_glyphs
        self.text_mask: Array = marked_strokes | self.clipped_mask

        # Predicted strokes are wider than the glyphs. Following them out of a tight mark would trace the top and bottom
        # of each letter, so they are followed only where they are more than 2 pixels out (4 for loose strokes).
        far_mask = dilate_image(crop.mark_mask.view(np.uint8), 4 if has_loose_strokes else 2) == 0
        clipped_text = dilate_image((marked_strokes & far_mask | clipped_glyphs).astype(np.float32), 2)
        self._clipped_text_weight = blur_image(clipped_text, 0.7) * 2 * (clipped_glyphs | ~neighbor_strokes)
        self._neighbor_weight = dilate_image(neighbor_strokes.astype(np.float32), 1) * ~self.text_mask
        self._ambiguous_weight = dilate_image((stroke_mask & ~neighbor_strokes & far_mask).astype(np.float32), 2)

        # Ringing starts at the glyph, not at the mark. All letters share one radius, so that it identifies none.
        overhang = float(crop.distance[clipped_glyphs & crop.grown_mask].max(initial=0)) + crop.downscale_factor - 1
        self._ringing_radius = min(
            LUMA_RINGING_RADIUS + min(overhang, _MAX_OVERHANG * crop.letter_height), context.distance_map.ringing_radius
        )

    def compute_opacity(self, region: Rect, distance: Array, fill: Array) -> Array:
        """Return the opacity of `fill` in `region`, from 0 to 1.

        It is always 1 under the mark, because feathering inward would blend the text back in.
        """
        context, crop = self._context, self._context.crop
        if not distance.any():
            return np.ones(distance.shape, np.float32)
        original = to_8bit_range(to_rgb(context.photo.samples[region.slices]))
        difference = cv2.dilate(compute_max_abs_diff(original, fill), np.ones((3, 3), np.uint8))

        wide_feather = self._compute_falloff(distance, context.opaque_margin, _WIDE_FEATHER * crop.letter_height)
        narrow_feather = self._compute_falloff(distance, context.opaque_margin, _NARROW_FEATHER * crop.letter_height)
        seam_weight = np.maximum(
            (2 - difference / np.float32(_SEAM_THRESHOLD)).clip(0, 1),
            crop.upsample_region(self._ambiguous_weight, region),
        )
        opacity = np.maximum(narrow_feather, wide_feather * seam_weight)
        opacity = np.maximum(opacity, crop.upsample_region(self._clipped_text_weight, region)).clip(0, 1)
        opacity = opacity * (distance <= context.distance_map.growth_radius)

        # A small difference is the text's ringing, and is replaced. A larger one is an edge or neighboring text.
        ringing_weight = (3 - difference / np.float32(self._ringing_amplitude)).clip(0, 1)
        opacity = np.maximum(opacity, ringing_weight * self._compute_falloff(distance, LUMA_RINGING_RADIUS - 1, 2))
        if self._ringing_radius > LUMA_RINGING_RADIUS:
            # Distant ringing is recoverable only on a low-variance background, so half the amplitude keeps texture.
            distant_weight = (3 - difference / np.float32(self._ringing_amplitude / 2)).clip(0, 1)
            opacity = np.maximum(opacity, distant_weight * self._compute_falloff(distance, self._ringing_radius - 1, 2))

        if self._neighbor_weight.any():
            neighbor_weight = np.minimum(2 * crop.upsample_region(self._neighbor_weight, region), 1)
            opacity *= 1 - neighbor_weight * (1 - ringing_weight) * (distance > 0)
        return opacity

    def _compute_falloff(self, distance: Array, start: float, length: float) -> Array:
        """Return 1 up to distance `start`, then a linear ramp to 0 over `length`, shortened to the growth radius."""
        length = max(1.5, min(length, self._context.distance_map.growth_radius + 1 - start))
        return cv2.LUT(distance, (1 - (np.arange(256) - start) / length).clip(0, 1).astype(np.float32))


def _find_clipped_glyphs(crop: WorkingCrop, glyph_mask: Array) -> Array:
    """Return the pixels of marked glyphs that lie outside an imprecise or tight mark.

    This uses `glyph_mask`, because the wider predicted strokes can connect a word to its neighbors.
    """
    (inside_fraction,) = _compute_component_fractions(glyph_mask, crop.mark_mask)
    clipped_mask = (inside_fraction > 0.5) & ~crop.mark_mask
    beyond_growth = dilate_image((~crop.grown_mask).view(np.uint8), 1) > 0
    (beyond_fraction,) = _compute_component_fractions(clipped_mask, beyond_growth)
    # A part that extends past the growth radius is an adjacent object, unless over 15% of the glyph is unmarked.
    return np.asarray(clipped_mask & ((beyond_fraction == 0) | (inside_fraction < 0.85)))


def _exclude_background(crop: WorkingCrop, glyph_mask: Array, change: Array) -> Array:
    """Keep a pixel outside the mark only if it has the color of the nearby marked glyphs.

    Replacing background pixels there would trace the outlines of the letters.
    """
    weight = cv2.merge([(glyph_mask & crop.mark_mask).astype(np.float32) + 1e-6] * 3)
    glyph_color = blur_image(crop.pixels * weight, 2) / blur_image(weight, 2)
    return np.asarray(glyph_mask & (crop.mark_mask | (compute_max_abs_diff(crop.pixels, glyph_color) < change)))


def _compute_component_fractions(mask: Array, *area_masks: Array) -> list[Array]:
    """For each of `area_masks`, map every pixel of `mask` to the fraction of its connected component in that area."""
    label_count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    labels = labels.astype(np.intp, copy=False)
    sizes, *overlaps = (np.bincount(labels[area & mask], minlength=label_count) for area in (mask, *area_masks))
    return [(overlap / np.maximum(sizes, 1))[labels] for overlap in overlaps]
