"""Finding where a reply quotes a phrase, with or without its spaces and commas.

Every item has its own options, and to compile a pattern for each takes longer than all
the rest of marking. So one is compiled only for a phrase that is quoted loosely.
"""

import re
from collections.abc import Iterator
from functools import cache

from markscheme.notation.plain import Span
from markscheme.notation.searching import one_case

KATAKANA = "ァ-ヺー"
KANJI = "一-鿿々"

_QUOTES = '"「」『』【】'
_ALSO_WRITTEN = {
    ",": "[,、]?",
    "、": "[,、]?",
    "→": "(?:→|->|⟶)",
    **dict.fromkeys(_QUOTES, f"[{_QUOTES}]?"),
}
_OPTIONAL = f" ,、{_QUOTES}"
"""What a quotation may leave out."""


@cache
def _edges(char: str) -> tuple[str, str]:
    """What must not come before, and after, a text that has this at its edge.

    So the option "12" is not found in "112" or "12.5", nor "水" in "水素".
    """
    if (char.isascii() and char.isalnum()) or char in "-+":
        return (
            r"(?<![A-Za-z0-9^/+×*√])(?<![\w ]-)(?<!^-)(?<!\d[.,])",
            r"(?![A-Za-z0-9^]|[.,/]\d| ?[+×*=^] ?[\d(a-z]|-[A-Za-z0-9])",
        )
    for script in (KATAKANA, KANJI):
        if re.match(f"[{script}]", char):
            return f"(?<![{script}])", f"(?![{script}])"
    return "", ""


def _loose_pattern(phrase: str) -> str:
    pieces = []
    # "I, II and III" may be given as "I, II, and III".
    for char in re.sub(r",? (and|or) ", r",\1", phrase).replace(" ", ""):
        pieces.append(_ALSO_WRITTEN.get(char, re.escape(char)))
    return " ?".join(pieces)


def text_pattern(text: str) -> str:
    """A pattern for a phrase, with or without its spaces, commas and quotes."""
    not_before, _ = _edges(text[0])
    _, not_after = _edges(text[-1])
    return not_before + _loose_pattern(text) + not_after


def _essence(text: str) -> str:
    """The text without what a quotation may leave out."""
    for char in _OPTIONAL:
        text = text.replace(char, "")
    return text


def _starts(part: str, text: str) -> Iterator[int]:
    """Each position at which the part stands, even where two overlap."""
    position = text.find(part)
    while position >= 0:
        yield position
        position = text.find(part, position + 1)


class Quotations:
    """A reply in plain text, made ready to be searched for many phrases."""

    def __init__(self, text: str) -> None:
        self._text = text
        # Each holds the text and its essence, by whether case is ignored.
        self._forms = {False: (text, _essence(text))}
        if capitals := one_case(text):
            self._forms[True] = (capitals, _essence(capitals))

    def of(self, phrase: str, ignore_case: bool) -> Iterator[Span]:
        """Every stretch that `text_pattern` fits, even where two overlap."""
        flags = re.I if ignore_case else re.NOFLAG
        spans = self._word_for_word(phrase, ignore_case)
        if spans is None:
            found = re.finditer(f"(?=({_loose_pattern(phrase)}))", self._text, flags)
            spans = [match.span(1) for match in found]
        if not spans:
            return
        may_start = re.compile(_edges(phrase[0])[0], flags)
        may_end = re.compile(_edges(phrase[-1])[1], flags)
        for start, end in spans:
            if may_start.match(self._text, start) and may_end.match(self._text, end):
                yield start, end

    def _word_for_word(self, phrase: str, ignore_case: bool) -> list[Span] | None:
        """Where the phrase stands just as it is, or None if it may also be varied."""
        wanted = one_case(phrase) if ignore_case else phrase
        if wanted is None or ignore_case not in self._forms or "→" in phrase:
            return None
        text, essence = self._forms[ignore_case]
        in_any_form = len(list(_starts(_essence(wanted), essence)))
        if not in_any_form:
            return []
        # The pattern has room for one space between signs, and none at its ends.
        if wanted != wanted.strip(_OPTIONAL) or "  " in wanted:
            return None
        spans = [(start, start + len(wanted)) for start in _starts(wanted, text)]
        return spans if len(spans) == in_any_form else None
