"""Quick searches with large patterns, which find just what `re` finds.

`re` tries every branch of a pattern at every position of a text. Here the words with
which a match can open are worked out from the pattern, and it is tried only at those.
"""

import re
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import groupby

# No public module gives a pattern's parts. Hypothesis and Lark use this one too.
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_OPENING_BYTES = 6
"""Six letters, or two kanji. Longer openings would rule out few more positions."""


def one_case(text: str) -> str | None:
    """The text in capitals, so that letters which `re.I` takes as one are equal.

    None where that would move its positions, as "ß" does by becoming "SS".
    """
    capitals = text.lower().upper()
    return capitals if len(capitals) == len(text) else None


class Searcher:
    """A pattern that ignores case, and is searched for in long or many texts."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self._source, re.I)

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        """Matches in a text of capitals wherever the pattern could start."""
        openings = _Openings()
        ends = openings.after_all({""}, _parser.parse(self._source, re.I))
        return re.compile(_any_of(openings.finished | ends))

    def finditer(
        self, text: str, start: int = 0, end: int = sys.maxsize
    ) -> Iterator[re.Match[str]]:
        capitals = one_case(text[start:end])
        if capitals is None or not self._opening.pattern:
            yield from self.pattern.finditer(text, start, end)
            return
        position = 0
        while opening := self._opening.search(capitals, position):
            position = opening.start() + 1
            if match := self.pattern.match(text, start + opening.start(), end):
                yield match
                position = match.end() - start

    def match(self, text: str) -> re.Match[str] | None:
        return self.pattern.match(text)

    def search(
        self, text: str, start: int = 0, end: int = sys.maxsize
    ) -> re.Match[str] | None:
        return next(self.finditer(text, start, end), None)


class _Openings:
    """Follows a parsed pattern, to find the texts with which its matches can open.

    Each method takes the openings so far, and returns those that can still grow.
    """

    def __init__(self) -> None:
        self.finished: set[str] = set()

    def after_all(self, growing: set[str], parts: Iterable[Any]) -> set[str]:
        for kind, value in parts:
            if growing:
                growing = self._after(growing, kind.name, value)
        return growing

    def _after(self, growing: set[str], kind: str, value: Any) -> set[str]:
        if kind in ("AT", "ASSERT", "ASSERT_NOT"):  # \b and (?!x) take up no text
            return growing
        if kind == "LITERAL":
            return self._after_char(growing, chr(value))
        if kind == "SUBPATTERN":
            return self.after_all(growing, value[-1])
        if kind == "BRANCH":
            return self._after_any(growing, value[-1])
        if kind == "IN" and all(member.name == "LITERAL" for member, _ in value):
            return self._after_any(growing, [[member] for member in value])
        if kind in ("MAX_REPEAT", "MIN_REPEAT"):
            fewest, most, parts = value
            once = self.after_all(growing, parts)
            if most != 1:
                once = self._finish(once)
            return once | growing if fewest == 0 else once
        # To stop early is always safe. It only leaves more positions to be tried.
        return self._finish(growing)

    def _after_any(self, growing: set[str], branches: Iterable[Any]) -> set[str]:
        grown: set[str] = set()
        for parts in branches:
            grown |= self.after_all(growing, parts)
        return grown

    def _after_char(self, growing: set[str], char: str) -> set[str]:
        capital = one_case(char)
        if capital is None:
            return self._finish(growing)
        grown = {opening + capital for opening in growing}
        self._finish({each for each in grown if len(each.encode()) >= _OPENING_BYTES})
        return grown - self.finished

    def _finish(self, openings: set[str]) -> set[str]:
        self.finished |= openings
        return set()


def _any_of(words: Collection[str]) -> str:
    """A pattern that reads each letter once: ANS and AND give `AN(?:D|S)`."""
    if "" in words:
        return ""
    branches = []
    for first, alike in groupby(sorted(words), key=lambda word: word[0]):
        branches.append(re.escape(first) + _any_of([word[1:] for word in alike]))
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
