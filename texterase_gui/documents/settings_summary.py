"""The erase settings in effect for each set of marks, which the side panel and the menus display."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from texterase_gui.documents.document import Document
from texterase_gui.marks.erase_settings import EraseSettings
from texterase_gui.marks.mark import Mark


class SettingsScope(StrEnum):
    SELECTED = "Selected mark"
    PENDING = "Marks to erase"
    NEW = "New marks"
    SUGGESTIONS = "Suggestions"
    ERASED = "Erased marks"


class SettingsSummary(NamedTuple):
    active_scope: SettingsScope  # the scope that the controls display and edit
    settings_by_scope: Mapping[SettingsScope, frozenset[EraseSettings]]  # without the empty scopes

    def get_active_values(self, field: str) -> set[Any]:
        """Return the values of the `EraseSettings` attribute `field` in `active_scope`. Several mean "mixed"."""
        return {getattr(settings, field) for settings in self.settings_by_scope[self.active_scope]}


def summarize_settings(
    document: Document | None,
    selected_mark: Mark | None,
    new_settings: EraseSettings,
    suggestion_settings: EraseSettings,
) -> SettingsSummary:
    """The active scope is the selected mark, else the pending marks, else new marks."""
    all_scopes = {
        SettingsScope.SELECTED: _collect_settings([selected_mark] if selected_mark else []),
        SettingsScope.PENDING: _collect_settings(document.state.pending_marks if document else []),
        SettingsScope.NEW: frozenset({new_settings}),
        SettingsScope.SUGGESTIONS: frozenset([suggestion_settings] if document and document.suggestions else []),
        SettingsScope.ERASED: _collect_settings(document.state.erased_marks if document else []),
    }
    settings_by_scope = {scope: settings for scope, settings in all_scopes.items() if settings}
    return SettingsSummary(next(iter(settings_by_scope)), settings_by_scope)


def _collect_settings(marks: Iterable[Mark]) -> frozenset[EraseSettings]:
    """A subtracting mark erases nothing, so its settings are excluded."""
    return frozenset(mark.settings for mark in marks if not mark.subtract)
