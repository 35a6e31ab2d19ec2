import pytest
from PySide6.QtCore import QSettings

from ..scenes import save_sign_photo
from .editor import EMPTY_SCAN, EditorDriver


@pytest.fixture
def launch_editor(qtbot, qapp, isolated_home, monkeypatch):
    """Return a function that opens an editor. Unless `enable_scan` is set, scans are stubbed to return `stub_scan`."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(isolated_home))
    editors = []

    def create_editor(*paths, enable_scan=False, stub_scan=EMPTY_SCAN):
        editors.append(EditorDriver(qapp, monkeypatch, isolated_home / "marks", paths, enable_scan, stub_scan))
        return editors[-1]

    yield create_editor
    for editor in editors:
        editor.dispose()


@pytest.fixture
def editor(launch_editor, tmp_path):
    """An editor with one sign photo, `tmp_path / "a.png"`."""
    save_sign_photo(tmp_path / "a.png")
    return launch_editor(tmp_path / "a.png")


@pytest.fixture
def photo_directory(tmp_path):
    """A directory with 1.png, 2.png and 3.png, which show 555-0141, 555-0142 and 555-0143."""
    directory = tmp_path / "photos"
    directory.mkdir()
    for number in 1, 2, 3:
        save_sign_photo(directory / f"{number}.png", f"555-014{number}")
    return directory
