"""A table of students by items, as people keep one: finding its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markscheme.errors import InputError, count, log, some
from markscheme.files.table import NoHeader, Row, Table, column_name, read_table
from markscheme.notation.plain import fold_width
from markscheme.schema.exam import Item

_ABSENT = {"", "absent", "abs", "欠席", "欠", "na", "n/a", "#n/a", "nan", "null"}
"""A student with nothing but these on a paper did not sit it."""
_NO_STUDENT = re.compile(
    r"(?:answer |correct |class |item )?"
    r"(?:keys?|answers?|mean|average|median|total|sum|sd|max(?:imum)?(?: marks?)?"
    r"|out of|facility|(?:% ?|percent )correct)"
    r"|正答|正解|配点|平均点?|合計|正答率"
)
"""What names a row of keys or of sums, as in "Answer key" or "Average"."""
_NAMES_A_STUDENT = ("id", "student", "student_id", "candidate", "candidate_id")
# The ".0" that pandas gives every whole number in a column with a gap
_POINT_ZERO = re.compile(r"(?<=\d)\.0+$")


@dataclass(frozen=True)
class Cells:
    """One item's column."""

    item: Item
    header: str
    texts: list[str | None]
    """For each student. None is for one who did not sit the item's paper."""
    rows: Sequence[Row]

    def place(self, text: str) -> str:
        """Where this text first stands."""
        return f"{self.rows[self.texts.index(text)].place}, column '{self.header}'"


def tidy(cell: str) -> str:
    """A cell without what programs and keyboards add to it."""
    text = _POINT_ZERO.sub("", fold_width(cell).strip())
    return "" if text.casefold() in _ABSENT else text


def read_cells(path: Path, items: Sequence[Item]) -> list[Cells]:
    """The column of each item that has one."""
    by_column = _items_by_column(path, items)
    table = _table(path, by_column)
    if lacking := [
        by_column[name].id for name in by_column if name not in table.headers
    ]:
        log.warning(
            f"{path} has no column for {count(len(lacking), 'item')}: {some(lacking)}. "
            "Students' totals leave them out."
        )
    others = [name for name in table.headers if name not in by_column]
    rows = _students_rows(path, table, [*others, ""])
    columns = []
    for name, item in by_column.items():
        if name in table.headers:
            typed = [row[name] for row in rows]
            tidied = {cell: tidy(cell) for cell in set(typed)}
            texts: list[str | None] = [tidied[cell] for cell in typed]
            columns.append(Cells(item, table.headers[name], texts, rows))
    for paper in dict.fromkeys(column.item.paper for column in columns):
        of_paper = [column for column in columns if column.item.paper == paper]
        _mark_absent(path, of_paper, paper or "the exam")
    return columns


def _items_by_column(path: Path, items: Sequence[Item]) -> dict[str, Item]:
    by_column: dict[str, Item] = {}
    for item in items:
        first = by_column.setdefault(column_name(item.id), item)
        if first is not item:
            raise InputError(
                f"{path}: the ids '{first.id}' and '{item.id}' are too alike to head "
                "a column each. Rename one."
            )
    return by_column


def _table(path: Path, by_column: dict[str, Item]) -> Table:
    try:
        return read_table(path, by_column, most_absent=(len(by_column) - 1) // 2)
    except NoHeader:
        ids = some([item.id for item in by_column.values()], 3)
        raise InputError(
            f"{path} has no header row with most of the items' ids ({ids}). "
            "Give each student a row, and head each item's column with its id."
        ) from None


def _students_rows(path: Path, table: Table, others: list[str]) -> list[Row]:
    """The rows, without those that one of the other columns calls a key or a sum."""
    rows = []
    for row in table.rows:
        words = [row.cells.get(name, "").strip(" :").casefold() for name in others]
        if title := next(filter(_NO_STUDENT.fullmatch, words), None):
            log.warning(f"{row.place} is named '{title}', so it is no student.")
        else:
            rows.append(row)
    for name in set(others).intersection(_NAMES_A_STUDENT):
        named = [row[name].strip() for row in rows if row[name].strip()]
        if repeated := len(named) - len(set(named)):
            log.warning(
                f"{path}: '{table.headers[name]}' repeats on {count(repeated, 'row')}. "
                "Every row counts as a student."
            )
    return rows


def _mark_absent(path: Path, columns: Sequence[Cells], paper: str) -> None:
    """Sets the cells to None of each student who has nothing in these columns."""
    by_student = zip(*(column.texts for column in columns), strict=True)
    absent = [student for student, texts in enumerate(by_student) if not any(texts)]
    if len(columns[0].rows) - len(absent) < 2:
        raise InputError(
            f"{path} has fewer than two students with answers to {paper}. "
            "Give each student a row."
        )
    for column in columns:
        for student in absent:
            column.texts[student] = None
    if absent:
        first = columns[0].rows[absent[0]].place
        log.warning(
            f"{path}: left out of {paper} as absent, with no answer at all: "
            f"{count(len(absent), 'student')}, first on {first}."
        )
