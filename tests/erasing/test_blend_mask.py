"""Which pixels outside a mark are replaced, and which are preserved."""

from copy import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from texterase_gui import Mark, Photo, Shape, erase, open_photo
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.erasing.mask.tasks import get_ringing_radius
from texterase_gui.marks.raster import convert_mask_to_marks, rasterize_marks
from texterase_gui.utils.image_ops import blur_image

from ..marks.strategies import mark_strategy
from ..scenes import BACKGROUND_COLOR, compute_max_abs_error, make_background, make_box_mark, make_sign_photo


@given(st.lists(mark_strategy, min_size=1, max_size=4))
def test_erase_preserves_subtracted_pixels_and_those_beyond_ringing_radius(marks):
    photo = Photo(make_background(120, 90, noise=25))
    marks = [mark for mark in marks if rasterize_marks([replace(mark, subtract=False)], photo.rect).any()]
    changed_mask = (erase(photo, marks).pixels != photo.pixels).any(2)
    mark_mask = rasterize_marks(marks, photo.rect)
    distance = cv2.distanceTransform(1 - mark_mask, cv2.DIST_L2, 5)
    assert not changed_mask[distance > max(map(get_ringing_radius, marks), default=0) + 1].any()
    subtracted_areas = [replace(mark, subtract=False) for mark in marks if mark.subtract]
    assert not changed_mask[rasterize_marks(subtracted_areas, photo.rect) > mark_mask].any()


def test_erase_removes_letter_parts_outside_zigzag_brush(prediction_recorder):
    photo, expected, mark = make_sign_photo(height=40, position=(70, 80))
    left, top, right, bottom = mark.bounds
    points = tuple((x, top + 15 if index % 2 else bottom - 15) for index, x in enumerate(range(left + 6, right, 12)))
    assert compute_max_abs_error(erase(photo, [Mark(Shape.BRUSH, points, 20)]).pixels, expected) <= 8
    prediction_recorder.assert_network_removed_text()


@pytest.mark.parametrize("height", [12, 30, 90])
def test_erasing_one_word_preserves_adjacent_words(height):
    pixels, left, word_rects = make_background(14 * height + 80, 3 * height + 40), 30, []
    for word in "CALL", "0142", "NOW":
        word_rects.append(draw_text(pixels, render_text(word, height), left, height))
        left = word_rects[-1].right + round(0.4 * height)
    erased = erase(Photo(pixels), [make_box_mark(word_rects[1], 1)]).pixels
    assert compute_max_abs_error(erased[word_rects[1].slices], BACKGROUND_COLOR) <= 4
    assert max(compute_max_abs_error(erased[rect.slices], pixels[rect.slices]) for rect in word_rects[::2]) <= 30


def test_window_engine_erases_marked_text_and_preserves_unmarked_text(prediction_recorder):
    pixels = make_background(400, 260)
    marked_rect, unmarked_rect = (draw_text(pixels, render_text("555-0142", 24), 80, top) for top in (60, 160))
    erased = erase(Photo(pixels), [make_box_mark(marked_rect)], engine="window").pixels
    assert compute_max_abs_error(erased[marked_rect.slices], BACKGROUND_COLOR) <= 1
    assert (erased[unmarked_rect.slices] == pixels[unmarked_rect.slices]).all()
    prediction_recorder.assert_network_removed_text()


def test_bitmap_mask_of_glyphs_leaves_no_strokes_on_texture():
    noise = blur_image(np.random.default_rng(2).standard_normal((220, 620, 1)), 2)
    pixels = (170 + noise * 14 / noise.std()).clip(0, 255).astype(np.uint8).repeat(3, 2)
    background = pixels.copy()
    draw_text(pixels, render_text("555-0187", 60), 90, 80, (0, 0, 0))
    marks = convert_mask_to_marks((pixels != background).any(2))
    assert erase(Photo(pixels), marks).pixels.min() > 90


def test_erase_of_single_column_jpeg_raises_no_warning(tmp_path):
    Image.fromarray(make_background(1, 60)).save(tmp_path / "column.jpg")
    erased = erase(open_photo(tmp_path / "column.jpg"), [Mark.box(0, 20, 1, 10)]).pixels
    assert compute_max_abs_error(erased, BACKGROUND_COLOR) <= 2
