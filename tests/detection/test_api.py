import cv2
import numpy as np
import pytest

from tests.scenes import BACKGROUND_COLOR, make_background, make_box_mark
from texterase_gui import Mark, Photo, TexteraseError, find
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.marks.raster import compute_overlap_fraction, rasterize_marks


def make_text_mark(pixels):
    """Return a mask mark of the pixels that differ from `BACKGROUND_COLOR` by more than 30 levels."""
    return Mark.from_mask(np.abs(pixels.astype(int) - BACKGROUND_COLOR).max(2) > 30)


def compute_text_coverage(pixels):
    """Return the fraction of the text pixels that the marks from `find` cover."""
    return compute_overlap_fraction(make_text_mark(pixels), find(Photo(pixels)))


def test_find_covers_number_and_excludes_adjacent_words():
    pixels, left, word_rects = make_background(800, 200), 30, []
    for word in "Call", "555-0142", "for", "hire":
        word_rects.append(draw_text(pixels, render_text(word, 40), left, 80))
        left = word_rects[-1].right + 17
    photo = Photo(pixels)
    detected_mask, text_mask = rasterize_marks(find(photo), photo.rect), make_text_mark(pixels).mask
    coverages = [float(detected_mask[rect.slices][text_mask[rect.slices] > 0].mean()) for rect in word_rects]
    assert coverages == [0, 1, 0, 0]


@pytest.mark.parametrize("angle", [25, -40, 90, 180])
def test_find_covers_rotated_number(angle):
    pixels = make_background(600, 600)
    draw_text(pixels, render_text("212-555-0142", 30, angle), 120, 120)
    assert compute_text_coverage(pixels) > 0.995


def test_find_covers_curved_number():
    straight_pixels = make_background(700, 500)
    draw_text(straight_pixels, render_text("020 7946 0958", 36), 150, 100)
    y, x = np.indices((500, 700), np.float32)
    map_x, map_y = 350 + 250 * np.arctan2(x - 350, 370 - y), 370 - np.hypot(x - 350, 370 - y)
    curved_pixels = cv2.remap(straight_pixels, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    assert compute_text_coverage(curved_pixels) > 0.995


def test_find_covers_number_split_over_two_lines():
    pixels = make_background(400, 260)
    draw_text(pixels, render_text("(212)", 36), 130, 60)
    draw_text(pixels, render_text("555-0142", 36), 80, 125)
    assert compute_text_coverage(pixels) > 0.995


def test_find_covers_small_text_in_large_photo():
    pixels = make_background(6000, 4000)
    text_rect = draw_text(pixels, render_text("212-555-0142", 11), 4750, 2870)
    assert compute_overlap_fraction(make_box_mark(text_rect, 0), find(Photo(pixels))) > 0.95


def test_find_covers_plate_face_and_qr_code():
    pixels = make_background(800, 500, color=(40, 50, 90))
    pixels[100:180, 100:460] = 240
    draw_text(pixels, render_text("AB12 CDE", 48), 118, 116)
    qr_modules = cv2.QRCodeEncoder.create().encode("tel:5550142")
    pixels[260:460, 500:700] = cv2.resize(qr_modules, (200, 200), interpolation=cv2.INTER_NEAREST)[..., None]
    plate_mark, qr_mark = find(Photo(pixels), "plate,qr")
    assert (plate_mark.label, qr_mark.label) == ("plate", "qr")
    assert compute_overlap_fraction(Mark.box(100, 100, 360, 80), [plate_mark]) > 0.97
    assert compute_overlap_fraction(Mark.box(517, 277, 166, 166), [qr_mark]) == 1


def test_find_returns_no_marks_for_single_pixel_photo():
    assert len(find(Photo(make_background(1, 1)), ["text", "qr"])) == 0


def test_find_rejects_unknown_kind():
    with pytest.raises(TexteraseError, match="not 'faces'"):
        find(Photo(make_background()), ["faces"])
