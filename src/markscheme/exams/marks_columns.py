"""The columns in which a sheet of questions, or of keys, says what they are worth."""

import re
from typing import Any

from markscheme.errors import InputError
from markscheme.exams.fields import parse_marks
from markscheme.files.table import YES_OR_NO, Row, Table
from markscheme.notation.plain import fold_width

MARKS_COLUMNS = ("marks", "penalty", "partial_credit", "levels", "criteria")

_OTHER_NAMES = (
    "mark", "max_marks", "max_mark", "out_of", "credit", "credits",
    "points", "point", "max_points", "max_score", "配点",
)  # fmt: skip
_NOTHING = ("", "-", "—", "n/a")
# "2: Names the gas" or "[2] Names the gas"
_STEP = re.compile(
    r"(?:\[(?P<bracketed>[\d.,/]+)\]|(?P<plain>[\d.,/]+) ?[:：]) *(?P<text>.+)", re.S
)
# Where the next of those starts. A bar elsewhere is text, as in |x|.
_BEFORE_STEP = re.compile(r"[|\n]\s*(?=\[[\d.,/]+\]|[\d.,/]+ ?[:：])")


def marks_column(table: Table) -> str:
    """The column that holds the items' marks. The table may not have it."""
    if "marks" in table.headers:
        return "marks"
    for name in _OTHER_NAMES:
        # A column such as "credit" may instead say who wrote the question.
        if name in table.headers and any(_is_marks(row[name]) for row in table.rows):
            return name
    return "marks"


def _is_marks(cell: str) -> bool:
    try:
        return parse_marks(cell) is not None
    except ValueError:
        return False


def marks_fields(row: Row, marks: str) -> dict[str, Any]:
    """The fields of an item that these columns give. `marks` names its column."""
    fields: dict[str, Any] = {}
    if row[marks].strip().casefold() not in _NOTHING:
        fields["marks"] = row[marks].strip()
    # People fill in 0 and "no" on rows whose format has no use for the column.
    penalty = row["penalty"].strip()
    if penalty.casefold() not in _NOTHING and penalty.strip("0.,"):
        fields["penalty"] = penalty
    partial = fold_width(row["partial_credit"]).strip().casefold()
    if partial not in _NOTHING and YES_OR_NO.get(partial) != 0:
        fields["partial_credit"] = "true" if partial in YES_OR_NO else partial
    for name in ("levels", "criteria"):
        if row[name].strip().casefold() not in _NOTHING:
            fields[name] = _steps(row, name)
    return fields


def _steps(row: Row, column: str) -> list[dict[str, str]]:
    steps = []
    for piece in _BEFORE_STEP.split(row[column].strip()):
        found = _STEP.fullmatch(piece.strip())
        if found is None:
            raise InputError(
                f"{row.place}, column '{column}': '{piece[:40]}' does not start with "
                "its marks. Write it like '2: Names the gas | 1: Gives a test'."
            )
        marks = found["bracketed"] or found["plain"]
        steps.append({"marks": marks, "text": found["text"]})
    return steps
