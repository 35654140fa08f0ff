"""Comparing lists, sets and tuples, given a way to compare two of their members."""

from collections.abc import Callable, Sequence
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
    r"\border(?:ed)?\b(?<!any order)(?! to\b)|respectively|ascending|descending"
    r"|(?:least|smallest|lowest) to|(?:greatest|largest|highest) to|\barrange|\bsort"
    r"|\brank|sequence|\bterms\b(?! of)|coordinates|順|それぞれ"
)
_ASKS_FOR_INTERVAL = r"interval|inequalit|range|domain|[<>≤≥]"
# Books differ on whether a function still rises at the ends of an interval.
ASKS_WHERE_MONOTONIC = r"increasing|decreasing|monoton"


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
    if in_order(answer.members, key.members, compare, context) == "same":
        return "same"
    result = in_any_order(answer.members, key.members, compare, context)
    if len(answer.members) == 1 or len(key.members) == 1:
        # The key "2 or 5" may allow either, and an answer may list its working.
        pairs = [(one, other) for one in answer.members for other in key.members]
        if result == "different":
            if any(compare(*pair, context) != "different" for pair in pairs):
                return "probably_different"
    may_have_order = key.joiner in (",", "and") and len(key.members) > 1
    if is_credited(result) and may_have_order and context.asks(_ASKS_FOR_ORDER):
        if _is_sorting(key, context):
            return "probably_different"
        return doubted(result)
    return result


def by_name(shape: Ordered) -> Sequence[Shape]:
    """The members in the order of their names: `y = 2, x = 1` gives 1 and 2."""
    if not shape.names:
        return shape.members
    pairs = sorted(zip(shape.names, shape.members, strict=True), key=lambda p: p[0])
    return [member for _, member in pairs]


def _named_tuples(
    answer: Ordered, key: Ordered, compare: Compare[Shape], context: Context
) -> Likeness:
    """Compares tuples of which at least one names its members."""
    as_sorted = in_order(by_name(answer), by_name(key), compare, context)
    if sorted(answer.names) == sorted(key.names):
        # x1 = 2, x2 = 5 may be roots, which anyone may number either way.
        are_numbered = len({name.rstrip("0123456789") for name in key.names}) == 1
        if are_numbered and not is_credited(as_sorted):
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
    if context.asks(_ASKS_FOR_INTERVAL) and not context.asks(ASKS_WHERE_MONOTONIC):
        return "different"
    return "probably_different"
