import numpy as np
import pytest
from PIL import Image

from tests.cli.helpers import TEXT_BOX, is_erased
from tests.scenes import make_background, read_rgb_pixels, save_sign_photo
from texterase_gui import Mark, Marks, save_marks


@pytest.mark.parametrize(
    "box",
    [TEXT_BOX, "85, 75, 230, 42", "85 75 230 42", "85.0,75,230.5,42", "８５，７５，２３０，４２", "-20,75,340,42"],
)
def test_erase_accepts_box_syntax_variants(run_cli, photo_path, tmp_path, box):
    assert run_cli("erase", photo_path, "--box", box, "-o", tmp_path / "b.png")[0] == 0
    assert is_erased(tmp_path / "b.png")


@pytest.mark.parametrize(
    "options",
    [
        ("--engine", "window"),
        ("--engine", "window", "--box", TEXT_BOX),
        ("--whole-image", "--box", TEXT_BOX),
        ("--find", "phone"),
        ("--match", "555 0142"),
        ("--finish", "solid", "--box", TEXT_BOX),
    ],
)
def test_erase_removes_text_in_each_mode(run_cli, photo_path, tmp_path, options):
    assert run_cli("erase", photo_path, "-o", tmp_path / "out", *options)[0] == 0
    assert is_erased(tmp_path / "out/a.png")


@pytest.mark.parametrize(
    ("mask_value", "layer_color"),
    [(255, None), (1, None), (255, 0), (255, 255)],
    ids=["white", "ones", "black-on-transparent", "white-on-transparent"],
)
def test_erase_accepts_mask_encodings(run_cli, photo_path, tmp_path, mask_value, layer_color):
    mask = np.zeros((200, 400), np.uint8)
    mask[75:117, 85:315] = mask_value
    samples = mask if layer_color is None else np.dstack([np.full_like(mask, layer_color), mask])
    Image.fromarray(samples).save(tmp_path / "mask.png")
    assert run_cli("erase", photo_path, "--mask", tmp_path / "mask.png", "-o", tmp_path / "b.png")[0] == 0
    assert is_erased(tmp_path / "b.png")


def test_erase_continues_batch_after_invalid_files(run_cli, tmp_path):
    input_directory = tmp_path / "街拍 café"
    input_directory.mkdir()
    for name in "a.JPG", "a.png", "truncated.jpg":
        save_sign_photo(input_directory / name, quality=95)
    (input_directory / "empty.jpg").touch()
    (input_directory / "._a.JPG").write_bytes(b"resource fork")
    truncated_path = input_directory / "truncated.jpg"
    truncated_path.write_bytes(truncated_path.read_bytes()[:2000])
    exit_code, _, stderr = run_cli("erase", input_directory, "--box", TEXT_BOX, "-o", tmp_path / "out")
    assert exit_code == 1
    assert "empty.jpg: the file is empty" in stderr
    assert "truncated.jpg: the file is truncated" in stderr
    assert "4/4" in stderr
    assert {path.name: is_erased(path) for path in (tmp_path / "out").iterdir()} == {"a.JPG": True, "a.png": True}


def test_erase_matches_marks_files_by_stem_or_full_name(run_cli, tmp_path):
    for photo_name, marks_name in ("a.JPG", "a.JPG.json"), ("a.png", "a.json"), ("b.png", "b.json"):
        save_marks(Marks((save_sign_photo(tmp_path / photo_name, quality=95),)), tmp_path / "marks" / marks_name)
    exit_code, _, stderr = run_cli("erase", tmp_path, "--marks", tmp_path / "marks", "-o", tmp_path / "out")
    assert exit_code == 1
    assert "a.png.json is missing" in stderr
    assert {path.name: is_erased(path) for path in (tmp_path / "out").iterdir()} == {"a.JPG": True, "b.png": True}


@pytest.mark.parametrize("engine", ["mtrnet", "window"])
def test_erase_exports_unchanged_photo_for_empty_marks_file(run_cli, photo_path, tmp_path, engine):
    marks_path, output_path = tmp_path / "empty.json", tmp_path / "b.png"
    save_marks(Marks(()), marks_path)
    exit_code, _, stderr = run_cli("erase", photo_path, "--marks", marks_path, "--engine", engine, "-o", output_path)
    assert exit_code == 0
    assert "unerased" in stderr
    assert (read_rgb_pixels(output_path) == read_rgb_pixels(photo_path)).all()


def test_erase_replaces_only_writable_files_and_only_with_overwrite(run_cli, photo_path, tmp_path):
    command = "erase", photo_path, "--box", TEXT_BOX
    assert "already exists" in run_cli(*command, "-o", tmp_path)[2]
    photo_path.chmod(0o444)
    assert "read-only" in run_cli(*command, "-o", photo_path, "--overwrite")[2]
    assert not is_erased(photo_path)
    photo_path.chmod(0o600)
    assert run_cli(*command, "-o", photo_path, "--overwrite")[0] == 0
    assert is_erased(photo_path)
    assert photo_path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ((), "No marks were specified"),
        (("--box", "900,0,10,10"), "wholly outside"),
        (("--box", "1,2,3"), "four numbers"),
        (("--box", "1,2,0,3"), "width and height must be positive"),
        (("--box", "nan,2,3,3"), "must be from -1000000 to 1000000"),
        (("--box", TEXT_BOX, "--growth", "201"), "--growth: must be from 0 to 200, got 201"),
        (("--box", TEXT_BOX, "--growth", "1.5"), "--growth: invalid int value: '1.5'"),
        (("--box", TEXT_BOX, "--format", "jpeg"), "the suffix means png, but the requested format is jpeg"),
        (("--marks", "other.json"), "made for a photo of 10x10"),
        (("--marks", "missing.json"), "missing.json: cannot be read"),
        (("--box", TEXT_BOX, "--weights", "missing"), "missing: the weights file is missing"),
    ],
)
def test_erase_reports_invalid_arguments_and_writes_nothing(
    run_cli, photo_path, tmp_path, monkeypatch, options, expected_message
):
    monkeypatch.chdir(tmp_path)
    save_marks(Marks((Mark.box(1, 1, 5, 5),), (10, 10)), "other.json")
    exit_code, _, stderr = run_cli("erase", photo_path, "-o", "b.png", *options)
    assert exit_code != 0
    assert expected_message in stderr
    assert not (tmp_path / "b.png").exists()


def test_erase_derives_output_suffix_and_size_from_format_and_preset(run_cli, tmp_path):
    source_path = tmp_path / "a.bmp"
    Image.fromarray(make_background(3000, 300)).save(source_path)
    for options in (), ("--format", "TIF"), ("--for-posting",):
        run_cli("erase", source_path, "--box", TEXT_BOX, "-o", tmp_path / "out", *options)
    widths = {path.name: read_rgb_pixels(path).shape[1] for path in (tmp_path / "out").iterdir()}
    assert widths == {"a.png": 3000, "a.tif": 3000, "a.jpg": 2048}
