import struct
import subprocess

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from tests.scenes import compute_max_abs_error, make_background, make_box_mark, save_samples
from texterase_gui import Photo, erase, open_photo
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.photo.color import convert_for_display
from texterase_gui.photo.profiles import DISPLAY_P3, make_profile

PROPHOTO = (0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001)
SRGB_RED_IN_DISPLAY_P3 = (234, 51, 35)


def read_display_pixels(path):
    photo = open_photo(path)
    return convert_for_display(photo.samples, photo.profile)


def test_display_applies_wide_gamut_profile(tmp_path):
    samples = make_background(8, 8, color=SRGB_RED_IN_DISPLAY_P3)
    path = save_samples(tmp_path / "a.png", samples, make_profile(DISPLAY_P3, None))
    assert compute_max_abs_error(read_display_pixels(path), (255, 0, 0)) <= 6


@pytest.mark.parametrize(
    ("chunk_type", "chunk_data", "stored_color", "expected_color"),
    [
        (b"gAMA", struct.pack(">I", 100_000), (55, 55, 55), (128, 128, 128)),
        (b"cICP", bytes([12, 13, 0, 1]), SRGB_RED_IN_DISPLAY_P3, (255, 0, 0)),
        (b"cICP", bytes([9, 16, 0, 1]), (97, 97, 97), (101, 101, 101)),
    ],
)
def test_display_applies_png_color_chunks(tmp_path, chunk_type, chunk_data, stored_color, expected_color):
    png_info = PngImagePlugin.PngInfo()
    png_info.add(chunk_type, chunk_data)
    Image.fromarray(make_background(8, 8, color=stored_color)).save(path := tmp_path / "a.png", pnginfo=png_info)
    assert compute_max_abs_error(read_display_pixels(path), expected_color) <= 6


def test_display_applies_adobe_rgb_from_exif_interop_index(tmp_path):
    Image.fromarray(make_background(8, 8, color=(219, 0, 0))).save(path := tmp_path / "a.jpg", quality=100)
    subprocess.run(["exiftool", "-q", "-InteropIndex#=R03", "-ColorSpace#=65535", path], check=True)
    assert compute_max_abs_error(read_display_pixels(path), (255, 0, 0)) <= 3


def test_open_photo_converts_cmyk_to_srgb(tmp_path):
    Image.new("CMYK", (16, 16), (0, 255, 255, 0)).save(path := tmp_path / "a.jpg")
    photo = open_photo(path)
    red, green, blue = photo.pixels[0, 0]
    assert red > 200 > 70 > max(green, blue)
    assert photo.profile is None


def test_erase_preserves_prophoto_color_outside_srgb_gamut():
    color = (20, 240, 10)
    pixels = make_background(color=color)
    mark = make_box_mark(draw_text(pixels, render_text("555-0142", 30), 90, 80))
    result = erase(Photo(pixels * np.uint16(257), profile=make_profile(PROPHOTO, 1.8)), [mark])
    assert compute_max_abs_error(result.pixels, np.multiply(color, 257)) < 257
