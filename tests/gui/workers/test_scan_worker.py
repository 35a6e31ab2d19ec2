"""Suggestions and searches, which depend on the background scan."""

import pytest
from PIL import Image
from PySide6.QtTest import QTest

from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.documents.document import DocumentStatus
from texterase_gui.gui.canvas.overlay import get_suggestion_button_rects
from texterase_gui.gui.workers import scan_worker

from ...scenes import BACKGROUND_COLOR, compute_max_abs_error, make_background
from ..editor import EMPTY_SCAN, LEFT_BUTTON, NO_MODIFIER, TEXT_BOX_CORNERS


def test_suggestion_buttons_accept_and_dismiss_with_undo(launch_editor, photo_directory, isolated_home):
    editor = launch_editor(photo_directory / "1.png", enable_scan=True)
    (suggestion,) = editor.controller.document.suggestions
    assert editor.window.inspector.suggestion_list.item(0).text() == "Phone number:  555-0141"
    transform = editor.canvas.viewport.get_transform(editor.canvas.panes[0])
    accept_rect, dismiss_rect = get_suggestion_button_rects(suggestion, transform)
    for button_rect, expected_mark_count in (accept_rect, 1), (dismiss_rect, 0):
        QTest.mouseClick(editor.canvas, LEFT_BUTTON, NO_MODIFIER, button_rect.center().toPoint())
        assert len(editor.marks) == expected_mark_count
        assert editor.controller.document.suggestions == []
        editor.wait_until_idle()
        assert "555-" not in next((isolated_home / "marks").iterdir()).read_text()
        editor.press_keys("Ctrl+Z")
        assert editor.controller.document.suggestions == [suggestion]


def test_manual_mark_resolves_suggestion_only_if_it_covers_it(launch_editor, photo_directory):
    editor = launch_editor(photo_directory / "1.png", enable_scan=True)
    editor.press_keys("M")
    editor.drag(TEXT_BOX_CORNERS[0], (200, 117))
    assert len(editor.controller.document.suggestions) == 1
    editor.erase_text()
    assert editor.controller.document.status is DocumentStatus.DONE


@pytest.mark.parametrize("failure", ["memory", "scan", "matching"])
def test_scan_continues_after_one_photo_raises(launch_editor, photo_directory, monkeypatch, qtbot, failure):
    def fail_first_photo(photo, _progress):
        if photo.path.name != "1.png":
            return [EMPTY_SCAN]
        if failure == "matching":
            return [None]  # raises on the GUI thread
        raise RuntimeError("can't allocate memory" if failure == "memory" else "invalid shape")

    editor = launch_editor()
    monkeypatch.setattr(scan_worker, "scan_in_passes", fail_first_photo)
    with qtbot.capture_exceptions() as exceptions:
        editor.window.opener.open_paths([photo_directory])
        editor.wait_until_idle()
    documents = editor.controller.collection.documents
    assert [document.is_scanned for document in documents] == [False, True, True]
    assert documents[0].error.startswith("1.png: ")
    assert len(exceptions) == (failure != "memory")


def test_empty_scan_warns_that_text_can_be_missed(editor):
    assert "can be missed" in editor.window.inspector.summary_label.text()


def test_word_tool_and_search_field_mark_only_the_matching_word(launch_editor, tmp_path):
    pixels = make_background(600, 200)
    word_rects = [
        draw_text(pixels, render_text("Harbour", 36), 40, 80),
        draw_text(pixels, render_text("Cycles", 36), 260, 80),
    ]
    for stem in "ab":
        Image.fromarray(pixels).save(tmp_path / f"{stem}.png")
    editor = launch_editor(tmp_path, enable_scan=True)

    def get_erased_flags():
        return [compute_max_abs_error(editor.preview[rect.slices], BACKGROUND_COLOR) <= 4 for rect in word_rects]

    editor.press_keys("W")
    editor.click((100, 98))
    editor.press_keys("Return")
    editor.wait_until_idle()
    assert get_erased_flags() == [True, False]
    editor.press_keys("Ctrl+F")
    QTest.keyClicks(editor.window.inspector.search_field, "CY cles")
    editor.press_keys("Return Right")
    editor.wait_until_idle()
    editor.press_keys("Return")
    editor.wait_until_idle()
    assert get_erased_flags() == [False, True]


def test_search_entered_before_scan_marks_matches_with_its_erase_settings(launch_editor, photo_directory):
    editor = launch_editor(enable_scan=True)
    editor.window.opener.open_paths([photo_directory])
    editor.controller.update_erase_settings(finish="solid")
    assert editor.controller.mark_search_matches("555-0142") == []
    editor.controller.update_erase_settings(finish="private")
    editor.wait_until_idle()
    documents = editor.controller.collection.documents
    assert [[mark.finish for mark in document.state.marks] for document in documents] == [[], ["solid"], []]
    assert editor.controller.mark_search_matches("555-0142") == []  # the match is already marked
