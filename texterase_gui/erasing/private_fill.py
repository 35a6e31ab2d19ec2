"""The fill of a whole mark, from which the text cannot be read."""

from copy import replace
from enum import IntEnum
from functools import cache, partial
from typing import NamedTuple

from texterase_gui.erasing.blend_mask import BlendMask
from texterase_gui.erasing.compositor import DetailLayers, composite_patch
from texterase_gui.erasing.context import EraseContext
from texterase_gui.erasing.fill.background_hint import BackgroundHint, filter_text_residual
from texterase_gui.erasing.fill.shadow_residual import remove_shadow_residual
from texterase_gui.erasing.fill.texture.edges import find_edge_interpolations
from texterase_gui.erasing.fill.texture.lines import extract_long_lines
from texterase_gui.erasing.fill.texture.patch_synthesis import SEARCH_RADIUS, synthesize_patches
from texterase_gui.erasing.fill.texture.spots import synthesize_spots
from texterase_gui.erasing.fill.upscaled_repair import repair_crop
from texterase_gui.erasing.fill.validation import is_repair_clean
from texterase_gui.erasing.mask.tasks import LUMA_RINGING_RADIUS
from texterase_gui.erasing.patch import Patch
from texterase_gui.inference.engine import Engine, Prediction
from texterase_gui.inference.smooth_fill import fill_membrane
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.progress import ProgressCallback, scale_progress


class FillVariant(IntEnum):
    """The variants that "Try another fill" cycles through. Each attempt also gets new grain."""

    DEFAULT = 0
    BLIND = 1
    WIDE = 2  # a wider median filter or stroke mask, and no patch synthesis


class PrivateFill(NamedTuple):
    patch: Patch
    is_plain: bool = False  # the surroundings explain the background, so `patch` does not depend on the text
    blind_repair: Array | None = None  # the engine's fill of the hidden mark, if `patch` is based on that instead


def fill_mark(context: EraseContext, engine: Engine, progress: ProgressCallback) -> PrivateFill:
    """Replace the whole mark. The fill looks under it only if the surroundings do not explain the background."""
    if get_fill_variant(context) is FillVariant.DEFAULT and (surface := context.surrounding_surface) is not None:
        return PrivateFill(_fill_from_surroundings(context, engine, surface, progress), is_plain=True)
    return _fill_from_prediction(context, engine, progress)


def _fill_from_prediction(context: EraseContext, engine: Engine, progress: ProgressCallback) -> PrivateFill:
    """Filter the text residual out of the prediction, validate the result, and restore background detail."""
    photo, crop, raw_prediction = context.photo, context.crop, context.prediction
    prediction = remove_shadow_residual(crop, raw_prediction)
    if prediction is not raw_prediction:
        context = replace(context, replaces_full_growth=True)
    blend_mask = BlendMask(context, raw_prediction, engine.has_loose_strokes)
    validated, (fill, halo_amplitude) = _estimate_background(
        context, engine, prediction, blend_mask, scale_progress(progress, 0, 0.7)
    )
    is_blind, prediction = validated is not prediction, validated
    get_search_crop, patch_synthesis = cache(partial(context.extract_crop, SEARCH_RADIUS)), None
    if engine.supports_patch_synthesis and get_fill_variant(context) is not FillVariant.WIDE:
        patch_synthesis = synthesize_patches(photo, crop, get_search_crop, prediction, fill, halo_amplitude)
    layers = DetailLayers(
        patch_synthesis,
        find_edge_interpolations(crop, raw_prediction, fill),
        synthesize_spots(photo, crop, get_search_crop, fill, context.distance_map.rect, context.attempt),
    )
    patch = composite_patch(
        context,
        fill,
        raw_prediction.stroke_probability,
        layers,
        blend_mask.compute_opacity,
        scale_progress(progress, 0.7, 1),
    )
    return PrivateFill(patch, blind_repair=prediction.pixels if is_blind else None)


def _fill_from_surroundings(context: EraseContext, engine: Engine, surface: Array, progress: ProgressCallback) -> Patch:
    """Return `surface` with the grain and spots of its surroundings. No pixel under the mark affects the result."""
    photo, crop = context.photo, context.crop
    get_search_crop = partial(context.extract_crop, SEARCH_RADIUS)
    spots = synthesize_spots(photo, crop, get_search_crop, surface, context.distance_map.rect, context.attempt)
    blend_mask = BlendMask(context, context.prediction, engine.has_loose_strokes, is_blind=True)
    hidden_mask = crop.mark_mask | blend_mask.clipped_mask
    return composite_patch(
        context, surface, hidden_mask, DetailLayers(spots=spots, is_plain=True), blend_mask.compute_opacity, progress
    )


def get_fill_variant(context: EraseContext) -> FillVariant:
    return FillVariant(context.attempt % len(FillVariant))


def _estimate_background(
    context: EraseContext,
    engine: Engine,
    prediction: Prediction,
    blend_mask: BlendMask,
    progress: ProgressCallback,
) -> tuple[Prediction, BackgroundHint]:
    """Return the prediction that was used, and its pixels with the text residual filtered out and long lines restored.

    That is `prediction`, unless a blind one is requested or `context.prediction` fails validation.
    """
    crop, variant = context.crop, get_fill_variant(context)
    reference = fill_membrane(crop.pixels, crop.outside_mask & (prediction.stroke_probability < 0.5))
    max_halo_amplitude = engine.halo_fraction * blend_mask.text_contrast
    # The estimated letter height can be too low, as for dotted letters, so the filter allows for twice the estimate.
    max_letter_height = min(context.distance_map.thickness, 2 * crop.letter_height)
    base_width = engine.median_width_factor * max_letter_height / crop.downscale_factor

    def predict_strokes(pixels: Array) -> Array:
        # The progress does not advance, but the callback is still called so that it can cancel the job.
        return repair_crop(crop, engine, pixels, lambda _: progress(0)).stroke_probability

    filter_width = 2 * base_width if variant is FillVariant.WIDE else base_width
    fill, halo_amplitude = filter_text_residual(crop, prediction.pixels, reference, filter_width, max_halo_amplitude)
    is_blind_requested = variant is FillVariant.BLIND or context.requires_blind_fill
    if is_blind_requested or not is_repair_clean(crop, context.prediction, fill, predict_strokes):
        blind_mask = (crop.distance <= max(context.opaque_margin, LUMA_RINGING_RADIUS / 2)) | blend_mask.text_mask
        prediction = engine.remove_text(crop.pixels, blind_mask, progress, blind=True)
        filter_width = base_width / 2
        fill, halo_amplitude = filter_text_residual(
            crop, prediction.pixels, reference, filter_width, max_halo_amplitude
        )
    long_lines = extract_long_lines(prediction.pixels, fill, crop.grown_mask, filter_width, halo_amplitude)
    return prediction, BackgroundHint(fill + long_lines, halo_amplitude)
