"""The side panel, with the erase settings and the list of suggestions."""

from collections.abc import Mapping

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from texterase_gui.constants import MAX_GROWTH
from texterase_gui.detection.ocr.results import Suggestion
from texterase_gui.gui.actions.choices import ENGINE_CHOICES, FINISH_CHOICES, KIND_LABELS, SettingsChoice
from texterase_gui.gui.canvas.canvas import MAX_BRUSH_SIZE, MIN_BRUSH_SIZE, Canvas
from texterase_gui.gui.common import theme
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.dialogs import format_count
from texterase_gui.gui.common.widgets import create_action_button, create_label, create_spin_box
from texterase_gui.gui.panels.settings_text import Description, describe_active_finish, describe_other_scopes

_AUTOMATIC_GROWTH = -1  # the spin box value for `growth=None`
_MIXED_GROWTH = -2  # in the spin box range only while the marks have different growths
_MAX_SUGGESTION_TEXT_LENGTH = 200


class Inspector(QWidget):
    def __init__(self, controller: EditorController, canvas: Canvas, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._controller = controller
        self._canvas = canvas
        self._actions = actions
        self._listed_suggestions: list[Suggestion] = []
        self.setObjectName("inspector")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setFixedWidth(284)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 12, 14, 12)
        self._add_settings_section(layout)
        layout.addSpacing(12)
        self._add_suggestions_section(layout)
        for signal in (
            controller.document_changed,
            controller.current_changed,
            controller.selection_changed,
            canvas.tool_changed,
        ):
            signal.connect(self._update_widgets)
        self._update_widgets()

    def _add_settings_section(self, layout: QVBoxLayout) -> None:
        self.heading_label = create_label(object_name="heading")
        self.finish_label = create_label(object_name="quiet", word_wrap=True)
        self.other_scopes_label = create_label(object_name="quiet", word_wrap=True)
        self.engine_combo_box = self._create_combo_box(ENGINE_CHOICES)
        self.finish_combo_box = self._create_combo_box(FINISH_CHOICES)
        self.growth_spin_box = create_spin_box(_AUTOMATIC_GROWTH, MAX_GROWTH, "Automatic", " px")
        self.growth_spin_box.setToolTip(
            "How far beyond a mark pixels may change. Under 8 px (17 for coloured text), a JPEG may keep traces."
        )
        self.growth_spin_box.valueChanged.connect(self._set_growth)
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setRange(MIN_BRUSH_SIZE, MAX_BRUSH_SIZE // 2)
        self.size_slider.setToolTip("Size of the brush and width of the band ([ and ])")
        self.size_slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.size_slider.valueChanged.connect(self._canvas.set_brush_size)
        form = QFormLayout()
        for label, field in (
            ("Engine", self.engine_combo_box),
            ("Finish", self.finish_combo_box),
            ("Growth", self.growth_spin_box),
            ("Size", self.size_slider),
        ):
            field.setAccessibleName(label)
            form.addRow(label, field)
        # The reserved heights keep the buttons from moving under the pointer when the text changes.
        line_height = self.finish_label.fontMetrics().lineSpacing()
        self.finish_label.setFixedHeight(3 * line_height)
        self.other_scopes_label.setMinimumHeight(2 * line_height)
        layout.addWidget(self.heading_label)
        layout.addLayout(form)
        for description_label in self.finish_label, self.other_scopes_label:
            description_label.setAlignment(Qt.AlignmentFlag.AlignTop)
            layout.addWidget(description_label)
        layout.addWidget(create_action_button(self._actions["erase"], "Erase", "primary"))
        layout.addLayout(
            self._create_button_row({"retry_fill": "Try another fill", "erase_all_text": "Erase all text"})
        )

    def _add_suggestions_section(self, layout: QVBoxLayout) -> None:
        self.summary_label = create_label(object_name="quiet", word_wrap=True)
        self.search_field = QLineEdit(placeholderText="Mark these words in every photo", clearButtonEnabled=True)
        self.search_field.setAccessibleName("Words to mark in every photo")
        self.suggestion_list = QListWidget()
        self.suggestion_list.setAccessibleName("Suggestions")
        self.suggestion_list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.suggestion_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.suggestion_list.clicked.connect(self._highlight_suggestion)
        self.suggestion_list.doubleClicked.connect(self._actions["accept_suggestion"].trigger)
        layout.addWidget(create_label("Suggestions", "heading"))
        layout.addWidget(self.summary_label)
        layout.addWidget(self.suggestion_list, 1)
        layout.addLayout(self._create_button_row({"accept_suggestion": "Accept", "dismiss_suggestion": "Dismiss"}))
        layout.addWidget(create_action_button(self._actions["accept_all"], "Accept all, erase and go on"))
        layout.addWidget(self.search_field)

    def _create_combo_box(self, choices: Mapping[str, SettingsChoice]) -> QComboBox:
        """Return a combo box whose item data is the name of the action that the item triggers."""
        combo_box = QComboBox(placeholderText="Mixed")
        for action_name, choice in choices.items():
            combo_box.addItem(choice.label, action_name)
        combo_box.activated.connect(lambda _: self._trigger_action(combo_box.currentData()))
        return combo_box

    def _create_button_row(self, labels_by_action_name: Mapping[str, str]) -> QHBoxLayout:
        row = QHBoxLayout()
        for action_name, label in labels_by_action_name.items():
            row.addWidget(create_action_button(self._actions[action_name], label))
        return row

    def _update_widgets(self) -> None:
        self._update_settings_section()
        self._update_suggestions_section()

    def _update_settings_section(self) -> None:
        summary = self._controller.settings_summary
        self.heading_label.setText(summary.active_scope)
        _show_description(self.finish_label, describe_active_finish(summary))
        _show_description(self.other_scopes_label, describe_other_scopes(summary))
        for combo_box, choices in (self.engine_combo_box, ENGINE_CHOICES), (self.finish_combo_box, FINISH_CHOICES):
            checked_name = next((name for name in choices if self._actions[name].isChecked()), None)
            combo_box.setCurrentIndex(combo_box.findData(checked_name))
        self._update_growth_spin_box(summary.get_active_values("growth"))
        with QSignalBlocker(self.size_slider):
            self.size_slider.setValue(self._canvas.brush_size)

    def _update_growth_spin_box(self, growths: set[int | None]) -> None:
        spin_box, is_mixed = self.growth_spin_box, len(growths) > 1
        growth = _MIXED_GROWTH if is_mixed else next(iter(growths))
        value = _AUTOMATIC_GROWTH if growth is None else growth
        minimum = _MIXED_GROWTH if is_mixed else _AUTOMATIC_GROWTH
        if (spin_box.value(), spin_box.minimum()) != (value, minimum):  # an update discards uncommitted input
            with QSignalBlocker(spin_box):
                spin_box.setMinimum(minimum)
                spin_box.setSpecialValueText("Mixed" if is_mixed else "Automatic")
                spin_box.setValue(value)

    def _update_suggestions_section(self) -> None:
        document, highlighted = self._controller.current_document, self._controller.highlighted_suggestion
        suggestions = document.suggestions if document else []
        if suggestions != self._listed_suggestions:
            self._listed_suggestions = suggestions
            self.suggestion_list.clear()
            self.suggestion_list.addItems([_format_suggestion(suggestion) for suggestion in suggestions])
        self.suggestion_list.setCurrentRow(suggestions.index(highlighted) if highlighted in suggestions else -1)
        self.summary_label.setText(self._format_summary())

    def _format_summary(self) -> str:
        document, suggestion_count = self._controller.current_document, len(self._listed_suggestions)
        if document is None:
            return "Phone numbers that are found appear here."
        if document.error:
            return "This photo could not be scanned."
        if not document.is_scanned:
            return f"{suggestion_count} so far. Still scanning…" if suggestion_count else "Scanning…"
        if suggestion_count:
            summary = f"{format_count(suggestion_count, 'suggestion')} to review."
        else:
            summary = "None left." if document.all_suggestions else "Nothing was found."
        return f"{summary} Text can be missed, so look the photo over."

    def _set_growth(self, value: int) -> None:
        if value != _MIXED_GROWTH:
            self._controller.update_erase_settings(growth=None if value == _AUTOMATIC_GROWTH else value)

    def _highlight_suggestion(self, index: QModelIndex) -> None:
        self._canvas.highlight_suggestion(self._listed_suggestions[index.row()])

    def _trigger_action(self, action_name: str) -> None:
        self._actions[action_name].trigger()
        self._canvas.setFocus()


def _show_description(label: QLabel, description: Description) -> None:
    label.setText(description.text)
    label.setStyleSheet(f"color: {theme.SUGGESTION_COLOR.name()}" if description.is_warning else "")


def _format_suggestion(suggestion: Suggestion) -> str:
    text = " ".join(suggestion.text.split())[:_MAX_SUGGESTION_TEXT_LENGTH]
    kind_label = KIND_LABELS.get(suggestion.mark.label, "Search match")
    return f"{kind_label}:  {text}" if text else kind_label
