from pathlib import Path
from unittest.mock import Mock

import pytest
from PIL import Image

from tests.scenes import make_background, save_sign_photo
from texterase_gui import Marks, save_marks
from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.cli.measure import BENCHMARKS


def test_measure_reports_results_for_paired_dataset(run_cli, tmp_path):
    for name in "images", "clean":
        (tmp_path / name).mkdir()
    save_marks(Marks((save_sign_photo(tmp_path / "images/a.png"),)), tmp_path / "marks/a.json")
    Image.fromarray(make_background()).save(tmp_path / "clean/a.png")
    exit_code, stdout, _ = run_cli("measure", tmp_path, "-o", tmp_path / "sheets")
    assert exit_code == 0
    assert "outside the grown marks: 0" in stdout
    assert len(list((tmp_path / "sheets").iterdir())) == 1
    assert "Words still found: 0 of 1" in run_cli("measure", "removal", tmp_path)[1]


@pytest.mark.parametrize(
    ("name", "expected_function_name"),
    [
        ("quality", "measure_quality"),
        ("removal", "measure_removal"),
        ("sweep", "measure_automatic_removal"),
        ("grain", "measure_grain"),
        ("texture", "measure_texture"),
        ("overlay", "measure_overlay"),
        ("identical", "measure_identical"),
        ("tint", "measure_tint"),
        ("leak", "measure_leak"),
        ("finding", "measure_detection"),
        ("speed", "measure_speed"),
    ],
)
def test_measure_runs_named_benchmark_with_default_config(run_cli, monkeypatch, name, expected_function_name):
    assert BENCHMARKS[name].__name__ == expected_function_name
    benchmark = Mock(return_value=["result"])
    monkeypatch.setitem(BENCHMARKS, name, benchmark)
    assert run_cli("measure", name, "data") == (0, f"{name} data\nresult\n", "")
    benchmark.assert_called_once_with(BenchmarkConfig((Path("data"),)))


def test_measure_maps_each_option_to_config_field(run_cli, monkeypatch):
    benchmark = Mock(return_value=[])
    monkeypatch.setitem(BENCHMARKS, "leak", benchmark)
    options = "-o out --engine window --finish solid --weights w --samples 300 --digits 4 --reader-width 8 --lama 7.5"
    assert run_cli("measure", "leak", "first", "second", *options.split(), "--resnet", "resnet")[0] == 0
    expected = BenchmarkConfig(
        directories=(Path("first"), Path("second")),
        output_directory=Path("out"),
        engine="window",
        finish="solid",
        weights=Path("w"),
        sample_count=300,
        digits_per_row=4,
        classifier_width=8,
        lama_baseline="7.5",
        resnet_weights=Path("resnet"),
    )
    benchmark.assert_called_once_with(expected)
