"""Match email addresses, URLs, words and literal queries in recognized text."""

import re
import unicodedata
from collections.abc import Callable, Iterator

type Span = tuple[int, int]  # start and exclusive end index in a string
type TextMatcher = Callable[[str], Iterator[Span]]

_EMAIL_PATTERN = re.compile(r"[a-z\d][a-z\d._%+\-]* ?@ ?[a-z\d\-]+(?:\. ?[a-z\d\-]{2,})+", re.I)
_TOP_LEVEL_DOMAINS = (
    "com|net|org|edu|gov|info|biz|io|co|app|shop|me|tv"
    "|uk|de|fr|es|it|nl|eu|ru|cn|jp|kr|in|au|nz|ca|br|mx|my|sg|vn|ch|se|pl"
)
_URL_PATTERN = re.compile(
    rf"(?:https?: ?//|www[. ] ?)[!-~]{{4,}}|(?:[a-z\d][a-z\d\-]+\.)+(?:{_TOP_LEVEL_DOMAINS})(?![a-z\d])(?:/[!-~]*)?",
    re.I,
)


def normalize_text(text: str) -> str:
    """Apply NFKC to each character that stays one character, so that spans remain valid for `text`."""
    forms = (unicodedata.normalize("NFKC", character) for character in text)
    return "".join(form if len(form) == 1 else original for form, original in zip(forms, text, strict=True))


def has_overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def match_emails(text: str) -> Iterator[Span]:
    return (match.span() for match in _EMAIL_PATTERN.finditer(normalize_text(text)))


def match_urls(text: str) -> Iterator[Span]:
    """Yield the span of each URL in `text` that is not part of an email address."""
    email_spans = list(match_emails(text))
    url_spans = (match.span() for match in _URL_PATTERN.finditer(normalize_text(text)))
    return (span for span in url_spans if not any(has_overlap(span, email_span) for email_span in email_spans))


def match_words(text: str) -> Iterator[Span]:
    return (match.span() for match in re.finditer(r"\S+", text))


def build_literal_matcher(query: str) -> TextMatcher:
    """Return a matcher for `query` that ignores case, accents, spacing and punctuation."""
    folded_query = "".join(map(_fold_character, query))

    def match_query(text: str) -> Iterator[Span]:
        if not folded_query:
            return
        folded_characters = [_fold_character(character) for character in text]
        source_indices = [index for index, folded in enumerate(folded_characters) for _ in folded]
        for match in re.finditer(re.escape(folded_query), "".join(folded_characters)):
            yield source_indices[match.start()], source_indices[match.end() - 1] + 1

    return match_query


def _fold_character(character: str) -> str:
    """Return the alphanumeric characters of the case-folded NFKD form of `character`, which may be none or several."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", character.casefold())))
