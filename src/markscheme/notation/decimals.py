"""Numbers as other countries write them: 2,5 and 1.250,5 and 12 500."""

import re

_COMMA_LANGUAGES = {
    "af", "bg", "ca", "cs", "da", "de", "el", "es", "et", "fi", "fr", "gl", "hr", "hu",
    "id", "it", "lt", "lv", "nb", "nl", "nn", "no", "pl", "pt", "ro", "ru", "sk", "sl",
    "sr", "sv", "tr", "uk", "vi",
}  # fmt: skip

# "2,5", "2{,}5", "1.250,5" or "1.250", but not the list "1,2,3"
_WITH_COMMA = re.compile(
    r"(?<![\d.])(?<!\d,)(?:(?P<grouped>[1-9]\d{0,2}(?:\.\d{3}){1,9})|(?P<whole>\d{1,40}))"
    r"(?:(?:,|\{,\})(?P<part>\d{1,40}))?(?![.,]?\d)"
)
# "1,250" and "1.250", which are a thousand times apart in two countries
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# "12 500" and "12\,500"
_SPACED = re.compile(r"(?<![\d.,/^])[1-9]\d{0,2}(?:(?: |\\,)\d{3}){1,9}(?![\d/])")

SEPARATED = re.compile(r"\d(?:,|\{,\})\d|\d\.\d{3}(?!\d)")
"""Finds a number that may read otherwise with decimal commas."""


def writes_decimal_comma(language: str) -> bool:
    """Whether a language, such as `de` or `pt-BR`, writes two and a half as 2,5."""
    return re.split("[-_]", language.casefold())[0] in _COMMA_LANGUAGES


def with_decimal_points(text: str, keep_ambiguous: bool = False) -> str:
    """A text whose numbers have decimal commas, with points: 1.250,5 gives 1250.5."""

    def rewritten(number: re.Match[str]) -> str:
        if keep_ambiguous and _AMBIGUOUS.fullmatch(number[0]):
            return number[0]
        whole = number["whole"] or number["grouped"].replace(".", "")
        return f"{whole}.{number['part']}" if number["part"] else whole

    return _WITH_COMMA.sub(rewritten, text)


def without_digit_spaces(text: str) -> str:
    """The text with no spaces between thousands: 12 500 gives 12500."""
    return _SPACED.sub(lambda number: re.sub(r"\D", "", number[0]), text)
