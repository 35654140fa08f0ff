"""Reading one number or expression, and parting it from its unit."""

import re
from dataclasses import replace
from fractions import Fraction

from markscheme.marking.comparing.meaning import numerals
from markscheme.marking.comparing.meaning.expressions import (
    FUNCTION,
    LONE_LEAF,
    Expression,
    read_expression,
)
from markscheme.marking.comparing.meaning.shapes import Value
from markscheme.notation import units
from markscheme.notation.money import CODES, SIGN

# -£5 or USD 5
_PRICE = re.compile(rf"(-?) ?(?:US)?({SIGN}|{'|'.join(CODES)}) ?([-\d.\\(√].*)")
# 52_8 or 1A_{16}
_IN_BASE = re.compile(r"\(?(\d[\dA-F]*(?:\.\d+)?)\)? ?_ ?\{?\(?(\d\d?)\)?\}?")
# 4th
_ORDINAL = re.compile(r"(\d+) ?(?:st|nd|rd|th)\b(.*)")
# Where a unit may start: after the 5 of "5 cm", or the bracket of "√{2}cm"
_BEFORE_UNIT = re.compile(rf"(?<=[^\W_]|[)}}!…])(?= ?(?:[^\W\d_]|[°%]|{SIGN}))")
_MOST_WORDS = 4
"""In a unit, or in what is counted. More are a sentence."""


def of_number(number: Fraction, text: str) -> Value:
    return Value(text, Expression(LONE_LEAF, (number,)), number)


def without_unit(text: str) -> Value | None:
    """The text as a number or an expression, with all its letters as variables."""
    if re.fullmatch("[-+]? ?∞", text):
        return Value(text.replace(" ", "").removeprefix("+"), None)
    number = numerals.read_number(text)
    if number is None and text.endswith("…"):
        number = numerals.read_number(text.rstrip(" …"))
    if number is not None:
        return of_number(number, text)
    if expression := read_expression(text):
        return Value(text, expression)
    return None


def _with_unit(text: str) -> Value | None:
    """The text as a value and a unit. The unit is the longest that fits."""
    if numerals.read_number(text) is not None:
        return None
    for boundary in _BEFORE_UNIT.finditer(text):
        amount, written = text[: boundary.start()], text[boundary.start() :]
        is_inside_word = re.fullmatch("[A-Za-z]{2}", amount[-1] + written[0])
        if is_inside_word or len(written.split()) > _MOST_WORDS:
            continue
        unit = units.read_unit(written)
        if not unit:
            continue
        # The ° of "sin 30°" belongs to the 30.
        if unit == units.DEGREE and re.search(f"°|(?<!arc)(?:{FUNCTION})", amount):
            continue
        value = without_unit(amount)
        if value is None:
            continue
        # The m of "2x + m" is a variable, and "2bac" is a product.
        is_short = re.search(r"[^\W\d_]{4}|[°%]|[ck]m", written) is None
        if is_short and value.variables:
            continue
        if not units.is_known(unit) and re.match("[A-Za-z]", written):
            continue
        return replace(value, unit=unit, unit_text=written)
    return None


def read_value(text: str) -> Value | None:
    """The value that a tidy text is, or None if any of it is not understood."""
    if price := _PRICE.fullmatch(text):
        sign, currency, amount = price.groups()
        value = _with_unit(sign + amount) or without_unit(sign + amount)
        unit = units.read_unit(currency)
        if value is None or unit is None:
            return None
        return replace(value, unit=unit | value.unit, unit_text=f" {currency}")
    if in_base := _IN_BASE.fullmatch(text):
        digits, base = in_base.groups()
        # Digits with letters among them can only be set against the same digits.
        value = Value(digits, Expression(LONE_LEAF, (digits,)))
        if (number := numerals.read_number(digits)) is not None and "E" not in digits:
            value = of_number(number, digits)
        return replace(value, unit=frozenset({("base", int(base))}))
    if ordinal := _ORDINAL.fullmatch(text):
        counted = units.read_unit(ordinal[2])
        if counted is None:
            return None
        value = of_number(Fraction(ordinal[1]), ordinal[1])
        unit = counted or frozenset({("th", 1)})
        return replace(value, unit=unit, unit_text=ordinal[2])
    if (degrees := numerals.read_degrees(text)) is not None:
        return replace(of_number(degrees, text), unit=units.DEGREE)
    return _with_unit(text) or without_unit(text)
