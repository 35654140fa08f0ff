"""A person's mark by levels or criteria: line by line, or as one total."""

from collections.abc import Sequence

from markscheme.errors import InputError
from markscheme.marking.methods.forms import PersonInput, total_within
from markscheme.marking.rubric_lines import Line, same_marks, totals
from markscheme.schema.exam import Item
from markscheme.schema.marks import RubricMark
from markscheme.schema.papers import marks_text


def rubric_mark_from(
    given: PersonInput, item: Item, lines: Sequence[Line]
) -> RubricMark:
    """The mark in a filled form. Raises InputError unless it is whole and fits."""
    if any(marks is not None for marks in given.awarded):
        awarded = _awarded(given.awarded, item, lines)
        total = min(max(totals(lines, awarded).values()), item.marks)
        if given.marks is not None and not same_marks(given.marks, total):
            raise InputError(
                f"The lines of {item.id} come to {marks_text(total)} marks, and not to "
                f"{marks_text(given.marks)}. Correct one, or clear 'marks'."
            )
        mark = RubricMark(awarded=awarded)
    else:
        total = _total(given, item)
        mark = _from_total(total, item, lines)
    if given.correct not in (None, same_marks(total, item.marks)):
        raise InputError(
            f"'correct' means full marks, and this gives {item.id} "
            f"{marks_text(total)} of {marks_text(item.marks)}. Clear 'correct'."
        )
    return mark


def _total(given: PersonInput, item: Item) -> float:
    if given.marks is not None:
        return total_within(given.marks, item)
    if given.correct:
        return item.marks
    # "Not correct" could be any marks short of all.
    raise InputError(
        f"{item.id} gives partial credit. "
        f"Under 'marks', give it from 0 to {marks_text(item.marks)}."
    )


def _from_total(total: float, item: Item, lines: Sequence[Line]) -> RubricMark:
    if not all(line.is_levels for line in lines):
        return RubricMark(total=total)
    for line in lines:
        if (marks := line.as_allowed(total)) is not None:
            if len(lines) == 1:
                return RubricMark(awarded=(marks,))
            return RubricMark(total=marks)
    raise InputError(
        f"{item.id} has no level of {marks_text(total)} marks. "
        f"Give it {lines[0].allowed}."
    )


def _awarded(
    given: Sequence[bool | float | None], item: Item, lines: Sequence[Line]
) -> tuple[float | None, ...]:
    if any(marks is not None for marks in given[len(lines) :]):
        raise InputError(f"{item.id} has no line after {lines[-1].name}. Clear those.")
    padded = [*given, *[None] * len(lines)][: len(lines)]
    used = {line.rubric for line in lines if padded[line.index] is not None}
    awarded: list[float | None] = []
    for line, typed in zip(lines, padded, strict=True):
        if line.rubric not in used:
            awarded.append(None)
            continue
        marks = None
        if typed is not None:
            marks = line.as_allowed(line.top if typed is True else float(typed))
        if marks is None:
            raise InputError(f"Give {line.name} of {item.id} {line.allowed} marks.")
        awarded.append(marks)
    return tuple(awarded)
