import pytest

from texterase_gui.detection.matchers.plates import is_plate_number


@pytest.mark.parametrize(
    ("text", "expected"), [("AB12 CDE", True), ("京A·12345", True), ("Open 24h", False), ("2026", False)]
)
def test_is_plate_number_accepts_only_registrations(text, expected):
    assert is_plate_number(text) is expected
