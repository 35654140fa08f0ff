"""Comparing two values with their units, which either may leave out."""

import math
import re

from markscheme.marking.comparing.meaning.context import Context
from markscheme.marking.comparing.meaning.likeness import (
    Likeness,
    doubted,
    is_credited,
)
from markscheme.marking.comparing.meaning.read_value import of_number, without_unit
from markscheme.marking.comparing.meaning.shapes import Value
from markscheme.marking.comparing.meaning.sizes import compare_sizes, is_scaled
from markscheme.notation import units
from markscheme.notation.units import DEGREE, NO_UNIT, PERCENT, RADIAN, Unit

_ASKS_PERCENT = "%|per ?cent|パーセント|割合|率"
_ASKS_ANGLE = "angle|degree|radian|[∠°角]"
# "in minutes" and "how many metres"
_IN_UNIT = re.compile(r"\b(?:in|how many) ([a-z]{3,}s|[ckm][mgl])\b", re.I)
_ASKS_IN_MULTIPLES = r"\b(?:thousands|[mb]illions?)\b"
# Between metric units, units of time, and feet, yards and inches
_CONVERSIONS = (10, 100, 1000, 10**4, 10**6, 10**9, 60, 3600)
_CONVERSIONS_OF = {
    "ft": (3, 12),
    "in": (12,),
    "h": (24,),
    "day": (7, 24),
    "year": (12,),
}


def _as_algebra(value: Value, other: Value) -> Value:
    """`2m` as a product, where the other side shows that m is a variable."""
    letters = set(re.findall("[A-Za-zΑ-ω]", value.unit_text))
    if letters and letters <= other.variables:
        return without_unit(value.text + value.unit_text) or value
    return value


def _hundredth(value: Value) -> Value:
    """A percentage's share of 1. A decimal stays one, since it may be rounded."""
    if value.number is not None:
        return of_number(value.number / 100, f"{value.text}e-2")
    return without_unit(f"({value.text})/100") or value


def _restatement(one: Value, other: Value, context: Context) -> Likeness | None:
    """Whether one is the other as a percentage, or in degrees. None if it is not."""
    if not other.unit and is_scaled(one, other, 1 / 100, context):
        if one.unit == PERCENT:
            return doubted(compare_sizes(_hundredth(one), other, context))
        may_be_share = context.asks(_ASKS_PERCENT) or re.search("[./]|frac", other.text)
        if not one.unit and may_be_share:
            return "probably_different"
    if one.unit in (DEGREE, NO_UNIT) and other.unit in (RADIAN, NO_UNIT):
        is_angle = one.unit or other.unit or context.asks(_ASKS_ANGLE)
        if is_angle or re.search("π|arc|-1", other.text):
            if is_scaled(one, other, math.pi / 180, context):
                is_exact = "π" in other.text or other.unit == RADIAN
                if is_angle and is_exact:
                    return "probably_same"
                return "probably_different"
    return None


def _may_be_converted(one: Value, other: Value, context: Context) -> bool:
    """Whether a number with a unit may be the bare one, in a unit left unsaid."""
    names = units.names(one.unit)
    if not units.is_known(one.unit) or names & {"°", "%", "th", "unit"}:
        return False
    factors: list[float] = list(_CONVERSIONS)
    for name in names:
        factors += _CONVERSIONS_OF.get(name, ())
    if len(names) > 1:
        factors.append(3.6)  # m/s and km/h
    for factor in factors:
        if is_scaled(one, other, factor, context):
            return True
        if is_scaled(other, one, factor, context):
            return True
    return False


def _is_harmless(value: Value, context: Context) -> bool:
    """Whether what follows a number is surely a unit, or the thing that is counted."""
    if units.is_known(value.unit):
        return True
    if re.fullmatch(r" [a-z]+s| ?[ぁ-ー一-鿿]{1,2}", value.unit_text):
        return True
    return all(
        context.asks(rf"\b{re.escape(name)}") for name in units.names(value.unit)
    )


