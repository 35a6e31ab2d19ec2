"""Atomic replacement, tested through `export`."""

import errno
import os
import subprocess
import sys

import pytest

from tests.scenes import make_sign_photo, save_sign_photo
from texterase_gui import TexteraseError, erase, export


def test_export_on_full_disk_leaves_only_original_file(tmp_path, monkeypatch):
    def raise_disk_full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "a.png").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(TexteraseError, match=r"a\.png: cannot be written \(No space"):
        export(erase(make_sign_photo()[0], []), path, overwrite=True)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a.png", b"old")]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has O_TMPFILE")
def test_export_killed_during_write_leaves_only_original_file(tmp_path):
    save_sign_photo(path := tmp_path / "a.png")
    original_content = path.read_bytes()
    script = f"""
import os
from texterase_gui import Result, export, open_photo
os.fsync = lambda _: os.kill(os.getpid(), 9)
export(Result(open_photo({str(path)!r}), (), ()), {str(path)!r}, overwrite=True)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -9
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [original_content]
