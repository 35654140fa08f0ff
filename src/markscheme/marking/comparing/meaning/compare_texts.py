"""One whole comparison, from the two texts to the result."""

import re

from markscheme import limits
from markscheme.marking.comparing.meaning import readings
from markscheme.marking.comparing.meaning.compare_shapes import compare_shapes
from markscheme.marking.comparing.meaning.context import Context, NeedsAlgebra
from markscheme.marking.comparing.meaning.forms import as_asked
from markscheme.marking.comparing.meaning.likeness import (
    Likeness,
    doubted,
    is_credited,
    worst,
)
from markscheme.marking.comparing.meaning.read_shape import read_shape
from markscheme.marking.comparing.meaning.read_value import read_value
from markscheme.notation.formulas import depths, squeezed, tidy

# What raises to a power, or parts one member or side from the next
_SIGN = re.compile(r"[\^,;:=±∓∪∩]|\b(?:or|and)\b")
# Two lists are compared member by member. Within these sizes, that is always quick.
_QUICK_NESTING = 3
_QUICK_SIGNS = 20


def is_too_involved(
    text: str, nesting: int = limits.MATHS_NESTING, signs: int = limits.MATHS_SIGNS
) -> bool:
    """Whether a tidy text is nested more deeply, or lists more, than this."""
    deepest = max(depths(text), default=0)
    return deepest > nesting or len(_SIGN.findall(text)) > signs


def _compare(answer: str, key: str, context: Context) -> Likeness:
    answer, given_remarks = readings.without_remarks(answer)
    key, wanted_remarks = readings.without_remarks(key)
    result = compare_shapes(read_shape(answer), read_shape(key), context)
    if is_credited(result):
        result = worst([result, as_asked(answer, key, context)])
    if given_remarks != wanted_remarks:
        return doubted(result)
    # 2kπ + π and 2kπ - π are the same, for all k.
    if wanted_remarks and result == "different":
        return "probably_different"
    return result


def _is_plain_number(text: str) -> bool:
    value = read_value(text)
    return value is not None and value.number is not None


def _on_second_reading(answer: str, key: str, context: Context) -> Likeness | None:
    """The doubtful result of reading either text another way, if that is any better."""
    given = readings.with_digits_joined(answer)
    wanted = readings.with_digits_joined(key)
    other_given = readings.second_reading(answer)
    other_wanted = readings.second_reading(key)
    # 100,200 and 200,100 are two numbers, or one list.
    if given != answer and wanted != key:
        if is_credited(_compare(other_given, other_wanted, context)):
            return "probably_different"
    if _is_plain_number(given) and _is_plain_number(wanted):
        return None
    pairs = [(other_given, wanted), (given, other_wanted)]
    if stated := readings.formulas_of_sentence(wanted):
        pairs.append((given, stated))
    for pair in pairs:
        if pair != (given, wanted) and is_credited(_compare(*pair, context)):
            return "probably_same"
    # 2,5 may have a decimal comma.
    for one, other in ((answer, key), (key, answer)):
        if re.fullmatch(r"-?\d+,\d\d?", one) and not re.search(",|or|and|±", other):
            return "probably_different"
    return None


def compare_texts(answer: str, key: str, context: Context) -> Likeness:
    """Raises NeedsAlgebra where the context has no SymPy and it is needed."""
    answer, key = tidy(answer), tidy(key)
    if not answer or not key:
        return "probably_different"
    given = readings.with_digits_joined(answer)
    wanted = readings.with_digits_joined(key)
    if squeezed(given) == squeezed(wanted):
        return "same"
    for text in (given, wanted):
        if is_too_involved(text):
            return "probably_different"
        # Only the worker has a limit on its time.
        if context.sympy is None and is_too_involved(
            text, _QUICK_NESTING, _QUICK_SIGNS
        ):
            raise NeedsAlgebra
    result = _compare(given, wanted, context)
    if is_credited(result):
        return result
    return _on_second_reading(answer, key, context) or result
