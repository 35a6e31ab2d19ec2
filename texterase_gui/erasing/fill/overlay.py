"""Exact unblending of a white or black overlay of uniform opacity, such as a watermark.

The matting network locates the strokes well, but its estimate of their opacity leaves a ghost. The step across the
edges of the strokes gives the opacity within about 0.03.
"""

import cv2
import numpy as np

from texterase_gui.inference.matting import Matte
from texterase_gui.utils.image_ops import Array, blend_images, compute_max_abs_diff, dilate_image

_WINDOW_SIZE = (5, 5)
_MIN_EDGE_PIXEL_COUNT = 30
_MAX_OPACITY = 0.85
_MIN_DETAIL = 2  # 8-bit levels
_MAX_OVERSHOOT = 12  # 8-bit levels
_MAX_ERROR_RATIO = 0.8  # of the overlay model to the model of opaque text


def refine_overlay_matte(pixels: Array, matte: Matte) -> Matte | None:
    """Return `matte` with the fitted opacity and its background, or None if the text is not such an overlay."""
    coverage = matte.stroke_probability
    stroke_mask = (coverage > 0.5).view(np.uint8)
    outer_mask = 1 - dilate_image(stroke_mask, 1)
    inner_mask = (1 - dilate_image(1 - stroke_mask, 1)) | (coverage > 0.9)
    if (fit := _fit_overlay(pixels, inner_mask, outer_mask)) is None:
        return None
    opacity, color = fit
    unblended = (pixels - opacity * color) / (1 - opacity)
    # A pixel that would be out of range is at most partly covered.
    inner_mask &= compute_max_abs_diff(unblended, unblended.clip(0, 255)) < _MAX_OVERSHOOT
    unblended = blend_images(pixels, unblended.clip(0, 255), inner_mask)
    edge_mask = 1 - inner_mask - outer_mask
    interpolated = cv2.inpaint(cv2.convertScaleAbs(unblended), edge_mask, 1, cv2.INPAINT_NS).astype(np.float32)
    # The partial coverage of an edge pixel is uncertain, so two estimates of it are averaged.
    background = blend_images(unblended, (interpolated + matte.background) / 2, edge_mask)
    return Matte(background, opacity * np.maximum(inner_mask, coverage * edge_mask), coverage)


def _fit_overlay(pixels: Array, inner_mask: Array, outer_mask: Array) -> tuple[float, float] | None:
    """Return the opacity and the gray level that map the colors outside the strokes to those just inside."""
    weights = [cv2.blur(mask.astype(np.float32), _WINDOW_SIZE) for mask in (inner_mask, outer_mask)]
    is_edge = np.minimum(*weights) > 0.1
    if min(np.count_nonzero(is_edge & (mask > 0)) for mask in (inner_mask, outer_mask)) < _MIN_EDGE_PIXEL_COUNT:
        return None
    means = [
        cv2.blur(pixels * mask[..., None], _WINDOW_SIZE) / (weight[..., None] + np.float32(1e-6))
        for mask, weight in zip((inner_mask, outer_mask), weights, strict=True)
    ]
    inside, outside = (mean[is_edge] for mean in means)
    color = 255.0 if np.median(inside - outside) > 0 else 0.0
    step, full_step = inside - outside, color - outside
    opacity = float(np.median((step * full_step).sum(1) / (np.square(full_step).sum(1) + 1)))
    overlay_error, opaque_error = (
        np.median(np.abs(residuals).max(1)) for residuals in (step - opacity * full_step, inside - np.median(inside, 0))
    )
    # A fine texture differs on the two sides of an edge, but shows through the strokes at the predicted contrast.
    inner_detail, outer_detail = (
        np.median(np.abs(pixels - mean)[is_edge & (mask > 0)])
        for mean, mask in zip(means, (inner_mask, outer_mask), strict=True)
    )
    shows_texture = outer_detail > _MIN_DETAIL and abs(inner_detail / outer_detail - (1 - opacity)) < 0.35 * (
        1 - opacity
    )
    is_overlay = overlay_error < _MAX_ERROR_RATIO * opaque_error or shows_texture
    return (opacity, color) if is_overlay and 0 < opacity < _MAX_OPACITY else None
