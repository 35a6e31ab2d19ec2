"""The settings that determine how the area under a mark is erased."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EraseSettings:
    """The fields of a `Mark` that are independent of its geometry, and that new marks inherit in the editor."""

    engine: str = "mtrnet"  # one of `ENGINES`
    whole_image: bool = False  # run MTRNet once on the downscaled photo, instead of on a crop
    finish: str = "private"  # one of `FINISHES`
    growth: int | None = None  # dilation radius in pixels; None derives it from the mark's thickness
