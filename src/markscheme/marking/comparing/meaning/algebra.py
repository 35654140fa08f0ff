"""Whether two expressions are equal, by SymPy. Only the worker imports this file.

Nothing is simplified. Both are worked out exactly at the same sample points, and each
step's size is checked before it is taken.
"""

import random
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from latex2sympy2_extended.latex2sympy2 import latex2sympy

from markscheme import limits
from markscheme.marking.comparing.meaning.expressions import Expression
from markscheme.marking.comparing.meaning.likeness import Likeness

Term = Any
"""A SymPy expression. The library has no types."""
Point = tuple[str, int]
"""A kind of sample point, and which one of that kind."""

_CONSTANTS = {"π": sympy.pi, "e": sympy.E, "i": sympy.I}
# Small values suit √(1 - x²), and large ones tell |x - 50| from 50 - x.
_SIZES = (1, 1, 4, 30, 3000)
_WHOLE_NUMBERS = (2, 3, 4, 5, 6, 7, 8, 9, 12, 101, 1006)
_POINTS: list[Point] = [
    *(("positive", index) for index in range(len(_SIZES))),
    *(("whole", index) for index in range(len(_WHOLE_NUMBERS))),
    *(("negative", index) for index in range(len(_SIZES))),
    *(("either sign", index) for index in range(len(_SIZES))),
]
_FEWEST_POINTS = 3
# Two such functions may agree at every sample point and still differ.
_STEPS = (sympy.floor, sympy.ceiling, sympy.Max, sympy.Min)
_GROW_FAST = (sympy.factorial, sympy.binomial, sympy.exp, sympy.sinh, sympy.cosh)
_BITS = limits.MATHS_DIGITS * 10 // 3


class _NoValue(Exception):
    """An expression is undefined at a point, or too large to work out there."""


@lru_cache(maxsize=4096)
def _parsed(template: str) -> Term:
    return latex2sympy(template, normalization_config=None)


def _sample(name: str, point: Point) -> Term:
    """A variable's value at a point. It is the same in every process."""
    kind, index = point
    chance = random.Random(f"{name} {kind} {index}")
    if kind == "whole":
        # No two letters move together, and the commonest meets every remainder.
        offset = 0 if name == "n" else chance.randrange(7)
        return sympy.Integer(_WHOLE_NUMBERS[index] + offset)
    # An even denominator leaves (-1)^x with no real value, as it should.
    value = sympy.Rational(chance.randrange(1, 256 * _SIZES[index], 2), 256)
    if kind == "negative" or (kind == "either sign" and chance.random() < 0.5):
        return -value
    return value


def _bits(term: Term) -> int:
    """The length of the longest number in a term."""
    lengths = [1]
    for number in term.atoms(sympy.Rational):
        lengths += [number.p.bit_length(), number.q.bit_length()]
    return int(max(lengths))


def _check_size(function: Any, arguments: list[Term]) -> None:
    if function is sympy.Pow:
        base, exponent = arguments
        if exponent.is_number and base not in (0, 1, -1, sympy.I):
            if abs(exponent.evalf(5)) * _bits(base) > _BITS:
                raise _NoValue
    elif function in _GROW_FAST:
        for argument in arguments:
            if argument.is_number and abs(argument.evalf(5)) > limits.MATHS_FACTORIAL:
                raise _NoValue


def _work_out(term: Term, leaves: dict[str, Term], must_be_real: bool) -> Term:
    if term.is_Symbol:
        return leaves[term.name]
    if not term.args:
        return term
    arguments = [_work_out(each, leaves, must_be_real) for each in term.args]
    _check_size(term.func, arguments)
    if term.is_Pow and arguments[1].is_Rational and arguments[0].is_negative:
        base, exponent = arguments
        # The cube root of -8 is -2 at school, and complex to SymPy.
        if exponent.q % 2 == 1:
            return (-1) ** (exponent.p % 2) * (-base) ** exponent
    try:
        result = term.func(*arguments)
    except ValueError:  # The larger of two complex numbers
        raise _NoValue from None
    if result.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        raise _NoValue
    may_leave_reals = not (term.is_Add or term.is_Mul or result.is_Rational)
    if must_be_real and may_leave_reals and not result.evalf(5).is_real:
        raise _NoValue
    return result


