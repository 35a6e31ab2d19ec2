"""The dialog for the destination and options of an export."""

import os
from pathlib import Path
from typing import override

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from texterase_gui.constants import EXPORT_FORMAT_SUFFIXES, READABLE_SUFFIXES
from texterase_gui.errors import TexteraseError
from texterase_gui.exporting.writer import is_source_file
from texterase_gui.gui.common.dialogs import ask_question
from texterase_gui.gui.common.widgets import create_label, create_spin_box
from texterase_gui.photo.formats import POSTING_PRESET, ExportOptions, get_format_from_suffix
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.writing import choose_default_format, resolve_export_format

_FORMAT_LABELS = {
    None: "Same as the original",
    "jpeg": "JPEG",
    "png": "PNG",
    "tiff": "TIFF",
    "webp": "WebP",
    "avif": "AVIF",
}
_METADATA_LABELS = {"share": "Share: date, camera, artist", "archive": "Archive: also GPS and captions", "none": "None"}


class ExportDialog(QDialog):
    """`destination` is a file for `photo` or, if `photo` is None, the output directory for all documents.

    An empty `warning` or `checkbox_text` omits that row.
    """

    def __init__(
        self, parent: QWidget, photo: Photo | None, destination: Path, warning: str, checkbox_text: str
    ) -> None:
        super().__init__(parent)
        self._photo = photo
        self._base_directory = destination.parent  # for relative paths
        self.setWindowTitle("Export" if photo else "Export all")
        self.setMinimumWidth(540)
        self.destination_edit = QLineEdit(str(destination))
        self.destination_edit.setAccessibleName("File" if photo else "Folder")
        self.preset_combo, self.format_combo, self.metadata_combo = QComboBox(), QComboBox(), QComboBox()
        self.preset_combo.addItems(["Like the original", "For posting"])
        for combo, labels in (self.format_combo, _FORMAT_LABELS), (self.metadata_combo, _METADATA_LABELS):
            for value, label in labels.items():
                combo.addItem(label, value)
        self.quality_spin_box = create_spin_box(0, 100, "As the original")
        self.longest_side_spin_box = create_spin_box(0, 100_000, "Full size", " px")
        self.longest_side_spin_box.setSingleStep(256)
        self.srgb_checkbox = QCheckBox("Convert to sRGB")
        self.erase_suggestions_checkbox = QCheckBox(checkbox_text)
        self.removed_items_label = create_label(object_name="quiet", word_wrap=True)
        self._error_label = create_label(object_name="warning", word_wrap=True)
        self._build_layout(warning)
        self.preset_combo.currentIndexChanged.connect(self._apply_preset)
        self.format_combo.currentIndexChanged.connect(self._apply_selected_format)
        self.destination_edit.textEdited.connect(self._select_format_from_suffix)
        self.metadata_combo.currentIndexChanged.connect(self._update_removed_items)
        self._update_removed_items()

    @property
    def destination(self) -> Path:
        text = self.destination_edit.text().strip().strip('"')
        return self._base_directory / os.path.expanduser(text)  # noqa: PTH111

    @property
    def options(self) -> ExportOptions:
        return ExportOptions(
            format=self.format_combo.currentData(),
            quality=self.quality_spin_box.value() or None,
            longest_side=self.longest_side_spin_box.value() or None,
            srgb=self.srgb_checkbox.isChecked(),
            metadata=self.metadata_combo.currentData(),
        )

    @override
    def accept(self) -> None:
        for spin_box in self.quality_spin_box, self.longest_side_spin_box:
            spin_box.interpretText()
        if not self.destination_edit.text().strip():
            self._error_label.setText("The destination is empty. Enter a path to export to.")
        elif self._photo is None or self._confirm_output_file(self._photo):
            super().accept()

    def _confirm_output_file(self, photo: Photo) -> bool:
        """Append a missing suffix to `destination`, and return whether `photo` may be written there."""
        if self.destination.suffix.lower() not in READABLE_SUFFIXES:
            self.destination_edit.setText(str(self.destination) + self._get_selected_suffix(photo))
        try:
            resolve_export_format(self.destination, self.options)
        except TexteraseError as error:
            self._error_label.setText(str(error))
            return False
        if not os.path.exists(self.destination):  # noqa: PTH110
            return True
        if is_source_file(self.destination, photo):
            self._error_label.setText("That is the original. Choose another name, or use File > Save back.")
            return False
        return ask_question(self, f"{self.destination.name} already exists.", "", "Replace") is not None

    def _build_layout(self, warning: str) -> None:
        browse_button = QPushButton("Choose…", autoDefault=False)
        browse_button.clicked.connect(self._choose_destination)
        destination_row = QHBoxLayout()
        destination_row.addWidget(self.destination_edit)
        destination_row.addWidget(browse_button)
        form = QFormLayout(self)
        form.addRow(self.destination_edit.accessibleName(), destination_row)
        fields = {
            "Preset": self.preset_combo,
            "Format": self.format_combo,
            "Quality": self.quality_spin_box,
            "Longest side": self.longest_side_spin_box,
            "Metadata": self.metadata_combo,
        }
        for label, field in fields.items():
            field.setAccessibleName(label)
            form.addRow(label, field)
        form.addRow("", self.srgb_checkbox)
        form.addRow(self.removed_items_label)
        if warning:
            form.addRow(create_label(warning, "warning", word_wrap=True))
        if self.erase_suggestions_checkbox.text():
            form.addRow(self.erase_suggestions_checkbox)
        form.addRow(self._error_label)
        button_box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        export_button = button_box.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        export_button.setObjectName("primary")
        button_box.accepted.connect(self.accept)
        button_box.rejected.connect(self.reject)
        form.addRow(button_box)
        export_button.setDefault(True)

    def _apply_preset(self, preset_index: int) -> None:
        options = POSTING_PRESET if preset_index else ExportOptions()
        self.format_combo.setCurrentIndex(list(_FORMAT_LABELS).index(options.format))
        self.metadata_combo.setCurrentIndex(list(_METADATA_LABELS).index(options.metadata))
        self.quality_spin_box.setValue(options.quality or 0)
        self.longest_side_spin_box.setValue(options.longest_side or 0)
        self.srgb_checkbox.setChecked(options.srgb)

    def _get_selected_suffix(self, photo: Photo) -> str:
        return EXPORT_FORMAT_SUFFIXES[self.format_combo.currentData() or choose_default_format(photo)][0]

    def _apply_selected_format(self) -> None:
        """Make the destination's suffix match the selected format, and disable the quality for lossless formats."""
        if self._photo and (suffix_format := get_format_from_suffix(self.destination)):
            suffix = self._get_selected_suffix(self._photo)
            if suffix not in EXPORT_FORMAT_SUFFIXES[suffix_format]:
                self.destination_edit.setText(str(self.destination.with_suffix(suffix)))
        self.quality_spin_box.setEnabled(self.format_combo.currentData() not in {"png", "tiff"})

    def _select_format_from_suffix(self) -> None:
        if self._photo and (suffix_format := get_format_from_suffix(self.destination)):
            self.format_combo.setCurrentIndex(list(_FORMAT_LABELS).index(suffix_format))

    def _update_removed_items(self) -> None:
        photo, metadata_level = self._photo, self.metadata_combo.currentData()
        if photo is None:
            text = "Thumbnails, previews, maker notes, gain and depth maps, video and layers are always removed."
        elif removed_items := [*photo.metadata.list_dropped_items(metadata_level), *photo.dropped_content]:
            text = f"Removed from this file: {', '.join(removed_items)}."
        else:
            text = "This file holds nothing else to remove."
        self.removed_items_label.setText(text)

    def _choose_destination(self) -> None:
        initial_path = str(self.destination)
        if self._photo:
            options = QFileDialog.Option.DontConfirmOverwrite  # `accept` asks
            chosen_path, _ = QFileDialog.getSaveFileName(self, "Export", initial_path, options=options)
        else:
            chosen_path = QFileDialog.getExistingDirectory(self, "Export all", initial_path)
        if chosen_path:
            self.destination_edit.setText(chosen_path)
            self._select_format_from_suffix()
