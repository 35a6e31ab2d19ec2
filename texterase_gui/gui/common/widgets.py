"""Factories for the widgets that panels and dialogs share. `object_name` selects a rule in style.qss."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QPushButton, QSpinBox


def create_label(text: str = "", object_name: str = "", word_wrap: bool = False) -> QLabel:
    """Return a plain-text label, so that file names and recognized text are never parsed as markup."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=word_wrap)
    label.setObjectName(object_name)
    return label


def create_action_button(action: QAction, text: str, object_name: str = "") -> QPushButton:
    """Return a button that triggers `action` and is enabled whenever `action` is."""
    button = QPushButton(text)
    button.setObjectName(object_name)
    button.setToolTip(action.toolTip())
    button.setEnabled(action.isEnabled())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(action.trigger)
    action.enabledChanged.connect(button.setEnabled)
    return button


def create_spin_box(minimum: int, maximum: int, special_value_text: str, suffix: str = "") -> QSpinBox:
    """Return a spin box that displays `special_value_text` when its value is `minimum`."""
    spin_box = QSpinBox(minimum=minimum, maximum=maximum, suffix=suffix)
    spin_box.setSpecialValueText(special_value_text)
    spin_box.setKeyboardTracking(False)
    return spin_box
