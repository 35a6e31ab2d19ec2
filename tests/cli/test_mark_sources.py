import json
from copy import replace

import numpy as np
import pytest
from PIL import Image

from tests.cli.helpers import is_erased
from tests.scenes import make_background, read_rgb_pixels
from texterase_gui import Mark, Marks, save_marks
from texterase_gui.benchmarks.drawing import draw_text, render_text


@pytest.fixture(autouse=True)
def two_line_photo(tmp_path, monkeypatch):
    """Write a.png, with a phone number and an email address, and a marks file and a mask for each line."""
    monkeypatch.chdir(tmp_path)
    pixels = make_background(500, 200)
    for name, text, top in ("first", "555-0142", 30), ("second", "jane@example.com", 130):
        rect = draw_text(pixels, render_text(text, 28), 30, top).expand(3)
        # The subtraction covers the other line, which the other file's mark must still erase.
        subtraction = replace(Mark.box(0, 140 - top, 500, 80), subtract=True)
        marks = Mark.box(rect.left, rect.top, rect.width, rect.height), subtraction
        save_marks(Marks(marks), f"{name}/a.json")
        mask = np.zeros(pixels.shape[:2], np.uint8)
        mask[rect.slices] = 255
        Image.fromarray(mask).save(f"{name}.png")
    Image.fromarray(pixels).save("a.png")


@pytest.mark.parametrize(
    ("option", "first_value", "second_value"),
    [
        ("--find", "phone", "email"),
        ("--match", "555-0142", "jane@example.com"),
        ("--marks", "first/a.json", "second/a.json"),
        ("--marks", "first", "second"),
        ("--marks", "first/a.json", "second"),
        ("--mask", "first.png", "second.png"),
    ],
)
def test_erase_combines_repeated_option(run_cli, option, first_value, second_value):
    sources = option, first_value, option, second_value
    assert run_cli("erase", "a.png", *sources, "--finish", "solid", "-o", "b.png")[0] == 0
    assert is_erased("b.png")


@pytest.mark.parametrize(
    "options", [("--kinds", "phone", "--kinds", "email"), ("--match", "555-0142", "--match", "jane@example.com")]
)
def test_find_combines_repeated_option(run_cli, options):
    (record,) = json.loads(run_cli("find", "a.png", "--json", *options)[1])
    assert [item["text"] for item in record["found"]] == ["555-0142", "jane@example.com"]


def test_erase_removes_each_class_of_mask(run_cli):
    class_indices = read_rgb_pixels("first.png") // 255 + read_rgb_pixels("second.png") // 255 * 2
    Image.fromarray(class_indices).save("mask.png")
    assert run_cli("erase", "a.png", "--mask", "mask.png", "--finish", "solid", "-o", "b.png")[0] == 0
    assert is_erased("b.png")


def test_erase_preserves_photo_for_near_black_mask(run_cli):
    Image.new("RGB", (500, 200), (1, 1, 1)).save("mask.png")
    assert "unerased" in run_cli("erase", "a.png", "--mask", "mask.png", "-o", "b.png")[2]
    assert (read_rgb_pixels("b.png") == read_rgb_pixels("a.png")).all()


def test_erase_rejects_mask_of_noise(run_cli):
    Image.fromarray(np.random.default_rng(0).integers(0, 3, (200, 500), np.uint8)).save("mask.png")
    exit_code, _, stderr = run_cli("erase", "a.png", "--mask", "mask.png", "-o", "b.png")
    assert exit_code == 1
    assert "mask.png: not a usable mask" in stderr
