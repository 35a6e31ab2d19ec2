"""Small, seeded versions of `texterase measure leak`, which fail if the weights or the residual filter regress."""

from copy import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image

from texterase_gui import Mark, Photo, erase, open_photo
from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.benchmarks.privacy.attack_classifier import compute_attack_accuracy
from texterase_gui.benchmarks.privacy.cases import LeakCase
from texterase_gui.benchmarks.privacy.leak import blur_region, collect_samples, erase_region
from texterase_gui.benchmarks.removal import count_detected_words
from texterase_gui.constants import ENGINES
from texterase_gui.paths import get_sample_path
from texterase_gui.utils.image_ops import blur_image, resize_image

from ..scenes import make_background, make_box_mark, make_sign_photo

SAMPLE_COUNT = 2500  # 750 are held out, so chance accuracy is 10% with a standard error of 1.1 points.
PHONE_NUMBERS = ("111-1711", "808-6089")
WIDE_MARK = Mark.box(85, 75, 230, 42)  # covers either number


def test_attack_classifier_recovers_blurred_digits():
    assert compute_attack_accuracy(*collect_samples(LeakCase(22, ".jpg"), blur_region, SAMPLE_COUNT)) > 0.6


@pytest.mark.parametrize(
    ("engine", "height", "background"),
    [("mtrnet", 12, "flat"), ("mtrnet", 22, "textured"), ("window", 12, "flat"), ("window", 22, "colored")],
)
def test_attack_classifier_cannot_recover_erased_digits(engine, height, background):
    textures = [open_photo(get_sample_path()).pixels[1100:].copy()] if background == "textured" else ()
    case = LeakCase(height, ".jpg", textures, colored=background == "colored")
    samples = collect_samples(case, partial(erase_region, BenchmarkConfig(engine=engine)), SAMPLE_COUNT)
    assert compute_attack_accuracy(*samples) < 0.14


@pytest.mark.parametrize("engine", ENGINES)
def test_private_finish_on_flat_background_is_independent_of_text(prediction_recorder, engine):
    first, second = (erase(make_sign_photo(text)[0], [WIDE_MARK], engine=engine).pixels for text in PHONE_NUMBERS)
    assert (first == second).all()
    prediction_recorder.assert_network_removed_text()


@pytest.mark.parametrize("noise", [0, 2])
def test_jpeg_ringing_does_not_tint_fill_on_flat_background(prediction_recorder, tmp_path, noise):
    block_means = []
    for text in PHONE_NUMBERS:
        Image.fromarray(make_sign_photo(text, noise=noise)[0].pixels).save(tmp_path / "sign.jpg", quality=75)
        fill = erase(open_photo(tmp_path / "sign.jpg"), [WIDE_MARK]).pixels[WIDE_MARK.bounds.slices]
        block_means.append(resize_image(fill.astype(np.float32), 10, 2))
    assert np.abs(block_means[0] - block_means[1]).max() < 1
    prediction_recorder.assert_network_removed_text()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("finish", ["private", "solid"])
def test_erase_removes_ringing_of_clipped_letters(tmp_path, engine, finish):
    pixels = make_background(500, 200)
    text_rect = draw_text(pixels, render_text("555-0142", 50), 90, 79)
    Image.fromarray(pixels).save(tmp_path / "sign.jpg", quality=75)
    mark = Mark.box(text_rect.left, text_rect.top + 5, text_rect.width, text_rect.height - 10)
    luma = erase(open_photo(tmp_path / "sign.jpg"), [mark], engine=engine, finish=finish).pixels @ (0.3, 0.59, 0.11)
    assert np.ptp(luma) < 3


@pytest.mark.parametrize("engine", ENGINES)
def test_sharpening_leaves_no_per_letter_tint_on_small_sign(engine):
    digit_means = []
    for text in "1818181", "8181818":
        pixels = make_background(400, 200, color=(60, 60, 60))
        pixels[68:128, 70:280] = 170
        for index, digit in enumerate(text):
            draw_text(pixels, render_text(digit, 34), 82 + 27 * index + 4 * (digit == "1"), 80)
        blurred = blur_image(pixels.astype(np.float32), 1.2)
        sharpened = (blurred + 1.2 * (blurred - blur_image(blurred, 3))).clip(0, 255).astype(np.uint8)
        fill = erase(Photo(sharpened), [Mark.box(80, 80, 192, 36)], engine=engine).pixels[86:110, 82:271]
        digit_means.append(resize_image(fill.astype(np.float32), 7, 1).mean(2)[0])
    assert np.abs(np.diff(digit_means[0] - digit_means[1], 2)).max() < 1.5


@pytest.mark.parametrize("suffix", [".webp", ".heic"])
def test_erase_removes_ringing_of_formats_with_large_blocks(tmp_path, suffix):
    case, rng, path = LeakCase(18, suffix), np.random.default_rng(0), tmp_path / f"sign{suffix}"
    rect, nonuniform_fractions = case.get_row_rect(10), []
    for _ in range(6):
        case.write_photo(rng.integers(10, size=10), path, rng)
        erased = erase(open_photo(path), [make_box_mark(rect, 0)]).pixels
        region = erased[rect.top - 16 : rect.bottom + 16, rect.left : rect.right]
        nonuniform_fractions.append((region != np.median(region, axis=(0, 1))).mean())
    assert np.mean(nonuniform_fractions) < 0.002


def test_solid_finish_is_one_color_independent_of_text():
    first, second = (
        erase(make_sign_photo(text, noise=9)[0], [WIDE_MARK], finish="solid").pixels for text in PHONE_NUMBERS
    )
    assert (first == second).all()
    assert len(np.unique(first[WIDE_MARK.bounds.slices].reshape(-1, 3), axis=0)) == 1


def test_private_patch_is_rendered_over_detail_patch_in_either_mark_order():
    photo, _, mark = make_sign_photo(noise=5)
    marks = [mark, replace(mark, finish="detail")]
    result = erase(photo, marks)
    assert (result.pixels == erase(photo, marks[::-1]).pixels).all()
    assert result.patches[-1].opacity.mean() > result.patches[0].opacity.mean()


@pytest.mark.parametrize("engine", ENGINES)
def test_ocr_detects_no_words_in_erased_sign(engine):
    photo = Photo(open_photo(get_sample_path()).pixels[700:1050, 260:1420].copy())
    mark = Mark.box(80, 75, 1000, 110)
    assert count_detected_words(photo.pixels, [mark]) == (1, 1)
    assert count_detected_words(erase(photo, [mark], engine=engine).pixels, [mark]) == (0, 0)
