"""One whole comparison, from the two texts to the result."""

import re

from markscheme import limits
from markscheme.marking.comparing.meaning import readings
from markscheme.marking.comparing.meaning.compare_shapes import compare_shapes
from markscheme.marking.comparing.meaning.context import Context
from markscheme.marking.comparing.meaning.forms import as_asked
from markscheme.marking.comparing.meaning.likeness import (
    Likeness,
    doubted,
    is_credited,
    worst,
)
from markscheme.marking.comparing.meaning.read_shape import read_shape
from markscheme.marking.comparing.meaning.read_value import read_value
from markscheme.notation.formulas import depths, tidy

# Any space but those of "1 1/2" and "m s"
_IDLE_SPACE = re.compile(r"(?<![\dA-Za-z]) | (?![\dA-Za-z])")
# The braces of x^{2}
_IDLE_BRACES = re.compile(r"(?<=[\^_√])\{(\w)\}(?![\d.])")


def _squeezed(text: str) -> str:
    return _IDLE_BRACES.sub(r"\1", _IDLE_SPACE.sub("", text))


def is_too_involved(text: str) -> bool:
    """Whether a tidy text is nested too deeply, or lists too much, to be read."""
    deepest = max(depths(text), default=0)
    signs = re.findall(r"[\^,;:=±∓∪∩]|\b(?:or|and)\b", text)
    return deepest > limits.MATHS_NESTING or len(signs) > limits.MATHS_SIGNS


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
    if _squeezed(given) == _squeezed(wanted):
        return "same"
    if is_too_involved(answer) or is_too_involved(key):
        return "probably_different"
    result = _compare(given, wanted, context)
    if is_credited(result):
        return result
    return _on_second_reading(answer, key, context) or result
