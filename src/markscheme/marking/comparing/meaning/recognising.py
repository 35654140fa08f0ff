"""Whether a text is mathematics, and not words, a name or a date."""

import re

from markscheme import limits
from markscheme.marking.comparing.meaning import readings
from markscheme.marking.comparing.meaning.compare_texts import is_too_involved
from markscheme.marking.comparing.meaning.read_shape import read_shape
from markscheme.marking.comparing.meaning.shapes import (
    Combined,
    Listed,
    Named,
    Ordered,
    Shape,
    Unread,
    Value,
)
from markscheme.notation import units
from markscheme.notation.formulas import tidy

_ONLY_IN_MATHS = re.compile(
    r"\\(?:frac|binom|sum|prod|int|lim|sin|cos|tan|log|ln|begin|equiv|pmod)"
    r"|[√∞∅≤≥≠∈∪∩±⌊⌈ℝℤℕ]"
)
# A digit or a sign. The hyphen of "x-ray" and the slash of "w/o" are neither.
_SIGN = re.compile(r"[\d+*^=<>|!π]|^-[a-z]$|\b[a-z] ?[-/] ?[a-z]\b|\([a-z][,)]|⟨|⦃")
_LOOKALIKES = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}"  # 1776-07-04
    r"|\d{4} ?- ?(?:\d\d|\d{4})"  # 1914-18
    r"|\d{3}0'?s"  # 1990s
    r"|\d+(?::\d\d)? ?(?i:[ap]\.?m|bce?|ad|ce)"  # 4 pm, 44 BC
    r"|(?:\d{1,2}(?:st|nd|rd|th)? )(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\b.*"  # 4 July
    r"|\d+(?:st|nd|rd|th) century"
    r"|(?:[A-Z][a-z]?(?:_?\{?\d+\}?)?|[()]\d?){2,}(?:\^?\{?\d?[-+]\}?)?"  # H2O
    r"|[A-Z][a-z]?\^?\{?\d?[-+]+\}?"  # Na+, C++
    r"|[A-Z][A-Za-z]*-\d+|[A-Za-z]{2,}!|\d-?D"  # B-52, Oh!, 3D
    r"|.*\b[A-Z][a-z]{2,}\b(?<!Celsius)(?<!Fahrenheit)[^=]*"  # 50 Cent
)


def _is_maths(shape: Shape) -> bool:
    match shape:
        case Unread():
            return False
        case Value():
            # "12 Angry Men" is a title, and "2組の辺" a phrase.
            is_counted = re.fullmatch(r" [a-z]+| ?[ァ-ー一-鿿]{1,3}", shape.unit_text)
            return units.is_known(shape.unit) or bool(is_counted) or not shape.unit_text
        case Named(_, inner):
            return _is_maths(inner)
        case Listed(members) | Ordered(members) | Combined(members):
            return all(map(_is_maths, members))
    return True


def looks_like_maths(text: str) -> bool:
    """Whether a text is a number, a formula or a list of them. It needs no SymPy."""
    if len(text) > limits.MATHS_CHARS:
        return False
    text = readings.with_digits_joined(tidy(text))
    if _ONLY_IN_MATHS.search(text):
        return True
    if not _SIGN.search(text) or _LOOKALIKES.fullmatch(text):
        return False
    if is_too_involved(text):
        return re.search("[A-Za-z]{4}", text) is None
    text, _ = readings.without_remarks(text)
    return _is_maths(read_shape(text))
