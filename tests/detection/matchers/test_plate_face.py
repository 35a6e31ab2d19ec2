import cv2
import numpy as np
import pytest

from tests.scenes import make_background
from texterase_gui import Photo, find
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.marks.raster import rasterize_marks

FRONTAL = np.eye(3)
OBLIQUE = np.array([[1, 0.1, 0], [0.12, 1, -20], [0.0003, 0, 1]])


def draw_plate(car_color, small_print_top):
    """Return a photo of a framed plate, and masks of its face, its registration and its small print."""
    pixels = make_background(640, 360, color=car_color)
    pixels[94:236, 134:506] = 30
    pixels[100:230, 140:500] = 235
    masks = np.zeros((3, 360, 640), np.uint8)
    masks[0, 100:230, 140:500] = 1
    for mask, text, height, top in (masks[1], "AB12 CD", 50, 155), (masks[2], "Northern Region", 14, small_print_top):
        text_mask = render_text(text, height)
        rect = draw_text(pixels, text_mask, 320 - text_mask.shape[1] // 2, top)
        mask[rect.slices] = text_mask > 127
    return pixels, masks


@pytest.mark.parametrize(
    ("car_color", "small_print_top", "homography"),
    [((40, 50, 90), 115, FRONTAL), ((235, 235, 235), 100, FRONTAL), ((150, 40, 40), 115, OBLIQUE)],
    ids=["dark car", "white car and small print at the frame", "perspective"],
)
def test_plate_mark_covers_registration_and_crosses_neither_frame_nor_small_print(
    car_color, small_print_top, homography
):
    pixels, masks = draw_plate(car_color, small_print_top)
    photo = Photo(cv2.warpPerspective(pixels, homography, (640, 360), borderMode=cv2.BORDER_REPLICATE))
    face, registration, small_print = (cv2.warpPerspective(mask, homography, (640, 360)) for mask in masks)
    mark_mask = rasterize_marks(find(photo, "plate"), photo.rect)
    assert mark_mask[registration > 0].all()
    assert not mark_mask[cv2.dilate(face, np.ones((3, 3), np.uint8)) == 0].any()
    assert mark_mask[small_print > 0].mean() in {0, 1}
