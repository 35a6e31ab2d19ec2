"""The inputs from which one patch is computed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.erasing.fill.surroundings import predict_background
from texterase_gui.erasing.mask.distance_map import DistanceMap
from texterase_gui.inference.engine import Prediction
from texterase_gui.photo.photo import Photo
from texterase_gui.utils.image_ops import Array


class CropExtractor(Protocol):
    def __call__(self, context_margin: int, target_letter_height: int = ...) -> WorkingCrop:
        """Both parameters are in crop pixels."""


@dataclass(frozen=True)
class EraseContext:
    photo: Photo
    distance_map: DistanceMap
    crop: WorkingCrop
    prediction: Prediction  # the engine's output for `crop`; for `solid`, the crop itself
    attempt: int  # selects the fill variant, and seeds the synthesized texture
    extract_crop: CropExtractor
    replaces_full_growth: bool  # the user set the growth radius, or the grown area contains a glow or a shadow
    requires_blind_fill: bool  # the fill must not depend on the pixels that it replaces

    @cached_property
    def surrounding_surface(self) -> Array | None:
        """The background of `crop` as its surroundings predict it, or None if they do not explain it."""
        return predict_background(self.crop, self.prediction)

    @property
    def opaque_margin(self) -> float:
        """The distance from the mark, in photo pixels, within which every pixel is replaced."""
        growth_radius = self.distance_map.growth_radius
        if self.replaces_full_growth:
            return growth_radius
        return min(growth_radius / 2, max(2, 0.035 * self.crop.letter_height))
