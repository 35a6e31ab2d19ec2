"""Creates a QAction for each `ActionSpec`, and updates its enabled and checked state."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import override

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from texterase_gui.gui.common import theme

type Callback = Callable[[], object]
type Predicate = Callable[[], object]  # only the truth value of the result is used


@dataclass(frozen=True)
class ActionSpec:
    label: str
    shortcuts: str  # space-separated key sequences; menus and tooltips show the first
    handler: Callback
    is_enabled: Predicate = lambda: True
    is_checked: Callable[[], bool] | None = None  # None for an action that is not checkable
    icon_name: str = ""
    tooltip: str = ""  # defaults to `label`


class ActionRegistry(Mapping[str, QAction]):
    """Maps each action name to its QAction. The shortcuts are active throughout `window`."""

    def __init__(
        self, window: QWidget, specs: Mapping[str, ActionSpec], before_handler: Callback, after_handler: Callback
    ) -> None:
        """`before_handler` and `after_handler` are called around the handler of every triggered action."""
        self._specs = specs
        self._actions = {
            name: _create_action(window, spec, before_handler, after_handler) for name, spec in specs.items()
        }

    @override
    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    @override
    def __iter__(self) -> Iterator[str]:
        return iter(self._actions)

    @override
    def __len__(self) -> int:
        return len(self._actions)

    def update_states(self) -> None:
        """Evaluate `is_enabled` and `is_checked` of every spec, and apply the results to its action."""
        for name, spec in self._specs.items():
            self._actions[name].setEnabled(bool(spec.is_enabled()))
            if spec.is_checked:
                self._actions[name].setChecked(spec.is_checked())


def format_shortcut(action: QAction) -> str:
    """Return the primary shortcut of `action` in the platform's notation, or "" if it has none."""
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def _create_action(window: QWidget, spec: ActionSpec, before_handler: Callback, after_handler: Callback) -> QAction:
    def run_handler() -> None:
        before_handler()
        spec.handler()
        after_handler()

    action = QAction(spec.label, window, checkable=spec.is_checked is not None)
    action.setShortcuts([QKeySequence(sequence) for sequence in spec.shortcuts.split()])
    shortcut = format_shortcut(action)
    tooltip = spec.tooltip or spec.label
    action.setToolTip(f"{tooltip.rstrip('…')} ({shortcut})" if shortcut else tooltip)
    if spec.icon_name:
        action.setIcon(theme.load_icon(spec.icon_name))
        action.setIconVisibleInMenu(False)
    action.triggered.connect(run_handler)
    window.addAction(action)
    return action
