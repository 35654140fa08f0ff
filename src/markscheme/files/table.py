"""Tables from CSV and xlsx files: find the header, then give each row by column name."""

import contextlib
import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError, log, some
from markscheme.files.text import decode, read_bytes

_DELIMITERS = ",;\t|"
_ROWS_BEFORE_HEADER = 50

YES_OR_NO = {
    **dict.fromkeys(
        (
            "1",
            "y",
            "yes",
            "true",
            "correct",
            "right",
            "pass",
            "○",
            "〇",
            "◯",
            "✓",
            "wahr",
            "vrai",
        ),
        1,
    ),
    **dict.fromkeys(
        (
            "0",
            "n",
            "no",
            "false",
            "incorrect",
            "wrong",
            "fail",
            "×",
            "✗",
            "falsch",
            "faux",
        ),
        0,
    ),
}
"""As people, and spreadsheets in other languages, write them."""

Line = tuple[int, list[str]]


class LostCell(str):
    """A cell whose value the spreadsheet has lost. The text says how."""


@dataclass(frozen=True)
class Row:
    place: str
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        cell = self.cells.get(column, "")
        if isinstance(cell, LostCell):
            raise InputError(f"{self.place}, column '{column}': {cell}")
        return cell


@dataclass(frozen=True)
class Table:
    headers: dict[str, str]
    """Each column's name, and the header as it was typed."""
    rows: list[Row]
    delimiter: str | None


def column_name(header: str) -> str:
    """`Percent correct`, `percentCorrect` and `% correct` are one name."""
    name = unicodedata.normalize("NFKC", header).strip(" \t\n\ufeff\u200b\"'")
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).casefold()
    return re.sub(r"[\W_]+", "_", re.sub(r"^%", "percent ", name)).strip("_")


def read_table(
    path: Path, required: Collection[str], rename: Callable[[str], str] = str
) -> Table:
    """`rename` maps a column's other names to the one that the caller uses."""
    data = read_bytes(path, limits.TABLE_BYTES)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{path} is an old or password-protected Excel file. Save it as .xlsx or CSV."
        )

    def names(cells: Sequence[str]) -> list[str]:
        return [rename(column_name(cell[:200])) for cell in cells]

    nearest: list[str] = []
    found: list[tuple[str, Table]] = []
    for place, delimiter, lines in _readings(path, data):
        for cells in _opening_rows(lines):
            columns = names(cells)
            if set(required) <= set(columns):
                rows = _rows(
                    place, columns, lines, names, strict_width=delimiter is not None
                )
                headers = {
                    name: cell.strip()
                    for name, cell in zip(columns, cells, strict=True)
                    if name
                }
                found.append((place, Table(headers, rows, delimiter)))
                break
            if len(set(required) & set(columns)) > len(set(required) & set(nearest)):
                nearest = columns
        if found and delimiter:
            break
    if not found:
        absent = [name for name in required if name not in nearest]
        raise InputError(
            f"{path} has no header row with the columns {', '.join(required)}: "
            f"{some(absent)} not found. Add or rename them."
        )
    if len(found) > 1:
        sheets = some(
            [
                place.removeprefix(f"{path}, ").removesuffix(", row")
                for place, _ in found
            ]
        )
        raise InputError(
            f"{path} has such a table on several sheets ({sheets}). Keep one, or join them."
        )
    return found[0][1]


def _opening_rows(lines: Iterator[Line]) -> Iterator[list[str]]:
    # Under the wrong delimiter, quotes seem to be out of place.
    with contextlib.suppress(InputError):
        for _, cells in itertools.islice(lines, _ROWS_BEFORE_HEADER):
            yield cells


def _readings(
    path: Path, data: bytes
) -> Iterator[tuple[str, str | None, Iterator[Line]]]:
    """Each way to see the file as rows: its sheets, or its text under each delimiter."""
    if data.startswith(b"PK\x03\x04"):
        from markscheme.files.workbook import read_sheets

        for title, lines in read_sheets(path, data, LostCell):
            yield f"{path}, sheet '{title}', row", None, iter(lines)
        return
    text = decode(data, path)
    for delimiter in _DELIMITERS:
        yield f"{path}, line", delimiter, _csv_lines(path, text, delimiter)


def _csv_lines(path: Path, text: str, delimiter: str) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.TABLE_BYTES))
    # The reader takes a quote that is never closed to run to the end. A last line shows that.
    end = "\x00end"
    source = io.StringIO(f"{text}\n{end}")
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    start = 1
    for cells in reader:
        if cells == [end]:
            return
        if cells and cells[-1].endswith(end):
            raise InputError(
                f'{path}, line {start}: a quote opens and never closes. Close it, or double it ("").'
            )
        if reader.line_num > start:
            _refuse_stray_quote(path, text, delimiter, start, cells)
        yield start, cells
        start = reader.line_num + 1


def _refuse_stray_quote(
    path: Path, text: str, delimiter: str, line: int, cells: list[str]
) -> None:
    """A stray quote that a later one closes swallows the rows between them."""
    for cell in cells:
        if "\n" in cell and delimiter in cell:
            quoted = cell.replace('"', '""') + '"'
            if quoted not in text and quoted[:-1].rstrip() + '"' not in text:
                raise InputError(
                    f'{path}, line {line}: a quote opens here and swallows the next rows. Close it, or double it ("").'
                )


def _rows(
    place: str,
    columns: list[str],
    lines: Iterator[Line],
    names: Callable[[Sequence[str]], list[str]],
    strict_width: bool,
) -> list[Row]:
    repeated = sorted({name for name in columns if name and columns.count(name) > 1})
    if repeated:
        raise InputError(
            f"{place.rsplit(', ', 1)[0]} has the column '{repeated[0]}' twice. Keep one."
        )
    width = max(index for index, name in enumerate(columns) if name) + 1
    rows = []
    for number, cells in lines:
        if not any(cell.strip() for cell in cells):
            continue
        if names(cells[:1]) == columns[:1] and names(cells[:width]) == columns[:width]:
            continue
        if any(cell.strip() for cell in cells[width:]):
            if strict_width:
                raise InputError(
                    f"{place} {number}: the row has more cells than the header has names. "
                    "Put quotes round a cell that holds the separator, or name the column."
                )
            log.warning(
                f"{place} {number}: cells to the right of the last named column were not read."
            )
        rows.append(Row(f"{place} {number}", dict(zip(columns, cells, strict=False))))
    return rows
