"""Running an engine on a crop, upscaled if the text is too small for MTRNet, and measuring what it removed."""

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.inference.engine import Engine, Prediction
from texterase_gui.utils.image_ops import Array, blend_images, compute_max_abs_diff, downsample_by_two, resize_image
from texterase_gui.utils.progress import ProgressCallback

# In photo pixels. Below this height, the network often classifies a label and its letters as one stroke.
_MIN_NATIVE_LETTER_HEIGHT = 16


def repair_crop(crop: WorkingCrop, engine: Engine, pixels: Array, progress: ProgressCallback) -> Prediction:
    """Remove the text under the marks of `crop` from `pixels`, at twice the resolution if the letters are small."""
    if crop.letter_height >= _MIN_NATIVE_LETTER_HEIGHT or crop.downscale_factor > 1 or not engine.supports_upscaling:
        return engine.remove_text(pixels, crop.guide_mask, progress)
    height, width = crop.guide_mask.shape
    upscaled = cv2.resize(pixels, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC).clip(0, 255)
    prediction = engine.remove_text(upscaled, crop.guide_mask.repeat(2, 0).repeat(2, 1), progress)
    return Prediction(
        blend_images(pixels, downsample_by_two(prediction.pixels), crop.grown_mask),
        resize_image(prediction.stroke_probability, width, height),
    )


def measure_text_contrast(crop: WorkingCrop, prediction: Prediction) -> float:
    """Return the contrast of the marked text, in 8-bit levels."""
    change = compute_max_abs_diff(crop.pixels, prediction.pixels)[crop.mark_mask]
    return float(np.quantile(change, 0.98)) if len(change) else 0
