import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QListView, QSlider, QSpinBox

from texterase_gui import Mark

from ..editor import PHONE_SCAN, TEXT_BOX_CORNERS

DETAIL_LABEL = "Detail (not for secrets)"


def read_controls(editor):
    """Return the displayed heading, engine, finish and growth."""
    inspector = editor.window.inspector
    combo_boxes = inspector.engine_combo_box, inspector.finish_combo_box
    combo_texts = [combo_box.currentText() or combo_box.placeholderText() for combo_box in combo_boxes]
    return inspector.heading_label.text(), *combo_texts, inspector.growth_spin_box.text()


def trigger_actions(editor, *action_names):
    for action_name in action_names:
        editor.window.action_registry[action_name].trigger()


@pytest.mark.parametrize("action_name", ["window", "whole_image", "solid", "detail"])
def test_changing_engine_or_finish_erases_selected_mark_again(editor, qtbot, action_name):
    editor.erase_text()
    initial_patches, inspector = editor.controller.document.patches, editor.window.inspector
    editor.press_keys("N")
    combo_box = inspector.finish_combo_box if action_name in {"solid", "detail"} else inspector.engine_combo_box
    combo_box.showPopup()
    for _ in range(combo_box.findData(action_name)):
        qtbot.keyClick(combo_box.view(), Qt.Key.Key_Down)
    qtbot.keyClick(combo_box.view(), Qt.Key.Key_Enter)
    editor.wait_until_idle()
    assert combo_box.currentData() == action_name
    assert editor.controller.document.patches != initial_patches
    assert editor.is_erased


def test_inspector_shows_detail_for_pasted_restored_and_erased_marks(launch_editor, photo_directory):
    editor = launch_editor(photo_directory)
    trigger_actions(editor, "detail", "box")
    editor.drag(*TEXT_BOX_CORNERS)
    editor.press_keys("Ctrl+Shift+C Right")
    editor.wait_until_idle()
    assert read_controls(editor) == ("New marks", "MTRNet", "Private", "Automatic")
    editor.press_keys("Ctrl+Shift+V")
    assert read_controls(editor) == ("Marks to erase", "MTRNet", DETAIL_LABEL, "Automatic")
    assert editor.window.inspector.finish_label.text().startswith("Not for secrets")
    editor.window.shut_down()
    editor.window.hide()
    editor = launch_editor(photo_directory / "2.png")
    assert read_controls(editor) == ("Marks to erase", "MTRNet", DETAIL_LABEL, "Automatic")
    editor.press_keys("Return")
    assert editor.window.inspector.other_scopes_label.text() == "Erased marks: Detail"


def test_inspector_shows_private_for_suggestions_while_detail_is_chosen(launch_editor, photo_directory):
    editor = launch_editor(photo_directory, stub_scan=PHONE_SCAN)
    trigger_actions(editor, "detail")
    assert editor.window.inspector.other_scopes_label.text() == "Suggestions: Private"
    editor.press_keys("Shift+A")
    assert read_controls(editor) == ("Marks to erase", "MTRNet", "Private", "Automatic")
    assert editor.window.inspector.other_scopes_label.text() == "New marks: Detail"


def test_inspector_shows_mixed_settings_until_one_value_is_chosen(editor):
    inspector = editor.window.inspector
    trigger_actions(editor, "detail", "window")
    inspector.growth_spin_box.setValue(4)
    editor.drag((10, 10), (60, 30))
    editor.controller.add_marks([Mark.box(100, 80, 50, 20)])
    assert read_controls(editor) == ("Marks to erase", "Mixed", "Mixed", "Mixed")
    assert "Detail is not for secrets" in inspector.finish_label.text()
    assert not any(editor.window.action_registry[name].isChecked() for name in ("private", "detail", "mtrnet"))
    editor.press_keys("N N")
    assert read_controls(editor) == ("Selected mark", "MTRNet", "Private", "Automatic")
    assert "Marks to erase: Detail and Private" in inspector.other_scopes_label.text()
    editor.press_keys("Esc")
    trigger_actions(editor, "private", "mtrnet")
    inspector.growth_spin_box.stepUp()
    assert read_controls(editor) == ("Marks to erase", "MTRNet", "Private", "Automatic")
    assert len({mark.settings for mark in editor.marks}) == 1


def test_inspector_ignores_settings_of_subtracting_marks(editor):
    trigger_actions(editor, "solid", "subtract")
    editor.drag((10, 10), (60, 30))
    editor.press_keys("Return N")
    trigger_actions(editor, "private")
    assert read_controls(editor) == ("New marks", "MTRNet", "Private", "Automatic")
    assert editor.window.inspector.other_scopes_label.text() == ""


def test_unfinished_polygon_takes_displayed_finish(editor):
    trigger_actions(editor, "detail", "polygon")
    editor.click((80, 70), (320, 70), (320, 122))
    trigger_actions(editor, "private", "erase")
    assert [mark.finish for mark in editor.marks] == ["private"]


def test_erase_all_text_uses_displayed_finish_and_typed_growth(editor, qtbot, monkeypatch):
    monkeypatch.setattr("texterase_gui.gui.workers.erase_worker.find_all_text", lambda *_: [Mark.box(85, 75, 230, 42)])
    trigger_actions(editor, "detail")
    editor.controller.add_marks([Mark.box(10, 10, 30, 20)])
    spin_box = editor.window.inspector.growth_spin_box
    spin_box.selectAll()
    qtbot.keyClicks(spin_box, "12")
    trigger_actions(editor, "erase_all_text")
    editor.wait_until_idle()
    assert [(mark.finish, mark.growth) for mark in editor.marks] == [("private", 12)] * 2


def test_inspector_controls_have_accessible_names(editor):
    inspector = editor.window.inspector
    controls = [
        control
        for widget_class in (QComboBox, QSpinBox, QSlider, QLineEdit, QListView)
        for control in inspector.findChildren(widget_class)
        if control.parent() is inspector
    ]
    assert controls
    assert all(control.accessibleName() for control in controls)
