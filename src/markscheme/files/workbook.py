"""The cells of an xlsx workbook, as the text that its author saw."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from markscheme import limits
from markscheme.errors import InputError
from markscheme.files.cells import LostCell, NumberedRow

_Position = tuple[int, int]
"""A row and a column, each from 1."""

_DIGITS = 15
"""A spreadsheet shows no more significant digits, so any further ones are noise."""

# The start of a cell in a sheet's XML: <c r="A1">, or <x:c>
_CELL = re.compile(rb"<(?:\w{1,20}:)?c[\s/>]")
# <mergeCell ref="A1:C9"/>
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')


def read_sheets(path: Path, data: bytes) -> Iterator[tuple[str, list[NumberedRow]]]:
    """Each visible sheet's title and rows."""
    _refuse_oversized(path, data)
    values = _load(path, data, data_only=True)
    sheets = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
    # Formatting alone can stretch a sheet to a million rows, so only the cells that
    # exist are visited.
    for sheet in sheets:
        _check_cell_count(path, len(sheet._cells))
    # openpyxl gives either the saved values of formulas or the formulas, never both.
    formulas = values
    if any(map(_may_have_lost_values, sheets)):
        formulas = _load(path, data, data_only=False)
    for sheet in sheets:
        texts = _texts(sheet._cells, formulas[sheet.title]._cells)
        # A cell that is merged down a column holds for each of its rows.
        for merged in sheet.merged_cells.ranges:
            if top := texts.get((merged.min_row, merged.min_col)):
                for row in range(merged.min_row, merged.max_row + 1):
                    texts[row, merged.min_col] = top
        yield sheet.title, _lines(texts)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turns whatever the XML and zip readers raise into an error for the user."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path} is not a readable xlsx file ({error}). Save it again."
        ) from None


def _refuse_oversized(path: Path, data: bytes) -> None:
    """Refuses a workbook that is plainly too large, without the cost of loading it."""
    with _explained(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.TABLE_BYTES:
            megabytes = limits.TABLE_BYTES // limits.MEGABYTE
            raise InputError(f"{path} unpacks to over {megabytes} MB. Split it.")
        for name in archive.namelist():
            if "worksheets/" not in name:
                continue
            xml = archive.read(name)
            _check_cell_count(path, sum(1 for _ in _CELL.finditer(xml)))
            # openpyxl makes a cell for each place in a merged range.
            ranges = [CellRange(found.decode()).size for found in _MERGED.findall(xml)]
            merged = sum(size["rows"] * size["columns"] for size in ranges)
            _check_cell_count(path, merged)


def _check_cell_count(path: Path, cells: int) -> None:
    if cells > limits.TABLE_CELLS:
        raise InputError(
            f"{path} has more than {limits.TABLE_CELLS:,} cells. Split it."
        )


def _load(path: Path, data: bytes, data_only: bool) -> Any:
    with _explained(path), warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(data), data_only=data_only)


def _may_have_lost_values(sheet: Any) -> bool:
    """Whether a cell has no value, as a formula has that was never worked out."""
    return any(cell.value is None for cell in sheet._cells.values())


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
