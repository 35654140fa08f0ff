"""A table of students by items, as people keep one: finding its students' cells."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markscheme.errors import InputError, count, log, some
from markscheme.files.table import NoHeader, Row, Table, column_name, read_table
from markscheme.notation.plain import fold_width
from markscheme.schema.exam import Item

ABSENT = "absent"
_WORDS_FOR_ABSENT = {ABSENT, "abs", "欠席", "欠"}
_NOTHING = {"na", "n/a", "#n/a", "nan", "null"}
# What names a row of keys or of sums, as in "Answer key" or "Average". Max is a name.
_NO_STUDENT = re.compile(
    r"(?:answer |correct |class |item |master )?"
    r"(?:keys?|answers?|response|mean|average|avg|median|total|sum|sd|std? ?dev"
    r"|maximum|max (?:marks?|score|points)|out of|facility|percent correct)"
    r"|(?:marks|points) (?:available|possible)|mark scheme|master|gabarito"
    r"|正答|正解|配点|平均点?|合計|正答率"
)
_NAMES_A_STUDENT = ("id", "student", "student_id", "candidate", "candidate_id")
# The ".0" that pandas gives every whole number in a column with a gap
_POINT_ZERO = re.compile(r"(?<=\d)\.0+$")


@dataclass(frozen=True)
class Cells:
    """One item's column."""

    item: Item
    header: str
    texts: list[str | None]
    """For each student. None is for one who did not sit the item."""
    rows: Sequence[Row]

    def place(self, text: str) -> str:
        """Where this text first stands."""
        return f"{self.rows[self.texts.index(text)].place}, column '{self.header}'"


def tidy(cell: str) -> str:
    """A cell without what programs and keyboards add to it."""
    return _POINT_ZERO.sub("", fold_width(cell).strip())


def _text(cell: str, item: Item) -> str:
    """A cell's text, with one word for an absence and none for a gap."""
    text = tidy(cell)
    # Na may be sodium.
    if any(text in (option.label, option.text) for option in item.options):
        return text
    if text.casefold() in _WORDS_FOR_ABSENT:
        return ABSENT
    return "" if text.casefold() in _NOTHING else text


def read_cells(path: Path, items: Sequence[Item]) -> list[Cells]:
    """The column of each item that has one with anything in it."""
    by_column = _items_by_column(path, items)
    table = _table(path, by_column)
    others = [name for name in table.headers if name not in by_column]
    rows = _students_rows(table, [*others, ""])
    _warn_of_repeated_students(path, table, others, rows)
    columns = []
    lacking = []
    for name, item in by_column.items():
        typed = [row[name] for row in rows]
        read = {cell: _text(cell, item) for cell in set(typed)}
        if set(read.values()) - {"", ABSENT}:
            texts: list[str | None] = [read[cell] for cell in typed]
            columns.append(Cells(item, table.headers[name], texts, rows))
        else:
            lacking.append(item.id)
    if not columns:
        raise InputError(f"{path} has no responses. Give each student a row.")
    if lacking:
        log.warning(
            f"{path} has no responses to {count(len(lacking), 'item')}: "
            f"{some(lacking)}. Students' totals leave them out."
        )
    for paper in dict.fromkeys(column.item.paper for column in columns):
        of_paper = [column for column in columns if column.item.paper == paper]
        _leave_out_absent(path, of_paper, paper or "the exam")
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
    """The table whose header has as many ids as most of the shortest paper's."""
    sizes = Counter(item.paper for item in by_column.values())
    needed = min(sizes.values(), default=0) // 2 + 1
    try:
        return read_table(path, by_column, most_absent=len(by_column) - needed)
    except NoHeader:
        ids = some([item.id for item in by_column.values()], 3)
        raise InputError(
            f"{path} has no header row with most of a paper's ids ({ids}). "
            "Give each student a row, and head each item's column with its id."
        ) from None


def _students_rows(table: Table, others: Sequence[str]) -> list[Row]:
    """The rows, without those that one of the other columns calls a key or a sum."""
    titles = {}
    for name in others:
        cells = [row.cells.get(name, "") for row in table.rows]
        for cell, times in Counter(cells).items():
            # On several rows, "Average" is a group of students.
            if times == 1 and _NO_STUDENT.fullmatch(_words(cell)):
                titles[cells.index(cell)] = cell.strip()
    for number, title in sorted(titles.items()):
        log.warning(
            f"{table.rows[number].place} is named '{title}', so it is taken for no "
            "student. If it is one, rename it."
        )
    return [row for number, row in enumerate(table.rows) if number not in titles]


def _words(cell: str) -> str:
    return column_name(cell[:40]).replace("_", " ")


def _warn_of_repeated_students(
    path: Path, table: Table, others: Sequence[str], rows: Sequence[Row]
) -> None:
    for name in set(others).intersection(_NAMES_A_STUDENT):
        named = [row[name].strip() for row in rows if row[name].strip()]
        if repeated := len(named) - len(set(named)):
            log.warning(
                f"{path}: '{table.headers[name]}' repeats on {count(repeated, 'row')}. "
                "Every row counts as a student."
            )


def _leave_out_absent(path: Path, columns: Sequence[Cells], paper: str) -> None:
    """Sets to None each cell that says absent, and all of a student with no answer."""
    absent = []
    by_student = zip(*(column.texts for column in columns), strict=True)
    for student, texts in enumerate(by_student):
        if not any(texts) or ABSENT in texts:
            absent.append(student)
    rows = columns[0].rows
    if len(rows) - len(absent) < 2:
        raise InputError(
            f"{path} has fewer than two students who sat all of {paper}. Give each "
            "student a row. Items that were sat apart need a 'paper' of their own."
        )
    for student in absent:
        texts_of_student = {column.texts[student] for column in columns}
        sat_nothing = texts_of_student <= {"", ABSENT}
        for column in columns:
            if sat_nothing or column.texts[student] == ABSENT:
                column.texts[student] = None
    if absent:
        log.warning(
            f"{path}: absent from all or part of {paper}, and left out there: "
            f"{count(len(absent), 'student')}, first on {rows[absent[0]].place}."
        )
