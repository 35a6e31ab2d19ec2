"""Loading the background photos and labeled photos into memory."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from texterase_gui.erasing.api import compute_missing_patches
from texterase_gui.erasing.mask.tasks import get_growth_radius
from texterase_gui.marks.mark import Mark
from texterase_gui.marks.marks_directory import iter_labeled_photos
from texterase_gui.marks.raster import rasterize_marks
from texterase_gui.photo.color import flatten_to_srgb
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.reading import open_photo
from texterase_gui.utils.file_discovery import list_photos
from texterase_gui.utils.image_ops import (
    Array,
    blend_images,
    blur_image,
    compute_max_abs_diff,
    dilate_image,
    resize_image,
)
from texterase_gui.utils.progress import ignore_progress

# In pixels. Samples are small, and a directory of full-size photos would not fit in memory.
MAX_BACKGROUND_SIZE = 1024


@dataclass(frozen=True)
class LabeledPhoto:
    """A photo of real text, with its labels and a text-free reference."""

    pixels: Array
    word_polygons: list[Array]
    word_heights: list[float]
    stroke_mask: Array
    ground_truth: Array  # `pixels` without the text
    has_stroke_labels: bool  # true if `stroke_mask` is from the dataset, false if it is estimated


def load_backgrounds(directory: Path) -> list[Array]:
    """Return every photo under `directory`, downscaled to at most `MAX_BACKGROUND_SIZE`."""
    return [_downscale_background(_read_pixels(path)) for path in list_photos(directory, recursive=True)]


def load_labeled_photos(directory: Path, mask_guided: bool) -> list[LabeledPhoto]:
    """Read `images/`, their word polygons in `marks/` and, where present, their stroke masks in `strokes/`.

    `mask_guided` is true if the photos will train MTRNet.
    """
    return [
        _load_labeled_photo(path, words, directory / "strokes" / f"{path.stem}.png", mask_guided)
        for path, marks in iter_labeled_photos(directory)
        if (words := [mark for mark in marks if not mark.subtract])
    ]


def _load_labeled_photo(path: Path, words: list[Mark], stroke_mask_path: Path, mask_guided: bool) -> LabeledPhoto:
    pixels, word_heights = _read_pixels(path), [word.thickness for word in words]
    if has_stroke_labels := stroke_mask_path.exists():
        stroke_mask = _read_pixels(stroke_mask_path)[..., 0].copy()
        # The window paper dilates 3 times. That leaves the halo of large letters as a tint, which MTRNet would learn
        # to keep.
        dilation_count = 3 + mask_guided * round(0.025 * max(word_heights))
        ground_truth = _inpaint_strokes(pixels, stroke_mask, dilation_count)
    else:
        stroke_mask, ground_truth = _estimate_labels(pixels, words)
    word_polygons = [word.path.astype(np.float32) for word in words]
    return LabeledPhoto(pixels, word_polygons, word_heights, stroke_mask, ground_truth, has_stroke_labels)


def _inpaint_strokes(pixels: Array, stroke_mask: Array, dilation_count: int) -> Array:
    mask = cv2.dilate((stroke_mask > 0).view(np.uint8), np.ones((3, 3), np.uint8), iterations=dilation_count)
    return cv2.inpaint(pixels, mask, 3, cv2.INPAINT_TELEA)


def _estimate_labels(pixels: Array, words: list[Mark]) -> tuple[Array, Array]:
    """Return a stroke mask and a text-free reference, estimated by erasing `words`.

    This runs the full pipeline, whose residual filter and validation remove text that the network alone leaves.
    """
    photo = Photo(pixels)
    erased = compute_missing_patches(photo, tuple(words), {}, ignore_progress).pixels
    difference = compute_max_abs_diff(pixels, erased)
    stroke_mask, halo_mask = np.zeros((2, *difference.shape), np.uint8)
    for word in words:
        rect = word.bounds.expand(get_growth_radius(word)) & photo.rect
        if not rect.is_empty and (word_mask := rasterize_marks([word], rect)).any():
            threshold = max(12, 0.35 * np.quantile(difference[rect.slices][word_mask > 0], 0.9))
            text_mask = (difference[rect.slices] > threshold).view(np.uint8)
            text_mask &= dilate_image(word_mask, min(6, 0.06 * word.thickness))
            stroke_mask[rect.slices] |= text_mask * np.uint8(255)
            halo_mask[rect.slices] |= dilate_image(text_mask, min(12, 3 + 0.06 * word.thickness))
    return stroke_mask, blend_images(pixels, erased, blur_image(halo_mask.astype(np.float32), 1))


def _read_pixels(path: Path) -> Array:
    return flatten_to_srgb(open_photo(path))


def _downscale_background(pixels: Array) -> Array:
    scale = min(1, MAX_BACKGROUND_SIZE / max(pixels.shape[:2]))
    return resize_image(pixels, max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale)))
