"""Weighted and robust least-squares fits.

`basis` is the design matrix, with one row per sample and one column per basis function.
"""

import cv2
import numpy as np

from texterase_gui.utils.image_ops import Array

_WINSORIZED_ITERATION_COUNT = 4
_WINSORIZED_RIDGE_FRACTION = 0.002  # of the trace of the normal matrix


def build_quadratic_basis(height: int, width: int) -> Array:
    """Return the six-channel image `(1, x, y, x * x, x * y, y * y)`, with `x` and `y` from -1 to 1."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, size, dtype=np.float32) for size in (height, width)), indexing="ij")
    return cv2.merge([np.ones_like(x), x, y, x * x, x * y, y * y])


def solve_weighted_least_squares(basis: Array, values: Array, weights: Array, ridge: float | Array) -> Array:
    """Return one column of coefficients per channel of `values`.

    `ridge` is the L2 penalty: one for all coefficients, or one per basis function.
    """
    weighted_basis = basis.T * weights.astype(float)
    return np.linalg.solve(weighted_basis @ basis + ridge * np.eye(basis.shape[1]), weighted_basis @ values)


def fit_surface(basis: Array, values: Array, weights: Array, *, quadratic: bool) -> Array:
    """Return one row of `build_quadratic_basis` coefficients per channel. The fit is a plane unless `quadratic`."""
    ridge = np.array([1e-6] * 3 + [1e-6 if quadratic else 1e9] * 3)
    return solve_weighted_least_squares(basis, values, weights, ridge).T


def compute_robust_weights(squared_residuals: Array, scale: float, prior_weights: float | Array = 1) -> Array:
    """Return the Geman-McClure weights for the next iteration of a reweighted fit.

    A sample whose squared residual equals `scale` keeps a quarter of its `prior_weights`.
    """
    return prior_weights / (1 + squared_residuals / scale) ** 2


def fit_winsorized(basis: Array, values: Array) -> Array:
    """Return the coefficients of a robust fit to one channel, starting from zero.

    Each iteration clips the residuals to twice their median magnitude, which bounds the influence of an outlier.
    """
    normal_matrix = basis.T.astype(float) @ basis
    ridge = _WINSORIZED_RIDGE_FRACTION * np.trace(normal_matrix)
    inverse = np.linalg.inv(normal_matrix + ridge * np.eye(len(normal_matrix)))
    coefficients = np.zeros(len(normal_matrix))
    for _ in range(_WINSORIZED_ITERATION_COUNT):
        fitted_values = basis @ coefficients
        residuals = values - fitted_values
        max_residual = 2 * np.median(np.abs(residuals))
        coefficients = inverse @ basis.T @ (fitted_values + residuals.clip(-max_residual, max_residual))
    return coefficients
