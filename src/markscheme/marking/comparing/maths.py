"""Whether a mathematical answer is the same as a form that its item lists."""

import re
from collections import Counter
from fractions import Fraction
from itertools import permutations

from markscheme.notation import values
from markscheme.notation.plain import plain
from markscheme.notation.values import MORE, Side
from markscheme.schema.exam import WILDCARD, Short

_SCALES = re.compile("dozen|[百千兆割]|以[上下]|未満|^[xπ]$")


def _same_number(scheme: Short, answer: str, form: str) -> bool:
    given, wanted = values.quantity(answer), values.quantity(form)
    if (
        given is None
        or wanted is None
        or abs(given[0] - wanted[0]) > Fraction(str(scheme.tolerance))
    ):
        return False
    if len({values.currency(answer), values.currency(form)} - {""}) > 1:
        return False
    scaled = _SCALES.search(given[1]) or re.search(r"\d[a-fi-knp-ru-z]$", answer)
    return given[1] == wanted[1] or not given[1] or not (wanted[1] or scaled)


def _same_values(scheme: Short, answer: str, form: str) -> bool:
    given, wanted = values.values(answer), values.values(form)
    if given is None or wanted is None:
        return False
    return all(
        value is None
        or (
            (held := given.get(name)) is not None
            and abs(held - value) <= Fraction(str(scheme.tolerance))
        )
        for name, value in wanted.items()
    )


def _fits(given: Side, form: Side) -> bool:
    """`?` stands for one number, and `...` for any further factors or terms."""
    if len(form) > 1:
        terms = [term for term in form if term not in ((MORE,), (WILDCARD,))]
        least = len(form) - form.count((MORE,))
        sized = len(given) >= least if (MORE,) in form else len(given) == least
        return sized and not Counter(terms) - Counter(given)
    factors = [factor for factor in form[0] if factor not in (MORE, WILDCARD)]
    least = len(form[0]) - form[0].count(MORE)
    sized = len(given[0]) >= least if MORE in form[0] else len(given[0]) == least
    return len(given) == 1 and sized and not Counter(factors) - Counter(given[0])


def _same_arithmetic(scheme: Short, answer: str, form: str) -> bool:
    given, wanted = values.sides(answer), values.sides(form)
    if given is None or wanted is None or WILDCARD in answer or MORE in answer:
        return False
    if scheme.kind == "product":
        wanted = wanted[-1:]
    if len(wanted) == 1:
        return len(given) == 1 and _fits(given[0], wanted[0])
    # A longer chain holds the form if all its links are true.
    if len(given) > len(wanted) and (
        len(given) > 8 or len(set(map(values.total, given))) > 1
    ):
        return False
    return any(
        all(map(_fits, chosen, wanted)) for chosen in permutations(given, len(wanted))
    )


def same_maths(scheme: Short, answer: str, form: str, question: str) -> bool:
    """Whether an answer that was read is this form, by the rules of the scheme's kind."""
    if scheme.kind == "number":
        wanted = values.plain_amount(form)
        asks_percent = re.search(
            "%|per ?cent|パーセント|割合|率|度", f"{wanted} {question}", re.I
        )
        if "%" in answer and not asks_percent:
            return False
        return _same_number(scheme, answer, wanted)
    if scheme.kind in ("tuple", "values"):
        return _same_values(scheme, answer, plain(form))
    return _same_arithmetic(scheme, answer, plain(form))
