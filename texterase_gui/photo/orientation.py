"""Applying and inverting the eight EXIF orientations."""

import cv2

from texterase_gui.utils.image_ops import Array

# Orientation -> (whether to transpose, the `cv2.flip` code to apply afterward).
_TRANSFORMS = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}
_INVERSE_ORIENTATIONS = {6: 8, 8: 6}  # each of the others is its own inverse


def apply_orientation(samples: Array, orientation: int) -> Array:
    """Transform `samples` from stored order to upright."""
    is_transposed, flip_code = _TRANSFORMS.get(orientation, (False, None))
    result = cv2.transpose(samples) if is_transposed else samples
    if flip_code is not None:
        result = cv2.flip(result, flip_code, result if is_transposed else None)  # in place only on the copy
    return result.reshape(*result.shape[:2], -1)


def undo_orientation(samples: Array, orientation: int) -> Array:
    """Transform `samples` from upright to stored order."""
    return apply_orientation(samples, _INVERSE_ORIENTATIONS.get(orientation, orientation))


def orient_dpi(dpi: tuple[float, float] | None, orientation: int) -> tuple[float, float] | None:
    """Swap the horizontal and vertical resolution if `orientation` transposes the image."""
    return dpi[::-1] if dpi and orientation > 4 else dpi
