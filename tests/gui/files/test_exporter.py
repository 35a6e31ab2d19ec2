import sys

import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base
from PySide6.QtGui import QGuiApplication

from texterase_gui.gui.common.qimage import convert_to_photo
from texterase_gui.gui.files import exporter

from ...scenes import (
    BACKGROUND_COLOR,
    compute_max_abs_error,
    make_background,
    read_exiftool_tags,
    read_rgb_pixels,
    save_sign_photo,
)
from ..editor import TEXT_BOX_CORNERS


def make_gps_exif(latitude):
    exif = Image.Exif()
    exif[IFD.GPSInfo] = {1: "N", 2: latitude}
    return exif


def test_export_matches_preview(editor, tmp_path):
    editor.erase_text()
    assert (read_rgb_pixels(editor.export_to(tmp_path / "b.png")) == editor.preview).all()


@pytest.mark.parametrize("is_polygon_closed", [True, False])
def test_export_and_copy_erase_pending_marks(editor, tmp_path, is_polygon_closed):
    editor.press_keys("L")
    editor.click((80, 70), (320, 70), (320, 122), (80, 122))
    if is_polygon_closed:
        editor.click((80, 70))
    assert compute_max_abs_error(read_rgb_pixels(editor.export_to(tmp_path / "b.jpg")), BACKGROUND_COLOR) <= 4
    editor.press_keys("Ctrl+Z Ctrl+C")
    editor.wait_until_idle()
    clipboard = QGuiApplication.clipboard()
    assert compute_max_abs_error(convert_to_photo(clipboard.image()).pixels, BACKGROUND_COLOR) <= 4
    assert not clipboard.mimeData().hasUrls()


def test_export_erases_unresolved_suggestions_by_default(launch_editor, photo_directory, tmp_path):
    output_path = launch_editor(photo_directory / "1.png", enable_scan=True).export_to(tmp_path / "b.png")
    assert compute_max_abs_error(read_rgb_pixels(output_path), BACKGROUND_COLOR) <= 2


def test_cancelled_export_writes_no_file(editor, tmp_path):
    editor.press_keys("M")
    editor.drag(*TEXT_BOX_CORNERS)
    with editor.block_erasing():
        editor.queue_dialog_responses(lambda dialog: dialog.accept())
        editor.press_keys("Ctrl+E Esc")
        editor.wait_until_idle()
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


def test_export_dialog_lists_removed_metadata_and_applies_posting_preset(launch_editor, tmp_path):
    Image.fromarray(make_background(3000, 200)).save(tmp_path / "a.png", exif=make_gps_exif((1.0, 2.0, 3.0)))
    editor, label_texts = launch_editor(tmp_path / "a.png"), []

    def select_posting_preset(dialog):
        label_texts.append(dialog.removed_items_label.text())
        dialog.preset_combo.setCurrentIndex(1)
        dialog.accept()

    editor.queue_dialog_responses(select_posting_preset)
    editor.press_keys("Ctrl+E")
    editor.wait_until_idle()
    assert "GPS position" in label_texts[0]
    with Image.open(tmp_path / "a-erased.jpg") as image:
        assert image.width == 2048


@pytest.mark.skipif(sys.platform != "linux", reason="the trash directory can be redirected only on Linux")
def test_save_back_replaces_file_and_trashes_original(launch_editor, tmp_path, isolated_home, monkeypatch):
    path = tmp_path / "a.png"
    save_sign_photo(path, exif=make_gps_exif((1.0, 0.0, 0.0)))
    original_bytes, editor = path.read_bytes(), launch_editor(path)
    monkeypatch.setenv("HOME", str(isolated_home))  # Qt uses the home trash only for files on the volume of HOME
    editor.erase_text()
    editor.queue_dialog_responses("Replace")
    editor.press_keys("Ctrl+S")
    editor.wait_until_idle()
    assert (isolated_home / "Trash/files/a.png").read_bytes() == original_bytes
    assert list(tmp_path.iterdir()) == [path]
    assert compute_max_abs_error(read_rgb_pixels(path), BACKGROUND_COLOR) <= 2
    assert read_exiftool_tags(path)["EXIF:GPSLatitude"] == 1
    assert editor.is_erased
    assert editor.marks == ()
    assert editor.pop_messages() == ""
    assert editor.window.close()


def test_save_back_without_trash_keeps_original_and_reports_its_path(editor, tmp_path, monkeypatch):
    original_bytes = (tmp_path / "a.png").read_bytes()
    monkeypatch.setattr(exporter, "move_to_trash", lambda _: None)
    editor.erase_text()
    editor.queue_dialog_responses("Replace")
    editor.press_keys("Ctrl+S")
    editor.wait_until_idle()
    assert "a-original.png" in editor.pop_messages()
    assert (tmp_path / "a-original.png").read_bytes() == original_bytes
    assert compute_max_abs_error(read_rgb_pixels(tmp_path / "a.png"), BACKGROUND_COLOR) <= 2


def test_save_back_asks_before_dropping_pages(launch_editor, tmp_path):
    save_sign_photo(path := tmp_path / "a.tif", save_all=True, append_images=[Image.new("RGB", (9, 9))])
    original_bytes, editor, questions = path.read_bytes(), launch_editor(path), []
    editor.pop_messages()
    editor.queue_dialog_responses(lambda dialog: (questions.append(dialog.text()), dialog.reject()))
    editor.press_keys("Ctrl+S")
    editor.wait_until_idle()
    assert "will lose: further pages or frames" in questions[0]
    assert path.read_bytes() == original_bytes


def test_export_removes_number_under_drawn_mark_from_copyright_and_reports_it(launch_editor, tmp_path):
    exif = Image.Exif()
    exif[Base.Copyright] = "Example Studio (202) 555 0142"
    save_sign_photo(tmp_path / "a.png", exif=exif)
    editor = launch_editor(tmp_path / "a.png")
    editor.erase_text()
    assert read_exiftool_tags(editor.export_to(tmp_path / "b.png"))["EXIF:Copyright"] == "Example Studio"
    assert "removed from the metadata: Copyright." in editor.pop_messages()


def test_close_requires_confirmation_until_marks_are_exported(editor, tmp_path):
    editor.erase_text()
    editor.queue_dialog_responses("Cancel")
    assert not editor.window.close()
    editor.export_to(tmp_path / "b.png")
    assert editor.window.close()
