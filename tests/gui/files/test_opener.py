import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMenu

from ...scenes import compute_max_abs_error, read_rgb_pixels, save_sign_photo
from ..editor import LEFT_BUTTON, NO_MODIFIER


def test_opener_opens_from_dialog_drop_clipboard_and_recent_menu(launch_editor, tmp_path, monkeypatch):
    dialog_path, drop_path = tmp_path / "dialog.png", tmp_path / "drop.png"
    for path in dialog_path, drop_path:
        save_sign_photo(path)
    editor = launch_editor()
    assert editor.window.welcome_page.isVisible()

    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(dialog_path)], ""))
    editor.press_keys("Ctrl+O")
    assert str(editor.controller.document) == "dialog.png"

    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(drop_path)])
    editor.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime_data, LEFT_BUTTON, NO_MODIFIER))
    assert str(editor.controller.document) == "drop.png"

    QGuiApplication.clipboard().setImage(QImage(str(drop_path)))
    editor.press_keys("Ctrl+V")
    editor.wait_until_idle()
    assert editor.controller.document.path is None
    assert compute_max_abs_error(editor.preview, read_rgb_pixels(drop_path)) == 0

    recent_menu = QMenu()
    editor.window.opener.populate_recent_menu(recent_menu)
    recent_menu.actions()[1].trigger()
    editor.wait_until_idle()
    assert str(editor.controller.document) == "dialog.png"
    assert editor.canvas.isVisible()


@pytest.mark.parametrize("clipboard_content", ["image", "file"])
@pytest.mark.parametrize("is_directory_open", [True, False])
def test_paste_requires_confirmation_to_close_directory_or_edited_photo(
    launch_editor, photo_directory, clipboard_content, is_directory_open
):
    editor = launch_editor(photo_directory if is_directory_open else photo_directory / "1.png")
    if not is_directory_open:
        editor.drag((10, 10), (60, 30))
    documents, pasted_path = editor.controller.collection.documents, photo_directory / "2.png"
    mime_data = QMimeData()
    if clipboard_content == "image":
        mime_data.setImageData(QImage(str(pasted_path)))
    else:
        mime_data.setUrls([QUrl.fromLocalFile(pasted_path)])
    QGuiApplication.clipboard().setMimeData(mime_data)
    try:
        editor.queue_dialog_responses(lambda dialog: QTest.keyClick(dialog, Qt.Key.Key_Return))
        editor.press_keys("Ctrl+V")
        assert editor.controller.collection.documents == documents
        editor.queue_dialog_responses("Close and open")
        editor.press_keys("Ctrl+V")
        assert editor.controller.document not in documents
    finally:
        QGuiApplication.clipboard().clear()  # the clipboard must not own `mime_data` at interpreter exit


def test_open_directory_names_skipped_subdirectories(launch_editor, photo_directory):
    (photo_directory / "day2").mkdir()
    editor = launch_editor(photo_directory)
    assert editor.window.status_bar.message_label.text() == "Subfolders were not opened: day2"


def test_open_error_shows_file_name_as_plain_text(launch_editor, tmp_path):
    (tmp_path / "<b>a.jpg").touch()
    detail_label = launch_editor(tmp_path / "<b>a.jpg").window.welcome_page.detail_label
    assert "<b>a.jpg: the file is empty" in detail_label.text()
    assert detail_label.textFormat() is Qt.TextFormat.PlainText
