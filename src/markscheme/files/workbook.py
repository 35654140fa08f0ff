"""The cells of an xlsx workbook, as the text that its author saw."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from markscheme import limits
from markscheme.errors import InputError
from markscheme.files.cells import LostCell, NumberedRow

_Position = tuple[int, int]
"""A row and a column, each from 1."""

_DIGITS = 15
"""A spreadsheet shows no more significant digits, so any further ones are noise."""


def read_sheets(path: Path, data: bytes) -> Iterator[tuple[str, list[NumberedRow]]]:
    """Each visible sheet's title and rows."""
    # openpyxl gives either the saved values of formulas or the formulas, never both.
    values = _load(path, data, data_only=True)
    formulas = _load(path, data, data_only=False)
    for sheet in values.worksheets:
        if sheet.sheet_state != "visible":
            continue
        # Formatting alone can stretch a sheet to a million rows, so only the cells that
        # exist are visited.
        if len(sheet._cells) > limits.TABLE_CELLS:
            raise InputError(
                f"{path} has more than {limits.TABLE_CELLS:,} cells. Split it."
            )
        texts = _texts(sheet._cells, formulas[sheet.title]._cells)
        # A cell that is merged down a column holds for each of its rows.
        for merged in sheet.merged_cells.ranges:
            if top := texts.get((merged.min_row, merged.min_col)):
                for row in range(merged.min_row, merged.max_row + 1):
                    texts[row, merged.min_col] = top
        yield sheet.title, _lines(texts)


def _load(path: Path, data: bytes, data_only: bool) -> Any:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= limits.TABLE_BYTES:
            with warnings.catch_warnings(action="ignore"):
                return openpyxl.load_workbook(io.BytesIO(data), data_only=data_only)
    # openpyxl lets out whatever its XML and zip readers raise.
    except Exception as error:
        raise InputError(
            f"{path} is not a readable xlsx file ({error}). Save it again."
        ) from None
    raise InputError(
        f"{path} unpacks to over {limits.TABLE_BYTES // limits.MEGABYTE} MB. Split it."
    )


def _texts(
    values: dict[_Position, Any], formulas: dict[_Position, Any]
) -> dict[_Position, str]:
    """The text of each cell that is not empty."""
    texts = {}
    for position, cell in values.items():
        is_formula = position in formulas and formulas[position].data_type == "f"
        if cell.value is not None:
            texts[position] = _text(cell)
        # A formula whose saved value is empty text has another type than "n".
        elif is_formula and cell.data_type == "n":
            texts[position] = LostCell(
                "a formula with no saved value. Open the file in a spreadsheet program "
                "and save it, or format the cell as text."
            )
    return texts


def _lines(texts: dict[_Position, str]) -> list[NumberedRow]:
    """The cells in rows, with empty text in the gaps between them."""
    rows: dict[int, list[str]] = {}
    for (row, column), text in sorted(texts.items()):
        cells = rows.setdefault(row, [])
        while len(cells) < column - 1:
            cells.append("")
        cells.append(text)
    return [NumberedRow(number, cells) for number, cells in rows.items()]


def _text(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e":
        return LostCell(f"the cell shows the error {value}. Type its value.")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return LostCell(
            f"the spreadsheet has turned this cell into a date or time ({value}). "
            "Format the column as text and type it again."
        )
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number_text(value, cell.number_format)
    return unescape(str(value)).replace("\r\n", "\n").replace("\r", "\n")


def _number_text(value: float, style: str) -> str:
    """A number as its format shows it, but not rounded."""
    # The format 0.0% shows 0.443 as 44.3%. A quoted or escaped sign is only printed.
    if "%" in style and '"%"' not in style and "\\%" not in style:
        return f"{value * 100:.{_DIGITS}g}%"
    # The format 000 shows 7 as 007.
    if set(style) == {"0"} and value == int(value):
        return f"{int(value):0{len(style)}d}"
    return f"{value:.{_DIGITS}g}"
