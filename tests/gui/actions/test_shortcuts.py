"""The shortcuts are a documented interface (docs/editor.md), so each one is pinned by its menu label."""

from PySide6.QtWidgets import QApplication

EXPECTED_SHORTCUTS = {
    "Open…": ["Ctrl+O"],
    "Open folder…": ["Ctrl+Shift+O"],
    "Export…": ["Ctrl+E"],
    "Export all…": ["Ctrl+Shift+E"],
    "Save back…": ["Ctrl+S"],
    "Quit": ["Ctrl+Q"],
    "Undo": ["Ctrl+Z"],
    "Redo": ["Ctrl+Shift+Z", "Ctrl+Y"],
    "Copy the result": ["Ctrl+C"],
    "Paste a picture": ["Ctrl+V"],
    "Copy marks": ["Ctrl+Shift+C"],
    "Paste marks": ["Ctrl+Shift+V"],
    "Select the next mark": ["N"],
    "Delete the point or mark": ["Del", "Backspace"],
    "Brush": ["B"],
    "Box": ["M"],
    "Polygon": ["L"],
    "Curved band": ["P"],
    "Word": ["W"],
    "Subtract": ["E"],
    "Select and edit": ["V"],
    "Smaller": ["["],
    "Larger": ["]"],
    "Erase": ["Return", "Enter"],
    "Cancel": ["Esc"],
    "Try another fill": ["T"],
    "Erase all text": ["Ctrl+Return"],
    "Accept all, erase and go on": ["A"],
    "Next suggestion": ["S"],
    "Accept the suggestion": ["Shift+A"],
    "Dismiss the suggestion": ["X"],
    "Previous photo": ["Left"],
    "Next photo": ["Right"],
    "Mark words in every photo": ["Ctrl+F"],
    "Fit": ["Ctrl+0"],
    "100%": ["Ctrl+1"],
    "Zoom in": ["Ctrl++", "Ctrl+="],
    "Zoom out": ["Ctrl+-"],
    "Next repair at 100%": ["R"],
    "Side by side": ["Y"],
    "Wipe": ["Shift+Y"],
    "Original": ["\\"],
    "Show marks": ["O"],
    "Keyboard shortcuts": ["F1", "?"],
}


def test_window_registers_exactly_the_expected_shortcuts(editor):
    shortcuts = {
        action.text(): [shortcut.toString() for shortcut in action.shortcuts()]
        for action in editor.window.actions()
        if action.shortcuts()
    }
    assert shortcuts == EXPECTED_SHORTCUTS


def test_shortcuts_are_unique(editor):
    actions = editor.window.action_registry.values()
    shortcuts = [shortcut.toString() for action in actions for shortcut in action.shortcuts()]
    assert len(shortcuts) == len(set(shortcuts))


def test_tooltip_includes_shortcut(editor):
    assert editor.window.action_registry["brush"].toolTip() == "Brush (B)"


def test_f1_opens_shortcut_dialog(editor):
    editor.press_keys("F1")
    assert any(widget.windowTitle() == "Keyboard shortcuts" for widget in QApplication.topLevelWidgets())
