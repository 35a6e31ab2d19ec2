from tests.detection.matchers.helpers import extract_matches
from texterase_gui.detection.matchers.patterns import build_literal_matcher, match_emails, match_urls


def test_email_and_url_matchers_return_disjoint_addresses():
    text = "Write to jo.k@example.org or see www.example.com/hire"
    assert extract_matches(match_emails, text) == ["jo.k@example.org"]
    assert extract_matches(match_urls, text) == ["www.example.com/hire"]


def test_literal_matcher_ignores_case_accents_and_spacing():
    assert extract_matches(build_literal_matcher("cafe  ROUGE"), "Le CaféRouge, Paris") == ["CaféRouge"]
