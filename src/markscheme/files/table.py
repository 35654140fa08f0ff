"""Tables from CSV and xlsx files: find the header, then give rows by column name."""

import contextlib
import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError, log, some
from markscheme.files.cells import LostCell, NumberedRow
from markscheme.files.csvfile import csv_lines
from markscheme.files.text import as_utf8, read_bytes

_DELIMITERS = ",;\t|"
_ROWS_BEFORE_HEADER = 50
"""Titles and notes may stand above the header, but not without end."""
_HEADER_CHARS = 200
"""Only this much of a cell is read as a column's name, since any cell may be tried."""
_XLSX_START = b"PK\x03\x04"
_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
"""The first bytes of an xls file, and of an xlsx file that has a password."""

# The place between the words of "percentCorrect"
_CAMEL_CASE_GAP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
# The " - " of "option - a"
_BETWEEN_WORDS = re.compile(r"[\W_]+")

_YES = (
    "1", "y", "yes", "true", "correct", "right", "pass",
    "○", "〇", "◯", "✓", "wahr", "vrai",
)  # fmt: skip
_NO = (
    "0", "n", "no", "false", "incorrect", "wrong", "fail",
    "×", "✗", "falsch", "faux",
)  # fmt: skip
YES_OR_NO = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)
"""Words for 1 and 0, as people, and spreadsheets in other languages, write them."""

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


class NoHeader(InputError):
    """A file has no header row with the columns that are needed."""


@dataclass(frozen=True, slots=True)
class Row:
    """One row under the header. `row["name"]` is empty if there is no such column."""

    place: str
    """What messages call it, such as "quiz.csv, line 3"."""
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        cell = self.cells.get(column, "")
        if isinstance(cell, LostCell):
            raise InputError(f"{self.place}, column '{column}': {cell}")
        return cell


@dataclass(frozen=True)
class Table:
    """A file's header, and the rows under it that are not empty."""

    headers: dict[str, str]
    """Each column's name, and the header as it was typed."""
    rows: list[Row]
    delimiter: str | None
    """None for a workbook."""


@dataclass(frozen=True, kw_only=True)
class _Grid:
    """One way to see a file as rows: a sheet, or its text under one delimiter."""

    path: Path
    lines: Iterator[NumberedRow]
    sheet: str | None = None
    delimiter: str | None = None

    @property
    def name(self) -> str:
        if self.sheet is None:
            return str(self.path)
        return f"{self.path}, sheet '{self.sheet}'"

    def place(self, number: int) -> str:
        if self.sheet is None:
            return f"{self.name}, line {number}"
        return f"{self.name}, row {number}"


@lru_cache(maxsize=256)  # a file of records names its columns on every line
def column_name(header: str) -> str:
    """A header as a name: `percentCorrect` and `% correct` give `percent_correct`."""
    name = unicodedata.normalize("NFKC", header).strip(" \t\n\ufeff\u200b\"'")
    name = _CAMEL_CASE_GAP.sub(" ", name).casefold()
    if name.startswith("%"):
        name = f"percent {name[1:]}"
    return _BETWEEN_WORDS.sub("_", name).strip("_")


def read_table(
    path: Path,
    required: Collection[str],
    rename: Callable[[str], str] = str,
    most_absent: int = 0,
    most_bytes: int | None = None,
) -> Table:
    """The one table in the file whose header has the required columns.

    `rename` maps a column's other names to the one that the caller uses.
    `most_absent` of the required columns may be lacking.
    """
    tables: list[Table] = []
    sheets = []
    fewest_absent = list(required)
    for grid in _grids(path, most_bytes):
        for cells in _opening_rows(grid):
            columns = set(_names(cells, rename))
            absent = [name for name in required if name not in columns]
            if len(absent) <= most_absent:
                tables.append(_table(grid, cells, rename))
                sheets.append(f"sheet '{grid.sheet}'")
                break
            if len(set(absent)) < len(set(fewest_absent)):
                fewest_absent = absent
        # The first delimiter that fits is the right one, but every sheet is looked at.
        if tables and grid.delimiter:
            break
    if not tables:
        raise NoHeader(
            f"{path} has no header row with the columns {', '.join(required)}: "
            f"{some(fewest_absent)} not found. Add or rename them."
        )
    if len(tables) > 1:
        raise InputError(
            f"{path} has such a table on several sheets ({some(sheets)}). "
            "Keep one, or join them."
        )
    return tables[0]


