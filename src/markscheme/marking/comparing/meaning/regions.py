"""Sets of real numbers, however written: `x > 4`, `(4, ∞)` or `{x | x > 4}`."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from markscheme.marking.comparing.meaning.context import Context
from markscheme.marking.comparing.meaning.expressions import LONE_LEAF
from markscheme.marking.comparing.meaning.shapes import (
    Combined,
    Listed,
    Named,
    Ordered,
    Relation,
    Shape,
    Value,
    Within,
)
from markscheme.marking.comparing.meaning.sizes import size_of

Position = Fraction | float
"""A place on the number line. Only the two infinities are floats."""

FLIPPED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤", "=": "=", "≠": "≠", "≈": "≈"}
_BELOW_ALL = Value("-∞", None)
_ABOVE_ALL = Value("∞", None)


@dataclass(frozen=True)
class Span:
    """An interval. A single point is one whose two ends are the same."""

    low: Value
    high: Value
    brackets: str


class _NoRegion(Exception):
    """A shape is not a set of real numbers, or its ends cannot be put in order."""


def _span(low: Value, high: Value, brackets: str) -> Span:
    """An interval that is open at infinity, even if it was written `[1, ∞]`."""
    opener = "(" if low.expression is None else brackets[0]
    closer = ")" if high.expression is None else brackets[1]
    return Span(low, high, opener + closer)


def _is_variable(value: Value) -> bool:
    """Whether a side is `x` or `f(x)`, and not `2x`."""
    if value.expression is None or not value.variables:
        return False
    return value.expression.template == LONE_LEAF


def _position(value: Value, context: Context) -> Position:
    if value.expression is None:
        return -math.inf if value.text == "-∞" else math.inf
    size = size_of(value, context)
    if size is None:
        raise _NoRegion
    return size


def _holds(spans: list[Span], place: Position, context: Context) -> bool:
    for span in spans:
        low, high = _position(span.low, context), _position(span.high, context)
        if low < place < high:
            return True
        if (place, span.brackets[0]) == (low, "["):
            return True
        if (place, span.brackets[1]) == (high, "]"):
            return True
    return False


def _between(low: Position, high: Position) -> Position:
    if low == -math.inf:
        return Fraction(0) if high == math.inf else high - 1
    return low + 1 if high == math.inf else (low + high) / 2


def _combined(parts: list[list[Span]], sign: str, context: Context) -> list[Span]:
    """The union, intersection or difference, as intervals that do not touch."""
    ends: dict[Position, Value] = {-math.inf: _BELOW_ALL, math.inf: _ABOVE_ALL}
    for spans in parts:
        for span in spans:
            low, high = _position(span.low, context), _position(span.high, context)
            if low > high:
                raise _NoRegion
            ends[low] = span.low
            ends[high] = span.high

    def is_inside(place: Position) -> bool:
        held = [_holds(spans, place, context) for spans in parts]
        if sign == "∖":
            return held[0] and not any(held[1:])
        return all(held) if sign == "∩" else any(held)

    # Nothing changes between one end and the next, so one place speaks for each gap.
    pieces: list[tuple[Position, Span]] = []
    for low, high in pairwise(sorted(ends)):
        pieces.append((_between(low, high), Span(ends[low], ends[high], "()")))
        pieces.append((high, Span(ends[high], ends[high], "[]")))
    found: list[Span] = []
    was_inside = False
    for place, piece in pieces:
        inside = is_inside(place)
        if inside and was_inside:
            last = found.pop()
            piece = Span(last.low, piece.high, last.brackets[0] + piece.brackets[1])
        if inside:
            found.append(piece)
        was_inside = inside
    return found


class RegionReader:
    """Reads a shape as intervals, and notes which variables it speaks of."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.names: set[str] = set()
        self.is_guess = False
        """Whether a comma or an "and" had to be taken for a union."""

    def read(self, shape: Shape) -> list[Span] | None:
        """The intervals, or None where the shape is no set of real numbers."""
        try:
            spans = self._spans(shape)
        except _NoRegion:
            return None
        return spans if len(self.names) <= 1 else None

    def _spans(self, shape: Shape) -> list[Span]:
        match shape:
            case Value():
                return [Span(shape, shape, "[]")]
            case Named(name, inner) | Within(name, inner):
                self.names.add(name)
                return self._spans(inner)
            case Ordered((Value() as low, Value() as high), "()" | "[]" | "(]" | "[)"):
                return [_span(low, high, shape.brackets)]
            case Relation():
                return self._inequality(shape)
            case Combined(members, sign):
                return self._joined(members, sign)
            case Listed(members, "or" | "{}"):
                return self._joined(members, "∪")
            case Listed(members):
                return self._conditions(members)
        raise _NoRegion

    def _joined(self, members: tuple[Shape, ...], sign: str) -> list[Span]:
        parts = [self._spans(member) for member in members]
        try:
            return _combined(parts, sign, self._context)
        except _NoRegion:
            if sign != "∪":
                raise
        # Ends with letters in them are left as they were written.
        return [span for spans in parts for span in spans]

    def _conditions(self, members: tuple[Shape, ...]) -> list[Span]:
        """`x > 0, x ≠ 1` must both hold. `x < 0, x > 1` cannot, so either may."""
        if all(isinstance(member, Relation | Within) for member in members):
            if both := self._joined(members, "∩"):
                return both
        self.is_guess = True
        return self._joined(members, "∪")

    def _inequality(self, relation: Relation) -> list[Span]:
        sides, signs = relation.sides, relation.signs
        is_descending = len(sides) == 3 and signs[0] in ">≥"
        if is_descending or (len(sides) == 2 and not _is_variable(sides[0])):
            sides = sides[::-1]
            signs = tuple(FLIPPED[sign] for sign in reversed(signs))
        if len(sides) == 3 and set(signs) <= {"<", "≤"}:
            low, variable, high = sides
            opener = "(" if signs[0] == "<" else "["
            closer = ")" if signs[1] == "<" else "]"
            spans = [_span(low, high, opener + closer)]
        elif len(sides) == 2:
            variable, end = sides
            below, above = Span(_BELOW_ALL, end, "()"), Span(end, _ABOVE_ALL, "()")
            spans = {
                "<": [below],
                "≤": [Span(_BELOW_ALL, end, "(]")],
                ">": [above],
                "≥": [Span(end, _ABOVE_ALL, "[)")],
                "≠": [below, above],
            }.get(signs[0], [Span(end, end, "[]")])
        else:
            raise _NoRegion
        if not _is_variable(variable):
            raise _NoRegion
        for span in spans:
            if variable.variables & (span.low.variables | span.high.variables):
                raise _NoRegion
        self.names.add(variable.text.translate(str.maketrans("", "", " {}_")))
        return spans


def is_region(shape: Shape) -> bool:
    """Whether a shape can only be a set of numbers. `(1, 2)` may also be a point."""
    match shape:
        case Within(_, Listed(_, "{}")):
            return False
        case Within() | Combined():
            return True
        case Relation(_, signs):
            return "=" not in signs
        case Named(_, inner):
            return is_region(inner)
        case Listed(members):
            return any(map(is_region, members))
        case Ordered((Value() as low, Value() as high), brackets):
            return brackets in ("(]", "[)") or "∞" in low.text + high.text
    return False
