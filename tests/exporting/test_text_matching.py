import pytest

from texterase_gui.exporting.text_matching import ErasedTextMatcher


def get_matched_text(erased_text, value):
    matcher = ErasedTextMatcher([erased_text])
    spans = matcher.match_identifiers(value) + matcher.match_phrases(value)
    return value[min(start for start, _ in spans) : max(end for _, end in spans)] if spans else ""


@pytest.mark.parametrize(
    ("erased_text", "metadata_text"),
    [
        ("202-555-0142", "+1 (202) 555.0142"),
        ("202-555-0142", "2025550142"),
        ("202-555-0142", "٢٠٢ ٥٥٥ ٠١٤٢"),
        ("Tel: 202\n555-0142", "202–555–0142"),
        ("2O2-555-0I42", "202 555 0142"),
        ("202-565-0142", "202 555 0142"),
        ("0142", "202-555-0142"),
        ("020 7946 0958", "+44 (0)20 7946 0958"),
        ("+44 20 7946 0958", "020 7946 0958"),
        ("1-800-FLOWERS", "800 356 9377"),
        ("JANE@EXAMPLE.COM", "jane@example.com"),
        ("jane@exanple.com", "jane@example.com"),
        ("jane", "jane@example.com"),
        ("www.example.com", "https://example.com/contact"),
        ("https://example.com", "WWW.EXAMPLE.COM"),
        ("GB AB12 CDE", "ab-12-cde"),
        ("AB12 CDE", "AB12CDE"),
        ("Call RENEE MULLER today", "Renée Müller"),
        ("山田太郎", "山田太郎"),
    ],
)
def test_matcher_finds_erased_text_in_any_formatting(erased_text, metadata_text):
    assert get_matched_text(erased_text, f"Photo by: {metadata_text} thanks") == metadata_text


@pytest.mark.parametrize(
    ("erased_text", "value"),
    [
        ("202-555-0142", "© 2026 Example Studio, +1 202 555 0199"),
        ("202-555-2026", "© 2026 Example Studio"),
        ("sales@shop.example", "jane@example.com, https://example.org"),
        ("Best of the town", "A view of the harbour"),
        ("RESTAURANT", "rest"),
    ],
)
def test_matcher_ignores_unrelated_text(erased_text, value):
    assert get_matched_text(erased_text, value) == ""
