import re

import pytest
from PIL import Image, ImageFont

from tests.backbones import save_resnet18
from tests.scenes import make_background
from texterase_gui.benchmarks import texture
from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.feature_distance import FeatureDistance
from texterase_gui.errors import TexteraseError
from texterase_gui.utils.image_ops import blur_image


@pytest.fixture
def photo_directory(tmp_path, monkeypatch):
    """A directory with one noisy photo, from which the benchmarks take two cases."""
    monkeypatch.setattr(texture, "CASE_COUNT", 2)
    Image.fromarray(make_background(400, 400, 6)).save(tmp_path / "a.png")
    return tmp_path


@pytest.fixture
def builtin_font(monkeypatch):
    """Replace Liberation Sans, which may not be installed."""
    monkeypatch.setattr(texture, "_load_font", lambda _, size: ImageFont.load_default(size))


def test_feature_distance_is_zero_for_reference_and_positive_for_blur(tmp_path):
    reference = make_background(64, 64, 20)
    feature_distance = FeatureDistance(save_resnet18(tmp_path))
    distances = feature_distance.compute_distances([reference, blur_image(reference, 3)], reference, reference[..., 0])
    assert distances[0] < 1e-9 < 1e-4 < distances[1]


def test_texture_reports_missing_detail_of_solid_finish(run_cli, photo_directory, builtin_font):
    options = "--resnet", save_resnet18(photo_directory), "--finish", "solid", "-o", photo_directory / "sheets"
    exit_code, stdout, _ = run_cli("measure", "texture", photo_directory, *options)
    assert exit_code == 0
    assert re.search(r"Feature distance over Telea: \d\.\d{3} on 2 crops", stdout)
    assert "the truth: 0.0%" in stdout
    assert len(list((photo_directory / "sheets").iterdir())) == 1


def test_texture_requires_resnet_option(photo_directory):
    with pytest.raises(TexteraseError, match="requires --resnet"):
        list(texture.measure_texture(BenchmarkConfig((photo_directory,))))


def test_overlay_reports_higher_psnr_after_erasing(photo_directory, builtin_font):
    (line,) = texture.measure_overlay(BenchmarkConfig((photo_directory,)))
    erased_psnr, untouched_psnr = map(float, re.findall(r"([\d.]+) dB", line))
    assert erased_psnr > untouched_psnr


def test_overlay_reports_missing_font(photo_directory, monkeypatch):
    monkeypatch.setattr(texture, "_FONT_NAMES", ("Missing-Font.ttf",))
    with pytest.raises(TexteraseError, match=r"Missing-Font\.ttf: the font is not installed"):
        list(texture.measure_overlay(BenchmarkConfig((photo_directory,))))