def _is_not_the_asked_unit(unit: Unit, context: Context) -> bool:
    """As hours are not, where the question says "in minutes"."""
    asked = []
    for word in _IN_UNIT.findall(context.question):
        other = units.read_unit(word)
        if other and units.is_known(other):
            asked.append(other)
    if not asked or any(units.names(unit) & units.names(other) for other in asked):
        return False
    return all(_surely_differ(unit, other) for other in asked)


def _unit_on_one_side(answer: Value, key: Value, context: Context) -> Likeness:
    """Compares two values of which only one has a unit."""
    result = compare_sizes(answer, key, context)
    dressed, bare = (answer, key) if answer.unit else (key, answer)
    if "base" in units.names(dressed.unit):
        if is_credited(result) and context.asks(r"\bbase|binary|octal"):
            return result
        # 52 for 52_8 may have left the base out, and 42 may be its value.
        return doubted(result)
    if not _is_harmless(dressed, context):
        return doubted(result)
    if not is_credited(result):
        if _may_be_converted(dressed, bare, context):
            return "probably_different"
        return result
    if answer.unit and _is_not_the_asked_unit(answer.unit, context):
        return "probably_different"
    if answer.unit == PERCENT and not context.asks(_ASKS_PERCENT):
        return doubted(result)
    if letter := re.fullmatch(r"( ?)([A-Za-z])(?:\^.*)?", dressed.unit_text):
        # The m of "Find the sum in terms of m", but not that of "a rope of 18 m"
        alone = rf"(?<![A-Za-z'/\\])(?<![\d}}] )(?<!\d){letter[2]}(?![A-Za-z/])"
        if letter[2] != "A" and re.search(alone, context.question):
            return "probably_different"
        if not letter[1]:
            return doubted(result)
    return result


def _surely_differ(first: Unit, second: Unit) -> bool:
    """Whether two units cannot be the same one, as `N m` and `J` can."""
    if not (units.is_known(first) and units.is_known(second)):
        return False
    if "unit" in units.names(first | second):
        return False
    if first < second or second < first or units.names(first) == units.names(second):
        return True
    powers = [power for _, power in [*first, *second]]
    return len(powers) == 2 and powers[0] == powers[1]


def _different_units(answer: Value, key: Value, context: Context) -> Likeness:
    result = compare_sizes(answer, key, context)
    if not is_credited(result):
        # One may be the other converted.
        return "probably_different"
    names = units.names(answer.unit ^ key.unit)
    if names in ({"°", "°c"}, {"°", "°f"}):
        return "probably_same"
    # "5 red cars" for "5 cars", or "$5 each" for "$5"
    if answer.unit < key.unit or key.unit < answer.unit:
        extra = answer.unit ^ key.unit
        if not any(units.is_known(frozenset([part])) for part in extra):
            return "probably_same"
    if result == "same" and answer.number != 0:
        if _surely_differ(answer.unit, key.unit):
            return "different"
    return "probably_different"


def compare_amounts(answer: Value, key: Value, context: Context) -> Likeness:
    """Compares two values, each perhaps with a unit."""
    answer, key = _as_algebra(answer, key), _as_algebra(key, answer)
    if answer.unit == key.unit:
        result = compare_sizes(answer, key, context)
    elif answer.unit and key.unit:
        result = _different_units(answer, key, context)
    else:
        result = _unit_on_one_side(answer, key, context)
    if is_credited(result):
        return result
    for one, other in ((answer, key), (key, answer)):
        if restated := _restatement(one, other, context):
            return restated
    # "3 million" for 3, where the question asks how many millions
    if context.asks(_ASKS_IN_MULTIPLES):
        for multiple in (10**3, 10**6, 10**9):
            if is_scaled(key, answer, multiple, context):
                return "probably_same"
    return result
