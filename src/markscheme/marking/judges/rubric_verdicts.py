"""A judge's verdict on levels or criteria: its shape, and what it decides."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from markscheme.marking.judges.inquiries import TEXT, json_object
from markscheme.marking.judges.verdict_search import (
    InvalidVerdict,
    fields_of,
    one_verdict,
)
from markscheme.marking.judges.verdicts import quoted, reason_in, yes_no
from markscheme.marking.rubric_lines import Line
from markscheme.schema.base import storable

_QUOTE_FIELDS = ("quote", "quotation", "quotes", "evidence")


@dataclass(frozen=True)
class Award:
    """The marks that one line is given, and the grounds for them."""

    marks: float
    reason: str = ""
    quote: str = ""


@dataclass(frozen=True)
class Awards:
    """What one reply of a judge's decides, for each line that it was asked about."""

    awards: tuple[Award, ...]

    @property
    def verdict(self) -> Hashable:
        return tuple(award.marks for award in self.awards)


def _decision_schema(line: Line) -> dict[str, Any]:
    if line.is_met_or_not:
        return {"met": {"type": "boolean"}}
    if not line.is_levels:
        return {"marks": {"type": "number"}}
    if all(marks == int(marks) for marks in line.choices):
        return {"marks": {"type": "integer", "enum": list(map(int, line.choices))}}
    return {"marks": {"type": "number", "enum": list(line.choices)}}


def verdict_schema(lines: Sequence[Line]) -> dict[str, Any]:
    """The JSON schema of a verdict. A field for each line keeps any from being lost."""
    fields = {}
    for line in lines:
        decision = _decision_schema(line)
        fields[line.name] = json_object(reasoning=TEXT, quote=TEXT, **decision)
    return json_object(**fields)


def verdict_shape(lines: Sequence[Line]) -> str:
    """The same in words, for a judge that is not held to a schema."""
    entries = []
    for line in lines:
        decision = f'"marks": <{line.allowed}>'
        if line.is_met_or_not:
            decision = '"met": <true or false>'
        entries.append(
            f'"{line.name}": {{"reasoning": "...", "quote": "...", {decision}}}'
        )
    return "{" + ",\n ".join(entries) + "}"


def _number(value: Any) -> float:
    """The number in 2, 0.5 or "0.5", or else NaN, which no line allows."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return math.nan
    try:
        return float(value)
    except (ValueError, OverflowError):
        return math.nan


def _quote(fields: dict[str, Any]) -> str:
    for name in _QUOTE_FIELDS:
        if (given := fields.get(name)) is not None:
            pieces = given if isinstance(given, list) else [given]
            return storable(" … ".join(map(str, pieces)))
    return ""


def _award(line: Line, given: Any) -> Award:
    fields = fields_of(given)
    if not fields:
        raise InvalidVerdict(f"it decides nothing for {line.name}")
    if line.is_met_or_not:
        marks = line.top * yes_no(fields.get("met"), f"'met' of {line.name}")
    else:
        stated = fields.get("marks")
        allowed = line.as_allowed(_number(stated))
        if allowed is None:
            raise InvalidVerdict(
                f"the marks for {line.name} are {quoted(stated)}, not {line.allowed}"
            )
        marks = allowed
    return Award(marks, reason_in(given), _quote(fields))


def awards_in(verdict: Any, lines: Sequence[Line]) -> Awards:
    """The awards in a parsed verdict. A total that the judge adds is never read."""
    fields = fields_of(verdict)
    return Awards(tuple(_award(line, fields.get(_plain(line))) for line in lines))


def read_awards(reply: str, lines: Sequence[Line]) -> Awards:
    """The awards in a judge's reply."""
    names = tuple(map(_plain, lines))
    return one_verdict(reply, names, lambda fields: awards_in(fields, lines))


def _plain(line: Line) -> str:
    """The line's name as `fields_of` gives it."""
    return line.name.replace("_", "")
