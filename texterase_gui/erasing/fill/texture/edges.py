"""Interpolating straight edges across a mark at full resolution, from the pixels on both sides of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.texture.orientation import compute_orientation_field
from texterase_gui.inference.engine import Prediction
from texterase_gui.photo.photo import Photo, to_rgb
from texterase_gui.utils.bit_depth import to_8bit_range
from texterase_gui.utils.image_ops import Array, blend_images, blur_image, compute_mean_square, dilate_image
from texterase_gui.utils.rect import Rect

_MIN_EXTENSION = 4  # crop pixels for which an edge must keep its direction outside the mark
_MIN_SQUARED_CONTRAST = 9  # squared levels
_STRONG_EDGE_MISMATCH = 0.15  # fraction of the contrast; below it, both sides are certainly the same line
_MIN_AREA = 12  # crop pixels, weighted by confidence
_MAX_ANGLE_COUNT = 3
_MAX_CROP_SIZE = 1600  # crop pixels; the two sides of a larger mark do not predict its center
_REMAP_SIZE_LIMIT = 2**15  # cv2.remap requires smaller images


@dataclass(frozen=True, eq=False)
class EdgeInterpolation:
    """Linear interpolation across the marks in one direction. Each array has one value per crop pixel."""

    angle: float  # radians
    backward_distance: Array  # to the first pixel outside the marks, against `angle`
    forward_distance: Array  # the same, along `angle`
    confidence: Array  # from 0 to 1: the agreement between those two pixels
    strong_edge_confidence: Array  # `confidence` on lines so distinct that patch synthesis must not replace them

    def draw_edges(self, photo: Photo, crop: WorkingCrop, region: Rect, colors: Array) -> Array:
        """Blend the edges into `colors`, the fill for `region` of the photo, in place, and return it."""
        confidence = crop.upsample_region(self.confidence, region)
        x, y, width, height = cv2.boundingRect((confidence > 0.02).view(np.uint8))
        if not width:
            return colors
        bounds = Rect(region.left + x, region.top + y, region.left + x + width, region.top + y + height)
        backward, forward = (
            crop.upsample_region(distance, bounds) * np.float32(crop.downscale_factor)
            for distance in (self.backward_distance, self.forward_distance)
        )
        origin = bounds.left - crop.rect.left, bounds.top - crop.rect.top
        endpoint_samples = (
            _sample_along_angle(photo.samples[crop.rect.slices], self.angle, distance, origin)
            for distance in (-backward, forward)
        )
        start_colors, end_colors = (
            to_8bit_range(np.ascontiguousarray(to_rgb(np.atleast_3d(samples)))) for samples in endpoint_samples
        )
        interpolated = blend_images(start_colors, end_colors, backward / (backward + forward))
        slices = bounds.get_relative_slices(region)
        colors[slices] = blend_images(colors[slices], interpolated, confidence[slices])
        return colors


def find_edge_interpolations(crop: WorkingCrop, prediction: Prediction, fill: Array) -> list[EdgeInterpolation]:
    """Return the interpolations that are consistent across the marks. They read only pixels outside `grown_mask`."""
    if max(crop.grown_mask.shape) > _MAX_CROP_SIZE or max(crop.rect.width, crop.rect.height) >= _REMAP_SIZE_LIMIT:
        return []
    hole_mask = cv2.dilate(crop.grown_mask.view(np.uint8), np.ones((3, 3), np.uint8))
    excluded_mask = (crop.grown_mask | (prediction.stroke_probability > 0.5)).astype(np.float32)
    candidates = [
        _build_interpolation(crop, fill, hole_mask, excluded_mask, angle)
        for angle in _find_dominant_angles(crop, prediction)
    ]
    return [candidate for candidate in reversed(candidates) if candidate.confidence.sum() > _MIN_AREA]


def _find_dominant_angles(crop: WorkingCrop, prediction: Prediction) -> list[float]:
    """Return the peaks, in radians, of the histogram of edge orientations in and near the marks. There may be none."""
    anisotropy, orientation = compute_orientation_field(blur_image(prediction.pixels, 0.8), 2)
    near_mask = dilate_image(crop.grown_mask.view(np.uint8), 5) > 0
    edge_mask = near_mask & (dilate_image(prediction.stroke_probability, 2) < 0.5) & (anisotropy > 1.5)
    degrees, weights = np.degrees(orientation[edge_mask]), np.sqrt(anisotropy[edge_mask]).clip(0, 12)
    histogram = np.bincount(np.rint(degrees).astype(int) % 180, weights, 180)
    histogram = histogram + (np.roll(histogram, 1) + np.roll(histogram, -1)) / 2
    min_peak_height = max(120, 3 * histogram.mean(), histogram.max() / 8)
    angles: list[float] = []
    while len(angles) < _MAX_ANGLE_COUNT and histogram.max() > min_peak_height:
        peak = int(histogram.argmax())
        offsets = (degrees - peak + 90) % 180 - 90
        peak_mask = np.abs(offsets) < 2
        angles.append(float(np.radians(peak + np.average(offsets[peak_mask], weights=weights[peak_mask] ** 2))))
        histogram[(np.arange(-6, 7) + peak) % 180] = 0
    return angles


def _build_interpolation(
    crop: WorkingCrop, fill: Array, hole_mask: Array, excluded_mask: Array, angle: float
) -> EdgeInterpolation:
    """Interpolate across `hole_mask` along `angle`. A pixel with an endpoint in `excluded_mask` has confidence 0."""
    backward, forward = _compute_boundary_distances(hole_mask, angle)
    start, end, before_start, after_end = (
        _sample_along_angle(crop.pixels, angle, distance)
        for distance in (-backward, forward, -backward - _MIN_EXTENSION, forward + _MIN_EXTENSION)
    )
    interpolated = blend_images(start, end, backward / (backward + forward))
    low_pass = blur_image(interpolated, 2.5)
    edge_energy = compute_mean_square(interpolated - low_pass)
    contrast = blur_image(edge_energy, 2)
    mismatch = blur_image(
        compute_mean_square(start - end) / 2
        + compute_mean_square(start - before_start) / 2
        + compute_mean_square(end - after_end) / 2,
        2,
    )
    # A wall on both sides of a sign has no mismatch, but it differs from the sign's fill.
    fill_error = compute_mean_square(blur_image(low_pass - fill, 3))
    endpoint_validity = 1 - np.maximum(
        *(_sample_along_angle(excluded_mask, angle, distance, border_value=1) for distance in (-backward, forward))
    )
    relative_mismatch = (mismatch + _MIN_SQUARED_CONTRAST) / (contrast + 1e-3)
    confidence = (2.2 - 1.5 * relative_mismatch).clip(0, 1) * (2 - fill_error / (2 * contrast + 50)).clip(0, 1)
    confidence = blur_image(confidence * hole_mask, 1) * (endpoint_validity > 0.7) * hole_mask
    line_weight = (2 * edge_energy / (contrast + 1e-3) - 1).clip(0, 1)
    strong_edge_weight = (2 - relative_mismatch / _STRONG_EDGE_MISMATCH).clip(0, 1) * line_weight
    strong_edge_confidence = confidence * (1.5 * blur_image(strong_edge_weight, 0.5)).clip(0, 1)
    return EdgeInterpolation(angle, backward, forward, confidence, strong_edge_confidence)


def _compute_boundary_distances(hole_mask: Array, angle: float) -> tuple[Array, Array]:
    """Return each pixel's distance to the nearest pixel outside `hole_mask`, backward and forward along `angle`."""
    height, width = hole_mask.shape
    cos, sin = np.cos(angle), np.sin(angle)
    rotated_size = int(abs(cos) * width + abs(sin) * height) + 2, int(abs(sin) * width + abs(cos) * height) + 2
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), float(np.degrees(angle)), 1)
    matrix[:, 2] += np.subtract(rotated_size, (width, height)) // 2
    known_mask = cv2.warpAffine(hole_mask, matrix, rotated_size, flags=cv2.INTER_NEAREST) == 0
    columns = np.arange(rotated_size[0], dtype=np.float32)
    previous_known = np.maximum.accumulate(np.where(known_mask, columns, np.float32(-1)), 1)
    next_known = np.minimum.accumulate(np.where(known_mask, columns, np.float32(rotated_size[0]))[:, ::-1], 1)[:, ::-1]
    backward, forward = (
        cv2.warpAffine(distance, matrix, (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP) + 1
        for distance in (columns - previous_known, next_known - columns)
    )
    return backward, forward


def _sample_along_angle(
    image: Array, angle: float, distance: Array, origin: tuple[int, int] = (0, 0), border_value: float = 0
) -> Array:
    """Sample `image` at `distance` along `angle` from each pixel of the grid that starts at `origin`.

    A point outside `image` gets `border_value` or, if that is 0, the nearest border pixel.
    """
    (left, top), (height, width) = origin, distance.shape
    x = distance * np.float32(np.cos(angle)) + np.arange(left, left + width, dtype=np.float32)
    y = distance * np.float32(np.sin(angle)) + np.arange(top, top + height, dtype=np.float32)[:, None]
    border_mode = cv2.BORDER_CONSTANT if border_value else cv2.BORDER_REPLICATE
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=border_mode, borderValue=(border_value,))
