"""Conversion between NumPy arrays and `QImage`. Every result owns its memory."""

import cv2
import numpy as np
from PySide6.QtGui import QColorSpace, QImage

# isort: split
import qimage2ndarray  # it uses whichever Qt binding is already imported

from texterase_gui.photo.color import convert_for_display
from texterase_gui.photo.photo import Photo, has_alpha
from texterase_gui.utils.image_ops import Array


def convert_to_qimage(samples: Array, profile: bytes | None) -> QImage:
    """Convert `samples` from the ICC `profile` to sRGB. Transparent pixels are zeroed, so they hide no color."""
    srgb_samples = convert_for_display(samples, profile)
    height, width = srgb_samples.shape[:2]
    if has_alpha(srgb_samples):
        image = QImage(width, height, QImage.Format.Format_ARGB32)
        cv2.cvtColor(srgb_samples, cv2.COLOR_RGBA2BGRA, qimage2ndarray.byte_view(image))
        qimage2ndarray.raw_view(image)[srgb_samples[..., 3] == 0] = 0
    else:
        image = QImage(width, height, QImage.Format.Format_RGB32)
        cv2.cvtColor(srgb_samples, cv2.COLOR_RGB2BGRA, qimage2ndarray.byte_view(image))
    return image


def convert_to_photo(image: QImage) -> Photo:
    """Convert `image` to an 8-bit sRGB photo, which has an alpha channel only if some pixel is not opaque."""
    if image.colorSpace().isValid():
        image = image.convertedToColorSpace(QColorSpace(QColorSpace.NamedColorSpace.SRgb))
    image = image.convertToFormat(QImage.Format.Format_ARGB32)
    rgb, alpha = qimage2ndarray.rgb_view(image), qimage2ndarray.alpha_view(image)
    return Photo(np.dstack([rgb, alpha]) if alpha.min() < 255 else np.ascontiguousarray(rgb))
