from unittest.mock import Mock

from texterase_gui import Mark, TexteraseError
from texterase_gui.erasing import pipeline

from ..editor import TEXT_BOX_CORNERS


def test_patch_finished_after_navigation_applies_to_its_own_document(launch_editor, photo_directory):
    editor = launch_editor(photo_directory)
    editor.press_keys("M")
    editor.drag(*TEXT_BOX_CORNERS)
    with editor.block_erasing():
        editor.press_keys("Return Right")
    editor.wait_until_idle()
    assert not editor.is_erased
    editor.press_keys("Left")
    assert editor.is_erased


def test_failed_task_is_retried_only_on_request(editor, monkeypatch):
    editor.controller.add_marks([Mark.box(85, 40, 230, 42), Mark.box(85, 130, 230, 42)])
    editor.press_keys("Return")
    editor.wait_until_idle()
    failing_erase_tasks = Mock(side_effect=TexteraseError("erase failed"))
    monkeypatch.setattr(pipeline, "erase_tasks", failing_erase_tasks)
    # Deleting a neighbor changes the other mark's task. That mark has a patch, so a failure does not revert it.
    editor.controller.select_mark(1)
    editor.controller.replace_selected_mark(None)
    editor.wait_until(lambda: failing_erase_tasks.call_count > 1 or not editor.controller.work_queue.jobs)
    assert editor.pop_messages() == "erase failed"
    assert editor.controller.document.missing_tasks
    assert failing_erase_tasks.call_count == 1
    editor.press_keys("Return")
    editor.wait_until_idle()
    assert failing_erase_tasks.call_count == 2