@lru_cache(maxsize=4096)
def _at(expression: Expression, point: Point | None) -> Term | None:
    """The value at a point, if any. With no point, the variables stay as they are."""
    leaves = {}
    for index, leaf in enumerate(expression.leaves):
        if isinstance(leaf, Fraction):
            value = sympy.Rational(leaf.numerator, leaf.denominator)
        elif leaf in _CONSTANTS:
            value = _CONSTANTS[leaf]
        elif point is None:
            value = sympy.Symbol(leaf)
        else:
            value = _sample(leaf, point)
        leaves[f"v{index}"] = value
    must_be_real = point is not None and "i" not in expression.leaves
    try:
        return _work_out(_parsed(expression.template), leaves, must_be_real)
    except _NoValue:
        return None


def _is_zero(term: Term) -> bool:
    """Whether a constant is zero, perhaps in disguise, as `√(3+2√2) - √2 - 1` is.

    A zero leaves rounding noise, which changes with the precision. Any other value,
    however small, keeps its digits.
    """
    if term.is_Rational:
        return bool(term == 0)
    digits = 60 + _bits(term)
    rough = term.evalf(20, maxn=digits)
    fine = term.evalf(40, maxn=2 * digits)
    return bool(fine == 0 or abs(rough - fine) > abs(fine) / 10**10)


def _pairs(first: Expression, second: Expression) -> Iterator[tuple[str, Term, Term]]:
    """Each point's kind, and the two values there. A missing value is None."""
    for point in _POINTS:
        yield point[0], _at(first, point), _at(second, point)


def _by_sampling(first: Expression, second: Expression) -> Likeness:
    agreements = 0
    disagreements: set[str] = set()
    domains_differ = False
    for kind, one, other in _pairs(first, second):
        if one is None or other is None:
            # A whole number may be a hole, as 2 is in (x² - 4)/(x - 2).
            domains_differ |= kind != "whole" and one is not other
        elif _is_zero(one - other):
            agreements += 1
        else:
            disagreements.add(kind)
            if agreements == 0 and len(disagreements) > 1:
                return "different"
    terms = [_parsed(first.template), _parsed(second.template)]
    has_steps = any(term.has(*_STEPS) for term in terms)
    if "whole" in disagreements:
        # An identity may hold on part of the line only, as arcsin(sin x) = x does.
        if has_steps or agreements < _FEWEST_POINTS:
            return "different"
        return "probably_different"
    if agreements < _FEWEST_POINTS:
        return "probably_different"
    if disagreements:
        # They agree where the letters are whole or positive, as is often assumed.
        has_modulus = any(term.has(sympy.Abs) for term in terms)
        return "probably_different" if has_modulus else "probably_same"
    return "probably_same" if has_steps or domains_differ else "same"


class Algebra:
    """What a comparison can ask of SymPy."""

    def compare(self, first: Expression, second: Expression) -> Likeness:
        """Whether two expressions are equal for all values of their variables."""
        one, other = _at(first, None), _at(second, None)
        if one is None or other is None:
            return "probably_different"
        if one == other:
            return "same"
        if first.variables or second.variables:
            return _by_sampling(first, second)
        return "same" if _is_zero(one - other) else "different"

    def value(self, expression: Expression) -> Fraction | None:
        """A real constant's value, exactly or to 40 digits. None for anything else."""
        term = _at(expression, None)
        if term is None or term.free_symbols:
            return None
        if not term.is_Rational:
            term = term.evalf(40)
            if not term.is_Float:
                return None
            term = sympy.Rational(term)
        return Fraction(int(term.p), int(term.q))

    def sign_of_multiple(self, first: Expression, second: Expression) -> int | None:
        """1 or -1 if one is a constant multiple of the other, and 0 if it is not.

        None where that cannot be told.
        """
        ratios = []
        for _, one, other in _pairs(first, second):
            if one is None or other is None or _is_zero(other):
                continue
            ratios.append(one / other)
            if not _is_zero(ratios[-1] - ratios[0]):
                return 0
        if len(ratios) < _FEWEST_POINTS or _is_zero(ratios[0]):
            return None
        return -1 if ratios[0].evalf(5).is_negative else 1

    def is_simple_curve(self, expression: Expression) -> bool:
        """Whether no other equation is likely to have the zeros that this one has.

        That holds for a polynomial of degree 1, or of degree 2 in several variables.
        """
        term = _at(expression, None)
        if term is None or not term.free_symbols or not term.is_polynomial():
            return False
        for power in term.atoms(sympy.Pow):
            if power.free_symbols and power.exp > 2:
                return False
        polynomial = term.as_poly(*sorted(term.free_symbols, key=str))
        return bool(polynomial.total_degree() <= min(2, len(term.free_symbols)))
