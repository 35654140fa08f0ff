"""The sorts of thing that a mathematical answer can be."""

from dataclasses import dataclass
from fractions import Fraction

from markscheme.marking.comparing.meaning.expressions import Expression
from markscheme.notation.units import NO_UNIT, Unit


@dataclass(frozen=True)
class Value:
    """A number or an expression, perhaps with a unit: `3 m/s`, `n + 1` or `∞`."""

    text: str
    """Without the unit."""
    expression: Expression | None
    """None for infinity."""
    number: Fraction | None = None
    """Its value, where it is a plain number."""
    unit: Unit = NO_UNIT
    unit_text: str = ""
    """The unit as it was written, with any space before it."""

    @property
    def variables(self) -> set[str]:
        return self.expression.variables if self.expression else set()


@dataclass(frozen=True)
class Unread:
    """Words, or notation that is not understood."""

    text: str


@dataclass(frozen=True)
class Unsure:
    """A shape that is only the best reading of its text."""

    shape: "Shape"


@dataclass(frozen=True)
class Named:
    """`x = 7` or `f(x) = 2x`"""

    name: str
    shape: "Shape"


@dataclass(frozen=True)
class Within:
    """`x ∈ [1, 2]` or `{x | x > 2}`"""

    name: str
    shape: "Shape"


@dataclass(frozen=True)
class Restated:
    """One value in several forms: `1/2 + 1/4 = 3/4 ≈ 0.8`."""

    forms: tuple[Value, ...]


@dataclass(frozen=True)
class Relation:
    """An equation or a chain of inequalities: `0 < x ≤ 1`."""

    sides: tuple[Value, ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Ratio:
    """`5 : 8`"""

    parts: tuple[Value, ...]


@dataclass(frozen=True)
class Ordered:
    """A tuple, an interval, a vector, a matrix's rows, or `x = 1, y = 2`."""

    members: tuple["Shape", ...]
    brackets: str
    """Such as `[)`. It is empty for `x = 1, y = 2`."""
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Listed:
    """A set, or a list with no brackets: `{2, 5}` or `x = 2 or x = 5`."""

    members: tuple["Shape", ...]
    joiner: str
    """`or`, `and`, `,` or, for a set, `{}`."""


@dataclass(frozen=True)
class Combined:
    """Sets joined by `∪`, `∩` or `∖`."""

    members: tuple["Shape", ...]
    sign: str


Shape = (
    Value | Unread | Unsure | Named | Within | Restated | Relation | Ratio
    | Ordered | Listed | Combined
)  # fmt: skip
