"""Grain synthesis copies the surface's texture, and no edges."""

import cv2
import numpy as np
import pytest

from tests.erasing.fill.helpers import draw_and_erase_text
from tests.scenes import make_background
from texterase_gui.benchmarks.quality import compute_fine_detail
from texterase_gui.utils.image_ops import blur_image


def test_grain_excludes_blurred_frame():
    background = make_background(700, 300, color=(110, 110, 110))
    for top in 20, 44, 68, 214, 238, 262:
        background[top : top + 12] = 135
    background = cv2.add(blur_image(background, 4), make_background(700, 300, noise=0.7, color=(8, 8, 8)))
    erased, rect = draw_and_erase_text(background, 60, (170, 120))
    fill = erased[rect.slices].astype(np.float32)
    assert (blur_image(fill, 2) - blur_image(fill, 6)).std() < 0.25


@pytest.mark.parametrize("contrast", [6, 12])
def test_grain_excludes_adjacent_beveled_frame(contrast):
    background = make_background(320, 200, noise=0.5, color=(130, 130, 130))
    for index in range(4):
        color, offset = (130 + contrast * (-1) ** index,) * 3, 3 * index
        cv2.rectangle(background, (82 - offset, 82 - offset), (214 + offset, 120 + offset), color, 2)
    assert compute_fine_detail(*draw_and_erase_text(blur_image(background, 0.6), 22, (92, 90))) < 0.7


def test_grain_preserves_texture_orientation():
    texture = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 9, (300, 700)), (0, 0), 8, sigmaY=0.7)
    background = cv2.convertScaleAbs(make_background(700, 300, noise=0.3) + texture[..., None])
    erased, rect = draw_and_erase_text(background, 60, (170, 120))
    vertical_std, horizontal_std = (np.diff(erased[rect.slices].mean(2), axis=axis).std() for axis in (0, 1))
    assert vertical_std > 1.5 * horizontal_std
    assert 0.7 < compute_fine_detail(erased, rect) / compute_fine_detail(background, rect) < 1.4
