"""The array type, and the image operations that all packages share."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from texterase_gui.utils.rect import Rect

type Array = NDArray[Any]

CHROMA_PROJECTION = np.eye(3) - np.array([0.299, 0.587, 0.114])  # subtracts BT.601 luma from each RGB channel


def dilate_image(image: Array, radius: float) -> Array:
    """Dilate `image` with a disk. The cost is quadratic in `radius`, so use it for small radii only."""
    kernel_size = 2 * round(radius) + 1
    return cv2.dilate(image, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (kernel_size, kernel_size)))


def compute_outer_boundary(mask: Array, width: int) -> Array:
    """Return a mask of the pixels that are outside the boolean `mask` and within `width` of it."""
    return np.asarray((dilate_image(mask.view(np.uint8), width) > 0) & ~mask)


def blur_image(image: Array, sigma: float) -> Array:
    """Apply a Gaussian blur, preserving the shape of `image`."""
    return cv2.GaussianBlur(image, (0, 0), sigma).reshape(image.shape)


def blend_images(background: Array, foreground: Array, alpha: Array) -> Array:
    """Composite `foreground` over `background`. `alpha` has one channel, from 0 to 1."""
    alpha = alpha.astype(np.float32, copy=False)
    return cv2.blendLinear(foreground, background, alpha, 1 - alpha).reshape(background.shape)


def resize_image(image: Array, width: int, height: int) -> Array:
    """Resize with area averaging when downscaling, and bilinear interpolation otherwise."""
    is_downscaling = width * height < image.shape[0] * image.shape[1]
    resized = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if is_downscaling else cv2.INTER_LINEAR)
    return resized.reshape(height, width, *image.shape[2:])


def compute_mean_square(image: Array) -> Array:
    """Return the per-pixel mean square of the three channels of a float image."""
    return cv2.transform(image * image, np.full((1, 3), 1 / 3))


def compute_channel_max(image: Array) -> Array:
    """Return the per-pixel maximum of the three channels."""
    red, green, blue = cv2.split(image)
    return cv2.max(cv2.max(red, green), blue)


def compute_max_abs_diff(first: Array, second: Array) -> Array:
    """Return the per-pixel maximum, over the three channels, of the absolute difference of two images."""
    return compute_channel_max(cv2.absdiff(first, second))


def downsample_by_two(image: Array) -> Array:
    """Average each 2x2 block, so that output pixel n covers input pixels 2n and 2n + 1."""
    height, width, channel_count = image.shape
    if height % 2 or width % 2:
        image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    half_width, half_height = (width + 1) // 2, (height + 1) // 2
    downsampled = cv2.resize(image, (half_width, half_height), interpolation=cv2.INTER_AREA)
    return downsampled.reshape(half_height, half_width, channel_count)


def build_pyramid(image: Array, *, min_short_side: int = 2, min_long_side: int = 0) -> list[Array]:
    """Return `image`, followed by levels that are each half the size of the previous one.

    The last level is the first whose short side is below `min_short_side` (at least 2), or whose long side is below
    `min_long_side`.
    """
    levels = [image]
    while min(size := levels[-1].shape[:2]) >= max(2, min_short_side) and max(size) >= min_long_side:
        levels.append(downsample_by_two(levels[-1]))
    return levels


def find_connected_components(mask: Array) -> Iterator[tuple[Rect, Array]]:
    """Yield the bounds of each component of the boolean `mask`, and its mask within those bounds, with holes filled."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for contour in contours:
        x, y, width, height = cv2.boundingRect(contour)
        component = cv2.drawContours(np.zeros((height, width), np.uint8), [contour], 0, 1, cv2.FILLED, offset=(-x, -y))
        yield Rect(x, y, x + width, y + height), component > 0


def get_sliding_windows(image: Array, window_size: int) -> Array:
    """Return a view of `image` in which `[row, column]` is the square window with that top left corner."""
    return sliding_window_view(image, (window_size, window_size, image.shape[2]))[:, :, 0]
