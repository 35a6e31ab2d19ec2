"""QR code detection with OpenCV."""

import cv2
import numpy as np

from texterase_gui.detection.ocr.results import Suggestion
from texterase_gui.marks.mark import Mark
from texterase_gui.utils.image_ops import Array, resize_image

# The detector misses codes that are too large as well as too small, so it runs with each of these longest sides.
_DETECTION_SIZES = (1200, 3600)
_MIN_MODULE_COUNT = 21  # per side of the smallest QR code


def find_qr_codes(pixels: Array) -> list[Suggestion]:
    """Return a suggestion for each QR code in the RGB `pixels`, whether or not it can be decoded."""
    gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    height, width = gray.shape
    suggestions: list[Suggestion] = []
    for scale in sorted({min(1, size / max(height, width)) for size in _DETECTION_SIZES}):
        if min(height, width) * scale < _MIN_MODULE_COUNT:
            continue
        _, texts, quadrilaterals, _ = cv2.QRCodeDetectorAruco().detectAndDecodeMulti(
            resize_image(gray, round(width * scale), round(height * scale))
        )
        for text, corners in zip(texts, [] if quadrilaterals is None else quadrilaterals, strict=False):
            center = np.mean(corners, 0)
            mark = Mark.polygon((center + (corners - center) * 1.08 + 0.5) / scale, "qr")
            inner_rect = mark.bounds.expand(-mark.bounds.width // 3)
            if not any(inner_rect.overlaps(other.mark.bounds) for other in suggestions):
                suggestions.append(Suggestion(mark, text))
    return suggestions
