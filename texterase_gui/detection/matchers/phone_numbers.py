"""Match phone numbers in recognized text, and reject dates, times, prices and postal codes."""

import re
from collections.abc import Iterator

import phonenumbers

from texterase_gui.detection.matchers.patterns import Span, normalize_text

_PUNCTUATION_TABLE = str.maketrans(dict.fromkeys("‐‑‒–—―−ー一~〜_", "-") | dict.fromkeys("·•・∙。", "."))
_LETTER_TO_DIGIT_TABLE = str.maketrans("OoQDIl|SB", "000011158")
_PHONE_PREFIX_PATTERN = re.compile(
    r"(\b(te?l|ph|call|fax|mob|cell|hot ?line|dial|whatsapp|fon|h/?p|[dđ]t|contact)"
    r"|phone|[电電][话話]|[热熱][线線]|手[机機]|[传傳]真|[☎☏✆℡])\w{0,6}\W{0,4}$",
    re.I,
)
_NON_PHONE_PREFIX_PATTERN = re.compile(
    r"(\b(isbn|iso|abn|acn|vat|lic|license|licence|reg|serial|zip|box|est|since)|s/n|[邮郵][编編]|〒|[$€£¥₹]|\b(rm|rp|rs|usd))\W{0,4}(no\W{0,2})?$",
    re.I,
)
_UNIT_PATTERN = re.compile(r"\s?([%$€£¥元円年₫]|(k[gm]|m[ml2]?|sq|am|pm|hrs?|vnd|usd|eur)\b)", re.I)
_DIGIT_SEQUENCE_PATTERN = re.compile(r"(?:\+ ?|\( ?\+?)?\d(?:[ .\-/()\n]{0,3}\d)*")
_YEAR, _DAY, _TIME = r"(?:1[5-9]|20)\d\d", r"(?:0?[1-9]|[12]\d|3[01])", r"(?:[01]?\d|2[0-4])[.:h][0-5][05]"
NON_PHONE_PATTERN = re.compile(
    "|".join(
        (
            rf"{_DAY} ?(?P<a>[./\- ]) ?{_DAY} ?(?P=a) ?(?:{_YEAR}|\d\d)(?: \d\d?)?",  # dates
            rf"{_YEAR} ?[./\- ] ?{_DAY} ?[./\- ] ?{_DAY}(?: ?\d\d)?",
            r"(?:19|20)\d\d ?(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])",
            rf"{_DAY}(?:[./]{_DAY}\.?)? ?- ?{_DAY}[./]{_DAY}[./](?:{_YEAR}|\d\d)",
            rf"{_YEAR}[./]{_DAY}[./]{_DAY} ?- ?(?:{_YEAR}[./])?{_DAY}[./]{_DAY}",
            rf"{_DAY}[./]{_DAY}[./]{_YEAR} ?- ?{_DAY}[./]{_DAY}[./]{_YEAR}",
            rf"\(?{_YEAR} ?[\-./ ]{{1,3}}{_YEAR}",  # ranges of years
            rf"{_TIME}(?: ?[-/ ] ?{_TIME})+",  # opening hours
            r"(?:0[5-9]|1[0-2])[03]0 ?- ?(?:1[2-9]|2[0-4])[03]0",
            r"\d{1,3}\.\d\d(?: ?[-/ ] ?\d{1,3}\.\d\d)+",  # prices
            r"[1-9]\d{0,2}(?:[. ]\d{3})*[. ]000",
            r"[1-9]\d{4}-\d{4}(?#ZIP+4)",
            r"\d(?:[ .]\d){3,4}",
        )
    )
)
_VANITY_NUMBER_PATTERN = re.compile(
    r"\b(?:1[ .\-]?)?\(?8(?:00|88|77|66|55)\)?[ .\-]?(?=[\d.\-]*[A-Z])(?:[A-Z\d][.\-]?){7,11}\b"
)
_MISRECOGNIZED_DIGIT_PATTERN = re.compile(
    r"(?<![A-Za-z])[Oo](?=\d\d)|(?<=\d)[OoQDIl|SB]{1,2}(?=[ .\-]?\d)|(?<=\d[ .\-])[OoIl](?=\d\d)|(?<=\d\d)[Oo]+\b"
)
# The digit count of each line, in the usual layouts of a number over several lines.
_MULTILINE_DIGIT_COUNTS = {(3, 4), (3, 3, 4), (3, 7), (6, 4), (4, 4), (3, 8), (3, 4, 4), (7, 4), (5, 5), (4, 7)}


