import pytest
from PIL import Image

from tests.scenes import make_background
from texterase_gui import Photo
from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.privacy import identical
from texterase_gui.erasing.api import Result


def test_sign_pairs_differ_only_inside_mark():
    for pair in identical.iter_sign_pairs([make_background(noise=10)]):
        difference = pair.images[0] != pair.images[1]
        assert difference[pair.mark_rect.slices].sum() == difference.sum() > 0


@pytest.mark.parametrize(("pixel_scale", "expected_fraction"), [(0, "100.0%"), (1, "0.0%")], ids=["black", "unerased"])
def test_identical_compares_exported_files(tmp_path, monkeypatch, pixel_scale, expected_fraction):
    monkeypatch.setattr(identical, "LETTER_HEIGHTS", (14,))
    monkeypatch.setattr(identical, "SIGNS_PER_HEIGHT", 2)
    monkeypatch.setattr(
        BenchmarkConfig, "erase_marks", lambda _, photo, marks: Result(Photo(photo.pixels * pixel_scale), (), ())
    )
    Image.fromarray(make_background(noise=10)).save(tmp_path / "a.png")
    lossless_line, _, jpeg_line, _ = identical.measure_identical(BenchmarkConfig((tmp_path,)))
    assert lossless_line == f"Lossless signs that export identically: {expected_fraction} of 8"
    assert jpeg_line == f"JPEG signs that export identically: {expected_fraction} of 8"
