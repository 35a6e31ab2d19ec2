"""Extra channels and floating-point samples in TIFF files."""

import struct

import numpy as np
import pytest
import pyvips
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base

from texterase_gui import Result, export, open_photo


def save_tiff_with_extra_samples(path, pixel, extra_sample_types):
    """Write an uncompressed 1x1 TIFF whose channels have the 8-bit values in `pixel`."""
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags.update({Base.ImageWidth: 1, Base.ImageLength: 1, Base.Compression: 1, Base.RowsPerStrip: 1})
    tags.update({Base.StripOffsets: 0, Base.StripByteCounts: len(pixel), Base.ExtraSamples: extra_sample_types})
    tags.update({Base.SamplesPerPixel: len(pixel), Base.BitsPerSample: (8,) * len(pixel)})
    tags[Base.PhotometricInterpretation] = {1: 1, 3: 2, 4: 5}[len(pixel) - len(extra_sample_types)]
    path.write_bytes(b"II*\0" + struct.pack("<I", 8) + tags.tobytes(8) + bytes(pixel))
    return path


def open_float_tiff(directory, samples):
    pyvips.Image.new_from_array(np.asarray(samples, np.float32)).tiffsave(str(directory / "a.tif"))
    return open_photo(directory / "a.tif")


@pytest.mark.parametrize(
    ("pixel", "extra_sample_types", "expected_pixel"),
    [
        ((200, 120, 60, 0), (0,), (200, 120, 60)),
        ((200, 120, 60, 90), (2,), (200, 120, 60, 90)),
        ((200, 120, 60, 0, 90), (0, 2), (200, 120, 60, 90)),
        ((200, 120, 60, 90, 0), (2, 0), (200, 120, 60, 90)),
        ((200, 0), (0,), (200,)),
        ((200, 0, 0), (0, 0), (200,)),
        ((0, 0, 0, 0, 0), (0,), (255, 255, 255)),
    ],
)
def test_open_photo_keeps_only_color_and_alpha_channels(tmp_path, pixel, extra_sample_types, expected_pixel):
    photo = open_photo(save_tiff_with_extra_samples(tmp_path / "a.tif", pixel, extra_sample_types))
    assert tuple(photo.samples[0, 0]) == expected_pixel
    assert ("extra channels" in photo.irreplaceable_content) == (0 in extra_sample_types)


def test_export_preserves_color_under_unspecified_channel(tmp_path):
    Image.new("RGBX", (8, 8), (200, 120, 60, 0)).save(tmp_path / "a.tif")
    with Image.open(export(Result(open_photo(tmp_path / "a.tif"), (), ()), tmp_path / "b.tif")) as image:
        assert image.convert("RGBA").getpixel((4, 4)) == (200, 120, 60, 255)


def test_float_samples_up_to_one_are_scaled_linearly(tmp_path):
    photo = open_float_tiff(tmp_path, [[0, 0.2, 0.8, 1]])
    assert photo.samples.ravel().tolist() == [0, 13107, 52428, 65535]
    assert not photo.irreplaceable_content


def test_float_highlights_are_compressed_and_midtones_and_alpha_are_preserved(tmp_path):
    samples = np.full((40, 8, 4), (0.2, 0.2, 0.2, 0.8))
    samples[0, :, :3] = np.array([0.8, 1, 1.5, 2, 4, 8, 16, 32])[:, None]
    photo = open_float_tiff(tmp_path, samples)
    assert (np.diff(photo.samples[0, :, 0].astype(int)) > 255).all()
    assert photo.samples[0, -1].tolist() == [65535, 65535, 65535, 52428]
    assert photo.samples[1, 0].tolist() == [13107, 13107, 13107, 52428]
    assert photo.irreplaceable_content == ("HDR range",)


@pytest.mark.parametrize("white_level", [255, 65535])
def test_float_samples_in_integer_range_are_normalized(tmp_path, white_level):
    ramp = np.linspace(0, 1, 201)
    assert open_float_tiff(tmp_path, [ramp * white_level]).samples.ravel() / 65535 == pytest.approx(ramp, abs=0.02)


def test_non_finite_float_samples_become_black_or_white(tmp_path):
    photo = open_float_tiff(tmp_path, [[np.nan, -np.inf, np.inf, 0.2]])
    assert photo.samples.ravel().tolist() == [0, 0, 65535, 13107]
