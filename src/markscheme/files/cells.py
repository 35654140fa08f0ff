"""What the readers of CSV and xlsx files give: numbered rows of cells."""

from typing import NamedTuple


class NumberedRow(NamedTuple):
    """One row of a file, before its columns have names."""

    number: int
    """The line of text that it starts on, or its row in the sheet, from 1."""
    cells: list[str]


class LostCell(str):
    """A cell whose value the spreadsheet has lost. The text says how."""
