"""Comparing two numbers or expressions, apart from their units."""

import re
from dataclasses import replace
from fractions import Fraction

from markscheme.marking.comparing.meaning.context import Context
from markscheme.marking.comparing.meaning.expressions import Expression
from markscheme.marking.comparing.meaning.likeness import (
    Likeness,
    doubted,
    is_credited,
)
from markscheme.marking.comparing.meaning.numerals import last_place
from markscheme.marking.comparing.meaning.shapes import Value

_ASKS_TO_ROUND = r"nearest|round|approximat|estimat|significant|decimal place"
_ASKS_FOR_EXACT = r"\bexact|fraction|radical|in terms of|simplest|lowest terms"
# Letters that stand for any whole number or any constant, as in kπ and + C
_PARAMETERS = set("kmntcCK")
# 0.33x may be a rounding, and two integrals may differ by a constant.
_IS_LOOSE = re.compile(r"\.\d\d|\+ ?[Cc]$")
_NEAR = Fraction(1, 1000)
"""As near as π = 22/7, or a rounded step, brings a result to the true one."""
_FAR = Fraction(1, 20)
"""A whole number that is further than this from a value is no rounding of it."""


def size_of(value: Value, context: Context) -> Fraction | None:
    """A real constant's value, without its unit. None for anything else."""
    if value.number is not None:
        return value.number
    if value.expression is None or value.variables:
        return None
    return context.algebra.value(value.expression)


def _as_rounding(
    rounded: Value, exact: Fraction, fewest_digits: int, context: Context
) -> Likeness:
    """How well a number passes for a rounding of another: `6.67` does for 20/3."""
    place = last_place(rounded.text)
    if place is None or rounded.number is None:
        return "different"
    gap = abs(rounded.number - exact)
    if place == 1:
        is_near = gap <= abs(exact) * _FAR or context.asks(_ASKS_TO_ROUND)
        return "probably_different" if gap < 1 and is_near else "different"
    has_enough_digits = abs(rounded.number) / place >= 10 ** (fewest_digits - 1)
    if gap <= place / 2 and has_enough_digits:
        return "probably_same"
    # It may have been cut short, and not rounded.
    return "probably_different" if gap < place else "different"


def _unequal_numbers(answer: Value, key: Value, context: Context) -> Likeness:
    """Compares two constants that are not exactly equal."""
    given, wanted = size_of(answer, context), size_of(key, context)
    if given is None or wanted is None:
        # Complex numbers, whose parts may have been rounded
        return "probably_different" if "." in answer.text + key.text else "different"
    if context.tolerance:
        return "same" if abs(given - wanted) <= context.tolerance else "different"

    given_place, wanted_place = last_place(answer.text), last_place(key.text)
    result: Likeness = "different"
    if wanted_place and (given_place is None or given_place < wanted_place):
        # The key 0.47 is a rounding more often than the key 2.5 is.
        digits = 2 if wanted_place <= Fraction(1, 100) else 3
        result = _as_rounding(key, given, digits, context)
    elif given_place != wanted_place:
        result = _as_rounding(answer, wanted, 3, context)
        if is_credited(result) and context.asks(f"{_ASKS_FOR_EXACT}|{_ASKS_TO_ROUND}"):
            result = "probably_different"
    if result != "different":
        return result

    gap = abs(given - wanted)
    are_whole = given.denominator == wanted.denominator == 1
    one_is_worked_out = (answer.number is None) != (key.number is None)
    if not are_whole and (one_is_worked_out or given_place != wanted_place):
        if gap <= abs(wanted) * _NEAR:
            return "probably_different"
    # 12000 for 12345, to two significant figures
    if are_whole and gap <= abs(wanted) * _FAR and given * wanted % 100 == 0:
        if context.asks(_ASKS_TO_ROUND):
            return "probably_different"
    return "different"


def _with_other_letters(
    answer: Expression, key: Expression, context: Context
) -> Likeness:
    """Compares expressions whose variables are not the same ones."""
    only_given = answer.variables - key.variables
    only_wanted = key.variables - answer.variables
    if len(only_given) == len(only_wanted) == 1:
        (given,), (wanted,) = only_given, only_wanted
        is_parameter = {given, wanted} <= _PARAMETERS
        is_in_question = context.asks(rf"(?<![A-Za-z]){re.escape(given)}(?![A-Za-z])")
        if given.lower() == wanted.lower() or (is_parameter and not is_in_question):
            leaves = [wanted if leaf == given else leaf for leaf in answer.leaves]
            answer = replace(answer, leaves=tuple(leaves))
    # Even a letter on one side only may cancel, as in sin²x + cos²x.
    return doubted(context.algebra.compare(answer, key))


def _may_be_word(text: str) -> bool:
    """Whether letters may be a word or an order, as `tea` and `BCA` may."""
    if not re.fullmatch("[A-Za-z]{2,}", text):
        return False
    return text.isupper() or (len(text) == 3 and re.search("[aeiou]", text) is not None)


def compare_sizes(answer: Value, key: Value, context: Context) -> Likeness:
    """Compares two values as if neither had a unit."""
    first, second = answer.expression, key.expression
    if first is None or second is None:
        if answer.text == key.text:
            return "same"
        return "probably_different" if answer.variables | key.variables else "different"
    if first == second:
        # 025 is how some contests write 25, but 0110 may be a code.
        padded = [text for text in (answer.text, key.text) if re.match(r"0\d+$", text)]
        if padded and answer.text != key.text:
            return "probably_same" if len(padded[0]) <= 3 else "probably_different"
        return "same"
    if first.variables != second.variables:
        return _with_other_letters(first, second, context)

    if _may_be_word(answer.text) and _may_be_word(key.text):
        return "probably_different"

    result: Likeness = "different"
    if answer.number is None or key.number is None:
        result = context.algebra.compare(first, second)
    if result != "different":
        return result
    if not first.variables:
        result = _unequal_numbers(answer, key, context)
    elif any(_IS_LOOSE.search(value.text) for value in (answer, key)):
        return "probably_different"
    if result == "different" and (first.is_ambiguous or second.is_ambiguous):
        return "probably_different"
    return result


def is_scaled(one: Value, other: Value, factor: float, context: Context) -> bool:
    """Whether one value times a factor is the other, to about three figures."""
    first, second = size_of(one, context), size_of(other, context)
    if not first or not second:
        return False
    gap = abs(first * Fraction(factor) - second)
    return gap <= abs(second) * _NEAR * 5
