"""Saying in plain words what is wrong with an exam's fields, and where."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from string import Formatter

from pydantic import ValidationError

from markscheme.errors import suggest
from markscheme.exams.fields import ExamFields, Fields, ItemFields

Steps = tuple[int | str, ...]
"""The way to a field, such as ("items", 3, "answer")."""
Placer = Callable[[Steps], str]
"""Names the file and line of a field, given the way to it."""

OF_DRAWINGS = ("prompt", "scoring_points")
OF_WRITTEN = ("prompt", "scheme", "answer")
"""With `OF_DRAWINGS`, the fields of a user's prompt for a judge."""

# A step by which pydantic names a member of a union, and no field: str, list[str]
_TYPE_NAME = re.compile(r"str|.*\[.*\]")


def item_placer(places: Sequence[str], whole: Path) -> Placer:
    """The placer for a source that has a place for each item but none for a field."""

    def place(steps: Steps) -> str:
        if len(steps) > 1 and isinstance(steps[1], int):
            return places[steps[1]]
        return str(whole)

    return place


def explain(error: ValidationError) -> tuple[Steps, str]:
    """The way to one of the faulty fields, and what to tell the user about it."""
    faults = error.errors()
    # A misspelt field comes first, since it is why the right one is missing.
    misspelt = [fault for fault in faults if fault["type"] == "extra_forbidden"]
    fault = (misspelt or faults)[0]
    steps = tuple(step for step in fault["loc"] if not _TYPE_NAME.fullmatch(str(step)))
    names = [step for step in steps if isinstance(step, str)]
    field = names[-1] if names else ""
    if misspelt:
        mend = suggest(field, _field_names() - {field}) or " Remove it."
        return steps, f"'{field}' is not a field here.{mend}"
    if fault["type"] == "missing":
        return steps, f"'{field}' is missing. Add it."
    if fault["type"] == "model_type":
        return steps, "expected fields of the form 'name: value' here."
    message = f"{field}: {fault['msg'].removeprefix('Value error, ')}."
    if fault["type"] == "string_type":
        message += " Put quotes round text that holds ': ' or starts with '[' or '{'."
    return steps, message


def _field_names() -> set[str]:
    """The name of every field, at any level of an exam."""
    names: set[str] = set()
    levels: list[type[Fields]] = [*Fields.__subclasses__(), ItemFields, ExamFields]
    for level in levels:
        names.update(level.model_fields)
    return names


def template_fault(template: str, wanted: Sequence[str] = OF_DRAWINGS) -> str | None:
    """What is wrong with a judge's prompt, if anything.

    Only these plain fields are allowed, so that filling it in can reach nothing else.
    """
    *others, last = [f"{{{name}}}" for name in wanted]
    fault = f"must hold {', '.join(others)} and {last}, with every other brace doubled"
    try:
        pieces = list(Formatter().parse(template))
    except ValueError:
        return fault
    names = set()
    for _, name, format_spec, conversion in pieces:
        if format_spec or conversion:
            return fault
        if name is not None:
            names.add(name)
    if names != set(wanted):
        return fault
    return None
