"""A parser for JSON as models write it.

It takes either quote, trailing commas, comments, raw newlines and LaTeX's backslashes.
Nothing is guessed: a repair library would close an object that was cut off, and that
must stay invalid.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from markscheme import limits

# Spaces and comments.
_SKIP = re.compile(r"(?:\s+|//[^\n]*|#[^\n]*|/\*[^*]{0,500}\*/)*+")
# A name or value without quotes, as in {Logical Consistency: yes}.
_WORD = re.compile(r"[^\s,:{}\[\]\"']+(?: [A-Za-z]+){0,4}")
_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,18})?")
_LITERALS = {"true": True, "false": False, "null": None, "none": None}
_QUOTES = {'"': '"', "'": "'", "“": "”"}
# A quote ends its string only where the structure goes on after it. So the inner quotes
# of "the "x" axis" end nothing.
_STRUCTURE = re.compile(
    # The end of the text, of a name, or of an object or a list.
    r"\s{0,200}(?:$|:|[}\]]\s{0,200}(?:[,}\]`]|$|\n|//)|[}\]]\s|//"
    # A comma, and then what can start the next member.
    r"|,\s{0,200}(?:[}\]{\[]|//|\#|/\*|$"
    r"""|["'“][^"'“”\n]{0,80}["'”]\s{0,20}[:,\]]|\w{1,40}\s?:))"""
)
# Any other backslash is taken for LaTeX's, as in \frac, \times and \neq.
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|n(?![a-z])|[\"'\\/])")


class _Broken(Exception):
    """The object that is being parsed does not go on as JSON could."""


@dataclass(frozen=True)
class Found:
    """An object in a text, and where it lies."""

    start: int
    end: int
    value: dict[str, Any] | None
    """None where the text starts an object and does not finish it properly."""


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if code.startswith("u"):
        return chr(int(code[1:], 16))
    return "\n" if code == "n" else code


class _Parser:
    """A position in a text. Each method parses what starts there, and moves past it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def peek(self) -> str:
        """The next character that is neither a space nor in a comment."""
        if skipped := _SKIP.match(self.text, self.at):
            self.at = skipped.end()
        return self.text[self.at : self.at + 1]

    def value(self, depth: int) -> Any:
        char = self.peek()
        if depth > limits.NESTING:
            raise _Broken
        if char in _QUOTES:
            return self.string(_QUOTES[char])
        if char == "[":
            return [self.value(depth + 1) for _ in self.members("]")]
        if char == "{":
            return self.mapping(depth)
        word = _WORD.match(self.text, self.at)
        if word is None:
            raise _Broken
        self.at = word.end()
        if number := _NUMBER.fullmatch(word[0]):
            return float(word[0]) if number[1] else int(word[0])
        return _LITERALS.get(word[0].casefold(), word[0])

    def members(self, closer: str) -> Iterator[None]:
        """Stops at each member of a list or an object, for the caller to parse it."""
        self.at += 1
        while self.peek() != closer:
            yield
            if self.peek() == ",":
                self.at += 1
            elif self.peek() != closer:
                raise _Broken
        self.at += 1

    def mapping(self, depth: int) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for _ in self.members("}"):
            name = self.value(depth + 1)
            if not isinstance(name, str | int) or self.peek() != ":":
                raise _Broken
            self.at += 1
            value = self.value(depth + 1)
            # A field may be given twice only with the same value.
            if result.setdefault(str(name), value) != value:
                raise _Broken
        return result

    def string(self, closer: str) -> str:
        start = self.at + 1
        for mark in re.compile(rf"\\.|{closer}", re.S).finditer(self.text, start):
            if mark[0] == closer and _STRUCTURE.match(self.text, mark.end()):
                self.at = mark.end()
                return _ESCAPE.sub(_unescape, self.text[start : mark.start()])
        self.at = len(self.text)
        raise _Broken


def objects(text: str) -> Iterator[Found]:
    """The outermost objects in the text, in one pass."""
    parser = _Parser(text)
    while (start := text.find("{", parser.at)) >= 0:
        parser.at = start
        try:
            value = parser.mapping(0)
        except _Broken:
            value = None
        yield Found(start, parser.at, value)
