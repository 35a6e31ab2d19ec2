"""Divides marks into erase tasks, using only their geometry and settings. Equal tasks produce equal patches."""

import math
from collections import defaultdict
from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from texterase_gui.marks.erase_settings import EraseSettings
from texterase_gui.marks.mark import Mark, Shape
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.rect import Rect

LUMA_RINGING_RADIUS = 8  # JPEG spreads a glyph's energy over its whole 8x8 block.
CHROMA_RINGING_RADIUS = 17  # A subsampled chroma block is 16x16, and interpolation adds one pixel.
GLOW_RADIUS_FACTOR = 1.3  # the distance from glowing letters, in letter heights, within which the glow is removed
_FINISH_Z_ORDER = {"detail": 0, "private": 1, "solid": 2}  # Where patches overlap, the one that leaks less is on top.
_MAX_THICKNESS_RATIO = 1.5  # between marks that are erased at one scale


def get_growth_radius(mark: Mark) -> int:
    """Return the distance from `mark` within which text is erased: halo, shadow, ringing and clipped letters."""
    if mark.growth is not None:
        return mark.growth
    thickness_fraction = 0.4 if mark.shape is Shape.BRUSH else 0.2  # Brush strokes are less precise.
    return min(get_ringing_radius(mark), max(LUMA_RINGING_RADIUS, round(thickness_fraction * mark.thickness)))


def get_ringing_radius(mark: Mark) -> int:
    """Return the distance from `mark` within which ringing is erased. A clipped letter rings past the growth radius."""
    if mark.growth is not None:
        return mark.growth
    return round(min(100, max(LUMA_RINGING_RADIUS, 2.2 * math.sqrt(mark.thickness))))


def get_max_change_radius(mark: Mark, has_subsampled_chroma: bool) -> int:
    """Return the distance from `mark` within which any pixel may change, excluding glow and shadow removal."""
    if has_subsampled_chroma and mark.growth is None and mark.finish != "detail":
        return max(get_ringing_radius(mark), CHROMA_RINGING_RADIUS)
    return get_ringing_radius(mark)


@dataclass(frozen=True)
class MarkGroup:
    """Adjacent marks of similar thickness and equal settings, with the subtractive marks near them, in order."""

    marks: tuple[Mark, ...]

    @override
    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.marks)

    @cached_property
    def additive_marks(self) -> tuple[Mark, ...]:
        return tuple(mark for mark in self.marks if not mark.subtract)

    @cached_property
    def subtracted_areas(self) -> tuple[Mark, ...]:
        """The subtractive marks, with `subtract` cleared so that they can be rasterized."""
        return tuple(replace(mark, subtract=False) for mark in self.marks if mark.subtract)

    @property
    def settings(self) -> EraseSettings:
        return self.additive_marks[0].settings

    @property
    def attempt(self) -> int:
        return self.additive_marks[0].attempt

    @cached_property
    def growth_radius(self) -> int:
        return max(map(get_growth_radius, self.additive_marks))

    @cached_property
    def ringing_radius(self) -> int:
        return max(map(get_ringing_radius, self.additive_marks))

    def get_max_change_radius(self, has_subsampled_chroma: bool) -> int:
        return max(get_max_change_radius(mark, has_subsampled_chroma) for mark in self.additive_marks)

    @cached_property
    def mark_bounds(self) -> Rect:
        """The bounding rectangle of the additive marks."""
        return Rect.from_union(mark.bounds for mark in self.additive_marks)

    @cached_property
    def bounds(self) -> Rect:
        """The rectangle that erasing this group may change in any photo, excluding glow removal."""
        return self.mark_bounds.expand(self.get_max_change_radius(has_subsampled_chroma=True))

    @cached_property
    def context_rect(self) -> Rect:
        """The rectangle that the fill may take its source pixels from."""
        return self.bounds.expand(48 + 2 * min(self.bounds.width, self.bounds.height))


@dataclass(frozen=True)
class EraseTask:
    """A group to erase, and the neighboring groups, whose text must not be copied into its fill."""

    group: MarkGroup
    neighbors: tuple[MarkGroup, ...]
    context_rect: Rect  # the area that was searched for `neighbors`, and so the limit of what the fill may read


def plan_tasks(marks: Sequence[Mark]) -> list[EraseTask]:
    """Return the tasks for `marks`, in the order in which their patches are rendered."""
    # The crop of a thin mark may lie entirely inside a thick mark, which then has the better fill and goes on top.
    groups = sorted(
        _group_marks(marks),
        key=lambda group: (_FINISH_Z_ORDER[group.settings.finish], group.additive_marks[0].thickness),
    )
    group_bounds = np.array([group.bounds for group in groups]).reshape(-1, 4)
    tasks = []
    for group in groups:
        if group.settings.whole_image:
            nearby_groups = groups
        else:
            nearby_groups = [groups[index] for index in _find_overlapping_rects(group_bounds, group.context_rect)]
        neighbors = tuple(other for other in nearby_groups if other is not group)
        tasks.append(EraseTask(group, neighbors, group.context_rect))
    return tasks


def _group_marks(marks: Sequence[Mark]) -> list[MarkGroup]:
    subtractive_indices = [index for index, mark in enumerate(marks) if mark.subtract]
    indices_by_settings = defaultdict(list)
    for index, mark in enumerate(marks):
        if not mark.subtract:
            indices_by_settings[mark.settings, mark.attempt].append(index)
    groups = []
    for indices in indices_by_settings.values():
        for cluster in _cluster_marks([marks[index] for index in indices]):
            additive_indices = [indices[member] for member in cluster]
            context_rect = MarkGroup(tuple(marks[index] for index in additive_indices)).context_rect
            nearby_indices = [index for index in subtractive_indices if marks[index].bounds.overlaps(context_rect)]
            groups.append(MarkGroup(tuple(marks[index] for index in sorted(additive_indices + nearby_indices))))
    return groups


def _cluster_marks(marks: list[Mark]) -> list[list[int]]:
    """Partition the indices of `marks` into clusters whose grown bounds are connected."""
    if marks[0].whole_image:
        return [list(range(len(marks)))]
    grown_rects = [mark.bounds.expand(get_growth_radius(mark)) for mark in marks]
    rect_array, unassigned, clusters = np.array(grown_rects), set(range(len(marks))), []
    while unassigned:
        seed_index = min(unassigned)
        unassigned.remove(seed_index)
        cluster = [seed_index]
        for member in cluster:  # Breadth-first search: `cluster` is also the queue.
            new_members = [
                index
                for index in _find_overlapping_rects(rect_array, grown_rects[member])
                if index in unassigned and _has_similar_scale(marks[seed_index], marks[index])
            ]
            unassigned.difference_update(new_members)
            cluster += new_members
        clusters.append(sorted(cluster))
    return clusters


def _has_similar_scale(first: Mark, second: Mark) -> bool:
    # A brush stroke or a mask component is only part of the marked area, so its thickness does not give the scale.
    if {first.shape, second.shape} & {Shape.BRUSH, Shape.BITMAP}:
        return True
    return 1 / _MAX_THICKNESS_RATIO < first.thickness / second.thickness < _MAX_THICKNESS_RATIO


def _find_overlapping_rects(rect_array: Array, rect: Rect) -> list[int]:
    """Return the indices of the (left, top, right, bottom) rows of `rect_array` that overlap `rect`."""
    overlaps = (rect_array[:, :2] < rect[2:]).all(1) & (rect_array[:, 2:] > rect[:2]).all(1)
    return [int(index) for index in np.flatnonzero(overlaps)]
