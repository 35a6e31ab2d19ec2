import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.helpers import TEXT_BOX, is_erased
from tests.scenes import save_sign_photo
from texterase_gui import Marks, save_marks

ERASE_OPTIONS = "--box", TEXT_BOX, "--finish", "solid"
# The stub erases nothing, because importing torch would take seconds in each subprocess.
STUBBED_CLI_CODE = """
from texterase_gui import cli, erase
from texterase_gui.cli import erase as erase_command
erase_command.erase = lambda photo, marks, weights: erase(photo, [])
raise SystemExit(cli.main())
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="requires POSIX file types")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_photos(*paths):
    """Write the same photo to each path, and return the marks of its text."""
    for path in paths:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        mark = save_sign_photo(path)
    return Marks((mark,))


def list_files(directory):
    return sorted(path.relative_to(directory).as_posix() for path in Path(directory).rglob("*") if path.is_file())


@pytest.mark.parametrize("command", [("erase", *ERASE_OPTIONS), ("find",)], ids=["erase", "find"])
def test_batch_reports_skipped_subdirectories_that_contain_photos(run_cli, command):
    save_photos("in/a.png", "in/day2/morning/b.png", "in/.cache/c.png")
    Path("in/notes").mkdir()
    exit_code, _, stderr = run_cli(*command, "in", "-o", "out")
    assert exit_code == 0
    assert stderr == f"texterase: {Path('in/day2')}: skipped this subdirectory. Pass --recursive to include it.\n"
    assert len(list_files("out")) == 1


def test_recursive_mirrors_tree_in_marks_and_output_directories(run_cli):
    save_photos("in/a.png", "in/day2/morning/a.png", "in/.cache/a.png")
    assert run_cli("find", "in", "--recursive", "-o", "in/marks")[0] == 0
    assert list_files("in/marks") == ["a.json", "day2/morning/a.json"]
    marks_path = Path("in/marks/day2/morning/a.json")
    assert (marks_path.parent / json.loads(marks_path.read_text())["imagePath"]).samefile("in/day2/morning/a.png")

    for _ in range(2):  # the second run must not read the output of the first
        options = "--marks", "in/marks", "--finish", "solid", "--overwrite"
        assert run_cli("erase", "in", "-r", *options, "-o", Path("in/out").resolve())[0] == 0
        assert list_files("in/out") == ["a.png", "day2/morning/a.png"]
    assert is_erased("in/out/day2/morning/a.png")


def test_recursive_never_writes_over_another_input_photo(run_cli):
    save_photos("top/in/a.png", "top/in/in/a.png")
    exit_code, _, stderr = run_cli("erase", "top/in", "-r", *ERASE_OPTIONS, "--overwrite", "-o", "top")
    assert exit_code == 1
    assert "is another input photo" in stderr
    assert not is_erased("top/in/a.png")


@posix_only
def test_batch_reports_special_entries_and_continues(run_cli):
    save_photos("in/z.png")
    os.mkfifo("in/fifo.png")
    with socket.socket(socket.AF_UNIX) as unix_socket:
        unix_socket.bind("in/socket.png")
    for name, target in ("dangling.png", "missing"), ("loop.png", "loop.png"), ("long.png", "a" * 300), ("self", "."):
        Path("in", name).symlink_to(target)
    exit_code, _, stderr = run_cli("erase", "in", "in/" + "b" * 300, "-r", *ERASE_OPTIONS, "-o", "out")
    assert exit_code == 1
    for name in "fifo.png", "socket.png", "dangling.png", "loop.png", "long.png", "b" * 300:
        assert f"in/{name}: cannot be read" in stderr
    assert list_files("out") == ["z.png"]


@posix_only
def test_recursive_reports_directory_links_and_unreadable_directories(run_cli, monkeypatch):
    save_photos("in/locked/a.png", "in/open/b.png", "other/c.png")
    Path("in/link").symlink_to("../other")
    scandir = os.scandir

    def deny_locked_directory(path):  # permission bits do not apply to root
        if str(path) == "in/locked":
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", deny_locked_directory)
    exit_code, _, stderr = run_cli("erase", "in", "-r", *ERASE_OPTIONS, "-o", "out")
    assert exit_code == 1
    assert "in/locked: cannot be read (Permission denied)" in stderr
    assert "in/link: skipped this link" in stderr
    assert list_files("out") == ["open/b.png"]


@posix_only
def test_batch_continues_after_long_names_and_special_marks_files(run_cli):
    long_stem, longest_stem = "a" * 248, "b" * 251  # with ".json", the second exceeds 255 bytes
    marks = save_photos(f"in/{long_stem}.png", f"in/{longest_stem}.png", "in/fifo.png", "in/z.png")
    for stem in long_stem, "z":
        save_marks(marks, f"marks/{stem}.json")
    os.mkfifo("marks/fifo.json")
    exit_code, _, stderr = run_cli("erase", "in", "--marks", "marks", "--finish", "solid", "-o", "out")
    assert exit_code == 1
    assert "fifo.json is not a regular file" in stderr
    assert list_files("out") == [f"{long_stem}.png", "z.png"]


def run_erase_process(**options):
    """Export three photos in a subprocess. The first is reported on stdout, and the others on stderr."""
    marks = save_photos("in/a.png", "in/b.png", "in/c.png")
    for stem in "abc":
        save_marks(marks if stem == "a" else Marks(()), f"marks/{stem}.json")
    arguments = "erase", "in", "--marks", "marks", "--finish", "solid", "-o", "out"
    return subprocess.run([sys.executable, "-c", STUBBED_CLI_CODE, *arguments], text=True, timeout=120, **options)


@pytest.mark.parametrize("is_unbuffered", ["", "1"])
def test_batch_completes_after_its_pipe_is_closed(is_unbuffered):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with open(write_descriptor, "wb") as pipe:
        process = run_erase_process(stdout=pipe, stderr=pipe, env={**os.environ, "PYTHONUNBUFFERED": is_unbuffered})
    assert process.returncode == 0
    assert list_files("out") == ["a.png", "b.png", "c.png"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="requires /dev/full")
def test_batch_completes_and_fails_if_stdout_is_on_full_disk():
    with open("/dev/full", "wb") as full_file:
        process = run_erase_process(stdout=full_file, stderr=subprocess.PIPE)
    assert process.returncode == 1
    assert process.stderr.endswith("stdout cannot be written (No space left on device).\n")
    assert list_files("out") == ["a.png", "b.png", "c.png"]
