import cv2
import pytest
from PIL import Image
from PIL.ExifTags import Base

from texterase_gui.documents.document import DocumentStatus
from texterase_gui.gui.files import batch_export

from ...scenes import BACKGROUND_COLOR, compute_max_abs_error, read_rgb_pixels, save_sign_photo
from ..editor import PHONE_SCAN


def is_file_erased(path, tolerance):
    return compute_max_abs_error(read_rgb_pixels(path), BACKGROUND_COLOR) <= tolerance


def test_forty_photos_are_reviewed_and_exported_by_keyboard(launch_editor, tmp_path):
    for number in range(40):
        save_sign_photo(tmp_path / f"IMG_{number}.jpg", f"555-{1100 + 37 * number}", quality=92)
    editor = launch_editor(tmp_path, enable_scan=True)
    documents = editor.controller.collection.documents
    assert {document.status for document in documents} == {DocumentStatus.TO_REVIEW}
    for _ in range(40):
        editor.wait_until(lambda: editor.controller.is_ready)
        editor.press_keys("A")
    assert sum(document.photo is not None for document in documents) <= 3
    output_paths = list(editor.export_to(tmp_path / "out", "Ctrl+Shift+E").iterdir())
    assert "Exported 40 photos" in editor.pop_messages()
    assert [is_file_erased(path, tolerance=8) for path in output_paths] == [True] * 40
    assert {document.status for document in documents} == {DocumentStatus.EXPORTED}


def test_export_all_skips_and_reports_failed_and_unreviewed_photos(launch_editor, photo_directory, tmp_path):
    (photo_directory / "4.png").touch()
    editor = launch_editor(photo_directory)
    editor.erase_text()
    assert [path.name for path in editor.export_to(tmp_path / "out", "Ctrl+Shift+E").iterdir()] == ["1.png"]
    report = editor.pop_messages()
    assert all(expected in report for expected in ("2.png", "3.png", "4.png: the file is empty"))


@pytest.mark.parametrize("error_type", [MemoryError, cv2.error, RuntimeError, OSError])
def test_export_all_continues_after_one_photo_raises(launch_editor, photo_directory, monkeypatch, error_type):
    write_result = batch_export.write_result

    def fail_first_photo(result, *args, **kwargs):
        if result.source.path.name == "1.png":
            raise error_type("failed to allocate")
        return write_result(result, *args, **kwargs)

    monkeypatch.setattr(batch_export, "write_result", fail_first_photo)
    editor = launch_editor(photo_directory)
    editor.export_all_including_unreviewed()
    assert sorted(path.name for path in (photo_directory / "erased").iterdir()) == ["2.png", "3.png"]
    report = editor.pop_messages()
    assert "Failed (1):\n    1.png: " in report
    assert "Exported without review (2)" in report


def test_export_all_reports_text_removed_from_metadata(launch_editor, photo_directory):
    exif = Image.Exif()
    exif[Base.Copyright] = "Harbour Cycles 555-0141"
    save_sign_photo(photo_directory / "1.png", "555-0141", exif=exif)
    editor = launch_editor(photo_directory)
    editor.erase_text()
    editor.export_all_including_unreviewed()
    assert "Metadata changed (1):\n    1.png: " in editor.pop_messages()


def test_export_all_applies_search_to_unscanned_photos(launch_editor, photo_directory):
    editor = launch_editor(photo_directory)
    editor.controller.set_detection_kinds([])
    editor.window.scan_worker.queue.shut_down()
    for document in editor.controller.collection.documents:
        document.scan = None
    editor.window.commands.mark_search_matches("555-0142")
    editor.export_all_including_unreviewed()
    output_paths = [photo_directory / f"erased/{number}.png" for number in (1, 2, 3)]
    assert [is_file_erased(path, tolerance=2) for path in output_paths] == [False, True, False]


def test_export_all_adds_matches_of_unscanned_photos_with_chosen_settings(launch_editor, photo_directory, monkeypatch):
    monkeypatch.setattr("texterase_gui.documents.snapshot.scan_photo", lambda *_: PHONE_SCAN)
    editor = launch_editor(photo_directory)
    documents = editor.controller.collection.documents
    editor.window.scan_worker.queue.shut_down()
    for document in documents:
        document.scan = None
    editor.controller.update_erase_settings(finish="solid", growth=3)
    editor.export_all_including_unreviewed()
    for document in documents:
        assert [(mark.label, mark.finish, mark.growth) for mark in document.state.marks] == [("phone", "solid", 3)]
        assert document.status is DocumentStatus.EXPORTED
    assert (read_rgb_pixels(photo_directory / "erased/1.png") == editor.preview).all()
    assert editor.is_erased
