"""The side panel's descriptions of a `SettingsSummary`."""

from collections.abc import Iterable
from typing import NamedTuple

from texterase_gui.documents.settings_summary import SettingsSummary
from texterase_gui.gui.actions.choices import ENGINE_CHOICES
from texterase_gui.marks.erase_settings import EraseSettings

_FINISH_DESCRIPTIONS = {
    "private": "For secrets: removes everything the size of a letter.",
    "detail": "Not for secrets: the text can be recovered. Keeps the background between strokes.",
    "solid": "One opaque colour, taken from round the mark.",
}


class Description(NamedTuple):
    text: str
    is_warning: bool  # it describes marks with the `detail` finish


def describe_active_finish(summary: SettingsSummary) -> Description:
    finishes = summary.get_active_values("finish")
    if len(finishes) == 1:
        return Description(_FINISH_DESCRIPTIONS[min(finishes)], "detail" in finishes)
    text = f"Mixed: {' and '.join(sorted(map(str.capitalize, finishes)))}."
    if "detail" in finishes:
        return Description(f"{text} Detail is not for secrets: the text can be recovered.", True)
    return Description(text, False)


def describe_other_scopes(summary: SettingsSummary) -> Description:
    """Return one line for each scope whose settings differ from those that the controls display."""
    active_labels = _format_field_values(summary.settings_by_scope[summary.active_scope])
    lines, is_warning = [], False
    for scope, settings in summary.settings_by_scope.items():
        labels = _format_field_values(settings)
        if differences := [label for field, label in labels.items() if label != active_labels[field]]:
            lines.append(f"{scope}: {', '.join(differences)}")
            is_warning |= labels["finish"] != active_labels["finish"] and any(
                item.finish == "detail" for item in settings
            )
    return Description("\n".join(lines), is_warning)


def _format_field_values(settings: frozenset[EraseSettings]) -> dict[str, str]:
    def join_unique(labels: Iterable[str]) -> str:
        return " and ".join(sorted(set(labels)))

    growths = {item.growth for item in settings}
    growth_label = "automatic" if growths == {None} else f"{min(filter(None, growths), default=0)} px"
    return {
        "finish": join_unique(item.finish.capitalize() for item in settings),
        "engine": join_unique(
            ENGINE_CHOICES["whole_image" if item.whole_image else item.engine].label for item in settings
        ),
        "growth": f"{'mixed' if len(growths) > 1 else growth_label} growth",
    }
