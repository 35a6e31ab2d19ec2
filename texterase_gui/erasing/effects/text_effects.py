"""Corrects for text effects before the fill: subtracts a glow from the photo, or grows the marks over a shadow."""

from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass

import numpy as np

from texterase_gui.constants import MAX_GROWTH
from texterase_gui.erasing.effects.glow import ANALYSIS_LETTER_HEIGHT, estimate_glow
from texterase_gui.erasing.effects.glow_removal import remove_glow
from texterase_gui.erasing.effects.shadow import estimate_shadow_length
from texterase_gui.erasing.fill.crop import extract_working_crop
from texterase_gui.erasing.mask.distance_map import DistanceMap, DistanceMapGetter, compute_unaffected_mask
from texterase_gui.erasing.mask.tasks import GLOW_RADIUS_FACTOR, EraseTask, MarkGroup
from texterase_gui.erasing.patch import Patch, render_patches
from texterase_gui.marks.erase_settings import EraseSettings
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.progress import ProgressCallback, iter_with_progress
from texterase_gui.utils.rect import Rect

_SPOT_SOURCE_MARGIN = 32  # pixels by which the source of a synthesized spot may extend outside the search crop


@dataclass(frozen=True)
class EffectCorrection:
    """The photo and the task that the remaining steps use in place of the original ones."""

    photo: Photo
    task: EraseTask
    glow_patches: Sequence[Patch] = ()  # already rendered into `photo`
    neighbor_maps: Sequence[DistanceMap] = ()
    has_shadow: bool = False  # the grown marks contain only the letters and their shadow

    def merge_into_patch(self, patch: Patch) -> Patch:
        """Convert `patch`, which applies to the corrected photo, to a patch that applies to the original photo."""
        if not self.glow_patches:
            return patch
        rect = Rect.from_union([patch.rect, *(glow_patch.rect for glow_patch in self.glow_patches)])
        samples, opacity = render_patches(self.photo, [patch], rect), np.zeros((rect.height, rect.width), np.uint8)
        for glow_patch in self.glow_patches:
            opacity[glow_patch.rect.get_relative_slices(rect)][glow_patch.opacity > 0] = 255
        # The corrected photo still contains the text of the neighbors, so only `patch` itself may cover them.
        opacity *= compute_unaffected_mask(self.neighbor_maps, rect)
        slices = patch.rect.get_relative_slices(rect)
        uncorrected_mask = opacity[slices] == 0
        samples[slices][uncorrected_mask] = patch.samples[uncorrected_mask]
        opacity[slices][uncorrected_mask] = patch.opacity[uncorrected_mask]
        return Patch(rect, samples, opacity)


def correct_text_effects(
    photo: Photo,
    task: EraseTask,
    tiles: Sequence[DistanceMap],
    letter_height: float,
    get_distance_map: DistanceMapGetter,
    progress: ProgressCallback,
) -> EffectCorrection:
    """Remove the glow from any of `tiles` that has one or, if all of them have a shadow, increase the growth radius."""
    group, settings = task.group, task.group.settings
    if not allows_effect_correction(settings):
        return EffectCorrection(photo, task)
    glow_patches, neighbor_maps, shadow_lengths = [], set[DistanceMap](), []
    for tile, tile_progress in iter_with_progress(tiles, progress):
        if (mark_bounds := tile.rect & group.mark_bounds).is_empty:
            continue
        region = mark_bounds.expand(round(GLOW_RADIUS_FACTOR * letter_height))
        crop = extract_working_crop(
            photo,
            task,
            region,
            letter_height,
            get_distance_map,
            context_margin=0,
            target_letter_height=ANALYSIS_LETTER_HEIGHT,
        )
        if glow := estimate_glow(crop):
            glow_patches.append(remove_glow(photo, crop, glow, mark_bounds, group.subtracted_areas, tile_progress))
            neighbor_maps.update(crop.neighbor_maps)
        else:
            shadow_lengths.append(estimate_shadow_length(crop))
    if glow_patches:
        # Zero pages cost no time or memory until they are written, so the cost is independent of the photo's size.
        samples = np.zeros(photo.samples.shape, photo.dtype)
        source_rect = task.context_rect.expand(_SPOT_SOURCE_MARGIN) & photo.rect
        samples[source_rect.slices] = render_patches(photo, glow_patches, source_rect)
        return EffectCorrection(replace(photo, samples=samples), task, glow_patches, list(neighbor_maps))
    if shadow_lengths and all(shadow_lengths):
        return grow_over_shadow(photo, task, max(shadow_lengths))
    return EffectCorrection(photo, task)


def grow_over_shadow(photo: Photo, task: EraseTask, shadow_length: float) -> EffectCorrection:
    """Return the correction that fills the marks of `task` blind, out to `shadow_length` photo pixels."""
    min_radius = task.group.get_max_change_radius(photo.has_subsampled_chroma)
    growth_radius = min(MAX_GROWTH, max(round(shadow_length), min_radius))
    grown_group = MarkGroup(tuple(replace(mark, growth=growth_radius) for mark in task.group.marks))
    return EffectCorrection(photo, replace(task, group=grown_group), has_shadow=True)


def allows_effect_correction(settings: EraseSettings) -> bool:
    return settings.finish != "detail" and settings.growth is None and not settings.whole_image
