import json
import warnings

import numpy as np
import pillow_heif
import pytest
import pyvips
from PIL import Image, ImageOps
from PIL.ExifTags import Base

from tests.scenes import compute_max_abs_error, make_background
from texterase_gui import TexteraseError, open_photo

pillow_heif.register_heif_opener()
PILLOW_FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "BMP", "GIF"]


@pytest.mark.parametrize("file_format", PILLOW_FORMATS)
def test_open_photo_detects_format_from_content(tmp_path, file_format):
    pixels = make_background(64, 48)
    Image.fromarray(pixels).save(path := tmp_path / "街拍 café [1].JPG", file_format)
    assert compute_max_abs_error(open_photo(path).pixels, pixels) <= 3


@pytest.mark.parametrize("file_format", PILLOW_FORMATS)
@pytest.mark.parametrize("retained_fraction", [0.01, 0.6])
def test_open_photo_rejects_truncated_file(tmp_path, file_format, retained_fraction):
    Image.fromarray(make_background(160, 120, noise=30)).save(path := tmp_path / "cut.img", file_format)
    path.write_bytes(path.read_bytes()[: max(20, round(path.stat().st_size * retained_fraction))])
    with pytest.raises(TexteraseError, match=r"cut\.img: the file is truncated or damaged"):
        open_photo(path)


@pytest.mark.parametrize(
    ("file_name", "content", "expected_cause"),
    [
        ("a.jpg", b"", "empty"),
        ("a.jpg", b"hello, world", "not a JPEG"),
        ("a.CR3", b"\0\0\0\x18ftypcrx ", "raw converter"),
        ("a.jpg", None, "No such file"),
    ],
)
def test_open_photo_error_names_file_and_cause(tmp_path, file_name, content, expected_cause):
    if content is not None:
        (tmp_path / file_name).write_bytes(content)
    with pytest.raises(TexteraseError, match=f"{file_name}: .*{expected_cause}"):
        open_photo(tmp_path / file_name)


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_open_photo_applies_exif_orientation(tmp_path, file_format, orientation):
    stored_pixels, exif = make_background(60, 40), Image.Exif()
    stored_pixels[:16, :32] = 20
    exif[Base.Orientation] = orientation
    save_options = {"JPEG": {"quality": 100, "subsampling": 0}, "WEBP": {"lossless": True}}.get(file_format, {})
    Image.fromarray(stored_pixels).save(path := tmp_path / "a", file_format, exif=exif, **save_options)
    with Image.open(path) as image:
        assert compute_max_abs_error(open_photo(path).pixels, np.asarray(ImageOps.exif_transpose(image))) <= 2


# pytest resets the warning filters for each test, including the one that `photo.metadata` installs on import.
@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")
def test_open_photo_ignores_corrupt_metadata(tmp_path):
    pixels, path = make_background(16, 16), tmp_path / "a.jpg"
    Image.fromarray(pixels).save(path, exif=b"Exif\0\0II*\0\xff\xff\0\0junk", icc_profile=b"junk", xmp=b"<x")
    assert compute_max_abs_error(open_photo(path).pixels, pixels) <= 2


@pytest.mark.parametrize("file_format", ["GIF", "PNG", "TIFF", "WEBP"])
def test_open_photo_reports_dropped_frames(tmp_path, file_format):
    path = tmp_path / "a"
    Image.new("RGB", (9, 9), "red").save(path, file_format, save_all=True, append_images=[Image.new("RGB", (9, 9))])
    assert "first of 2 pages or frames" in open_photo(path).notes[0]


def test_open_photo_returns_upright_size_of_real_files(shared_directory):
    for entry in json.loads((shared_directory / "formats/SOURCE.json").read_text()):
        path = shared_directory / "formats" / entry["file"]
        if path.suffix == ".dng":
            with pytest.raises(TexteraseError, match="raw converter"):
                open_photo(path)
        else:
            assert open_photo(path).size == (entry["upright_width"], entry["upright_height"]), path


def test_open_photo_accepts_200_megapixel_jpeg_without_warning(tmp_path):
    pyvips.Image.black(16320, 12240).jpegsave(str(path := tmp_path / "a.jpg"))
    assert open_photo(path).size == (16320, 12240)


def test_open_photo_does_not_swap_process_wide_warning_filters(tmp_path, monkeypatch):
    Image.new("RGB", (9, 9)).save(path := tmp_path / "a.jpg")
    with monkeypatch.context() as patch:
        patch.delattr(warnings, "catch_warnings")
        assert open_photo(path).size == (9, 9)


def test_open_photo_detects_appended_video_without_xmp(tmp_path):
    Image.new("RGB", (9, 9)).save(path := tmp_path / "a.jpg")
    path.write_bytes(path.read_bytes() + b"MotionPhoto_Data\0\0\0\x18ftypmp42")
    assert open_photo(path).irreplaceable_content == ("video",)


@pytest.mark.parametrize(
    ("file_name", "expected_content"),
    [
        ("jpeg_ultrahdr.jpg", ("further pictures", "gain map")),
        ("jpeg_p3_apple_gainmap.jpg", ("further pictures",)),
        ("jpeg_motion_pixel.jpg", ("video",)),
        ("tiff_photoshop_layers.tif", ("Photoshop layers",)),
        ("avif_10bit_pq.avif", ("HDR range",)),
        ("jpeg_gps_thumb_422.jpg", ()),
        ("avif_icc_exif_xmp.avif", ()),
    ],
)
def test_open_photo_lists_irreplaceable_content_of_real_files(shared_directory, file_name, expected_content):
    assert open_photo(shared_directory / "formats" / file_name).irreplaceable_content == expected_content
