"""Comparing equations, inequalities and ratios, which may be rearranged or scaled."""

import re

from markscheme.marking.comparing.meaning.context import Context
from markscheme.marking.comparing.meaning.expressions import Expression, read_expression
from markscheme.marking.comparing.meaning.likeness import (
    Likeness,
    doubted,
    is_credited,
    worst,
)
from markscheme.marking.comparing.meaning.read_value import of_number, without_unit
from markscheme.marking.comparing.meaning.regions import FLIPPED
from markscheme.marking.comparing.meaning.shapes import Ratio, Relation, Value
from markscheme.marking.comparing.meaning.sizes import compare_sizes
from markscheme.notation.units import NO_UNIT

# 4:30
_CLOCK = re.compile(r"[012]?\d:[0-5]\d(?::[0-5]\d)?")


def _side_by_side(answer: Relation, key: Relation, context: Context) -> Likeness:
    """Compares the sides in turn, from either end."""
    flipped = tuple(FLIPPED[sign] for sign in reversed(answer.signs))
    for sides, signs in ((answer.sides, answer.signs), (answer.sides[::-1], flipped)):
        if signs == key.signs:
            pairs = zip(sides, key.sides, strict=True)
            result = worst(compare_sizes(*pair, context) for pair in pairs)
            if is_credited(result):
                return result
    return "probably_different"


def _all_on_one_side(relation: Relation) -> Expression | None:
    left, right = relation.sides
    return read_expression(f"({left.text})-({right.text})")


def compare_relations(answer: Relation, key: Relation, context: Context) -> Likeness:
    """Two are the same if, with all on one side, one is a multiple of the other."""
    given_units = {side.unit for side in answer.sides} - {NO_UNIT}
    wanted_units = {side.unit for side in key.sides} - {NO_UNIT}
    if given_units and wanted_units and given_units != wanted_units:
        return "probably_different"
    result = _side_by_side(answer, key, context)
    if result == "same" or len(answer.signs) > 1 or len(key.signs) > 1:
        return result
    first, second = _all_on_one_side(answer), _all_on_one_side(key)
    if first is None or second is None or first.variables != second.variables:
        return result
    if not first.variables:
        return result
    multiple = context.algebra.sign_of_multiple(first, second)
    if multiple:
        sign = answer.signs[0] if multiple > 0 else FLIPPED[answer.signs[0]]
        if sign != key.signs[0]:
            return "probably_different"
        # 2x = 14 is not yet x = 7.
        is_solved = len(second.variables) == 1 and any(
            side.text in second.variables for side in key.sides
        )
        return "probably_same" if is_solved else "same"
    is_rounded = any("." in side.text for side in (*answer.sides, *key.sides))
    if multiple == 0 and not is_rounded and not is_credited(result):
        # y = 1/x and xy = 1 are one curve, though neither is a multiple.
        if all(map(context.algebra.is_simple_curve, (first, second))):
            if not (first.is_ambiguous or second.is_ambiguous):
                return "different"
    return result


def quotient(top: Value, bottom: Value) -> Value | None:
    """One part of a ratio divided by another."""
    text = f"({top.text})/({bottom.text})"
    if top.number is not None and bottom.number:
        return of_number(top.number / bottom.number, text)
    return without_unit(text)


def compare_ratios(answer: Ratio, key: Ratio, context: Context) -> Likeness:
    if len(answer.parts) != len(key.parts):
        return "probably_different"
    pairs = list(zip(answer.parts, key.parts, strict=True))
    if all(compare_sizes(*pair, context) == "same" for pair in pairs):
        return "same"
    # 4:30 is not 2:15, and may be 16:30.
    texts = [":".join(part.text for part in ratio.parts) for ratio in (answer, key)]
    if all(map(_CLOCK.fullmatch, texts)) and not context.asks("ratio"):
        return "probably_different"
    results: list[Likeness] = []
    for given, wanted in pairs[:-1]:
        one = quotient(given, answer.parts[-1])
        other = quotient(wanted, key.parts[-1])
        if one is None or other is None:
            return "probably_different"
        results.append(compare_sizes(one, other, context))
    result = worst(results)
    # 10:16 is 5:8, but a score of 2:0 is not one of 4:0.
    return doubted(result) if is_credited(result) else result
