from texterase_gui.gui.common.preferences import Preferences
from texterase_gui.marks.erase_settings import EraseSettings


def test_window_initializes_erase_settings_from_preferences(launch_editor):
    Preferences(engine="window", finish="solid").save()
    editor = launch_editor()
    assert editor.controller.erase_settings == EraseSettings(engine="window", finish="solid")
    assert editor.window.inspector.engine_combo_box.currentData() == "window"
    assert editor.window.inspector.finish_combo_box.currentData() == "solid"
