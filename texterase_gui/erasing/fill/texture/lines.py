"""Restoring straight or curved lines that cross a mark, such as rules, seams, mortar and sign borders."""

import cv2
import numpy as np

from texterase_gui.erasing.fill.texture.orientation import compute_orientation_field
from texterase_gui.utils.image_ops import Array, compute_channel_max, dilate_image

_MIN_CONTRAST = 6  # 8-bit levels
_MIN_LENGTH_FACTOR = 2.0  # letter heights
_STEP_COUNT = 6  # samples in each direction along a line
_MAX_OUTLIER_COUNT = 3  # samples that may differ from the line, for example where strokes crossed it
_MIN_CURVATURE_RADIUS_FACTOR = 0.6  # line lengths; the curves of a glyph have a much smaller radius
_MAX_BATCH_SIZE = 2**15 - 2  # points; the limit of cv2.remap


def extract_long_lines(
    predicted: Array, background: Array, mask: Array, letter_height: float, halo_amplitude: float
) -> Array:
    """Return the lines of `predicted - background`, within `mask`, that are longer than any letter.

    Each pixel is the median along its line, so a stroke that crossed the line leaves no residual. Camera sharpening
    creates a similar line along the tops of the letters, so a line's contrast must exceed `halo_amplitude`.
    """
    detail, min_length = predicted - background, _MIN_LENGTH_FACTOR * max(letter_height, 14)
    lines, min_contrast = np.zeros_like(detail), max(_MIN_CONTRAST, 1.4 * halo_amplitude)
    points = np.argwhere(mask & (dilate_image(compute_channel_max(np.abs(detail)), 1) > min_contrast))
    if not len(points):
        return lines
    _, orientation = compute_orientation_field(predicted, 2.5)
    for start in range(0, len(points), _MAX_BATCH_SIZE):
        rows, columns = points[start : start + _MAX_BATCH_SIZE].T
        samples = np.sort(_sample_streamlines(detail, orientation, rows, columns, min_length), axis=-1)
        lower, upper = samples[..., _MAX_OUTLIER_COUNT], samples[..., -1 - _MAX_OUTLIER_COUNT]
        median = samples[..., _STEP_COUNT - 1 : _STEP_COUNT + 1].mean(-1)
        values = median.clip(2 * np.minimum(upper, 0), 2 * np.maximum(lower, 0))
        lines[rows, columns] = values * (np.abs(values).max(1, keepdims=True) / min_contrast - 1).clip(0, 1)
    return lines


def _sample_streamlines(detail: Array, orientation: Array, rows: Array, columns: Array, length: float) -> Array:
    """Sample `detail` along `orientation`, both ways from each point. The shape is (point, channel, sample)."""
    step_length = length / (2 * _STEP_COUNT)
    max_turn = step_length / (_MIN_CURVATURE_RADIUS_FACTOR * length)
    angle = orientation[rows, columns] + np.array([[0], [np.pi]], np.float32)
    x, y = (np.tile(indices.astype(np.float32), (2, 1)) for indices in (columns, rows))
    samples: list[Array] = []
    for _ in range(_STEP_COUNT):
        midpoint = x + step_length / 2 * np.cos(angle), y + step_length / 2 * np.sin(angle)
        turn = cv2.remap(orientation, *midpoint, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE) - angle
        angle += (turn - np.pi * np.rint(turn / np.pi)).clip(-max_turn, max_turn)
        x, y = x + step_length * np.cos(angle), y + step_length * np.sin(angle)
        samples.extend(cv2.remap(detail, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
    return np.stack(samples, -1)
