import json

from tests.cli.helpers import is_erased
from texterase_gui import load_marks


def test_find_writes_marks_file_that_erase_accepts(run_cli, photo_path, tmp_path):
    marks_directory = tmp_path / "marks"
    exit_code, stdout, _ = run_cli("find", photo_path, "-o", marks_directory, "--json")
    assert exit_code == 0
    assert [(item["kind"], item["text"]) for item in json.loads(stdout)[0]["found"]] == [("phone", "555-0142")]
    assert [mark.label for mark in load_marks(marks_directory / "a.json")] == ["phone"]
    marks_json = json.loads((marks_directory / "a.json").read_text())
    assert (marks_directory / marks_json["imagePath"]).samefile(photo_path)
    assert "555" not in json.dumps([{**shape, "points": None} for shape in marks_json["shapes"]])
    run_cli("erase", photo_path, "--marks", marks_directory, "-o", tmp_path / "b.png")
    assert is_erased(tmp_path / "b.png")
