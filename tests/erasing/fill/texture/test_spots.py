"""Spot synthesis copies only isolated, irregularly spaced spots."""

import cv2
import numpy as np

from tests.erasing.fill.helpers import draw_and_erase_text
from tests.scenes import BACKGROUND_COLOR, compute_max_abs_error, make_background
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.benchmarks.quality import compute_fine_detail
from texterase_gui.utils.image_ops import blur_image


def test_spot_synthesis_preserves_star_density():
    impulses = np.zeros((420, 900), np.float32)
    impulses[*np.random.default_rng(0).integers((420, 900), size=(170, 2)).T] = 900
    stars = cv2.merge([cv2.convertScaleAbs(blur_image(impulses, 1.1))] * 3)
    background = cv2.add(make_background(900, 420, color=(20, 40, 90)), stars)
    erased, rect = draw_and_erase_text(background, 70, (250, 170))
    assert 0.7 < compute_fine_detail(erased, rect) / compute_fine_detail(background, rect) < 1.4


def test_spot_synthesis_excludes_corners_of_large_shapes():
    background = make_background(700, 360)
    for index, (x, y) in enumerate(np.random.default_rng(0).integers(14, size=(24, 2))):
        left, top = 58 * (index // 2) + x, (76, 226)[index % 2] + y
        background[top : top + 20 + x, left : left + 20 + 2 * y] = 20
    erased, rect = draw_and_erase_text(background, 50, (200, 150))
    assert compute_max_abs_error(erased[rect.slices], BACKGROUND_COLOR) <= 6


def test_spot_synthesis_excludes_screws_and_small_text():
    background = make_background(900, 420)
    for x, y in (230, 140), (690, 140), (230, 270), (690, 270):
        cv2.circle(background, (x, y), 3, (60, 60, 60), -1, cv2.LINE_AA)
    for top in 70, 90, 110, 290, 310:
        draw_text(background, render_text("Terms apply. See i.e. 1.2, 3.4 and 5.6 " * 3, 8), 130, top)
    erased, rect = draw_and_erase_text(background, 70, (260, 170))
    assert compute_max_abs_error(erased[rect.slices], BACKGROUND_COLOR) <= 3


def test_spot_synthesis_adds_no_spots_between_regular_perforations():
    background = make_background(900, 420)
    for x, y in np.ndindex(23, 11):
        cv2.circle(background, (40 * x + 10, 40 * y + 10), 3, (90, 80, 60), -1, cv2.LINE_AA)
    erased, rect = draw_and_erase_text(background, 70, (250, 170))
    gap_mask = cv2.erode(background[..., 0], np.ones((13, 13), np.uint8))[rect.slices] == BACKGROUND_COLOR[0]
    assert (erased[rect.slices][gap_mask][:, 0] < 150).mean() < 0.002
