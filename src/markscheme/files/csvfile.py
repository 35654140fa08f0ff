"""The rows of a CSV file, with a quote that is out of place named by its line."""

import csv
from collections.abc import Iterator
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError
from markscheme.files.cells import NumberedRow
from markscheme.files.text import lines_of

_END = "\x00end"
"""An extra last line. The reader lets a quote that is never closed run to the end of
the text, and then this turns up inside a cell."""


def csv_lines(path: Path, utf8: bytes, delimiter: str) -> Iterator[NumberedRow]:
    """Each row of the text, split at this delimiter. The path is for messages."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.TABLE_BYTES))
    lines_of_row: list[str] = []

    def source() -> Iterator[str]:
        for line in lines_of(utf8):
            lines_of_row.append(line)
            yield line
        yield _END

    reader = csv.reader(source(), delimiter=delimiter, skipinitialspace=True)
    start = 1
    for cells in reader:
        if cells == [_END]:
            return
        if cells and cells[-1].endswith(_END):
            raise InputError(
                f"{path}, line {start}: a quote opens and never closes. "
                'Close it, or double it ("").'
            )
        spans_lines = len(lines_of_row) > 1
        if spans_lines and _has_swallowed_rows(cells, "".join(lines_of_row), delimiter):
            raise InputError(
                f"{path}, line {start}: a quote opens here and swallows the next rows. "
                'Close it, or double it ("").'
            )
        yield NumberedRow(start, cells)
        start = reader.line_num + 1
        lines_of_row.clear()


def _has_swallowed_rows(cells: list[str], text: str, delimiter: str) -> bool:
    """Whether a stray quote, which a later one closes, has made one cell of rows.

    `text` is the row as it was typed.
    """
    for cell in cells:
        if "\n" in cell and delimiter in cell:
            # A cell that was quoted on purpose stands in the text before its own quote.
            typed = cell.replace('"', '""')
            if f'{typed}"' not in text and f'{typed.rstrip()}"' not in text:
                return True
    return False
