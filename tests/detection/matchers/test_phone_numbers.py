import pytest

from tests.detection.matchers.helpers import extract_matches
from texterase_gui.detection.matchers.phone_numbers import match_phone_numbers


@pytest.mark.parametrize(
    "number",
    [
        "555-0142",
        "(212) 555-0142",
        "+44 20 7946 0958",
        "01.23.45.67.89",
        "020 7946 0958",
        "13912345678",
        "０３－１２３４－５６７８",
        "212.555.0142",
        "1-800-FLOWERS",
        "555-O142",
        "212\n555-0142",
        "555\n0142",
        "98765-4321",
        "6659 1161",
    ],
)
def test_phone_matcher_accepts_common_formats(number):
    assert extract_matches(match_phone_numbers, f"Ring {number} today") == [number]


@pytest.mark.parametrize(
    "text",
    [
        "12.03.2026",
        "2026-03-12",
        "1849-1912",
        "Open 9.00 - 17.30",
        "09:00-17:00",
        "$1,250,000",
        "1.250.000",
        "12.50 / 18.90",
        "CA 94103-1234",
        "SW1A 1AA",
        "100084",
        "Rooms 14255-14259",
        "ISBN 978-3-16-148410-0",
        "250\n300\n450",
        "9.00-17.30\n10.00-16.00",
    ],
)
def test_phone_matcher_rejects_dates_prices_times_and_postal_codes(text):
    assert extract_matches(match_phone_numbers, text) == []


def test_phone_matcher_excludes_adjacent_date():
    assert extract_matches(match_phone_numbers, "12.03.2026 555-0142") == ["555-0142"]
