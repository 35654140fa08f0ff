"""Whether the words that a judge quotes are in the answer."""

import re
import unicodedata

from markscheme.notation.plain import plain
from markscheme.schema.calls import without_invisible

# Where a judge leaves words out: "first ... last", "[…]" or a new line
_GAP = re.compile(r"\[?(?:\.{3,}|…)\]?|\n")
# A whole number, so that 1 is not found in 15 or 1.5, or else one sign
_PIECE = re.compile(r"\d+(?:\.\d+)?|\S")
# LaTeX that only lays out: "\left", "\,", "\mathrm"
_LAYOUT = re.compile(
    r"\\(?:left|right|q?quad|math(?:rm|bf)|text(?:bf)?|boxed)\b|\\[!,;]"
)
# A word in an alphabet, which is too long to be a product of symbols
_WORD = re.compile("[a-zà-öø-ɏа-ӿ]{4,}")
_IGNORED = frozenset("$*`\\{}#\"'‘’“”「」『』«».,;:。、")
_ALIKE = str.maketrans("−–—", "---")
# In JSON, a lone backslash makes the "\f" of "\frac" a form feed.
_ESCAPES = str.maketrans({"\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"})
# What judges write where they have nothing to quote
_NOTHING = re.compile(r"\W*(?:n/?a|none|null|no quot\w+|なし|无)?\W*", re.I)


def is_no_quotation(quote: str) -> bool:
    """Whether the judge quoted nothing, or only said so."""
    return _NOTHING.fullmatch(quote) is not None


def _spelt_out(text: str) -> str:
    """The text's signs and numbers, each between spaces, without its layout."""
    text = unicodedata.normalize("NFKC", without_invisible(text)).translate(_ALIKE)
    pieces = _PIECE.findall(_LAYOUT.sub(" ", text).casefold())
    return " " + "".join(f"{piece} " for piece in pieces if piece not in _IGNORED)


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", without_invisible(text)).lower())


class Quotable:
    """An answer in which quotations are looked for.

    Case, spacing, punctuation and markup may differ. Words, numbers and signs may not.
    """

    def __init__(self, answer: str) -> None:
        plain_answer = plain(answer)
        self._as_written = _spelt_out(answer)
        self._as_plain = _spelt_out(plain_answer)
        self._words = {*_words(answer), *_words(plain_answer)}

    def _cuts_a_word(self, piece: str) -> bool:
        """Whether it starts or ends inside a word, as "possible" in "impossible"."""
        for writing in (piece, plain(piece)):
            words = _words(writing)
            if self._words.issuperset(words[:1] + words[-1:]):
                return False
        return True

    def holds(self, quote: str) -> bool:
        for reading in (quote, quote.translate(_ESCAPES)):
            pieces = _GAP.split(reading)
            if any(map(self._cuts_a_word, pieces)):
                continue
            if all(_spelt_out(piece) in self._as_written for piece in pieces):
                return True
            # A judge may copy "\pi r^{2}" as "πr²".
            if all(_spelt_out(plain(piece)) in self._as_plain for piece in pieces):
                return True
        return False
