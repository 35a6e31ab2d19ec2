"""Validates marks and settings, and computes the patches for a whole photo."""

from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from texterase_gui.constants import ENGINES, FINISHES
from texterase_gui.erasing.mask.tasks import EraseTask, plan_tasks
from texterase_gui.erasing.patch import Patch, render_patches
from texterase_gui.errors import TexteraseError
from texterase_gui.marks.mark import Mark, Marks
from texterase_gui.marks.raster import rasterize_marks
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.progress import ProgressCallback


@dataclass(frozen=True, eq=False)
class Result:
    """A photo and the patches that erase its marks. The full-size image is rendered on first access."""

    source: Photo
    marks: tuple[Mark, ...]
    patches: tuple[Patch, ...]

    @cached_property
    def photo(self) -> Photo:
        """The erased photo, with all its channels."""
        return replace(self.source, samples=render_patches(self.source, self.patches, self.source.rect))

    @property
    def pixels(self) -> Array:
        """The erased photo as an RGB array, in the bit depth and color space of `source`."""
        return self.photo.pixels


def compute_missing_patches(
    photo: Photo,
    marks: tuple[Mark, ...],
    existing_patches: Mapping[EraseTask, Patch | None],
    progress: ProgressCallback,
    weights: Path | None = None,
) -> Result:
    """Return the result of erasing `marks`, running only the tasks that are not in `existing_patches`."""
    tasks, patches = plan_tasks(marks), dict(existing_patches)
    if missing_tasks := [task for task in tasks if task not in existing_patches]:
        from texterase_gui.erasing.pipeline import erase_tasks  # Deferred, because importing torch takes seconds.

        patches.update(zip(missing_tasks, erase_tasks(photo, missing_tasks, progress, weights), strict=True))
    return Result(photo, marks, tuple(filter(None, (patches[task] for task in tasks))))


def build_setting_overrides(
    engine: str | None, finish: str | None, whole_image: bool, weights: Path | None
) -> dict[str, Any]:
    """Validate the settings, and return those that are set, keyed by `Mark` field. `weights` implies its engine."""
    for name, value, allowed_values in ("engine", engine, ENGINES), ("finish", finish, FINISHES):
        if value not in {None, *allowed_values}:
            raise TexteraseError(f"The {name} must be one of {', '.join(allowed_values)}, not {value!r}.")
    if weights:
        from texterase_gui.inference.loading import load_engine, load_engine_from_weights  # This imports torch.

        engine = (load_engine(engine, weights) if engine else load_engine_from_weights(weights)).name
    if whole_image and engine == "window":
        raise TexteraseError("The whole-image pass requires MTRNet. It cannot be used with the window engine.")
    overrides = {"engine": "mtrnet" if whole_image else engine, "finish": finish, "whole_image": whole_image}
    return {name: value for name, value in overrides.items() if value}


def validate_marks(photo: Photo, marks: Marks) -> None:
    """Raise `TexteraseError` if `marks` belong to a different photo, because erasing them would leave the text."""
    width, height = photo.size
    location = f" in {marks.path}" if marks.path else ""
    if marks.size is not None and marks.size != photo.size:
        raise TexteraseError(
            f"{photo.name}: the marks{location} were made for a photo of {marks.size[0]}x{marks.size[1]} pixels, "
            f"and this one is {width}x{height}."
        )
    for mark_number, mark in enumerate(marks, 1):
        if not mark.subtract and not is_mark_on_photo(photo, mark):
            raise TexteraseError(
                f"{photo.name}: mark {mark_number}{location} lies wholly outside the photo, which is {width}x{height}."
            )


def is_mark_on_photo(photo: Photo, mark: Mark) -> bool:
    """Return whether the shape of `mark` covers any part of `photo`."""
    intersection = mark.bounds & photo.rect
    if intersection == mark.bounds:
        return True
    return not intersection.is_empty and bool(rasterize_marks([replace(mark, subtract=False)], intersection).any())
