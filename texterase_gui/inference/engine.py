"""The interface that the erase pipeline requires of an engine. This module does not import torch."""

from typing import NamedTuple, Protocol

from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.progress import ProgressCallback, ignore_progress


class Prediction(NamedTuple):
    pixels: Array  # float RGB from 0 to 255; equal to the input outside the mask
    stroke_probability: Array  # from 0 to 1, both inside and outside the mask


class Engine(Protocol):
    """A trained network that removes text, with the post-processing parameters that suit its output."""

    name: str  # one of `constants.ENGINES`
    median_width_factor: float  # scales the width of the median filter that removes the text residual
    halo_fraction: float  # the largest tint of a prediction, as a fraction of the text contrast
    has_loose_strokes: bool  # the predicted strokes include some of the adjacent background
    supports_patch_synthesis: bool  # the prediction is clean enough to guide the choice of source patches
    supports_upscaling: bool  # small text may be processed at twice its size

    def remove_text(
        self, pixels: Array, guide_mask: Array, progress: ProgressCallback = ignore_progress, blind: bool = False
    ) -> Prediction:
        """Remove the text where `guide_mask` is nonzero.

        If `blind` is true, the result does not depend on any pixel under the mask.
        """
        ...