def match_phone_numbers(text: str) -> Iterator[Span]:
    """Yield the span of each phone number in `text`. A newline in `text` separates vertically adjacent lines."""
    text = normalize_text(text).translate(_PUNCTUATION_TABLE)
    yield from (match.span() for match in _VANITY_NUMBER_PATTERN.finditer(text))
    # A letter between digits is a misrecognized digit.
    text = _MISRECOGNIZED_DIGIT_PATTERN.sub(lambda match: match[0].translate(_LETTER_TO_DIGIT_TABLE), text)
    text = _mask_non_phone_numbers(text)
    for match in _DIGIT_SEQUENCE_PATTERN.finditer(text):
        if _is_phone_number(match[0], prefix=text[: match.start()], suffix=text[match.end() :]):
            yield match.span()


def _mask_non_phone_numbers(text: str) -> str:
    """Replace the characters of dates and times with "#", so that an adjacent number is classified without them."""
    return re.sub(
        r"[\d./\-]{8,}",
        lambda match: "#" * len(match[0]) if _has_non_phone_format(match[0], text[: match.start()]) else match[0],
        text,
    )


def _has_non_phone_format(candidate: str, prefix: str) -> bool:
    """Return whether `candidate`, preceded by `prefix`, is a date, time, price, postal code or numeric range."""
    if _PHONE_PREFIX_PATTERN.search(prefix) or re.search(r"[\d)] ?$", prefix):
        return False
    if range_match := re.fullmatch(r"(\d{3,5}) ?[\-/] ?(\d{3,5})", candidate):
        if abs(int(range_match[1]) - int(range_match[2])) < 100:
            return True  # a range of room or house numbers
        # This is a Brazilian mobile number, unless it follows a state abbreviation as a ZIP+4 code does.
        if re.fullmatch(r"9\d{4}-\d{4}", candidate):
            return bool(re.search(r"[A-Z]{2},? ?$", prefix))
    return bool(NON_PHONE_PATTERN.fullmatch(candidate))


def _is_multiline_number(candidate: str, has_phone_prefix: bool) -> bool:
    """Return whether the lines of `candidate` form one number rather than a column of numbers."""
    digit_counts = tuple(sum(map(str.isdigit, line)) for line in candidate.split("\n"))
    if not 7 <= sum(digit_counts) <= 13 or min(digit_counts[1:]) < 3:
        return False
    return (
        digit_counts in _MULTILINE_DIGIT_COUNTS
        or "-\n" in candidate
        or (digit_counts[0] < 7 and (has_phone_prefix or candidate[0] in "+(0"))
    )


def _is_phone_number(candidate: str, prefix: str, suffix: str) -> bool:
    """Classify the digit sequence `candidate`, given the text before it (`prefix`) and after it (`suffix`)."""
    digit_count = sum(map(str.isdigit, candidate))
    has_phone_prefix = bool(_PHONE_PREFIX_PATTERN.search(prefix))
    if "\n" in candidate and not _is_multiline_number(candidate, has_phone_prefix):
        return False
    candidate = candidate.replace("\n", " ")
    if has_phone_prefix:
        return digit_count >= 4 and not re.match(r":\d", suffix) and not re.fullmatch(r"24 ?[/\-] ?7", candidate)
    if candidate.lstrip("( ").startswith("+"):
        return digit_count >= 7
    if (
        digit_count < 6
        or _NON_PHONE_PREFIX_PATTERN.search(prefix)
        or _UNIT_PATTERN.match(suffix)
        or (re.search(r"\d[:,]$", prefix) and re.match(r"[:,]\d", suffix))
        or _has_non_phone_format(candidate, prefix)
    ):
        return False
    if digit_count == 6:  # without a phone prefix, six digits are more often a postal code or a reference number
        return bool(re.fullmatch(r"\d{3}[ \-]\d{3}|\d\d(?:[ \-]\d\d){2}|\d\d[ \-]\d{4}", candidate))
    if candidate.isdigit() and digit_count > 11:  # a barcode, unless it is a number with its country code
        return (
            _is_valid_international_number(candidate.removeprefix("00"))
            or (candidate.startswith("0") and digit_count == 12)
            or digit_count in {16, 20, 22}
        )
    return not (candidate.isdigit() and re.search(r"(?<![a-zA-Z])[A-Z]{1,2}$", prefix))


def _is_valid_international_number(digits: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(f"+{digits}"))
    except phonenumbers.NumberParseException:
        return False
