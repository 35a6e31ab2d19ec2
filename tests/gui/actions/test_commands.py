from texterase_gui.marks.raster import rasterize_marks

from ..canvas.gestures import draw_box


def test_undo_and_redo_traverse_entire_history(editor):
    expected_states = [editor.controller.document.state]
    editor.press_keys("M")
    for index in range(60):
        editor.drag((5 * index, 10), (5 * index + 20, 30))
        expected_states.append(editor.controller.document.state)
    editor.erase_text()
    editor.press_keys("Ctrl+Z")
    assert not editor.is_erased
    for expected_state in reversed(expected_states):
        editor.press_keys("Ctrl+Z")
        assert editor.controller.document.state == expected_state
    editor.press_keys("Ctrl+Shift+Z " * 62)
    assert editor.is_erased


def test_escape_cancels_erase_and_keeps_marks_drawn_during_it(editor):
    draw_box(editor)
    with editor.block_erasing():
        editor.press_keys("Return")
        editor.wait_until(lambda: editor.window.status_bar.progress_bar.value() == 50)
        editor.drag((10, 10), (60, 30))
        editor.press_keys("Esc")
        editor.wait_until_idle()
    assert editor.controller.document.state.pending_count == 2
    assert not editor.is_erased
    editor.press_keys("Return")
    editor.wait_until_idle()
    assert editor.is_erased


def test_erase_all_text_creates_editable_marks(editor):
    editor.press_keys("Ctrl+Return")
    editor.wait_until_idle()
    assert editor.is_erased
    assert {mark.engine for mark in editor.marks} == {"mtrnet"}
    assert rasterize_marks(editor.marks, editor.controller.document.photo.rect)[95, 200]


def test_retry_fill_is_one_undo_step(editor):
    editor.erase_text()
    editor.press_keys("T")
    editor.wait_until_idle()
    assert editor.marks[0].attempt == 1
    assert editor.is_erased
    editor.press_keys("Ctrl+Z")
    assert editor.marks[0].attempt == 0


def test_retry_fill_targets_repair_shown_at_actual_size(editor):
    editor.press_keys("M")
    editor.drag((10, 10), (60, 30))
    editor.erase_text()
    editor.press_keys("R T")
    assert [mark.attempt for mark in editor.marks] == [1, 0]


def test_next_repair_centers_repair_at_actual_size(editor):
    editor.erase_text()
    editor.press_keys("R")
    assert editor.canvas.viewport.zoom == 1
    assert round(editor.canvas.viewport.center.x()) == 200


def test_erase_with_missing_weights_shows_error_and_keeps_marks(editor, monkeypatch, tmp_path):
    missing_path = tmp_path / "missing.safetensors"
    monkeypatch.setattr("texterase_gui.inference.loading.get_bundled_weights_path", lambda _: missing_path)
    editor.erase_text()
    assert "missing.safetensors: the weights file is missing" in editor.pop_messages()
    assert editor.controller.document.state.pending_count == 1
