"""Local edge orientation, from the structure tensor."""

import cv2
import numpy as np

from texterase_gui.utils.image_ops import Array, blur_image


def compute_orientation_field(pixels: Array, sigma: float) -> tuple[Array, Array]:
    """Return each pixel's anisotropy, in squared levels, and edge orientation, in radians from 0 to pi.

    `sigma` is the integration scale of the structure tensor.
    """
    gradient_x, gradient_y = cv2.Scharr(pixels, -1, 1, 0, scale=1 / 32), cv2.Scharr(pixels, -1, 0, 1, scale=1 / 32)
    channel_mean = np.full((1, 3), 1 / 3)
    x, y = (
        blur_image(cv2.transform(component, channel_mean), sigma)
        for component in (gradient_y * gradient_y - gradient_x * gradient_x, -2 * gradient_x * gradient_y)
    )
    anisotropy, double_angle = cv2.cartToPolar(x, y)
    return anisotropy, double_angle / 2