def rows_without_header(
    path: Path, is_a_row: Callable[[list[str]], bool]
) -> list[tuple[str, list[str]]]:
    """Each row that is not empty, after its place, if `is_a_row` knows the first."""
    for grid in _grids(path):
        filled = (line for line in grid.lines if not _is_empty(line.cells))
        first = None
        # Under the wrong delimiter, quotes seem to be out of place.
        with contextlib.suppress(InputError):
            first = next(filled, None)
        if first and is_a_row(first.cells):
            return [(grid.place(number), cells) for number, cells in (first, *filled)]
    return []


def _grids(path: Path, most_bytes: int | None = None) -> Iterator[_Grid]:
    data = read_bytes(path, most_bytes or limits.TABLE_BYTES)
    if data.startswith(_OLD_EXCEL_START):
        raise InputError(
            f"{path} is an old or password-protected Excel file. "
            "Save it as .xlsx or CSV."
        )
    if data.startswith(_XLSX_START):
        from markscheme.files.workbook import read_sheets

        for title, lines in read_sheets(path, data):
            yield _Grid(path=path, lines=iter(lines), sheet=title)
        return
    data = as_utf8(data, path)
    for delimiter in _DELIMITERS:
        split = csv_lines(path, data, delimiter)
        yield _Grid(path=path, lines=split, delimiter=delimiter)


def _opening_rows(grid: _Grid) -> Iterator[list[str]]:
    """The rows that could be the header. Each is used up as it is given."""
    # Under the wrong delimiter, quotes seem to be out of place.
    with contextlib.suppress(InputError):
        for line in itertools.islice(grid.lines, _ROWS_BEFORE_HEADER):
            yield line.cells


def _names(cells: Sequence[str], rename: Callable[[str], str]) -> list[str]:
    """The columns' names, if these cells are the header."""
    return [rename(column_name(cell[:_HEADER_CHARS])) for cell in cells]


def _is_empty(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def _table(grid: _Grid, header: list[str], rename: Callable[[str], str]) -> Table:
    """The table that the rest of the grid makes under this header."""
    columns = _names(header, rename)
    for name in sorted(columns):
        if name and columns.count(name) > 1:
            raise InputError(f"{grid.name} has the column '{name}' twice. Keep one.")
    headers = {}
    width = 0
    for index, name in enumerate(columns):
        if name:
            headers[name] = header[index].strip()
            width = index + 1

    def repeats_header(cells: list[str]) -> bool:
        # The first cell rules out nearly every row, and naming cells is slow.
        if _names(cells[:1], rename) != columns[:1]:
            return False
        return _names(cells[:width], rename) == columns[:width]

    rows = []
    for number, cells in grid.lines:
        if _is_empty(cells) or repeats_header(cells):
            continue
        place = grid.place(number)
        if not _is_empty(cells[width:]):
            _report_spare_cells(grid, place)
        by_name = dict(zip(columns, cells, strict=False))
        # Of several columns with no name, only a first one is of use: it numbers rows.
        if not columns[0]:
            by_name[""] = cells[0]
        rows.append(Row(place, by_name))
    return Table(headers, rows, grid.delimiter)


def _report_spare_cells(grid: _Grid, place: str) -> None:
    """In a CSV file spare cells mean that one was split. In a sheet they are notes."""
    if grid.delimiter:
        raise InputError(
            f"{place}: the row has more cells than the header has names. "
            "Put quotes round a cell that holds the separator, or name the column."
        )
    log.warning(f"{place}: cells to the right of the last named column were not read.")
