"""The three finishes. Each computes the patch for an `EraseContext`."""

from collections.abc import Callable

import numpy as np

from texterase_gui.erasing.compositor import composite_solid_patch
from texterase_gui.erasing.context import EraseContext
from texterase_gui.erasing.patch import Patch
from texterase_gui.erasing.private_fill import FillVariant, fill_mark, get_fill_variant
from texterase_gui.erasing.stroke_replacement import find_plain_strokes, find_strokes, replace_strokes
from texterase_gui.inference.engine import Engine
from texterase_gui.utils.image_ops import compute_outer_boundary
from texterase_gui.utils.progress import ProgressCallback, scale_progress

type FinishFunction = Callable[[EraseContext, Engine, ProgressCallback], Patch]


def apply_private_finish(context: EraseContext, engine: Engine, progress: ProgressCallback) -> Patch:
    """Replace the whole mark with a fill from which the text cannot be read."""
    return fill_mark(context, engine, progress).patch


def apply_detail_finish(context: EraseContext, engine: Engine, progress: ProgressCallback) -> Patch:
    """Unblend translucent text and replace only opaque strokes. Their shapes remain, so this is not for secrets."""
    fill = fill_mark(context, engine, scale_progress(progress, 0, 0.5))
    dilation = 2 if get_fill_variant(context) is FillVariant.WIDE else 0
    if fill.is_plain:
        strokes = find_plain_strokes(context.crop, context.prediction, dilation)
    else:
        strokes = find_strokes(context, fill, dilation, scale_progress(progress, 0.5, 0.9))
    return replace_strokes(context, strokes, fill.patch, scale_progress(progress, 0.9, 1))


def apply_solid_finish(context: EraseContext, engine: Engine, progress: ProgressCallback) -> Patch:
    """Fill the grown mark with the median color of the pixels just outside it."""
    crop = context.crop
    boundary = compute_outer_boundary(~crop.outside_mask, 4)
    color = np.median(crop.pixels[boundary], axis=0) if boundary.any() else np.full(3, 128)
    return composite_solid_patch(context, color)


FINISH_FUNCTIONS: dict[str, FinishFunction] = {
    "private": apply_private_finish,
    "detail": apply_detail_finish,
    "solid": apply_solid_finish,
}
