"""Comparing two shapes, by the rule for their two sorts."""

import re

from markscheme.marking.comparing.meaning import members, relations
from markscheme.marking.comparing.meaning.amounts import compare_amounts
from markscheme.marking.comparing.meaning.context import Context
from markscheme.marking.comparing.meaning.likeness import (
    Likeness,
    best,
    doubted,
    is_credited,
    worst,
)
from markscheme.marking.comparing.meaning.read_value import without_unit
from markscheme.marking.comparing.meaning.regions import RegionReader, Span, is_region
from markscheme.marking.comparing.meaning.shapes import (
    Listed,
    Named,
    Ordered,
    Ratio,
    Relation,
    Restated,
    Shape,
    Unread,
    Unsure,
    Value,
    Within,
)
from markscheme.notation.formulas import squeezed

_ASKS_FOR_WHOLE = "integers|whole numbers|natural numbers|整数"


def _spans(answer: Span, key: Span, context: Context) -> Likeness:
    low = compare_amounts(answer.low, key.low, context)
    high = compare_amounts(answer.high, key.high, context)
    result = worst([low, high])
    if answer.brackets == key.brackets or not is_credited(result):
        return result
    if context.asks(members.ENDS_ARE_MOOT):
        return "probably_different"
    return "different"


def _regions(answer: Shape, key: Shape, context: Context) -> Likeness | None:
    """Compares two sets of real numbers. None unless both can be read as such."""
    first, second = RegionReader(context), RegionReader(context)
    given, wanted = first.read(answer), second.read(key)
    if given is None or wanted is None:
        return None
    if len(first.names | second.names) > 1:
        return None
    result = members.in_any_order(given, wanted, _spans, context)
    # Intervals that move with k may be the same ones, counted from another k.
    has_letters = any(span.low.variables | span.high.variables for span in wanted)
    # 4 for x ≥ 4 may answer "What is the least x?"
    is_one_value = isinstance(answer, Value | Named) or isinstance(key, Value | Named)
    # n > 2 is n ≥ 3, for whole numbers.
    may_be_whole = "n" in first.names | second.names or context.asks(_ASKS_FOR_WHOLE)
    if result == "different" and (has_letters or is_one_value or may_be_whole):
        return "probably_different"
    return doubted(result) if first.is_guess or second.is_guess else result


def _as_relation(shape: Shape) -> Relation | None:
    """`y = 2x` as an equation, and not as a value with a name."""
    if isinstance(shape, Relation):
        return shape
    if isinstance(shape, Named) and isinstance(shape.shape, Value):
        name = without_unit(shape.name)
        value = without_unit(shape.shape.text + shape.shape.unit_text)
        if name and value:
            return Relation((name, value), ("=",))
    return None


def _equations(answer: Shape, key: Shape, context: Context) -> Likeness:
    first, second = _as_relation(answer), _as_relation(key)
    if first and second:
        return relations.compare_relations(first, second, context)
    return "probably_different"


def _asked_for(shape: Relation, context: Context) -> Shape:
    """The 7 of `x + y = 7`, if the question asks for x + y. Else it has no value."""
    if shape.signs == ("=",):
        left = " ?".join(map(re.escape, shape.sides[0].text.replace(" ", "")))
        if context.asks(rf"(?:find|compute|value of|what is) {left} ?(?:[.?,]|$)"):
            return Unsure(shape.sides[1])
    return Unread("")


def _both_named(answer: Named, key: Named, context: Context) -> Likeness:
    result = compare_shapes(answer.shape, key.shape, context)
    if answer.name == key.name:
        return result
    rearranged = _equations(answer, key, context)
    if is_credited(rearranged):
        return rearranged
    # x = 4 is not y = 4, nor a1 = 4 a2 = 4, but y = 2x may well be f(x) = 2x.
    are_letters = all(re.fullmatch(r"\w\d*", each.name) for each in (answer, key))
    if are_letters and answer.name.lower() != key.name.lower():
        return "probably_different"
    return doubted(result)


def _restated(results: list[Likeness], forms: Restated, context: Context) -> Likeness:
    """The result for `a = b = c`, from the result for each of its forms."""
    if worst(results) == "same" or best(results) == "different":
        return results[-1]
    *earlier, last = forms.forms
    links = [compare_amounts(last, form, context) for form in earlier]
    if "different" in links:
        return doubted(results[-1])
    return best(results)


