"""Numbers as they are written in a tidy formula, read exactly and without SymPy."""

import re
from fractions import Fraction

from markscheme.notation import values

NUMERAL = (
    r"[0-9]*\.[0-9]*\\overline\{[0-9]+\}"  # 0.1\overline{6}
    r"|(?<![\^_√])[0-9]+ ?\\frac ?\{[0-9]+\}\{[0-9]+\}"  # 2\frac{1}{3}
    r"|(?<![\^_√])[0-9]+ [0-9]+/[0-9]+(?![0-9.^])"  # 2 1/3
    r"|(?:[0-9]*\.[0-9]+|[0-9]+)(?:[eE][-+]?[0-9]{1,3}(?![0-9.]))?"  # 1.5 or 1.5e3
)
"""A pattern for a number with no sign, as it may stand inside an expression.

A base, an exponent or a root is never the whole part of a mixed number.
"""

_REPEATING = re.compile(r"(\d*)\.(\d*)\\overline\{(\d+)\}")
# 0.1666…, where the last digits come at least three times, or 0.2727…
_TRAILING_OFF = re.compile(r"(\d*\.\d*?)(?:(\d)\2{2,}|(\d{2,9}?)\3+) ?…")
_MIXED = re.compile(r"(\d+) ?\\frac ?\{(\d+)\}\{(\d+)\}|(\d+) (\d+)/(\d+)")
_SIGNED = r"(-?(?:\d*\.\d+|\d+))"
# \frac{-1}{2}, (1)/(2) or 1/2
_FRACTION = re.compile(
    rf"\\frac ?\{{{_SIGNED}\}}\{{{_SIGNED}\}}"
    rf"|\({_SIGNED}\) ?/ ?\({_SIGNED}\)"
    rf"|{_SIGNED} ?/ ?{_SIGNED}"
)
# 1.50, 1.5e3 or 1.5 * 10^{3}
_DECIMAL = re.compile(
    r"(\d*\.\d+|\d+)"
    r"(?:[eE]([-+]?\d{1,3})| ?[*x] ?10 ?\^ ?[{(]?([-+]?\d{1,3})[})]?)?"
)
# 60°42'30''
_MINUTES_OF_ARC = re.compile(r"(\d+)° ?(\d+)'(?: ?(\d+(?:\.\d+)?)(?:''|\"))?")
# 2.5 million
_MULTIPLE = re.compile(r"[\d.]+ ?(?:hundred|thousand|[mb]illion|trillion|万|億)")


def _groups(match: re.Match[str]) -> list[str]:
    """The groups of whichever alternative matched."""
    return [group for group in match.groups() if group is not None]


def _unsigned(text: str) -> Fraction | None:
    if match := _DECIMAL.fullmatch(text):
        exponent = int(match[2] or match[3] or 0)
        return Fraction(match[1]) * Fraction(10) ** exponent
    if match := _FRACTION.fullmatch(text):
        top, bottom = map(Fraction, _groups(match))
        return top / bottom if bottom else None
    if match := _MIXED.fullmatch(text):
        whole, top, bottom = map(Fraction, _groups(match))
        # 2\frac{5}{3} may as well be a product.
        return whole + top / bottom if top < bottom else None
    if match := _TRAILING_OFF.fullmatch(text):
        text = rf"{match[1]}\overline{{{match[2] or match[3]}}}"
    if match := _REPEATING.fullmatch(text):
        units, once, repeated = match.groups()
        tail = Fraction(int(repeated), 10 ** len(repeated) - 1)
        return (int(units + once or 0) + tail) / Fraction(10) ** len(once)
    if _MULTIPLE.fullmatch(text) and (amount := values.quantity(text)):
        return amount[0]
    return None


def read_number(text: str) -> Fraction | None:
    """The value of a text that is one number and nothing else."""
    if text.startswith(("-", "+")):
        size = _unsigned(text[1:].strip())
        if size is not None and text[0] == "-":
            return -size
        return size
    return _unsigned(text)


def read_degrees(text: str) -> Fraction | None:
    """The degrees in an angle that has minutes: `60°30'` gives 60.5."""
    match = _MINUTES_OF_ARC.fullmatch(text)
    if match is None:
        return None
    degrees, minutes, seconds = map(Fraction, match.groups(default="0"))
    return degrees + minutes / 60 + seconds / 3600


def last_place(text: str) -> Fraction | None:
    """What a decimal may have been rounded to: `6.67` gives 0.01, and `20/3` None."""
    match = _DECIMAL.fullmatch(text.strip("-+ …"))
    if match is None:
        return None
    decimals = match[1].partition(".")[2]
    # A program prints the whole number 4 as 4.0.
    if decimals == "0":
        decimals = ""
    exponent = int(match[2] or match[3] or 0)
    return Fraction(10) ** (exponent - len(decimals))
