"""Replacing a source file, by `save_back` and by an export with `overwrite`."""

import errno
import os
from itertools import product
from pathlib import Path

import pytest
from PIL import Image

from texterase_gui import Cancelled, Result, TexteraseError, export, open_photo
from texterase_gui.exporting.writer import save_back
from texterase_gui.utils.progress import ignore_progress

TRASH_BEHAVIORS = ("moves", "refuses", "raises", "deletes", "deletes_and_raises", "deletes_and_reports_success")
RENAME_BEHAVIORS = ("succeeds", "fails", "succeeds_and_raises", "is_interrupted")


def create_result(path, page_count=1):
    path.parent.mkdir(exist_ok=True)
    pages = [Image.new("RGB", (9, 9), "red")] * page_count
    pages[0].save(path, save_all=True, append_images=pages[1:])
    return Result(open_photo(path), (), ())


def raise_io_error(*_):
    raise OSError(errno.EIO, "Input/output error")


def make_trash_function(behavior, trash_path):
    def move_to_trash(path):
        if behavior == "moves":
            path.rename(trash_path)
        elif behavior.startswith("deletes"):
            path.unlink()
        if behavior.endswith("raises"):
            raise_io_error()
        return trash_path if behavior in {"moves", "deletes_and_reports_success"} else None

    return move_to_trash


def inject_failures(monkeypatch, path, has_hard_links, rename_behavior, can_restore, can_delete):
    """Make the file system operations fail for the rename of the new file, and for the backup."""
    real_link, real_replace, real_unlink = os.link, os.replace, Path.unlink

    def link_file(source, destination, **options):
        (raise_io_error if source == path and not has_hard_links else real_link)(source, destination, **options)

    def replace_file(source, destination):
        is_restore = "-original" in source.name
        behavior = ("succeeds" if can_restore else "fails") if is_restore else rename_behavior
        if destination != path or behavior != "fails":
            real_replace(source, destination)
        if destination == path and behavior != "succeeds":
            raise KeyboardInterrupt if behavior == "is_interrupted" else OSError(errno.EIO, "Input/output error")

    def unlink_file(file):
        (raise_io_error if "-original" in file.name and not can_delete else real_unlink)(file)

    monkeypatch.setattr(os, "link", link_file)
    monkeypatch.setattr(os, "replace", replace_file)
    monkeypatch.setattr(Path, "unlink", unlink_file)


@pytest.mark.parametrize("trash_behavior", TRASH_BEHAVIORS)
@pytest.mark.parametrize("rename_behavior", RENAME_BEHAVIORS)
def test_save_back_preserves_original_for_every_combination_of_failures(tmp_path, trash_behavior, rename_behavior):
    for index, (has_hard_links, can_restore, can_delete) in enumerate(product([True, False], repeat=3)):
        path, trash_path = tmp_path / str(index) / "a.tif", tmp_path / f"trash-{index}"
        result, original_bytes = create_result(path), path.read_bytes()
        move_to_trash = make_trash_function(trash_behavior, trash_path)
        with pytest.MonkeyPatch.context() as monkeypatch:
            inject_failures(monkeypatch, path, has_hard_links, rename_behavior, can_restore, can_delete)
            try:
                reported_path = save_back(result, move_to_trash, ignore_progress, print) or trash_path
            except (TexteraseError, KeyboardInterrupt) as error:
                assert rename_behavior != "succeeds"
                reported_path = path.with_stem("a-original") if "a-original.tif" in str(error) else path
                assert reported_path == path or not can_restore
            else:
                assert rename_behavior == "succeeds"
                assert path.read_bytes() != original_bytes
                assert (reported_path == trash_path) == (trash_behavior == "moves" and can_delete)
        assert reported_path.read_bytes() == original_bytes
        assert set(path.parent.iterdir()) <= {path, reported_path} or not can_delete


@pytest.mark.parametrize("failing_step", ["write", "cancel", "backup"])
def test_save_back_changes_nothing_if_it_fails_before_trashing(tmp_path, monkeypatch, failing_step):
    def cancel_job(_):
        raise Cancelled

    result, original_bytes = create_result(path := tmp_path / "a.tif"), path.read_bytes()
    with monkeypatch.context() as patch:
        if failing_step == "write":
            patch.setattr(os, "fsync", raise_io_error)
        elif failing_step == "backup":
            inject_failures(patch, path, False, "succeeds", True, True)
            patch.setattr(Path, "read_bytes", raise_io_error)
        with pytest.raises((TexteraseError, Cancelled)):
            save_back(result, Path.unlink, cancel_job if failing_step == "cancel" else ignore_progress, print)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, original_bytes)]


@pytest.mark.parametrize("stem", ["a", "é" * 125], ids=["short", "long"])
def test_save_back_never_replaces_earlier_backup(tmp_path, stem):
    result, original_bytes = create_result(path := tmp_path / f"{stem}.tif"), path.read_bytes()
    backup_paths = [save_back(result, lambda _: None, ignore_progress, print) for _ in range(2)]
    assert backup_paths[0] != backup_paths[1]
    assert backup_paths[0].read_bytes() == original_bytes


@pytest.mark.parametrize("output_name", ["a.tif", "link.tif", "missing/../a.tif"])
def test_export_refuses_to_overwrite_multipage_source(tmp_path, output_name):
    result, original_bytes = create_result(path := tmp_path / "a.tif", page_count=3), path.read_bytes()
    if output_name == "link.tif":
        os.link(path, tmp_path / output_name)
    with pytest.raises(TexteraseError, match="further pages or frames"):
        export(result, tmp_path / output_name, overwrite=True)
    assert path.read_bytes() == original_bytes


def test_export_overwrites_single_page_source(tmp_path):
    result, original_bytes = create_result(path := tmp_path / "a.tif"), path.read_bytes()
    assert export(result, path, overwrite=True).read_bytes() != original_bytes
