"""The compositing of the `detail` finish: translucent text is unblended, and only opaque strokes take the fill."""

from dataclasses import dataclass

import cv2
import numpy as np

from texterase_gui.erasing.compositor import convert_to_samples, list_tiles_in_range, to_working_colors
from texterase_gui.erasing.context import EraseContext
from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.overlay import refine_overlay_matte
from texterase_gui.erasing.fill.unblending import Unblending
from texterase_gui.erasing.patch import Patch, render_patches
from texterase_gui.erasing.private_fill import PrivateFill
from texterase_gui.inference.engine import Prediction
from texterase_gui.inference.matting import Matte, predict_matte
from texterase_gui.inference.smooth_fill import fill_push_pull
from texterase_gui.photo.color import from_working_space
from texterase_gui.utils.image_ops import (
    Array,
    blend_images,
    blur_image,
    compute_channel_max,
    compute_max_abs_diff,
    dilate_image,
    resize_image,
)
from texterase_gui.utils.progress import ProgressCallback, iter_with_progress

# In crop pixels. The edges of the strokes are needed at nearly full resolution.
_LETTER_HEIGHT = 60
_CONTEXT_MARGIN = 12
_MATTE_COVERAGE_RANGE = (0.03, 0.5)  # of the mark; outside it, the matte is not trusted if the engine failed too
# A residual above this multiple of the local texture level belongs to the text.
_OPAQUE_RESIDUAL_RATIO = 4
_OVERLAY_RESIDUAL_RATIO = 7  # higher, because an unblended overlay shows true detail that the engine smoothed
_TEXT_COLOR_TOLERANCE = 20  # 8-bit levels
_MAX_TEXT_COLOR_FRACTION = 0.001  # of the pixels around the marks
_SHADING_SIGMA = 2.5  # pixels of the engine's crop
_SEAM_CORRECTION = 0.6  # the fraction of the mismatch at a stroke's edge that is corrected; the rest may be halo


@dataclass(frozen=True, eq=False)
class Strokes:
    """The marked text, at the resolution of `crop`."""

    crop: WorkingCrop
    repair: Array  # the engine's estimate of the background
    opaque_mask: Array  # uint8: 1 where the text cannot be unblended
    unblending: Unblending | None


def find_strokes(context: EraseContext, fill: PrivateFill, dilation: int, progress: ProgressCallback) -> Strokes:
    """Refine the engine's prediction with the matting network."""
    crop = context.extract_crop(_CONTEXT_MARGIN, _LETTER_HEIGHT)
    size = crop.pixels.shape[1], crop.pixels.shape[0]
    prediction = Prediction(*(context.crop.upsample_region(image, crop.rect, size) for image in context.prediction))
    matte = predict_matte(crop.pixels, crop.mark_mask, prediction, progress)
    coverage, repair = matte.stroke_probability, prediction.pixels
    repair_scale = context.crop.downscale_factor / crop.downscale_factor
    if overlay_matte := refine_overlay_matte(crop.pixels, matte):
        matte, opaque_mask = overlay_matte, np.zeros(size[::-1], np.uint8)
    else:
        missed_mask = _find_missed_strokes(crop, coverage > 0.4)
        opaque_mask = dilate_image(((coverage > 0.4) | missed_mask).view(np.uint8), 1 + dilation)
        if missed_mask.any():  # The repair still contains them.
            repair = fill_push_pull(repair, dilate_image(missed_mask.view(np.uint8), 2 * repair_scale) == 0)
    if fill.blind_repair is not None and not overlay_matte:  # The engine's repair failed validation.
        repair = context.crop.upsample_region(fill.blind_repair, crop.rect, size)
        mean_coverage = cv2.mean(coverage, crop.mark_mask.view(np.uint8))[0]
        if not _MATTE_COVERAGE_RANGE[0] < mean_coverage < _MATTE_COVERAGE_RANGE[1]:
            return Strokes(crop, repair, crop.grown_mask.view(np.uint8), None)
    residual_ratio = _compute_residual_ratio(crop, prediction, matte, repair_scale)
    opaque_mask |= residual_ratio > (_OVERLAY_RESIDUAL_RATIO if overlay_matte else _OPAQUE_RESIDUAL_RATIO)
    if crop.downscale_factor > 1:  # The matte is too coarse to unblend the edges of translucent strokes.
        opaque_mask |= np.minimum(dilate_image(coverage, 1), dilate_image(1 - coverage, 1)) > 0.1
    return Strokes(crop, repair, opaque_mask, Unblending.from_matte(crop, matte, opaque_mask))


