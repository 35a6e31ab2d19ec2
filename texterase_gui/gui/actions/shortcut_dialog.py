"""The dialog that lists every shortcut, grouped by menu."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from texterase_gui.gui.actions.menus import MENU_ITEMS
from texterase_gui.gui.actions.registry import format_shortcut
from texterase_gui.gui.common.widgets import create_label

_POINTER_ROWS = [
    ("Pan", "Space+drag"),
    ("Zoom at the pointer", "Wheel or pinch"),
    ("Subtract with any tool", "Alt"),
    ("Dismiss a suggestion", "Right-click"),
]
_SECTION_TITLES_BY_COLUMN = [("File", "Edit", "Help"), ("Tools", "Erase", "Pointer"), ("Shoot", "View")]


def create_shortcut_dialog(parent: QWidget, actions: Mapping[str, QAction]) -> QDialog:
    sections = _collect_menu_shortcuts(actions) | {"Pointer": _POINTER_ROWS}
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keyboard shortcuts")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    grid = QGridLayout(dialog)
    grid.setContentsMargins(20, 14, 20, 14)
    grid.setHorizontalSpacing(22)
    for column_index, titles in enumerate(_SECTION_TITLES_BY_COLUMN):
        rows = [row for title in titles for row in [(title, ""), *sections[title]]]
        for row_index, (label, shortcut) in enumerate(rows):
            grid.addWidget(create_label(label, "" if shortcut else "heading"), row_index, 2 * column_index)
            grid.addWidget(create_label(shortcut, "quiet"), row_index, 2 * column_index + 1)
    return dialog


def _collect_menu_shortcuts(actions: Mapping[str, QAction]) -> dict[str, list[tuple[str, str]]]:
    """Return a (label, shortcut) row for each action that has a shortcut, keyed by menu title."""
    return {
        title.replace("&", ""): [
            (actions[item].text().rstrip("…"), shortcut)
            for item in items
            if isinstance(item, str) and (shortcut := format_shortcut(actions[item]))
        ]
        for title, items in MENU_ITEMS.items()
    }
