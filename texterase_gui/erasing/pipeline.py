"""Computes one patch for each erase task. The editor, the command line and the API all erase through this module."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from texterase_gui.erasing.context import EraseContext
from texterase_gui.erasing.effects.cast_shadow import estimate_cast_shadow_length
from texterase_gui.erasing.effects.text_effects import (
    EffectCorrection,
    allows_effect_correction,
    correct_text_effects,
    grow_over_shadow,
)
from texterase_gui.erasing.fill.crop import TARGET_LETTER_HEIGHT, extract_working_crop
from texterase_gui.erasing.fill.upscaled_repair import repair_crop
from texterase_gui.erasing.finishes import FINISH_FUNCTIONS
from texterase_gui.erasing.mask.deringing import smooth_ringing
from texterase_gui.erasing.mask.distance_map import DistanceMap, DistanceMapGetter
from texterase_gui.erasing.mask.letter_height import estimate_letter_height
from texterase_gui.erasing.mask.tasks import EraseTask
from texterase_gui.erasing.patch import Patch, merge_patches
from texterase_gui.inference.engine import Engine, Prediction
from texterase_gui.inference.loading import select_engine
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.concurrency import map_with_progress
from texterase_gui.utils.progress import ProgressCallback, iter_with_progress, scale_progress

_TILE_SIZE_FACTOR = 24  # the tile size for a long mark, in letter heights
_CONTEXT_MARGIN = 20  # crop pixels around the grown mark that the engine receives
# The arrays of one task are too small to parallelize, so tasks run concurrently instead. The GIL limits the speedup.
_DEFAULT_THREAD_COUNT = min(3, os.cpu_count() or 1)


def erase_tasks(
    photo: Photo,
    tasks: Sequence[EraseTask],
    progress: ProgressCallback,
    weights: Path | None = None,
    thread_count: int = _DEFAULT_THREAD_COUNT,
) -> Iterator[Patch | None]:
    """Yield the patch of each task in order, or None for a task that covers no pixel."""
    get_distance_map = lru_cache(256)(partial(DistanceMap.from_group, photo=photo))
    yield from map_with_progress(partial(_erase_task, photo, get_distance_map, weights), tasks, progress, thread_count)
    progress(1)


def _erase_task(
    photo: Photo, get_distance_map: DistanceMapGetter, weights: Path | None, task: EraseTask, progress: ProgressCallback
) -> Patch | None:
    distance_map = get_distance_map(task.group)
    if distance_map is None:
        return None
    engine = select_engine(task.group.settings.engine, weights)
    letter_height = estimate_letter_height(photo, distance_map)
    build_contexts = partial(_build_contexts, engine, letter_height, get_distance_map)

    tiles = _split_into_tiles(distance_map, letter_height)
    correction = correct_text_effects(
        photo, task, tiles, letter_height, get_distance_map, scale_progress(progress, 0, 0.1)
    )
    contexts = build_contexts(correction, scale_progress(progress, 0.1, 0.35))
    if shadow_length := _estimate_remaining_shadow_length(correction, contexts):
        correction = grow_over_shadow(photo, task, shadow_length)
        contexts = build_contexts(correction, scale_progress(progress, 0.35, 0.45))

    finish, distance_map = task.group.settings.finish, get_distance_map(correction.task.group) or distance_map
    tile_patches = [
        FINISH_FUNCTIONS[finish](context, engine, tile_progress)
        for context, tile_progress in iter_with_progress(contexts, scale_progress(progress, 0.45, 1))
    ]
    patch = merge_patches(tile_patches, distance_map.rect)
    if photo.has_subsampled_chroma and finish != "detail":
        neighbor_maps = {neighbor_map for context in contexts for neighbor_map in context.crop.neighbor_maps}
        smooth_ringing(correction.photo, patch, distance_map, list(neighbor_maps))
    return correction.merge_into_patch(patch)


def _build_contexts(
    engine: Engine,
    letter_height: float,
    get_distance_map: DistanceMapGetter,
    correction: EffectCorrection,
    progress: ProgressCallback,
) -> list[EraseContext]:
    """Run `engine` on each tile of the corrected task. Only a long or diagonal mark has more than one."""
    photo, task, settings = correction.photo, correction.task, correction.task.group.settings
    distance_map, contexts = get_distance_map(task.group), []
    assert distance_map is not None
    needs_single_tile = settings.whole_image or settings.finish == "solid"
    tiles = [distance_map] if needs_single_tile else _split_into_tiles(distance_map, letter_height)
    for tile, tile_progress in iter_with_progress(tiles, progress):
        extract_crop = partial(extract_working_crop, photo, task, tile.rect, letter_height, get_distance_map)
        crop = extract_crop(_CONTEXT_MARGIN)
        if settings.finish == "solid":
            prediction = Prediction(crop.pixels, np.zeros(crop.distance.shape, np.float32))
        else:
            prediction = repair_crop(crop, engine, crop.pixels, tile_progress)
        contexts.append(
            EraseContext(
                photo=photo,
                distance_map=tile,
                crop=crop,
                prediction=prediction,
                attempt=task.group.attempt,
                extract_crop=extract_crop,
                replaces_full_growth=settings.growth is not None or bool(correction.glow_patches),
                requires_blind_fill=correction.has_shadow,
            )
        )
    return contexts


def _split_into_tiles(distance_map: DistanceMap, letter_height: float) -> list[DistanceMap]:
    return distance_map.split_into_tiles(round(_TILE_SIZE_FACTOR * max(letter_height, TARGET_LETTER_HEIGHT)))


def _estimate_remaining_shadow_length(correction: EffectCorrection, contexts: list[EraseContext]) -> float:
    """Return the length in photo pixels of a shadow that `correction` missed, or 0 if there is none."""
    settings = correction.task.group.settings
    if correction.glow_patches or settings.finish != "private" or not allows_effect_correction(settings):
        return 0
    unexplained_contexts = (context for context in contexts if context.surrounding_surface is None)
    return max((estimate_cast_shadow_length(item.crop, item.prediction) for item in unexplained_contexts), default=0)
