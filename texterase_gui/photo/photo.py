"""A decoded photo: a sample array and parsed metadata. It references no image object of a decoding library."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from texterase_gui.photo.metadata import Metadata
from texterase_gui.utils.bit_depth import get_max_value
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.rect import Rect

# The labels in `Photo.dropped_content` of image data that cannot be derived from an export, as a thumbnail can.
_IRREPLACEABLE_CONTENT = frozenset(
    {
        *("further pages or frames", "further pictures", "a copy of the original", "video", "Photoshop layers"),
        *("gain map", "depth map", "extra channels", "HDR range", "CMYK channels", "Lab channels"),
    }
)


@dataclass(frozen=True)
class JpegSettings:
    """The compression settings of a source JPEG. Reusing them on export minimizes generation loss."""

    quantization_tables: tuple[tuple[int, ...], ...]
    subsampling: int  # Pillow's code: 0 is 4:4:4, 1 is 4:2:2, 2 is 4:2:0
    is_progressive: bool


@dataclass(frozen=True, eq=False)
class Photo:
    """An immutable, upright photo in the bit depth and color space of its source."""

    samples: Array  # (height, width, channels), where channels are gray, gray + alpha, RGB or RGBA; uint8 or uint16
    path: Path | None = None
    is_lossless: bool = True
    profile: bytes | None = None  # ICC; None means sRGB
    orientation: int = 1  # the source's EXIF orientation, which is already applied to `samples`
    jpeg_settings: JpegSettings | None = None
    metadata: Metadata = field(default_factory=Metadata)
    dropped_content: tuple[str, ...] = ()  # labels of the source's other content, which every export omits
    notes: tuple[str, ...] = ()  # messages for the user about conversions made in decoding

    def __post_init__(self) -> None:
        self.samples.flags.writeable = False

    @property
    def name(self) -> str:
        """The name to use in messages."""
        return str(self.path or "The pasted picture")

    @property
    def irreplaceable_content(self) -> tuple[str, ...]:
        """The labels of the image data that would be lost if an export replaced the source file."""
        return tuple(label for label in self.dropped_content if label in _IRREPLACEABLE_CONTENT)

    @property
    def size(self) -> tuple[int, int]:
        """The (width, height) in pixels."""
        return self.samples.shape[1], self.samples.shape[0]

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, *self.size)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.samples.dtype

    @property
    def max_value(self) -> int:
        """The sample value of white: 255 or 65535."""
        return get_max_value(self.dtype)

    @property
    def has_subsampled_chroma(self) -> bool:
        """Whether chroma was stored at a lower resolution than luma. Lossy formats other than JPEG count as such."""
        if self.is_lossless or self.samples.shape[2] < 3:
            return False
        return self.jpeg_settings is None or self.jpeg_settings.subsampling > 0

    @property
    def has_alpha(self) -> bool:
        return has_alpha(self.samples)

    @property
    def pixels(self) -> Array:
        """The samples as an RGB array."""
        return to_rgb(self.samples)


def has_alpha(samples: Array) -> bool:
    return samples.shape[2] in {2, 4}


def to_rgb(samples: Array) -> Array:
    """Return three channels: alpha is dropped, and gray is repeated."""
    return samples[..., :3] if samples.shape[-1] >= 3 else samples[..., :1].repeat(3, -1)