def find_plain_strokes(crop: WorkingCrop, prediction: Prediction, dilation: int) -> Strokes:
    """Return the engine's own, wider strokes, which suffice on a background that has no detail to recover."""
    opaque_mask = dilate_image((prediction.stroke_probability > 0.1).view(np.uint8), dilation + 2)
    return Strokes(crop, prediction.pixels, opaque_mask, None)


def replace_strokes(context: EraseContext, strokes: Strokes, fill: Patch, progress: ProgressCallback) -> Patch:
    """Return a patch that takes `fill`, the patch of the `private` finish, only in the opaque strokes."""
    photo, crop, unblending = context.photo, strokes.crop, strokes.unblending
    size = crop.pixels.shape[1], crop.pixels.shape[0]
    filled = to_working_colors(photo, resize_image(render_patches(photo, [fill], crop.rect), *size))
    # The fill gives the texture, and the repair the shapes and shading that `private` filters out.
    offset = blur_image(strokes.repair - filled, _SHADING_SIGMA * context.crop.downscale_factor / crop.downscale_factor)
    if unblending:
        background = unblending.apply_to_crop()
        offset += _SEAM_CORRECTION * fill_push_pull(background - filled - offset, strokes.opaque_mask == 0)
    fill_weight = np.maximum(strokes.opaque_mask, blur_image(strokes.opaque_mask.astype(np.float32), 0.4))
    changed_mask = np.maximum(fill_weight > 0.02, unblending.mask if unblending else 0, dtype=np.float32)

    samples, opacity = fill.samples.copy(), np.zeros_like(fill.opacity)
    color_channels = np.s_[..., : -1 if photo.has_alpha else None]
    for tile, _ in iter_with_progress(list_tiles_in_range(context.distance_map), progress):
        slices, original = tile.get_relative_slices(fill.rect), photo.samples[tile.slices]
        colors = to_working_colors(photo, original)
        colors = blend_images(
            unblending.apply(colors, tile) if unblending else colors,
            to_working_colors(photo, render_patches(photo, [fill], tile)) + crop.upsample_region(offset, tile),
            np.minimum(1.3 * crop.upsample_region(fill_weight, tile), 1),  # stays opaque at convex corners
        )
        tile_samples = convert_to_samples(photo, from_working_space(colors, photo.profile), None)
        samples[slices][color_channels] = tile_samples[color_channels]
        weight = crop.upsample_region(changed_mask, tile)
        if photo.has_alpha:  # Text can exist in the alpha channel alone.
            weight = np.maximum(weight, samples[slices][..., -1] != original[..., -1])
        # Outside the mark, the opacity of `fill` spares frames and other text.
        opacity[slices] = cv2.convertScaleAbs(weight * fill.opacity[slices])
    return Patch(fill.rect, samples, opacity)


def _find_missed_strokes(crop: WorkingCrop, stroke_mask: Array) -> Array:
    """Return what both networks can miss, such as a lone dash: pixels of the text's color, if that is distinctive."""
    if not stroke_mask.any() or not crop.outside_mask.any():
        return np.zeros_like(stroke_mask)
    text_color = np.median(crop.pixels[stroke_mask], axis=0)
    has_text_color = compute_channel_max(np.abs(crop.pixels - text_color)) < _TEXT_COLOR_TOLERANCE
    is_distinctive = has_text_color[crop.outside_mask].mean() < _MAX_TEXT_COLOR_FRACTION
    return has_text_color & crop.mark_mask & ~stroke_mask & is_distinctive


def _compute_residual_ratio(crop: WorkingCrop, prediction: Prediction, matte: Matte, repair_scale: float) -> Array:
    """Return how far each pixel near the strokes stands out after unblending, relative to the local texture.

    A halo or a faint outline shows on a smooth background, and resembles detail on a textured one.
    `repair_scale` is the size of the engine's pixels in those of `crop`.
    """
    repair, stroke_probability = prediction
    weights = (1 - dilate_image(stroke_probability, 1)) ** 2 + np.float32(1e-4)
    detail = compute_max_abs_diff(crop.pixels, blur_image(repair, 1.5 * repair_scale)).clip(0, 40)
    window_size = (round(crop.scaled_letter_height) | 1,) * 2
    texture_level = cv2.blur(detail * weights, window_size) / cv2.blur(weights, window_size)
    is_near_stroke = np.maximum(stroke_probability, dilate_image(matte.stroke_probability, 3)) > 0.3
    return is_near_stroke * compute_max_abs_diff(matte.background, repair) / (texture_level + np.float32(0.4))
