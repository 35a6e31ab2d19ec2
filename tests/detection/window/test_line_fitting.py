import cv2
import numpy as np
import pytest

from tests.scenes import BACKGROUND_COLOR, make_background
from texterase_gui import Mark, Photo
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.detection.api import build_word_marks, scan_photo
from texterase_gui.detection.ocr.line_recognition import recognize_line
from texterase_gui.detection.ocr.results import Scan, TextLine
from texterase_gui.detection.window.line_fitting import fit_line
from texterase_gui.inference.loading import load_window_engine
from texterase_gui.marks.raster import compute_overlap_fraction, rasterize_marks


def make_text_mark(pixels):
    return Mark.from_mask(np.abs(pixels.astype(int) - BACKGROUND_COLOR).max(2) > 30)


def make_line(left, top, right, bottom, text=""):
    edges = np.array([[(left, top), (right, top)], [(left, bottom), (right, bottom)]], np.float32)
    extents = tuple((index / len(text), (index + 1) / len(text)) for index in range(len(text)))
    return TextLine(*edges, text, extents)


@pytest.mark.parametrize("radius", [220, -220, 500])
def test_word_mark_follows_curved_word_between_rings(radius):
    pixels, text_mask = make_background(600, 400), render_text("BREWING", 40)
    rect = draw_text(pixels, text_mask, 300 - text_mask.shape[1] // 2, 180)
    text_pixels = pixels.copy()
    pixels[rect.top - 16 : rect.top - 12] = pixels[rect.bottom + 12 : rect.bottom + 16] = 30
    y, x = np.indices((400, 600), np.float32)
    sign, center_y = np.sign(radius), 200 + radius
    map_x = 300 + abs(radius) * np.arctan2(x - 300, sign * (center_y - y))
    map_y = center_y - sign * np.hypot(x - 300, center_y - y)
    curved, curved_text = (
        cv2.remap(image, *np.float32([map_x, map_y]), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for image in (pixels, text_pixels)
    )
    photo = Photo(curved)
    marks = build_word_marks(scan_photo(photo))
    assert compute_overlap_fraction(make_text_mark(curved_text), marks) == 1
    assert not rasterize_marks(marks, photo.rect)[(curved != curved_text).any(2)].any()


@pytest.mark.parametrize("text", ["Typography", "(020) 7946-0951", "+1 555 0142."])
def test_fit_line_tightens_straight_line_without_clipping(text):
    pixels = make_background(700, 200)
    rect = draw_text(pixels, render_text(text, 36), 60, 70)
    line = recognize_line(pixels, make_line(*rect.expand(18)))
    fitted = fit_line(pixels, line, load_window_engine())
    assert fitted.text == line.text
    assert fitted.height < rect.height + 14
    assert compute_overlap_fraction(make_text_mark(pixels), [Mark.polygon(fitted.outline)]) == 1


def test_build_word_marks_omits_fragment_of_longer_word():
    scan = Scan((make_line(0, 0, 120, 30, "BREWIN"), make_line(0, 0, 140, 30, "BREWING")))
    assert [mark.bounds.width for mark in build_word_marks(scan)] == [140]
