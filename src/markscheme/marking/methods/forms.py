"""The form on which a person marks an answer, in the browser or in a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass

from markscheme.schema.base import Frozen
from markscheme.schema.exam import Point


@dataclass(frozen=True)
class Scale:
    """A quality that a person rates 0, 1 or 2."""

    label: str
    hint: str


@dataclass(frozen=True, kw_only=True)
class Form:
    """What a person is shown of a scheme, apart from the item's answer types."""

    guide: Sequence[tuple[str, str]] = ()
    """Texts to mark by, each under its title."""
    conditions: str = ""
    """The part of the guide that a report shows beside the key."""
    points: Sequence[Point] = ()
    scales: Sequence[Scale] = ()
    """With no points and no scales, the person says right or wrong, or the type."""


class PersonInput(Frozen):
    """A form as a person filled it in, not yet checked against its item."""

    correct: bool | None = None
    type_id: int | None = None
    points: Sequence[int] = ()
    scales: Sequence[int] = ()
    note: str = ""
