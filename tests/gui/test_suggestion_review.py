"""An accepted suggestion is resolved only for as long as marks cover it."""

import pytest

from texterase_gui.documents.document import DocumentStatus

from .editor import PHONE_SCAN

TEXT_CENTER = 200, 96


def delete_mark(editor):
    editor.press_keys("N Del")


def move_mark(editor):
    editor.press_keys("N")
    editor.drag(TEXT_CENTER, (200, 150))


def resize_mark(editor):
    editor.press_keys("N")
    editor.drag(editor.marks[0].points[0], (230, 100))


def subtract_from_mark(editor):
    editor.press_keys("E")
    editor.drag((200, 60), (200, 130))


def set_detail_finish(editor):
    editor.press_keys("N")
    editor.window.action_registry["detail"].trigger()


def undo_acceptance(editor):
    editor.press_keys("Ctrl+Z")


def read_export_all_warning(editor):
    label_texts = []

    def read_labels(dialog):
        label_texts.extend(child.text() for child in dialog.children() if child.inherits("QLabel"))
        dialog.reject()

    editor.queue_dialog_responses(read_labels)
    editor.press_keys("Ctrl+Shift+E")
    return "\n".join(label_texts)


@pytest.fixture
def reviewed_editor(launch_editor, photo_directory):
    """An editor that shows 1.png, after its one suggestion was accepted and erased."""
    editor = launch_editor(photo_directory, stub_scan=PHONE_SCAN)
    editor.press_keys("A Left")
    editor.wait_until_idle()
    assert editor.controller.document.status is DocumentStatus.DONE
    return editor


@pytest.mark.parametrize(
    "uncover", [delete_mark, move_mark, resize_mark, subtract_from_mark, set_detail_finish, undo_acceptance]
)
def test_uncovered_suggestion_requires_review_again(reviewed_editor, uncover):
    editor, document = reviewed_editor, reviewed_editor.controller.document
    assert "1.png" not in read_export_all_warning(editor)
    uncover(editor)
    assert [suggestion.text for suggestion in document.suggestions] == ["555-0142"]
    assert document.status is DocumentStatus.TO_REVIEW
    assert "1.png" in read_export_all_warning(editor)
    editor.press_keys("Shift+A Return")
    editor.wait_until_idle()
    assert document.status is DocumentStatus.DONE
    assert editor.is_erased


@pytest.mark.parametrize("keys", ["X", "Ctrl+Z"])
def test_dismissal_or_undo_resolves_uncovered_suggestion(reviewed_editor, keys):
    delete_mark(reviewed_editor)
    reviewed_editor.press_keys(keys)
    assert reviewed_editor.controller.document.status is DocumentStatus.DONE


def test_uncovered_suggestion_does_not_depend_on_detection_kinds(reviewed_editor):
    reviewed_editor.controller.set_detection_kinds([])
    delete_mark(reviewed_editor)
    assert reviewed_editor.window.inspector.suggestion_list.item(0).text() == "Phone number"
    assert reviewed_editor.controller.document.status is DocumentStatus.TO_REVIEW


def test_uncovered_suggestion_is_restored_without_scan(reviewed_editor, launch_editor, photo_directory):
    delete_mark(reviewed_editor)
    reviewed_editor.window.shut_down()
    reviewed_editor.window.hide()
    editor = launch_editor(photo_directory)
    assert editor.controller.document.status is DocumentStatus.TO_REVIEW
    assert "1.png" in read_export_all_warning(editor)
    editor.press_keys("X")
    assert editor.controller.document.status is DocumentStatus.DONE


def test_uncovered_search_match_becomes_suggestion(launch_editor, photo_directory):
    editor = launch_editor(photo_directory, stub_scan=PHONE_SCAN)
    editor.controller.set_detection_kinds([])
    editor.controller.mark_search_matches("0142")
    editor.press_keys("Return N Del")
    assert editor.window.inspector.suggestion_list.item(0).text() == "Search match"
    assert editor.controller.document.status is DocumentStatus.TO_REVIEW


def test_accepted_text_suggestion_stays_resolved_with_detail_finish(launch_editor, photo_directory):
    editor = launch_editor(photo_directory, stub_scan=PHONE_SCAN)
    editor.controller.set_detection_kinds(["text"])
    editor.press_keys("Shift+A")
    set_detail_finish(editor)
    assert editor.controller.document.suggestions == []
