import numpy as np
import pytest
from PIL import Image

from tests.scenes import make_sign_photo
from texterase_gui import Marks, save_marks
from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.quality import measure_quality


@pytest.mark.parametrize(("reference_offset", "expected_psnr"), [(10, "28.1"), (0, "108.1")])
def test_quality_reports_psnr_inside_marks_with_upper_limit(tmp_path, reference_offset, expected_psnr):
    photo, background, mark = make_sign_photo()
    reference = background.copy()
    reference[mark.bounds.slices] += np.uint8(reference_offset)
    for name, pixels in ("images", photo.pixels), ("clean", reference):
        (tmp_path / name).mkdir()
        Image.fromarray(pixels).save(tmp_path / name / "a.png")
    save_marks(Marks((mark,)), tmp_path / "marks/a.json")
    first_line, *_ = measure_quality(BenchmarkConfig((tmp_path,), finish="solid"))
    assert first_line.startswith(f"  a.png: {expected_psnr} dB")
