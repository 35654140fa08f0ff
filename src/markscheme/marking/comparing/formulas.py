"""Comparing a reply's number or formula with a key that is one too."""

import re
from collections import Counter
from dataclasses import replace

from markscheme.marking.comparing.matches import KeyMatch, compared
from markscheme.marking.comparing.meaning import (
    Likeness,
    compare_by_meaning,
    looks_like_maths,
)
from markscheme.marking.reading.statement import Statement
from markscheme.notation.plain import bare, plain
from markscheme.schema.exam import WILDCARD, Item, Short

_BEST_FIRST: tuple[Likeness, ...] = (
    "same",
    "probably_same",
    "probably_different",
    "different",
)
_LONGEST_SHOWN = 300
# "0110", "3-1" and "10:30" are a code, a score or a span of years, and a time of day.
_ONLY_DIGITS = re.compile(r"0\d+|\d+ ?[-–] ?\d+|[012]\d:[0-5]\d")
# "10^6" and "2x - 3", which only parse as products
_NO_PRODUCT = re.compile(r"-?\d+\^\d+|.*x ?-.*")
_ASKS_FOR_FACTORS = re.compile(
    r"factor|prime|product of|power of|as a power"
    r"|(?:index|exponent\w*) (?:form|notation)|因数|積|累乗",
    re.I,
)
# The + of "2A+3B" and the power of "x^2", but not the charge of "Cu^2+"
_OPERATOR = re.compile(r"[\w)}] ?[-+=*/] ?[\w(\\]|\^(?!\d?[+-]$)")


def is_compared_by_meaning(item: Item, scheme: Short) -> bool:
    """Whether the key is a piece of mathematics, and its kind does not test form."""
    if scheme.kind == "product":
        is_no_product = _NO_PRODUCT.fullmatch(plain(scheme.key))
        return bool(is_no_product) and not asks_for_factors(item)
    if scheme.kind == "text":
        is_chemical = scheme.match_case and not _OPERATOR.search(scheme.key)
        is_code = is_chemical or _ONLY_DIGITS.fullmatch(scheme.key)
        return not is_code and looks_like_maths(scheme.key)
    return scheme.kind in ("number", "tuple", "values")


def asks_for_factors(item: Item) -> bool:
    return bool(item.types or _ASKS_FOR_FACTORS.search(item.text))


def _symbols(formula: str) -> Counter[str]:
    """What a formula is written with, whatever its notation and order."""
    text = plain(formula).replace("sqrt", "√").replace("pi", "π")
    return Counter(char for char in text if char not in " ()*×·")


def _likeness(answer: str, form: str, item: Item, scheme: Short) -> Likeness:
    likeness = compare_by_meaning(
        answer, form, question=item.text, tolerance=scheme.tolerance
    )
    if scheme.keep_form and likeness in ("same", "probably_same"):
        # "x = 1/2" keeps the form of "1/2".
        writings = (answer, answer.rpartition("=")[2])
        if not any(_symbols(each) == _symbols(form) for each in writings):
            return "different"
    return likeness


def _other_right_forms(item: Item, scheme: Short) -> list[str]:
    """The forms beside the key that the scheme, or a right answer type, lists."""
    forms = list(scheme.accept)
    for kind in item.types:
        if kind.correct:
            forms += kind.answers
    return forms


def compare_formula(answer: str, item: Item, scheme: Short) -> KeyMatch:
    """Compares one formula, as it is written, with each form that earns the mark."""
    forms = [scheme.key, *filter(looks_like_maths, _other_right_forms(item, scheme))]
    found = [_likeness(answer, form, item, scheme) for form in forms]
    likeness = min(found, key=_BEST_FIRST.index)
    is_key = likeness in ("same", "probably_same")
    shown = plain(answer)[:_LONGEST_SHOWN]
    exact = is_key and any(bare(shown) == bare(form) for form in scheme.accepted)
    match = compared(item, shown, is_key=is_key, exact=exact, fits=lambda form: False)
    return match if likeness in ("same", "different") else match.doubted("meaning")


def compare_statement(
    statement: Statement, picked: KeyMatch, item: Item, scheme: Short
) -> KeyMatch:
    """Compares a stated formula. `picked` is the match of the reply as plain text."""
    # A form such as "(5, ?)" has no meaning as a formula.
    has_wildcard = WILDCARD in "".join(_other_right_forms(item, scheme))
    if has_wildcard and picked.result == "same":
        return picked
    match = compare_formula(statement.text, item, scheme)
    agrees = picked.answer is not None and picked.result == match.result
    # Plain text is what the item's answer types are written for.
    if agrees and (picked.result == "same" or item.types):
        match = replace(picked, doubt=match.doubt, reason=match.reason)

    if not statement.closes and (not agrees or picked.doubt == "reading"):
        return match.doubted("reading")
    for rival in filter(looks_like_maths, statement.rivals):
        other = compare_formula(rival, item, scheme)
        # A formula of another sort only explains the answer.
        is_another_sort = other.doubt and other.result == "different"
        if other.result != match.result and not is_another_sort:
            return match.doubted("reading")
    return match
