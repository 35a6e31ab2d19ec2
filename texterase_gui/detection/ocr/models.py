"""PP-OCR's detector and recognizer, from rapidocr's wheel.

rapidocr's own pipeline downscales photos, fits only straight boxes and discards character positions, so this module
calls the networks directly.
"""

import threading
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from texterase_gui.detection.ocr.offline import create_offline_ocr
from texterase_gui.utils.image_ops import Array

STRIP_HEIGHT = 48
_LOAD_LOCK = threading.Lock()


class Recognition(NamedTuple):
    text: str
    centers: Array  # the x coordinate of each character in the strip
    confidence: float


def load_ocr_engine() -> Any:
    """Return the shared `RapidOCR` instance, which the first call creates. Thread-safe."""
    with _LOAD_LOCK:
        return _create_ocr_engine()


@cache
def _create_ocr_engine() -> Any:
    engine = create_offline_ocr({"Det.limit_side_len": 32, "EngineConfig.onnxruntime.enable_cpu_mem_arena": True})
    blank_image = np.zeros((STRIP_HEIGHT, STRIP_HEIGHT, 3), np.uint8)
    for use_detector in True, False:  # rapidocr loads each network on its first use
        engine(blank_image, use_det=use_detector, use_cls=False, use_rec=not use_detector)
    return engine


def predict_text_probability(pixels: Array) -> Array:
    """Return, for each RGB pixel, the probability (0 to 255) that it lies in the central band of a text line."""
    height, width = pixels.shape[:2]
    padded = cv2.copyMakeBorder(pixels, 0, -height % 32, 0, -width % 32, cv2.BORDER_REPLICATE)
    probabilities = load_ocr_engine().text_det.session(_convert_to_tensor(padded))
    return cv2.convertScaleAbs(probabilities[0, 0, :height, :width], alpha=255)


def recognize_strip(strip: Array) -> Recognition:
    """Recognize the text in an upright RGB `strip` of `STRIP_HEIGHT` rows."""
    recognizer = load_ocr_engine().text_rec
    tensor = np.pad(_convert_to_tensor(strip), [(0, 0)] * 3 + [(0, 16 + -strip.shape[1] % 8)])
    probabilities = recognizer.session(tensor)[0]
    class_ids = probabilities.argmax(1)
    # Greedy CTC decoding: a character is a run of one class, and class 0 is the blank.
    run_starts = np.flatnonzero(np.diff(class_ids, prepend=-1))
    run_ends = np.append(run_starts[1:], len(class_ids))
    is_character = class_ids[run_starts] != 0
    if not is_character.any():
        return Recognition("", np.empty(0), 0)
    starts, ends = run_starts[is_character], run_ends[is_character]
    text = "".join(recognizer.postprocess_op.character[class_id][:1] for class_id in class_ids[starts])
    centers = (starts + ends) / 2 * tensor.shape[3] / len(class_ids)
    return Recognition(text, centers, float(probabilities[starts, class_ids[starts]].mean()))


def _convert_to_tensor(pixels: Array) -> Array:
    """Convert uint8 RGB `pixels` to an NCHW BGR tensor with values from -1 to 1."""
    return cv2.dnn.blobFromImage(pixels, 1 / 127.5, mean=(127.5, 127.5, 127.5), swapRB=True)
