"""Comparing lists, sets and tuples, given a way to compare two of their members."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TypeVar

from markscheme.marking.comparing.meaning.context import Context
from markscheme.marking.comparing.meaning.likeness import (
    Likeness,
    best,
    doubted,
    is_credited,
    worst,
)
from markscheme.marking.comparing.meaning.shapes import Listed, Ordered, Shape, Value

Member = TypeVar("Member")
Compare = Callable[[Member, Member, Context], Likeness]

_ASKS_FOR_ORDER = (
    r"\border\b(?<!any order)(?! to\b)|respectively|ascending|descending|\barrange"
    r"|(?:least|smallest|lowest) to|(?:greatest|largest|highest) to|\bsort|\brank"
    r"|順|それぞれ"
)
# These imply an order, unless the question asks for all the possibilities.
_IMPLIES_ORDER = r"sequence|progression|\bterms\b(?! of)|coordinates|\bordered"
_ASKS_FOR_ALL = r"\ball\b|possible"
_ASKS_FOR_SET = (
    r"\ball\b|possible|roots|solutions|\bsolve|zeros|values|\bset\b|\blist\b|\bwhich\b"
    r"|factors|divisors|解|すべて"
)
# "Find a, b and c" and "the mean, median and mode"
_NAMES_EACH = (
    r"\b[a-z]+, [a-z]+,? and [a-z]+(?:[.?]|$)|\bfind [a-z] and [a-z]\b|coefficients"
)
_ASKS_FOR_INTERVAL = r"interval|inequalit|range|domain|[<>≤≥]"
# Books differ on whether such intervals have their ends.
ENDS_ARE_MOOT = r"increasing|decreasing|monoton|concav|convex|confidence"


def in_order(
    given: Sequence[Member],
    wanted: Sequence[Member],
    compare: Compare[Member],
    context: Context,
) -> Likeness:
    if len(given) != len(wanted):
        return "probably_different"
    pairs = zip(given, wanted, strict=True)
    return worst(compare(one, other, context) for one, other in pairs)


def in_any_order(
    given: Sequence[Member],
    wanted: Sequence[Member],
    compare: Compare[Member],
    context: Context,
) -> Likeness:
    """Whether each member of either side is on the other side too."""
    if not given or not wanted:
        return "probably_different" if given or wanted else "same"
    table = []
    for one in given:
        table.append([compare(one, other, context) for other in wanted])
    columns = list(zip(*table, strict=True))
    result = worst(map(best, [*table, *columns]))
    if not is_credited(result):
        return result
    # 2, 2, 3 is not 2, 3, 3, although each holds all that the other does.
    for row in table:
        partners = [index for index, each in enumerate(row) if is_credited(each)]
        rivals = [each for each in columns[partners[0]] if is_credited(each)]
        if len(partners) != len(rivals):
            return "probably_different"
    return result


def _has_order(context: Context) -> bool:
    if context.asks(_IMPLIES_ORDER) and not context.asks(_ASKS_FOR_ALL):
        return True
    return context.asks(_ASKS_FOR_ORDER)


def _is_sorting(key: Listed, context: Context) -> bool:
    """Whether the question gives the members, so that their order is all it asks."""
    question = context.question.replace(" ", "")
    for member in key.members:
        if not isinstance(member, Value):
            return False
        if member.text.replace(" ", "") not in question:
            return False
    return True


def compare_lists(
    answer: Listed, key: Listed, compare: Compare[Shape], context: Context
) -> Likeness:
    result = in_order(answer.members, key.members, compare, context)
    if result == "same" or len(answer.members) == len(key.members) == 1:
        return result
    if min(len(answer.members), len(key.members)) == 1:
        results = []
        for one, other in product(answer.members, key.members):
            results.append(compare(one, other, context))
        # "1/2 or 0.5" is one answer.
        if is_credited(worst(results)):
            return "probably_same"
        # The key "2 or 5" may allow either, and an answer may list its working.
        if best(results) == "different":
            return "different"
        return "probably_different"
    result = in_any_order(answer.members, key.members, compare, context)
    if not is_credited(result) or key.joiner not in (",", "and"):
        return result
    if _has_order(context) and _is_sorting(key, context):
        return "probably_different"
    if context.asks(_ASKS_FOR_SET) and not context.asks(_ASKS_FOR_ORDER):
        return result
    if _has_order(context) or context.asks(_NAMES_EACH):
        return "probably_different"
    return doubted(result) if context.question else result


def are_numbered(names: Sequence[str]) -> bool:
    """Whether names are as `x1` and `x2`, which may be roots, numbered either way."""
    return len({name.rstrip("0123456789") for name in names}) == 1


def _by_name(shape: Ordered) -> Sequence[Shape]:
    """The members in the order of their names: `y = 2, x = 1` gives 1 and 2."""
    if not shape.names:
        return shape.members
    pairs = sorted(zip(shape.names, shape.members, strict=True), key=lambda p: p[0])
    return [member for _, member in pairs]


def _named_tuples(
    answer: Ordered, key: Ordered, compare: Compare[Shape], context: Context
) -> Likeness:
    """Compares tuples of which at least one names its members."""
    as_sorted = in_order(_by_name(answer), _by_name(key), compare, context)
    if sorted(answer.names) == sorted(key.names):
        if are_numbered(key.names) and not is_credited(as_sorted):
            if is_credited(in_any_order(answer.members, key.members, compare, context)):
                return "probably_same"
        return as_sorted
    as_written = in_order(answer.members, key.members, compare, context)
    if answer.names and key.names:
        return doubted(as_written)
    if as_sorted == as_written:
        return as_sorted
    return doubted(best([as_sorted, as_written]))


def compare_tuples(
    answer: Ordered, key: Ordered, compare: Compare[Shape], context: Context
) -> Likeness:
    if answer.names or key.names:
        return _named_tuples(answer, key, compare, context)
    result = in_order(answer.members, key.members, compare, context)
    brackets = {answer.brackets, key.brackets}
    if len(brackets) == 1 or not is_credited(result):
        return result
    if "⟨⟩" in brackets or len(key.members) != 2:
        return result
    # [0, 3] is not (0, 3), unless both are points.
    if context.asks(_ASKS_FOR_INTERVAL) and not context.asks(ENDS_ARE_MOOT):
        return "different"
    return "probably_different"
