"""Defines each action once: its label, shortcuts, handler and state predicates."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from texterase_gui.gui.actions.choices import ENGINE_CHOICES, FINISH_CHOICES, KIND_LABELS, TOOL_CHOICES, SettingsChoice
from texterase_gui.gui.actions.commands import EditorCommands
from texterase_gui.gui.actions.registry import ActionSpec, Callback, Predicate
from texterase_gui.gui.canvas.canvas import Canvas
from texterase_gui.gui.canvas.image_view import CompareMode
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.files.batch_export import export_all
from texterase_gui.gui.files.exporter import Exporter
from texterase_gui.gui.files.opener import Opener
from texterase_gui.gui.workers.erase_worker import EraseWorker

_BRUSH_SIZE_FACTOR = 1.15
_ZOOM_FACTOR = 1.5


@dataclass(frozen=True, kw_only=True)
class ActionContext:
    """The objects that actions operate on. Handlers that need a panel are callbacks, as panels import this package."""

    window: QWidget
    controller: EditorController
    canvas: Canvas
    commands: EditorCommands
    opener: Opener
    exporter: Exporter
    erase_worker: EraseWorker
    search_or_erase: Callback
    focus_search_field: Callback
    show_shortcut_dialog: Callback

    def is_photo_ready(self) -> bool:
        return self.controller.is_ready

    def require_photo(self, predicate: Predicate) -> Predicate:
        """Return a predicate that is false, without calling `predicate`, until the current photo is loaded."""
        return lambda: self.controller.is_ready and predicate()

    def finish_gesture_before(self, handler: Callback) -> Callback:
        """Return a handler that commits the mark being drawn, then calls `handler`."""

        def run_handler() -> None:
            self.canvas.finish_gesture()
            handler()

        return run_handler


def build_action_specs(context: ActionContext) -> dict[str, ActionSpec]:
    """Return the spec of every action, keyed by action name."""
    return {
        **_build_file_specs(context),
        **_build_edit_specs(context),
        **_build_tool_specs(context),
        **_build_erase_specs(context),
        **_build_review_specs(context),
        **_build_view_specs(context),
        "show_shortcuts": ActionSpec("Keyboard shortcuts", "F1 ?", context.show_shortcut_dialog),
    }


def _build_file_specs(context: ActionContext) -> dict[str, ActionSpec]:
    controller, opener, exporter = context.controller, context.opener, context.exporter
    return {
        "open_files": ActionSpec("Open…", "Ctrl+O", opener.choose_files, icon_name="open"),
        "open_directory": ActionSpec("Open folder…", "Ctrl+Shift+O", opener.choose_directory, icon_name="folder"),
        "open_sample": ActionSpec("Open the sample picture", "", opener.open_sample),
        "export": ActionSpec(
            "Export…",
            "Ctrl+E",
            context.finish_gesture_before(exporter.export_current),
            context.is_photo_ready,
            icon_name="export",
        ),
        "export_all": ActionSpec(
            "Export all…",
            "Ctrl+Shift+E",
            context.finish_gesture_before(partial(export_all, context.window, controller, exporter)),
            lambda: len(controller.collection.documents) > 1,
            icon_name="export_all",
        ),
        "save_back": ActionSpec(
            "Save back…",
            "Ctrl+S",
            context.finish_gesture_before(exporter.save_back),
            context.require_photo(lambda: exporter.can_save_back),
        ),
        "quit": ActionSpec("Quit", "Ctrl+Q", context.window.close),
    }


def _build_edit_specs(context: ActionContext) -> dict[str, ActionSpec]:
    controller, commands = context.controller, context.commands
    can_undo = context.require_photo(lambda: controller.document.can_undo or context.canvas.tool.draft)
    can_redo = context.require_photo(lambda: controller.document.can_redo)
    has_marks = context.require_photo(lambda: controller.document.state.marks)
    has_copied_marks = context.require_photo(lambda: commands.copied_marks)
    return {
        "undo": ActionSpec("Undo", "Ctrl+Z", partial(commands.step_history, -1), can_undo, icon_name="undo"),
        "redo": ActionSpec(
            "Redo", "Ctrl+Shift+Z Ctrl+Y", partial(commands.step_history, 1), can_redo, icon_name="redo"
        ),
        "copy_result": ActionSpec(
            "Copy the result",
            "Ctrl+C",
            context.finish_gesture_before(context.exporter.copy_to_clipboard),
            context.is_photo_ready,
        ),
        "paste_image": ActionSpec("Paste a picture", "Ctrl+V", context.opener.paste_from_clipboard),
        "copy_marks": ActionSpec("Copy marks", "Ctrl+Shift+C", commands.copy_marks, has_marks),
        "paste_marks": ActionSpec("Paste marks", "Ctrl+Shift+V", commands.paste_marks, has_copied_marks),
        "select_next_mark": ActionSpec(
            "Select the next mark", "N", context.finish_gesture_before(commands.select_next_mark), has_marks
        ),
        "delete_selection": ActionSpec(
            "Delete the point or mark", "Del Backspace", commands.delete_selection, context.is_photo_ready
        ),
    }


def _build_tool_specs(context: ActionContext) -> dict[str, ActionSpec]:
    canvas = context.canvas

    def is_active_tool(name: str) -> bool:
        return canvas.tool_name == name

    return {
        name: ActionSpec(
            choice.label,
            choice.shortcut,
            partial(canvas.set_tool, name),
            is_checked=partial(is_active_tool, name),
            icon_name=name,
        )
        for name, choice in TOOL_CHOICES.items()
    } | {
        "decrease_size": ActionSpec("Smaller", "[", partial(canvas.resize_brush, 1 / _BRUSH_SIZE_FACTOR)),
        "increase_size": ActionSpec("Larger", "]", partial(canvas.resize_brush, _BRUSH_SIZE_FACTOR)),
    }


def _build_erase_specs(context: ActionContext) -> dict[str, ActionSpec]:
    controller, commands = context.controller, context.commands
    has_repairs = context.require_photo(lambda: controller.document.tasks)

    def is_active_choice(choice: SettingsChoice) -> bool:
        summary = controller.settings_summary
        return all(summary.get_active_values(field) == {value} for field, value in choice.field_values.items())

    return {
        "erase": ActionSpec("Erase", "Return Enter", context.search_or_erase, context.is_photo_ready),
        "cancel": ActionSpec("Cancel", "Esc", commands.cancel_operation),
        "retry_fill": ActionSpec("Try another fill", "T", commands.retry_fill, has_repairs),
        "erase_all_text": ActionSpec(
            "Erase all text",
            "Ctrl+Return",
            context.finish_gesture_before(context.erase_worker.erase_all_text),
            context.is_photo_ready,
            tooltip="Find all text with the Sliding window engine, and erase it",
        ),
    } | {
        name: ActionSpec(
            choice.label,
            "",
            partial(controller.update_erase_settings, **choice.field_values),
            is_checked=partial(is_active_choice, choice),
        )
        for name, choice in (ENGINE_CHOICES | FINISH_CHOICES).items()
    }


def _build_review_specs(context: ActionContext) -> dict[str, ActionSpec]:
    controller, commands = context.controller, context.commands
    has_suggestions = context.require_photo(lambda: controller.document.suggestions)

    def is_kind_enabled(kind: str) -> bool:
        return kind in controller.collection.kinds

    return {
        "accept_all": ActionSpec(
            "Accept all, erase and go on",
            "A",
            commands.accept_all_and_advance,
            lambda: controller.current_document and (controller.is_ready or controller.current_document.error),
        ),
        "next_suggestion": ActionSpec("Next suggestion", "S", commands.highlight_next_suggestion, has_suggestions),
        "accept_suggestion": ActionSpec(
            "Accept the suggestion", "Shift+A", partial(commands.resolve_suggestion, accept=True), has_suggestions
        ),
        "dismiss_suggestion": ActionSpec(
            "Dismiss the suggestion", "X", partial(commands.resolve_suggestion, accept=False), has_suggestions
        ),
        "previous_photo": ActionSpec(
            "Previous photo",
            "Left",
            lambda: commands.show_photo(controller.current_index - 1),
            lambda: controller.current_index > 0,
        ),
        "next_photo": ActionSpec(
            "Next photo",
            "Right",
            lambda: commands.show_photo(controller.current_index + 1),
            lambda: controller.current_index + 1 < len(controller.collection.documents),
        ),
        "focus_search": ActionSpec(
            "Mark words in every photo", "Ctrl+F", context.focus_search_field, context.is_photo_ready
        ),
    } | {
        kind: ActionSpec(
            label, "", partial(commands.toggle_detection_kind, kind), is_checked=partial(is_kind_enabled, kind)
        )
        for kind, label in KIND_LABELS.items()
    }


def _build_view_specs(context: ActionContext) -> dict[str, ActionSpec]:
    canvas, is_photo_ready = context.canvas, context.is_photo_ready
    has_repairs = context.require_photo(lambda: context.controller.document.tasks)

    def build_compare_spec(label: str, shortcut: str, mode: CompareMode) -> ActionSpec:
        return ActionSpec(
            label,
            shortcut,
            lambda: canvas.set_compare_mode(CompareMode.OFF if canvas.compare_mode is mode else mode),
            is_photo_ready,
            is_checked=lambda: canvas.compare_mode is mode,
            icon_name=mode.value,
        )

    return {
        "zoom_to_fit": ActionSpec("Fit", "Ctrl+0", canvas.zoom_to_fit, is_photo_ready, icon_name="fit"),
        "zoom_to_actual_size": ActionSpec(
            "100%", "Ctrl+1", partial(canvas.set_zoom, 1), is_photo_ready, icon_name="actual"
        ),
        "zoom_in": ActionSpec(
            "Zoom in", "Ctrl++ Ctrl+=", lambda: canvas.set_zoom(canvas.viewport.zoom * _ZOOM_FACTOR), is_photo_ready
        ),
        "zoom_out": ActionSpec(
            "Zoom out", "Ctrl+-", lambda: canvas.set_zoom(canvas.viewport.zoom / _ZOOM_FACTOR), is_photo_ready
        ),
        "next_repair": ActionSpec("Next repair at 100%", "R", context.commands.show_next_repair, has_repairs),
        "toggle_side_by_side": build_compare_spec("Side by side", "Y", CompareMode.SIDE_BY_SIDE),
        "toggle_wipe": build_compare_spec("Wipe", "Shift+Y", CompareMode.WIPE),
        "toggle_original": build_compare_spec("Original", "\\", CompareMode.ORIGINAL),
        "toggle_overlay": ActionSpec(
            "Show marks",
            "O",
            lambda: canvas.set_overlay_visible(not canvas.is_overlay_visible),
            is_photo_ready,
            is_checked=lambda: canvas.is_overlay_visible,
            icon_name="overlay",
        ),
    }
