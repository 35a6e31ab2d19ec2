"""Converts a fill at crop resolution to a patch in the resolution, bit depth and color space of the photo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from texterase_gui.erasing.context import EraseContext
from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.texture.edges import EdgeInterpolation
from texterase_gui.erasing.fill.texture.grain import Grain, synthesize_grain
from texterase_gui.erasing.fill.texture.patch_synthesis import PatchSynthesis
from texterase_gui.erasing.fill.texture.spots import Spot
from texterase_gui.erasing.mask.distance_map import OUT_OF_RANGE, DistanceMap
from texterase_gui.erasing.patch import Patch
from texterase_gui.inference.smooth_fill import fill_membrane
from texterase_gui.photo.color import from_working_space, to_working_space
from texterase_gui.photo.photo import Photo, to_rgb
from texterase_gui.utils.bit_depth import from_8bit_range, to_8bit_range
from texterase_gui.utils.image_ops import Array, blend_images, compute_outer_boundary
from texterase_gui.utils.progress import ProgressCallback, iter_with_progress
from texterase_gui.utils.rect import Rect

_TILE_SIZE = 768  # bounds the size of the float arrays at photo resolution

# Takes a region of the photo, its distances from the mark and its fill. Returns the fill's opacity, from 0 to 1.
type OpacityFunction = Callable[[Rect, Array, Array], Array]


@dataclass(frozen=True)
class DetailLayers:
    """The structure that is drawn over a fill at photo resolution, in addition to grain."""

    patch_synthesis: PatchSynthesis | None = None
    edges: Sequence[EdgeInterpolation] = ()
    spots: Sequence[Spot] = ()
    is_plain: bool = False  # the grain is matched to the surroundings alone


def composite_patch(
    context: EraseContext,
    fill: Array,
    stroke_probability: Array,
    layers: DetailLayers,
    compute_opacity: OpacityFunction,
    progress: ProgressCallback,
) -> Patch:
    """Upsample `fill`, which is in the working color space, and add `layers` and grain to it."""
    photo, crop, distance_map = context.photo, context.crop, context.distance_map
    rect = distance_map.rect
    native_fill = from_working_space(fill, photo.profile)
    grain = synthesize_grain(photo, crop, stroke_probability, native_fill, rect, context.attempt, layers.is_plain)
    filled_alpha = _fill_alpha(crop)
    samples = np.zeros((rect.height, rect.width, photo.samples.shape[2]), photo.dtype)
    opacity = np.zeros((rect.height, rect.width), np.uint8)
    for tile, _ in iter_with_progress(list_tiles_in_range(distance_map), progress):
        slices = tile.get_relative_slices(rect)
        distance = distance_map.distance[slices]
        colors, texture = _render_fill(context, native_fill, grain, layers, tile)
        tile_opacity = compute_opacity(tile, distance, colors)
        alpha = None if filled_alpha is None else crop.upsample_region(filled_alpha, tile)
        if alpha is not None:
            alpha_differs = np.abs(photo.samples[tile.slices][..., -1] / photo.max_value - alpha) > 0.002
            tile_opacity = np.maximum(tile_opacity, alpha_differs & (distance <= context.opaque_margin))
        samples[slices] = convert_to_samples(photo, cv2.add(colors, texture), alpha)
        is_in_range = distance <= distance_map.ringing_radius
        opacity[slices] = cv2.convertScaleAbs(np.maximum(tile_opacity, 0), alpha=255) * is_in_range
    return Patch(rect, samples, opacity)


def composite_solid_patch(context: EraseContext, color: Array) -> Patch:
    """Return an opaque patch of `color`, which is in the working color space, out to the ringing radius."""
    photo, distance_map = context.photo, context.distance_map
    rect = distance_map.rect
    native_color = from_working_space(color.astype(np.float32)[None, None], photo.profile)
    samples = np.tile(convert_to_samples(photo, native_color, None), (rect.height, rect.width, 1))
    return Patch(rect, samples, (distance_map.distance <= distance_map.ringing_radius) * np.uint8(255))


def list_tiles_in_range(distance_map: DistanceMap) -> list[Rect]:
    """Return the tiles of `distance_map` that contain a pixel that may change."""
    rect, distance = distance_map.rect, distance_map.distance
    return [
        tile for tile in rect.iter_tiles(_TILE_SIZE) if distance[tile.get_relative_slices(rect)].min() < OUT_OF_RANGE
    ]


def to_working_colors(photo: Photo, samples: Array) -> Array:
    """Convert `samples` in the format of `photo` to float RGB in the working color space."""
    return to_working_space(np.ascontiguousarray(to_8bit_range(to_rgb(samples))), photo.profile)


def _render_fill(
    context: EraseContext, native_fill: Array, grain: Grain, layers: DetailLayers, tile: Rect
) -> tuple[Array, Array]:
    """Return the colors of `tile`, and the texture to add to them."""
    photo, crop = context.photo, context.crop
    colors, texture = crop.upsample_region(native_fill, tile), grain.render_region(tile)
    for edge in layers.edges:
        colors = edge.draw_edges(photo, crop, tile, colors)
    if layers.patch_synthesis:
        reserved_weights = [edge.strong_edge_confidence for edge in layers.edges]
        synthesized, confidence = layers.patch_synthesis.render_region(photo, crop, tile, reserved_weights)
        colors = blend_images(colors, synthesized, confidence)
        texture = blend_images(texture, np.zeros_like(texture), confidence**2)
    for spot in layers.spots:
        spot.add_to_texture(tile, texture)
    return colors, texture


def convert_to_samples(photo: Photo, colors: Array, alpha: Array | None) -> Array:
    """Convert RGB `colors` from 0 to 255 and `alpha` from 0 to 1 (None is opaque) to the sample format of `photo`."""
    if photo.samples.shape[2] < 3:
        colors = colors.mean(2, keepdims=True)
    if photo.has_alpha:
        colors = np.dstack([colors, np.full_like(colors[..., 0], 255) if alpha is None else alpha * 255])
    return from_8bit_range(colors, photo.dtype)


def _fill_alpha(crop: WorkingCrop) -> Array | None:
    """Interpolate alpha across the grown mask from its boundary, because text can exist in the alpha channel alone."""
    if crop.alpha is None:
        return None
    boundary = compute_outer_boundary(crop.grown_mask, 3)
    return np.where(crop.grown_mask, fill_membrane(crop.alpha[..., None], boundary)[..., 0], crop.alpha)
