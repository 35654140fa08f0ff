"""A paper's conversion table, from raw scores to scale scores."""

import re
from itertools import pairwise
from pathlib import Path

from markscheme.errors import InputError
from markscheme.exams.fields import number_at
from markscheme.files.inside import sheet_in
from markscheme.files.table import read_table
from markscheme.notation.plain import fold_width
from markscheme.schema.papers import ScaleRow, marks_text

# "10-14", "10 to 14" or "-5 to -1"
_RANGE = re.compile(r"(-?[\d.,]+) ?(?:-|–|~|〜|to) ?(-?[\d.,]+)")
_NO_SCORE = "is not a score. Write a number."
_COLUMNS = {
    "raw_score": "raw", "raw_mark": "raw", "raw_marks": "raw", "marks": "raw",
    "scale": "scaled", "scale_score": "scaled", "scaled_score": "scaled",
}  # fmt: skip


def build_scale(
    given: dict[str, float] | str, root: Path, place: str
) -> tuple[ScaleRow, ...]:
    """The table that the exam lists, or that is in the sheet which it names."""
    if isinstance(given, str):
        rows = _rows_of_sheet(given, root, place)
    else:
        rows = [_row(raw, scaled, place) for raw, scaled in given.items()]
    rows.sort(key=lambda row: row.first)
    for lower, upper in pairwise(rows):
        raw = marks_text(upper.first)
        if upper.first <= lower.last:
            raise InputError(f"{place}: the raw score {raw} is listed twice. Keep one.")
        if upper.scaled < lower.scaled:
            raise InputError(
                f"{place}: the raw score {raw} has a lower scale score than "
                f"{marks_text(lower.last)} has. Correct one."
            )
    return tuple(rows)


def _row(raw: str, scaled: float, place: str) -> ScaleRow:
    span = _RANGE.fullmatch(fold_width(raw).strip())
    ends = [
        number_at(place, end, _NO_SCORE) for end in (span.groups() if span else [raw])
    ]
    return ScaleRow(first=min(ends), last=max(ends), scaled=scaled)


def _rows_of_sheet(name: str, root: Path, place: str) -> list[ScaleRow]:
    path = sheet_in(root, name, place, ", or list the scores as in {0: 0, 1: 5, 2: 10}")
    table = read_table(path, ("raw", "scaled"), lambda each: _COLUMNS.get(each, each))
    if not table.rows:
        raise InputError(f"{path} holds no scores. Add a row for each raw score.")
    return [
        _row(row["raw"], number_at(row.place, row["scaled"], _NO_SCORE), row.place)
        for row in table.rows
    ]
