"""Message boxes. They display file names and recognized text, so they use plain text only."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def show_message(parent: QWidget | None, headline: str, detail: str = "") -> QMessageBox:
    """Open a message box and return without blocking."""
    message_box = _create_message_box(parent, headline, detail)
    message_box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    message_box.open()
    return message_box


def ask_question(
    parent: QWidget, headline: str, detail: str, *answers: str, is_destructive: bool = False
) -> str | None:
    """Return the chosen item of `answers`, or None if the user cancels.

    The default button is `answers[0]`, or Cancel if `is_destructive`.
    """
    message_box = _create_message_box(parent, headline, detail)
    buttons = [message_box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    cancel_button = message_box.addButton(QMessageBox.StandardButton.Cancel)
    message_box.setDefaultButton(cancel_button if is_destructive else buttons[0])
    message_box.exec()
    message_box.deleteLater()
    clicked_button = message_box.clickedButton()
    return next((answer for answer, button in zip(answers, buttons, strict=True) if button == clicked_button), None)


def format_list(heading: str, items: list[str], max_items: int = 12) -> str:
    """Return `heading` and up to `max_items` indented lines, or "" if `items` is empty."""
    if not items:
        return ""
    overflow_lines = [f"and {len(items) - max_items} more"] if len(items) > max_items else []
    return "\n    ".join([f"{heading} ({len(items)}):", *items[:max_items], *overflow_lines])


def format_count(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _create_message_box(parent: QWidget | None, headline: str, detail: str) -> QMessageBox:
    # `informativeText` auto-detects markup regardless of `textFormat`, so `detail` is appended to the main text.
    message_box = QMessageBox(QMessageBox.Icon.NoIcon, "texterase", "", parent=parent)
    message_box.setTextFormat(Qt.TextFormat.PlainText)
    message_box.setText(f"{headline}\n\n{detail}".strip())
    return message_box
