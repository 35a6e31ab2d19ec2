"""The page that replaces the canvas when no photo is open, or when the current photo failed to load."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from texterase_gui.documents.document import Document
from texterase_gui.gui.common import theme
from texterase_gui.gui.common.widgets import create_action_button, create_label


class WelcomePage(QWidget):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("welcome")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.title_label = create_label(object_name="title")
        self.detail_label = create_label(object_name="quiet", word_wrap=True)
        logo_label = QLabel()
        logo_label.setPixmap(theme.load_icon("texterase").pixmap(72, 72))
        button_row = QHBoxLayout()
        button_row.addStretch()
        button_row.addWidget(create_action_button(actions["open_files"], "Open photos…", "primary"))
        button_row.addWidget(create_action_button(actions["open_directory"], "Open a folder…"))
        button_row.addWidget(create_action_button(actions["open_sample"], "Try the sample"))
        button_row.addStretch()
        layout = QVBoxLayout(self)
        layout.setSpacing(14)
        layout.addStretch()
        for label in logo_label, self.title_label, self.detail_label:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addLayout(button_row)
        layout.addStretch()

    def update_labels(self, failed_document: Document | None) -> None:
        """Show the error of `failed_document`, or the usage instructions if it is None."""
        if failed_document:
            self.title_label.setText("This photo could not be opened")
            self.detail_label.setText(str(failed_document.error))
        else:
            self.title_label.setText("Drop photos or a folder here")
            self.detail_label.setText(
                "Mark the text, press Enter to erase it, and export. Your photos stay on this computer."
            )
