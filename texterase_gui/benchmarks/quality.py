"""The error of erased regions against ground truth: PSNR on retouched pairs, fine detail, and tint."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.contact_sheets import ContactSheetWriter
from texterase_gui.benchmarks.drawing import draw_text, generate_phone_number, render_text
from texterase_gui.erasing.api import Result
from texterase_gui.erasing.mask.distance_map import OUT_OF_RANGE, DistanceMap
from texterase_gui.erasing.mask.tasks import plan_tasks
from texterase_gui.erasing.patch import render_patches
from texterase_gui.errors import TexteraseError
from texterase_gui.marks.mark import Mark
from texterase_gui.marks.raster import rasterize_marks
from texterase_gui.photo.color import flatten_to_srgb
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.reading import open_photo
from texterase_gui.utils.file_discovery import list_photos
from texterase_gui.utils.image_ops import Array, blur_image, dilate_image
from texterase_gui.utils.rect import Rect

MARKS_PER_PHOTO = 40
# In dB, at an MSE of 1e-6. `cv2.PSNR` returns 361 dB for identical inputs, which would dominate the mean.
_MAX_PSNR = 108.13
_MIN_FINE_DETAIL = 0.2  # in levels; 8-bit quantization cannot represent less


def inpaint_telea(pixels: Array, mask: Array) -> Array:
    """Return the baseline result: Telea inpainting of `mask`, dilated by 3 px."""
    return cv2.inpaint(np.ascontiguousarray(pixels), dilate_image(mask, 3), 3, cv2.INPAINT_TELEA)


def measure_quality(config: BenchmarkConfig) -> Iterator[str]:
    """Report the PSNR inside the marks against the references in `clean/`, and the pixels changed outside them."""
    sheets, scores, out_of_range_count = ContactSheetWriter(config, "quality"), [], 0
    for path, photo, marks in config.iter_labeled_photos():
        ground_truth = flatten_to_srgb(open_photo(_find_reference_path(path)))
        result, mask = config.erase_marks(photo, marks), rasterize_marks(marks, photo.rect)
        before, after = flatten_to_srgb(photo), flatten_to_srgb(result.photo)
        erased_psnr, telea_psnr = (
            min(_MAX_PSNR, cv2.PSNR(pixels[mask > 0], ground_truth[mask > 0]))
            for pixels in (after, inpaint_telea(before, mask))
        )
        scores.append((erased_psnr, telea_psnr))
        out_of_range_count += _count_out_of_range_changes(result, (before != after).any(2))
        sheets.add_pair(before, after)
        yield f"  {path.name}: {erased_psnr:.1f} dB, Telea {telea_psnr:.1f} dB"
    erased_mean, telea_mean = np.mean(scores, 0)
    yield (
        f"PSNR inside marks: {erased_mean:.2f} dB, Telea {telea_mean:.2f} dB, "
        f"{erased_mean - telea_mean:+.2f} dB over {len(scores)} photos"
    )
    yield f"Pixels changed outside the grown marks: {out_of_range_count}"


def _find_reference_path(photo_path: Path) -> Path:
    reference_directory = photo_path.parents[1] / "clean"
    for path in list_photos(reference_directory):
        if path.stem == photo_path.stem:
            return path
    raise TexteraseError(f"{photo_path}: {reference_directory} has no text-free reference with this name.")


def _count_out_of_range_changes(result: Result, changed_mask: Array) -> int:
    """Count the pixels of `changed_mask` that are outside the distance map of every mark in `result`."""
    out_of_range_mask = changed_mask.copy()
    for task in plan_tasks(result.marks):
        if distance_map := DistanceMap.from_group(task.group, result.source):
            out_of_range_mask[distance_map.rect.slices] &= distance_map.distance == OUT_OF_RANGE
    return int(out_of_range_mask.sum())


def compute_fine_detail(pixels: Array, rect: Rect) -> float:
    """Return the standard deviation in `rect` of the gray image minus its Gaussian blur with sigma 2."""
    gray = pixels.astype(np.float32).mean(2)
    return float((gray - blur_image(gray, 2))[rect.slices].std())


def measure_grain(config: BenchmarkConfig) -> Iterator[str]:
    """Draw and erase numbers on text-free photos, and report the ratio of fine detail to the ground truth's."""
    sheets, ratios, rng = ContactSheetWriter(config, "grain"), [], np.random.default_rng(0)
    for photo in config.iter_backgrounds():
        background = flatten_to_srgb(photo)
        for _ in range(MARKS_PER_PHOTO):
            letter_height = int(rng.integers(30, 121))
            text_mask = render_text(generate_phone_number(rng)[4:], letter_height)
            height, width = np.add(text_mask.shape, 4 * letter_height)
            if height >= background.shape[0] or width >= background.shape[1]:
                continue
            top, left = rng.integers(background.shape[0] - height), rng.integers(background.shape[1] - width)
            ground_truth = background[top : top + height, left : left + width]
            pixels = ground_truth.copy()
            rect = draw_text(pixels, text_mask, 2 * letter_height, 2 * letter_height).expand(letter_height // 10)
            result = config.erase_marks(Photo(pixels), [Mark.box(rect.left, rect.top, rect.width, rect.height)])
            actual_detail, expected_detail = (
                max(compute_fine_detail(image, rect), _MIN_FINE_DETAIL) for image in (result.pixels, ground_truth)
            )
            ratios.append(actual_detail / expected_detail)
            preview_rect = Rect(rect.left - 60, rect.top - 60, rect.left + 340, rect.top + 240) & result.source.rect
            sheets.add_pair(pixels[preview_rect.slices], render_patches(result.source, result.patches, preview_rect))
    smoother_fraction, rougher_fraction = np.mean(np.less(ratios, 0.7)), np.mean(np.greater(ratios, 1.4))
    matching_fraction = 1 - smoother_fraction - rougher_fraction
    yield f"Fine detail within 0.7 to 1.4 times the truth: {matching_fraction:.1%} of {len(ratios)} marks"
    yield f"Smoother: {smoother_fraction:.1%}; rougher: {rougher_fraction:.1%}"


def compute_tint_errors(config: BenchmarkConfig) -> dict[str, float]:
    """Return, for each test background, the fill's largest mean error over the channels and a 4x2 grid of cells."""
    y, x = np.indices((240, 560))
    backgrounds = {
        "flat grey": np.full((240, 560, 3), 128),
        "saturated red": np.full((240, 560, 3), (230, 10, 20)),
        "gradient": np.dstack([60 + x * 0.25, 200 - y * 0.4, 90 + x * 0.1 + y * 0.2]).round(),
    }
    errors = {}
    for name, ground_truth in backgrounds.items():
        pixels = ground_truth.astype(np.uint8)
        rect = draw_text(pixels, render_text("555-0142", 50), 120, 95).expand(2)
        result = config.erase_marks(Photo(pixels), [Mark.box(rect.left, rect.top, rect.width, rect.height)])
        error = result.pixels - ground_truth.astype(np.float32)
        errors[name] = float(np.abs(cv2.resize(error[rect.slices], (4, 2), interpolation=cv2.INTER_AREA)).max())
    return errors


def measure_tint(config: BenchmarkConfig) -> Iterator[str]:
    """Report the color error of fills on flat and gradient backgrounds."""
    return (f"Tint error on {name}: {error:.2f} levels" for name, error in compute_tint_errors(config).items())
