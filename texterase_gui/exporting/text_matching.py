"""Finding erased text in a metadata value, regardless of its formatting."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import phonenumbers

from texterase_gui.detection.matchers.patterns import Span, has_overlap, match_emails, match_urls
from texterase_gui.detection.matchers.phone_numbers import match_phone_numbers

_CJK_RANGES = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD_PATTERN = re.compile(rf"[{_CJK_RANGES}]|[^\W_{_CJK_RANGES}]+")  # CJK text has no spaces between words
_NUMBER_PATTERN = re.compile(r"[+(]{0,2}\d(?:[\W_]{0,3}\d)*")
_URL_PREFIX_PATTERN = re.compile(r"^(?:https?\W+)?(?:www\W+)?", re.I)
_CONFUSABLE_TABLE = str.maketrans("oilsb", "01158")  # the letters that OCR confuses with digits
_SUBSCRIBER_DIGIT_COUNT = 7  # the end of a phone number, which no country or area code changes
_MIN_FUZZY_LENGTH = 7  # from this length, one misrecognized character is tolerated
_MIN_NUMBER_LENGTH = 5  # shorter numbers in metadata are mostly years
_MIN_FRAGMENT_BYTE_COUNT = 4  # in UTF-8: four Latin letters, or two CJK characters
_MIN_CODE_LENGTH = 5  # of a mix of letters and digits, such as a license plate
_MIN_PHRASE_LENGTH = 8  # of two or more words


def match_contact_details(text: str) -> list[Span]:
    """Return the spans of the phone numbers, email addresses and URLs in `text`."""
    return [*match_phone_numbers(text), *match_emails(text), *match_urls(text)]


class ErasedTextMatcher:
    """Matches the text of `passages`, in which a newline separates lines."""

    def __init__(self, passages: Iterable[str]) -> None:
        passages = list(passages)
        lines = [line for passage in passages for line in passage.splitlines()]
        self._folded_passages = [_fold_text(passage) for passage in passages]
        self._lines = {_fold_text(line) for line in lines}
        self._words = {_fold_text(word) for line in lines for word in _WORD_PATTERN.findall(line)}
        self._addresses = {key for line in lines for _, key in _iter_addresses(line)}
        self._numbers = {digits for text in (*passages, *lines) for _, digits in _iter_numbers(text)}

    def match_identifiers(self, text: str) -> list[Span]:
        """Return the spans of the numbers, email addresses and URLs in `text` that were wholly or partly erased."""
        number_spans = [
            span
            for span, digits in _iter_numbers(text)
            if len(digits) >= _MIN_NUMBER_LENGTH and any(_is_same_number(digits, other) for other in self._numbers)
        ]
        address_spans = [
            span
            for span, key in _iter_addresses(text)
            if any(_contains_fuzzy(passage, key) for passage in self._folded_passages)
            or any(_contains_fuzzy(key, address) for address in self._addresses)
        ]
        return number_spans + address_spans

    def match_phrases(self, text: str) -> list[Span]:
        """Return the spans of erased names, codes and phrases in `text`, and of the contact details they overlap."""
        words = [(match.span(), _fold_text(match[0])) for match in _WORD_PATTERN.finditer(text)]
        spans = []
        for first_index, ((start, _), _) in enumerate(words):
            phrase = ""
            for word_count, ((_, end), word) in enumerate(words[first_index:], 1):
                phrase += word
                if not any(phrase in passage for passage in self._folded_passages):
                    break
                is_whole_value = len(words) == 1 and phrase in self._words
                if is_whole_value or self._is_distinctive(phrase, text[start:end], word_count):
                    spans.append((start, end))
        return spans + [span for span in match_contact_details(text) if any(has_overlap(span, s) for s in spans)]

    def _is_distinctive(self, phrase: str, source_text: str, word_count: int) -> bool:
        """Return whether the folded `phrase` is unlikely to occur in both the photo and its metadata by chance."""
        is_code = any(map(str.isdigit, source_text)) and any(map(str.isalpha, source_text))
        return (
            (phrase in self._lines and len(phrase.encode()) >= _MIN_FRAGMENT_BYTE_COUNT)
            or (is_code and len(phrase) >= _MIN_CODE_LENGTH)
            or (word_count > 1 and len(phrase.encode()) >= _MIN_PHRASE_LENGTH)
        )


def _fold_text(text: str) -> str:
    """Return the letters and digits of `text`, without case, accents or differences between confusable characters."""
    characters = filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold())
    return "".join(str(unicodedata.decimal(char, char)) for char in characters).translate(_CONFUSABLE_TABLE)


def _iter_numbers(text: str) -> Iterator[tuple[Span, str]]:
    """Yield the span and the ASCII digits of each number of four or more digits. Vanity numbers are converted."""
    for start, end in {*(match.span() for match in _NUMBER_PATTERN.finditer(text)), *match_phone_numbers(text)}:
        number = text[start:end]
        is_vanity_number = sum(map(str.isalpha, number)) >= 3
        number = phonenumbers.convert_alpha_characters_in_number(number) if is_vanity_number else number
        if len(digits := _fold_text(number)) >= 4:
            yield (start, end), digits


def _iter_addresses(text: str) -> Iterator[tuple[Span, str]]:
    """Yield the span and the folded text of each email address and URL, without the scheme and "www"."""
    for start, end in *match_emails(text), *match_urls(text):
        if key := _fold_text(_URL_PREFIX_PATTERN.sub("", text[start:end])):
            yield (start, end), key


def _is_same_number(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return (
        _contains_fuzzy(longer, shorter)
        or shorter[-_SUBSCRIBER_DIGIT_COUNT:] in longer
        or longer[-_SUBSCRIBER_DIGIT_COUNT:] in shorter
    )


def _contains_fuzzy(text: str, query: str) -> bool:
    """Return whether `text` contains `query`, allowing one edit if it has `_MIN_FUZZY_LENGTH` characters."""
    if len(query) < _MIN_FUZZY_LENGTH:
        return query in text
    # With one edit, either half of `query` is intact. Checking that first avoids compiling most patterns.
    if query[: len(query) // 2] not in text and query[len(query) // 2 :] not in text:
        return False
    variants = (f"{re.escape(query[:index])}.{{0,2}}{re.escape(query[index + 1 :])}" for index in range(len(query)))
    return re.search("|".join(variants), text) is not None
