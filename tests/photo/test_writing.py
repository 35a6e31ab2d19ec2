"""Pixel fidelity from the source file, through erasing, to the export."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import Base

from tests.photo.exiftool_tags import find_sensitive_tags
from tests.scenes import (
    compute_max_abs_error,
    make_background,
    make_sign_photo,
    read_exiftool_tags,
    read_rgb_pixels,
    save_samples,
)
from texterase_gui import Mark, Photo, erase, export, open_photo
from texterase_gui.constants import ENGINES, FINISHES
from texterase_gui.photo.profiles import DISPLAY_P3, make_profile


def read_upright_pixels(path):
    with Image.open(path) as image:
        return np.asarray(ImageOps.exif_transpose(image))


def make_16_bit_gradient(start, end, width, height):
    return np.broadcast_to(np.linspace(start, end, width).astype(np.uint16)[None, :, None], (height, width, 3)).copy()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_export_aligns_with_mark_in_every_orientation(tmp_path, orientation, suffix):
    stored_pixels, exif = make_background(60, 40), Image.Exif()
    stored_pixels[4:12, 6:18] = 0
    stored_pixels[28:, 44:] = (0, 0, 255)
    exif[Base.Orientation] = orientation
    Image.fromarray(stored_pixels).save(source_path := tmp_path / "a.jpg", exif=exif, quality=98, subsampling=0)
    source_pixels = read_upright_pixels(source_path)
    black_positions = np.argwhere(source_pixels.max(2) < 60)
    (top, left), (bottom, right) = black_positions.min(0), black_positions.max(0)
    mark = Mark.box(left, top, right - left + 1, bottom - top + 1)
    exported_pixels = read_upright_pixels(export(erase(open_photo(source_path), [mark]), tmp_path / f"b{suffix}"))
    assert exported_pixels.max(2).min() > 150
    blue_mask = (source_pixels[..., 0] < 60) & (source_pixels[..., 2] > 200)
    assert ((exported_pixels[..., 0] < 60) == blue_mask).all()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("finish", FINISHES)
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_lossless_export_preserves_bit_depth_profile_and_unmarked_pixels(tmp_path, engine, finish, suffix):
    gradient = make_16_bit_gradient(20_000, 50_000, width=200, height=90)
    colors = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (200, 200, 40)]], np.uint8)
    color_chart = np.kron(colors, np.ones((32, 32, 1), np.uint8))
    profile, mark = make_profile(DISPLAY_P3, None), Mark.box(10, 10, 10, 8)
    for name, samples in ("gradient", gradient), ("chart", color_chart):
        photo = open_photo(save_samples(tmp_path / f"{name}{suffix}", samples, profile))
        result = erase(photo, [mark], engine=engine, finish=finish)
        exported = open_photo(export(result, tmp_path / f"{name}-out{suffix}"))
        assert (exported.profile, exported.samples.dtype) == (profile, samples.dtype)
        assert (exported.samples[28:] == samples[28:]).all()
        tolerance = photo.max_value * (0.04 if finish == "solid" else 0.012)
        assert compute_max_abs_error(exported.samples, samples) <= tolerance


def test_16_bit_fill_is_not_quantized_to_8_bits():
    gradient = make_16_bit_gradient(30_000, 34_000, width=300, height=120)
    result = erase(Photo(gradient), [Mark.box(50, 45, 200, 30)])
    assert compute_max_abs_error(result.pixels, gradient) < 100


def test_patch_of_box_clipped_at_corner_is_opaque_to_photo_edge():
    pixels = make_background()
    pixels[:12, :3] = pixels[:3, :30] = 0
    result = erase(Photo(pixels), [Mark.box(-20, -20, 60, 40)])
    assert (result.patches[0].opacity[:20, :40] == 255).all()
    assert np.abs(result.pixels.astype(int) - make_background())[:20, :40].mean() < 1


@pytest.mark.parametrize(
    "save_options", [{"quality": 60}, {"quality": 92, "subsampling": 1}, {"quality": 85, "progressive": True}]
)
def test_jpeg_export_preserves_quantization_tables_and_file_size(tmp_path, save_options):
    photo, _, mark = make_sign_photo(noise=10, size=(400, 400))
    Image.fromarray(photo.pixels).save(source_path := tmp_path / "a.jpg", optimize=True, **save_options)
    output_path = export(erase(open_photo(source_path), [mark]), tmp_path / "b.jpg")
    with Image.open(output_path) as exported, Image.open(source_path) as source:
        assert exported.quantization == source.quantization
    assert cv2.PSNR(read_rgb_pixels(output_path)[160:], read_rgb_pixels(source_path)[160:]) >= 45
    assert 0.85 < output_path.stat().st_size / source_path.stat().st_size < 1.1


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".avif"])
def test_export_file_size_increases_with_quality(tmp_path, suffix):
    result = erase(make_sign_photo(noise=10)[0], [])
    low_quality_size, high_quality_size = (
        export(result, tmp_path / f"{quality}{suffix}", quality=quality).stat().st_size for quality in (50, 95)
    )
    assert high_quality_size > 1.5 * low_quality_size


def test_webp_export_of_lossless_source_is_lossless(tmp_path):
    photo = make_sign_photo(noise=10)[0]
    assert (read_rgb_pixels(export(erase(photo, []), tmp_path / "a.webp")) == photo.pixels).all()


def test_export_downscales_and_converts_to_srgb(tmp_path):
    photo = Photo(make_background(color=(234, 51, 35)), profile=make_profile(DISPLAY_P3, None))
    pixels = read_rgb_pixels(export(erase(photo, []), tmp_path / "a.png", longest_side=100, srgb=True))
    assert pixels.shape == (50, 100, 3)
    assert compute_max_abs_error(pixels, (255, 0, 0)) <= 6


def test_export_of_real_files_preserves_pixels_and_removes_sensitive_metadata(shared_directory, tmp_path, run_cli):
    source_directory = shared_directory / "formats"
    assert run_cli("erase", source_directory, "--box", "1,1,6,4", "-o", tmp_path)[0] == 1  # the raw file fails
    output_paths = sorted(tmp_path.iterdir())
    assert len(output_paths) == 43
    for path in output_paths:
        tags = read_exiftool_tags(path)
        assert not find_sensitive_tags(tags), path
        assert not any("GPS" in key for key in tags), path
        source, exported = open_photo(next(source_directory.glob(f"{path.stem}.*"))), open_photo(path)
        assert (exported.size, exported.profile) == (source.size, source.profile), path
        expected, actual = source.samples[16:1000], exported.samples[16:1000]
        if path.suffix in {".png", ".tif"}:
            expected, actual = expected[6:], actual[6:]  # deringing changes a HEIC up to 17 px from the mark
            visible_mask = expected[..., -1] > 0 if source.has_alpha else ...
            assert np.array_equal(expected[visible_mask], actual[visible_mask]), path
        elif source.jpeg_settings:
            assert cv2.PSNR(expected, actual) >= 45, path
