"""Square patches sampled from the photo near a mark, and their texture statistics."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.photo.photo import Photo, to_rgb
from texterase_gui.utils.bit_depth import to_8bit_range
from texterase_gui.utils.image_ops import Array, get_sliding_windows

PROBE_SIZE = 8  # photo pixels; roughness is always measured on blocks of this size, so that values are comparable
COLOR_TOLERANCE = 16.0  # 8-bit levels
_CANDIDATES_PER_PATCH = 16  # for rejection sampling


@dataclass(frozen=True)
class SourcePatches:
    centers: Array  # `(x, y)` in photo coordinates
    pixels: Array  # (patch, channel, row, column), from 0 to 255, in the photo's color space

    def __len__(self) -> int:
        return len(self.centers)

    @property
    def patch_size(self) -> int:
        return self.pixels.shape[-1]

    @cached_property
    def mean_color(self) -> Array:
        return self.pixels.mean((2, 3))

    @cached_property
    def gray(self) -> Array:
        return self.pixels.mean(1)

    @cached_property
    def block_roughness(self) -> Array:
        """The RMS deviation from a sigma-2 blur, for each `PROBE_SIZE` block of each patch."""
        blocks_per_side = self.patch_size // PROBE_SIZE
        grid = self.gray.reshape(-1, blocks_per_side, PROBE_SIZE, blocks_per_side, PROBE_SIZE)
        blocks = grid.swapaxes(2, 3).reshape(-1, PROBE_SIZE, PROBE_SIZE)
        return np.sqrt(np.square(apply_high_pass(blocks, 2)).mean((1, 2))).reshape(len(self), blocks_per_side**2) + 1e-3

    @cached_property
    def roughness(self) -> Array:
        """The RMS of `block_roughness` for each patch, in 8-bit levels."""
        return np.sqrt(np.square(self.block_roughness).mean(1))

    @cached_property
    def coherence(self) -> Array:
        """0 for an isotropic patch, and 1 for one whose gradients all have the same orientation."""
        gray = self.gray
        diagonal, antidiagonal = gray[:, 1:, 1:] - gray[:, :-1, :-1], gray[:, 1:, :-1] - gray[:, :-1, 1:]
        gradients = diagonal + 1j * antidiagonal
        gradients -= gradients.mean((1, 2), keepdims=True)
        return np.abs(np.square(gradients).mean((1, 2))) / (np.square(np.abs(gradients)).mean((1, 2)) + 1e-6)

    @cached_property
    def nonstationarity(self) -> Array:
        """Near 0 for grain. An edge, a spot or part of a letter concentrates the detail in a few pixels."""
        power = np.square(apply_high_pass(self.gray, 2))
        kurtosis = np.square(power).mean((1, 2)) / (power.mean((1, 2)) ** 2 + 1e-6)
        block_ratio = (self.block_roughness.max(1) + 0.3) / (self.block_roughness.min(1) + 0.3)
        # A soft edge or a stain has little high-frequency detail, but much more mid-frequency detail than grain.
        coarse_detail = apply_high_pass(self.pixels[..., ::2, ::2], self.patch_size / 10)
        coarse_roughness = np.sqrt(np.square(coarse_detail).mean((2, 3))).max(1)
        excess_ratios = (
            kurtosis / 4,
            block_ratio / (1.2 + 0.05 * self.patch_size),
            (coarse_roughness / (2.2 * self.roughness + 0.5)) ** 2,
        )
        return np.log(np.maximum(excess_ratios, 1)).sum(0)

    def compute_color_distances(self, colors: Array) -> Array:
        """Return the distance from each of `colors` to each patch, scaled so that 1 is just noticeable."""
        tolerance = COLOR_TOLERANCE + 2 * self.roughness.clip(0, 10)
        return _compute_pairwise_distances(colors, self.mean_color) / tolerance

    def compute_spatial_distances(self, points: Array, letter_height: float) -> Array:
        """Return the distance from each of the photo's `points` to each patch, scaled by `letter_height`."""
        return _compute_pairwise_distances(points, self.centers) / (0.6 * letter_height + PROBE_SIZE)


def sample_source_patches(
    photo: Photo,
    crop: WorkingCrop,
    excluded_mask: Array,
    center_mask: Array,
    patch_size: int,
    max_count: int,
    rng: np.random.Generator,
) -> SourcePatches:
    """Sample up to `max_count` patches that are centered in `center_mask` and do not overlap `excluded_mask`.

    The masks are at crop resolution. `patch_size` is in photo pixels.
    """
    rect, radius = crop.rect, patch_size // 2
    if min(rect.width, rect.height) <= patch_size:
        return SourcePatches(np.empty((0, 2), int), np.empty((0, 3, patch_size, patch_size), np.float32))
    kernel_size = 2 * int(np.ceil(radius / crop.downscale_factor)) + 1
    kernel = np.ones((kernel_size, kernel_size), np.uint8)
    valid_mask = center_mask & (cv2.dilate(excluded_mask.view(np.uint8), kernel) == 0)
    center_bounds = rect.expand(-radius)
    candidates = rng.integers(center_bounds[:2], center_bounds[2:], (_CANDIDATES_PER_PATCH * max_count, 2))
    centers = candidates[valid_mask[crop.to_crop_indices(candidates)]][:max_count]
    samples = get_sliding_windows(photo.samples, patch_size)[centers[:, 1] - radius, centers[:, 0] - radius]
    return SourcePatches(centers, to_8bit_range(np.ascontiguousarray(np.moveaxis(to_rgb(samples), -1, 1))))


def apply_high_pass(planes: Array, sigma: float) -> Array:
    """Subtract a Gaussian blur of `sigma` from each of the square `planes`."""
    blur_matrix = _build_blur_matrix(planes.shape[-1], sigma)
    return planes - blur_matrix @ (planes @ np.ascontiguousarray(blur_matrix.T))


@cache
def _build_blur_matrix(size: int, sigma: float) -> Array:
    """Return a Gaussian blur as a matrix. It is a local linear regression, so it preserves a ramp at the borders."""
    offsets = np.subtract.outer(np.arange(size), np.arange(size))
    weights = np.exp(-0.5 * (offsets / sigma) ** 2)
    first_moment, second_moment = ((weights * offsets**power).sum(1, keepdims=True) for power in (1, 2))
    weights *= second_moment - first_moment * offsets
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)


def _compute_pairwise_distances(first: Array, second: Array) -> Array:
    """Return the Euclidean distance from each row of `first` to each row of `second`."""
    differences = (np.subtract.outer(a, b, dtype=np.float32) for a, b in zip(first.T, second.T, strict=True))
    return np.asarray(np.sqrt(sum(difference * difference for difference in differences)))
