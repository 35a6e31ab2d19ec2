"""Synthetic photos with known text, and readers that inspect results independently of the package."""

import json
import subprocess

import numpy as np
from PIL import Image

from texterase_gui import Mark, Photo
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.photo import vips

BACKGROUND_COLOR = (205, 190, 150)


def make_background(width=400, height=200, noise=0.0, color=BACKGROUND_COLOR):
    """Return an RGB image of `color`, with seeded gray noise whose standard deviation is `noise`."""
    pixels = np.full((height, width, 3), color, float) + np.random.default_rng(0).normal(0, noise, (height, width, 1))
    return pixels.round().clip(0, 255).astype(np.uint8)


def make_box_mark(rect, margin=2):
    rect = rect.expand(margin)
    return Mark.box(rect.left, rect.top, rect.width, rect.height)


def make_sign_photo(text="555-0142", height=30, noise=0.0, size=(400, 200), position=(90, 80)):
    """Return a photo of `text`, its text-free pixels, and a box mark around the text."""
    background = make_background(*size, noise)
    pixels = background.copy()
    mark = make_box_mark(draw_text(pixels, render_text(text, height), *position))
    return Photo(pixels), background, mark


def save_sign_photo(path, text="555-0142", **save_options):
    """Write a photo of `text` to `path`, and return a box mark around the text."""
    photo, _, mark = make_sign_photo(text)
    Image.fromarray(photo.pixels).save(path, **save_options)
    return mark


def save_samples(path, samples, profile=None, **save_options):
    vips.attach_blob(vips.from_array(samples), "icc-profile-data", profile).write_to_file(str(path), **save_options)
    return path


def compute_max_abs_error(actual, expected):
    return int(np.abs(actual.astype(int) - expected).max())


def read_rgb_pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def read_exiftool_tags(path):
    """Return every tag that ExifTool finds in `path`, keyed by "group:name"."""
    process = subprocess.run(["exiftool", "-json", "-G", "-n", "-u", "-ee", str(path)], capture_output=True, check=True)
    return json.loads(process.stdout)[0]
