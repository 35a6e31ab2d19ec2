"""The menus and toolbars, which list actions by name."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from texterase_gui.gui.actions.choices import ENGINE_CHOICES, FINISH_CHOICES, KIND_LABELS, TOOL_CHOICES


class Placeholder(Enum):
    """A menu or toolbar item that is not an action."""

    SEPARATOR = auto()
    SPACER = auto()
    RECENT_FILES = auto()


class Submenu(NamedTuple):
    title: str
    action_names: list[str]


MENU_ITEMS: dict[str, list[str | Submenu | Placeholder]] = {
    "&File": [
        "open_files",
        "open_directory",
        Placeholder.RECENT_FILES,
        "open_sample",
        Placeholder.SEPARATOR,
        "export",
        "export_all",
        "save_back",
        Placeholder.SEPARATOR,
        "quit",
    ],
    "&Edit": [
        "undo",
        "redo",
        Placeholder.SEPARATOR,
        "copy_result",
        "paste_image",
        Placeholder.SEPARATOR,
        "copy_marks",
        "paste_marks",
        "select_next_mark",
        "delete_selection",
    ],
    "&Tools": [*TOOL_CHOICES, Placeholder.SEPARATOR, "decrease_size", "increase_size"],
    "E&rase": [
        "erase",
        "cancel",
        "retry_fill",
        "erase_all_text",
        Placeholder.SEPARATOR,
        Submenu("Engine", [*ENGINE_CHOICES]),
        Submenu("Finish", [*FINISH_CHOICES]),
    ],
    "&Shoot": [
        "accept_all",
        "next_suggestion",
        "accept_suggestion",
        "dismiss_suggestion",
        Placeholder.SEPARATOR,
        "previous_photo",
        "next_photo",
        Placeholder.SEPARATOR,
        "focus_search",
        Submenu("Look for", [*KIND_LABELS]),
    ],
    "&View": [
        "zoom_to_fit",
        "zoom_to_actual_size",
        "zoom_in",
        "zoom_out",
        "next_repair",
        Placeholder.SEPARATOR,
        "toggle_side_by_side",
        "toggle_wipe",
        "toggle_original",
        "toggle_overlay",
    ],
    "&Help": ["show_shortcuts"],
}
_TOP_TOOLBAR_ITEMS: list[str | Placeholder] = [
    "open_files",
    "open_directory",
    Placeholder.SEPARATOR,
    "undo",
    "redo",
    Placeholder.SPACER,
    "toggle_side_by_side",
    "toggle_wipe",
    "toggle_original",
    "toggle_overlay",
    Placeholder.SEPARATOR,
    "zoom_to_fit",
    "zoom_to_actual_size",
    Placeholder.SPACER,
    "export_all",
    "export",
]
_LABELED_TOOLBAR_ACTIONS = {"export_all", "export"}


def add_menus(
    window: QMainWindow, actions: Mapping[str, QAction], populate_recent_menu: Callable[[QMenu], None]
) -> None:
    for title, items in MENU_ITEMS.items():
        menu = window.menuBar().addMenu(title)
        for item in items:
            match item:
                case str():
                    menu.addAction(actions[item])
                case Submenu():
                    menu.addMenu(item.title).addActions([actions[name] for name in item.action_names])
                case Placeholder.SEPARATOR:
                    menu.addSeparator()
                case Placeholder.RECENT_FILES:
                    recent_menu = menu.addMenu("Open recent")
                    recent_menu.aboutToShow.connect(partial(populate_recent_menu, recent_menu))


def add_toolbars(window: QMainWindow, actions: Mapping[str, QAction]) -> None:
    for title, area, items in (
        ("Commands", Qt.ToolBarArea.TopToolBarArea, _TOP_TOOLBAR_ITEMS),
        ("Tools", Qt.ToolBarArea.LeftToolBarArea, TOOL_CHOICES),
    ):
        toolbar = QToolBar(title, movable=False, iconSize=QSize(20, 20))
        window.addToolBar(area, toolbar)
        for item in items:
            match item:
                case str():
                    _add_tool_button(toolbar, actions[item], show_label=item in _LABELED_TOOLBAR_ACTIONS)
                case Placeholder.SEPARATOR:
                    toolbar.addSeparator()
                case Placeholder.SPACER:
                    spacer = QWidget()
                    spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
                    toolbar.addWidget(spacer)
    window.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)


def _add_tool_button(toolbar: QToolBar, action: QAction, *, show_label: bool) -> None:
    toolbar.addAction(action)
    button = toolbar.widgetForAction(action)
    assert isinstance(button, QToolButton)
    button.setAccessibleName(action.text())
    if show_label:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
