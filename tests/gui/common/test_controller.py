import ast
import inspect
import random
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

import texterase_gui
from texterase_gui import erase, open_photo
from texterase_gui.documents.document import Document

from ...scenes import make_background, read_rgb_pixels
from ..editor import NO_MODIFIER

# A key that is repeated is chosen more often.
RANDOM_KEYS = (
    *("B", "M", "L", "P", "E", "V", "W", "N", "T", "A", "R", "O", "Y", "\\", "Shift+Y"),
    *("Return", "Return", "Esc", "Del", "Del", "Del", "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z"),
    *("Left", "Left", "Right", "[", "]", "Ctrl+0", "Ctrl+1"),
)
DOCUMENT_ATTRIBUTES = {field.name for field in fields(Document)} | {"tasks"}
DOCUMENT_MUTATORS = {name for name, _ in inspect.getmembers(Document, inspect.isfunction) if not name.startswith("__")}
NON_DOCUMENT_RECEIVERS = "self", "controller", "commands"  # they share some method names with `Document`


def find_document_writes(path):
    """Return the expressions in the module at `path` that assign a `Document` attribute or use one of its methods."""
    return [
        f"{path.name}:{node.lineno}: {ast.unparse(node)}"
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute)
        and node.attr in (DOCUMENT_MUTATORS if isinstance(node.ctx, ast.Load) else DOCUMENT_ATTRIBUTES)
        and not ast.unparse(node.value).endswith(NON_DOCUMENT_RECEIVERS)
    ]


def send_random_input(editor, rng):
    def generate_point():
        return rng.uniform(-20, 180), rng.uniform(-20, 140)

    selector = rng.random()
    if selector < 0.6:
        editor.press_keys(rng.choice(RANDOM_KEYS))
    elif selector < 0.8:
        points = [generate_point() for _ in range(3)]
        editor.drag(*points, modifiers=rng.choice([NO_MODIFIER, NO_MODIFIER, Qt.KeyboardModifier.AltModifier]))
    elif selector < 0.93:
        editor.click(generate_point())
    elif selector < 0.97:
        editor.double_click(generate_point())
    else:
        editor.window.action_registry[rng.choice(["mtrnet", "window", "private", "detail", "solid"])].trigger()
    editor.wait_until(lambda: True)


def test_only_controller_modifies_documents():
    package_directory = Path(texterase_gui.__file__).parent
    controller_path = package_directory / "gui/common/controller.py"
    paths = {path for name in ("gui", "documents", "exporting") for path in (package_directory / name).rglob("*.py")}
    assert find_document_writes(controller_path)
    assert [write for path in sorted(paths - {controller_path}) for write in find_document_writes(path)] == []


def test_copied_marks_are_pasted_into_next_document(launch_editor, photo_directory):
    editor = launch_editor(photo_directory)
    editor.erase_text()
    editor.press_keys("Ctrl+Shift+C Right")
    editor.wait_until_idle()
    editor.press_keys("Ctrl+Shift+V Return")
    editor.wait_until_idle()
    assert str(editor.controller.document) == "2.png"
    assert editor.is_erased


@pytest.mark.parametrize("seed", [0, 1])
def test_random_input_keeps_preview_export_and_history_consistent(launch_editor, tmp_path, seed):
    input_directory = tmp_path / "photos"
    input_directory.mkdir()
    for number in range(5):
        pixels = make_background(160, 120, noise=12, color=(40 * number, 120, 200))
        Image.fromarray(pixels).save(input_directory / f"{number}.png")
    editor, rng = launch_editor(input_directory), random.Random(seed)
    for round_index in range(10):
        for _ in range(100):
            send_random_input(editor, rng)
        editor.wait_until_idle()
        exported_pixels = read_rgb_pixels(editor.export_to(tmp_path / f"{round_index}.png"))
        document = editor.controller.document
        assert np.array_equal(exported_pixels, editor.preview)
        assert np.array_equal(exported_pixels, erase(open_photo(document.path), editor.marks).pixels)
        if document.can_undo:
            editor.press_keys("Ctrl+Z Ctrl+Shift+Z")
            editor.wait_until_idle()
            assert np.array_equal(exported_pixels, editor.preview)
        assert editor.pop_messages() == ""
