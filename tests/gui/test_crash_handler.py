import sys

import pytest

from texterase_gui.gui.crash_handler import create_excepthook


@pytest.mark.skipif(sys.platform != "linux", reason="the log directory can be redirected only on Linux")
def test_excepthook_shows_dialog_and_logs_exception_without_its_message(editor, isolated_home):
    phone_number = "-".join(["555", "0142"])
    try:
        int(phone_number)
    except ValueError:
        create_excepthook(editor.window)(*sys.exc_info())
    log_text = next(isolated_home.rglob("errors.log")).read_text()
    assert "ValueError" in log_text
    assert phone_number not in log_text
    assert "marks are kept" in editor.pop_messages()
