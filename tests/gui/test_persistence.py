"""Marks and settings across editor restarts."""

import json
import subprocess
import sys

import pytest
from PIL import Image

from texterase_gui import Shape
from texterase_gui.documents.marks_store import MarksStore, get_file_stamp

from ..scenes import make_background, save_sign_photo


def test_restart_restores_marks_and_settings_except_detail_finish(editor, launch_editor, tmp_path, isolated_home):
    editor.erase_text()
    editor.press_keys("B ] ]")
    editor.window.action_registry["detail"].trigger()
    expected_brush_size = editor.canvas.brush_size
    editor.queue_dialog_responses("Quit")
    assert editor.window.close()
    restarted_editor = launch_editor(tmp_path / "a.png")
    assert restarted_editor.marks == editor.marks
    assert restarted_editor.is_erased
    assert restarted_editor.canvas.brush_size == expected_brush_size
    assert restarted_editor.controller.erase_settings.finish == "private"
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]
    assert json.loads(next((isolated_home / "marks").iterdir()).read_text())["texterase"]["version"] == 1


def test_version_1_save_file_restores_all_fields(launch_editor, tmp_path, isolated_home):
    photo_path = tmp_path / "a.png"
    save_sign_photo(photo_path)
    shapes = [
        {
            "label": "phone",
            "points": [[85, 75], [315, 117]],
            "shape_type": "rectangle",
            "texterase": {"finish": "solid", "growth": 5},
        },
        {
            "label": "text",
            "points": [[9, 9], [50, 5], [90, 9]],
            "shape_type": "linestrip",
            "texterase": {"curved": True, "width": 8},
        },
    ]
    review_record = {
        "version": 1,
        "stamp": get_file_stamp(photo_path),
        "erased": [0],
        "answered": [[1, 2, 3, 4]],
        "reviewed": True,
        "exported": False,
    }
    (isolated_home / "marks").mkdir()
    MarksStore(isolated_home / "marks").get_save_path(photo_path).write_text(
        json.dumps({"shapes": shapes, "imageWidth": 400, "imageHeight": 200, "texterase": review_record})
    )
    state = launch_editor(photo_path).controller.document.state
    assert [(mark.shape, mark.finish, mark.growth, is_erased) for mark, is_erased in state.entries] == [
        (Shape.BOX, "solid", 5, True),
        (Shape.BAND, "private", None, False),
    ]
    assert state.dismissed_bounds == {(1, 2, 3, 4)}
    assert state.is_reviewed


@pytest.mark.parametrize(
    ("modification", "expected_message", "expected_pending_count"),
    [("pixels", "changed on disk", 1), ("size", "changed size", 0), ("save_file", "backed up", 0)],
)
def test_restart_reports_modified_photo_or_corrupt_save_file(
    editor, launch_editor, tmp_path, isolated_home, modification, expected_message, expected_pending_count
):
    editor.erase_text()
    editor.window.shut_down()
    editor.window.hide()
    if modification == "save_file":
        next((isolated_home / "marks").iterdir()).write_text("{")
    else:
        width = 400 if modification == "pixels" else 300
        Image.fromarray(make_background(width, 200, noise=3)).save(tmp_path / "a.png")
    restarted_editor = launch_editor(tmp_path / "a.png")
    assert expected_message in restarted_editor.pop_messages()
    assert restarted_editor.controller.document.state.pending_count == expected_pending_count
    assert len(list((isolated_home / "marks").iterdir())) == 1


@pytest.mark.parametrize(
    ("exit_statement", "expected_return_code"),
    [("os.kill(os.getpid(), 9)", -9), ("window.shut_down(); application.exit(0)", 0)],
    ids=["kill", "quit"],
)
def test_marks_persist_after_exit_during_erase(
    launch_editor, tmp_path, isolated_home, exit_statement, expected_return_code
):
    photo_path = tmp_path / "a.png"
    save_sign_photo(photo_path)
    script = f"""
import os
from pathlib import Path
from PySide6.QtWidgets import QApplication
from texterase_gui import Mark
from texterase_gui.gui.application import start_editor
from texterase_gui.documents.marks_store import MarksStore
application = QApplication([])
window = start_editor(application, [Path({str(photo_path)!r})], MarksStore(Path({str(isolated_home / "marks")!r})))
while not window.controller.is_ready: application.processEvents()
window.controller.add_marks([Mark.box(85, 75, 230, 42)])
window.action_registry["erase"].trigger()
while window.controller.save_queue.jobs: application.processEvents()
assert window.controller.work_queue.jobs
{exit_statement}
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == expected_return_code
    assert launch_editor(photo_path).is_erased