def _as_list(shape: Shape) -> Listed:
    return shape if isinstance(shape, Listed) else Listed((shape,), ",")


def _list_and_tuple(listed: Listed, ordered: Ordered, context: Context) -> Likeness:
    """Compares `1, 2` with `(1, 2)` or `x = 1, y = 2`, whichever is the key."""
    given, wanted = listed.members, ordered.members
    result = members.in_order(given, wanted, compare_shapes, context)
    is_choice = listed.joiner in ("or", "{}")
    if ordered.brackets:
        return "probably_different" if is_choice else doubted(result)
    if is_choice and not members.are_numbered(ordered.names):
        return "probably_different"
    if result == "same":
        return result
    shuffled = members.in_any_order(given, wanted, compare_shapes, context)
    return doubted(shuffled) if is_credited(shuffled) else shuffled


def _lists(answer: Shape, key: Shape, context: Context) -> Likeness:
    for listed, other in ((answer, key), (key, answer)):
        if isinstance(listed, Listed) and isinstance(other, Ordered):
            if listed.members and not isinstance(listed.members[0], Ordered):
                return _list_and_tuple(listed, other, context)
    return members.compare_lists(
        _as_list(answer), _as_list(key), compare_shapes, context
    )


def _ratio_as_value(shape: Shape) -> Shape:
    if isinstance(shape, Ratio) and len(shape.parts) == 2:
        return relations.quotient(*shape.parts) or shape
    return shape


def compare_shapes(answer: Shape, key: Shape, context: Context) -> Likeness:
    """Whether two shapes mean the same. Two of different sorts are never sure."""
    match answer, key:
        case Unsure(inner), _:
            return doubted(compare_shapes(inner, key, context))
        case _, Unsure(inner):
            return doubted(compare_shapes(answer, inner, context))
        case Value(), Value():
            return compare_amounts(answer, key, context)
        case Unread(given), Unread(wanted):
            is_same = squeezed(given) == squeezed(wanted)
            return "same" if is_same else "probably_different"
    if is_region(answer) or is_region(key):
        if result := _regions(answer, key, context):
            return result
    match answer, key:
        case Named(), Named():
            return _both_named(answer, key, context)
        case Within(name, inner), Within():
            result = compare_shapes(inner, key.shape, context)
            return result if name == key.name else "probably_different"
        case Within(_, inner), _:
            return compare_shapes(inner, key, context)
        case _, Within(_, inner):
            return compare_shapes(answer, inner, context)
        case Relation(), Value():
            return compare_shapes(_asked_for(answer, context), key, context)
        case Value(), Relation():
            return compare_shapes(answer, _asked_for(key, context), context)
        case (Relation(), Relation() | Named()) | (Named(), Relation()):
            return _equations(answer, key, context)
        case (Named(_, Listed() as inner), _) | (Named(_, inner), Value() | Ordered()):
            return compare_shapes(inner, key, context)
        case _, Named(_, Listed() as inner):
            return compare_shapes(answer, inner, context)
        case (Listed(), _) | (_, Listed()):
            return _lists(answer, key, context)
        case Named(_, inner), _:
            return compare_shapes(inner, key, context)
        case _, Named(_, inner):
            return compare_shapes(answer, inner, context)
        case Restated(forms), Restated():
            # 1 + 4 = 5 may not be the sum that the key 2 + 3 = 5 wants.
            results = [compare_shapes(form, key, context) for form in forms]
            return doubted(worst(results))
        case Restated(forms), _:
            results = [compare_shapes(form, key, context) for form in forms]
            return _restated(results, answer, context)
        case _, Restated(forms):
            results = [compare_shapes(answer, form, context) for form in forms]
            return _restated(results, key, context)
        case Ratio(), Ratio():
            return relations.compare_ratios(answer, key, context)
        case (Ratio((_, _)), Value()) | (Value(), Ratio((_, _))):
            first, second = _ratio_as_value(answer), _ratio_as_value(key)
            if isinstance(first, Value) and isinstance(second, Value):
                return doubted(compare_amounts(first, second, context))
        case Ordered(), Ordered():
            # A row may have been written for a column.
            for row, other in ((answer, key), (key, answer)):
                if len(row.members) == 1 < len(other.members):
                    return doubted(compare_shapes(row.members[0], other, context))
            return members.compare_tuples(answer, key, compare_shapes, context)
    return "probably_different"
