"""Removing translucent text, shadows and glows from the photo, so that the real background returns."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from texterase_gui.erasing.fill.crop import WorkingCrop
from texterase_gui.inference.matting import Matte
from texterase_gui.utils.image_ops import Array, blur_image, dilate_image
from texterase_gui.utils.rect import Rect

_MIN_OPACITY = 0.03
_MAX_OPACITY = 0.8  # limits the gain, and so the amplification of noise, to 5
_HALO_RADIUS = 3  # crop pixels around a stroke that also lose its sharpening halo and JPEG ringing


@dataclass(frozen=True, eq=False)
class Unblending:
    """The background is `gain * pixels + offset`. Both are at crop resolution, and detail finer than that survives."""

    crop: WorkingCrop
    gain: Array
    offset: Array
    mask: Array  # 1 where the pixels change, else 0

    @classmethod
    def from_matte(cls, crop: WorkingCrop, matte: Matte, opaque_mask: Array) -> Self:
        """The uint8 `opaque_mask` is left unchanged, because its extreme offsets would spread when upsampled."""
        mask = dilate_image((matte.stroke_probability > 0.3).view(np.uint8), _HALO_RADIUS)
        mask = np.maximum(mask, blur_image(matte.opacity, 1) > _MIN_OPACITY, dtype=np.float32)
        mask *= 1 - opaque_mask
        gain = 1 / (1 - np.minimum(matte.opacity, _MAX_OPACITY) * mask)
        offset = (matte.background - crop.pixels * gain[..., None]) * mask[..., None]
        return cls(crop, gain, offset, mask)

    def apply_to_crop(self) -> Array:
        return self.crop.pixels * self.gain[..., None] + self.offset

    def apply(self, pixels: Array, region: Rect) -> Array:
        """Return the background of the working-space `pixels`, which cover `region` of the photo."""
        gain, offset = (self.crop.upsample_region(plane, region) for plane in (self.gain, self.offset))
        return cv2.add(cv2.multiply(pixels, cv2.merge([gain] * 3)), offset)
