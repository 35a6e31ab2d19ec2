"""Smooth interpolation of missing pixels, without a trained network."""

from collections.abc import Callable

import cv2
import numpy as np
import torch

from texterase_gui.networks import fill
from texterase_gui.utils.image_ops import Array


def fill_push_pull(pixels: Array, confidence: Array) -> Array:
    """Replace the pixels of low `confidence` with averages of nearby pixels of high confidence."""
    return apply_tensor_fill(fill.fill_push_pull, pixels, confidence)


def apply_tensor_fill(fill_function: Callable[..., torch.Tensor], *images: Array) -> Array:
    """Call `fill_function`, which takes and returns NCHW tensors, on HWC or HW arrays."""
    batches = (
        torch.tensor(np.atleast_3d(image), dtype=torch.float32).permute(2, 0, 1)[None].contiguous() for image in images
    )
    return np.ascontiguousarray(fill_function(*batches)[0].permute(1, 2, 0).numpy())


def fill_membrane(pixels: Array, confidence: Array) -> Array:
    """Like `fill_push_pull`, but exact on a linear gradient. If `confidence` is all zero, every value is 128."""
    if not confidence.any():
        return np.full_like(pixels, 128)
    height, width = confidence.shape
    y, x = np.indices((height, width), np.float32)
    basis = cv2.merge([np.ones_like(x), x / width - 0.5, y / height - 0.5])
    # The product uses torch, because NumPy's BLAS threads would keep spinning while torch needs the cores.
    columns = torch.from_numpy(np.dstack([basis, pixels]).reshape(height * width, -1)).double()
    weights = torch.from_numpy(confidence.astype(np.float32).reshape(-1, 1))
    moments = ((columns[:, :3] * weights).T @ columns).numpy()
    # The ridge term keeps the slope small when the confident pixels all lie on one side.
    coefficients = np.linalg.solve(moments[:, :3] + np.diag([0, 2e-4, 2e-4]) * moments[0, 0], moments[:, 3:])
    gradient = cv2.transform(basis, coefficients.T).reshape(pixels.shape)
    return gradient + fill_push_pull(pixels - gradient, confidence)
