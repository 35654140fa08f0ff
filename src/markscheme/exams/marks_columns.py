"""The columns in which a sheet of questions, or of keys, says what they are worth."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from markscheme.errors import InputError, log
from markscheme.exams.fields import parse_marks
from markscheme.files.table import YES_OR_NO, Row, Table
from markscheme.notation.plain import fold_width

MARKS_COLUMNS = ("marks", "penalty", "partial_credit", "levels", "criteria")

_OTHER_NAMES = (
    "max_marks", "max_mark", "out_of", "credit", "credits",
    "points", "max_points", "max_score", "配点",
)  # fmt: skip
_MOST_LIKELY_MARKS = 100
"""Under one of those names, a greater number is more likely a year or a count."""
_NOTHING = ("", "-", "—", "n/a")
_EXAMPLE = "'2: Names the gas | 1: Gives a test'"
# "2:" or "[2]", but not the start of the ratio 3:1
_STEP_MARKS = r"\[[\d.,/]+\]|[\d.,/]+ ?[:：](?!\d)"
_STEP = re.compile(rf"(?P<marks>{_STEP_MARKS}) *(?P<text>.+)", re.S)
# Where the next step starts. A bar elsewhere may be text, as in |x|.
_BEFORE_STEP = re.compile(rf"[|\n]\s*(?={_STEP_MARKS})")
# A further step that is not set apart: "gas | a test", "gas; 1: a test"
_RUN_ON = re.compile(rf"\s\|\s|[;,.；、。]\s*(?<![\d][.,])(?:{_STEP_MARKS})")


def _filled(table: Table, column: str) -> list[str]:
    cells = (row[column].strip() for row in table.rows)
    return [cell for cell in cells if cell.casefold() not in _NOTHING]


def _is_marks(cell: str) -> bool:
    try:
        marks: float | None = parse_marks(cell)
    except ValueError:
        return False
    return marks is not None and 0 <= marks <= _MOST_LIKELY_MARKS


def _column_of_marks(path: Path, table: Table) -> str:
    if "marks" in table.headers:
        return "marks"
    for name in filter(table.headers.__contains__, _OTHER_NAMES):
        # A column such as "credit" may instead say who wrote the question.
        cells = _filled(table, name)
        if cells and all(map(_is_marks, cells)):
            log.info(f"{path}: the column '{table.headers[name]}' gives the marks.")
            return name
    return "marks"


def marks_columns(path: Path, table: Table) -> dict[str, str]:
    """By the field that it gives, each column that is read. Some may be absent."""
    columns = {name: name for name in MARKS_COLUMNS}
    columns["marks"] = _column_of_marks(path, table)
    for name in ("levels", "criteria"):
        # Such a column may be someone's notes.
        cells = _filled(table, name) if name in table.headers else []
        if cells and not any(map(_STEP.match, cells)):
            log.warning(
                f"{path}: the column '{table.headers[name]}' is not used, since no "
                f"cell starts with marks, like {_EXAMPLE}."
            )
            del columns[name]
    return columns


def marks_fields(row: Row, columns: Mapping[str, str]) -> dict[str, Any]:
    """The fields of an item that the `marks_columns` give."""
    marks = columns["marks"]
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
        if name in columns and row[name].strip().casefold() not in _NOTHING:
            fields[name] = _steps(row, name)
    return fields


def _steps(row: Row, column: str) -> list[dict[str, str]]:
    place = f"{row.place}, column '{column}'"
    pieces = _BEFORE_STEP.split(row[column].strip())
    steps = []
    for piece in pieces:
        found = _STEP.fullmatch(piece.strip())
        if found is None:
            raise InputError(
                f"{place}: '{piece[:40]}' does not start with its marks. "
                f"Write it like {_EXAMPLE}."
            )
        text = found["text"]
        if _RUN_ON.search(text) or (len(pieces) == 1 and "\n" in text):
            raise InputError(
                f"{place}: '{' '.join(text.split())[:60]}' may be one step or several. "
                f"Start each with a bar and its marks, like {_EXAMPLE}, or reword it."
            )
        steps.append({"marks": found["marks"].strip("[]:： "), "text": text})
    return steps
