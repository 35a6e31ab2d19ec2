"""The settings file. Its keys are derived from the field names of `Preferences`, so a rename must fail here."""

import json

import pytest
from PySide6.QtCore import QSettings

from texterase_gui.gui.common.preferences import Preferences

# Every value differs from its default, so a key that is ignored on load is detected.
STORED_VALUES = {
    "geometry": "AdnQyw==",
    "recent": ["/photos/a.jpg"],
    "tool": "band",
    "size": 50,
    "engine": "window",
    "finish": "solid",
    "kinds": ["email", "qr"],
}


@pytest.fixture
def settings(tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "texterase", "texterase")


def test_save_writes_stored_keys_and_defaults(settings):
    Preferences().save()
    assert settings.allKeys() == ["preferences"]
    assert json.loads(settings.value("preferences")) == {
        "geometry": "",
        "recent": [],
        "tool": "brush",
        "size": 36,
        "engine": "mtrnet",
        "finish": "private",
        "kinds": ["phone"],
    }


@pytest.mark.parametrize("tool", ["brush", "box", "polygon", "band", "subtract", "select", "word"])
def test_load_reads_every_stored_key(settings, tool):
    expected = STORED_VALUES | {"tool": tool}
    settings.setValue("preferences", json.dumps(expected))
    assert Preferences.load().model_dump() == expected


def test_load_resets_only_invalid_values(settings):
    settings.setValue("preferences", json.dumps(STORED_VALUES | {"size": 601, "finish": "detail"}))
    assert Preferences.load().model_dump() == STORED_VALUES | {"size": 36, "finish": "private"}
