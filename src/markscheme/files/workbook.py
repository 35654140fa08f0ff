"""The cells of an xlsx workbook, as the text that its author saw."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from markscheme import limits
from markscheme.errors import InputError


def read_sheets(
    path: Path, data: bytes, unusable: Callable[[str], str]
) -> Iterator[tuple[str, list[tuple[int, list[str]]]]]:
    """Each visible sheet's title and numbered rows."""
    values, formulas = (
        _load(path, data, data_only=True),
        _load(path, data, data_only=False),
    )
    for sheet in values.worksheets:
        if sheet.sheet_state != "visible":
            continue
        # Formatting alone can stretch a sheet to a million rows, so only cells that exist are visited.
        cells: dict[tuple[int, int], Any] = sheet._cells
        if len(cells) > limits.TABLE_CELLS:
            raise InputError(
                f"{path} has more than {limits.TABLE_CELLS:,} cells. Split it."
            )
        typed = formulas[sheet.title]._cells
        texts = {}
        for place, cell in cells.items():
            if cell.value is not None:
                texts[place] = _text(cell, unusable)
            elif (
                place in typed
                and typed[place].data_type == "f"
                and cell.data_type == "n"
            ):
                texts[place] = unusable(
                    "a formula with no saved value. Open the file in a spreadsheet program and save it, "
                    "or format the cell as text."
                )
        for merged in sheet.merged_cells.ranges:
            if top := texts.get((merged.min_row, merged.min_col)):
                for row in range(merged.min_row, merged.max_row + 1):
                    texts[row, merged.min_col] = top
        rows: dict[int, list[str]] = {}
        for (row, column), text in sorted(texts.items()):
            line = rows.setdefault(row, [])
            line.extend([""] * (column - 1 - len(line)) + [text])
        yield sheet.title, list(rows.items())


def _load(path: Path, data: bytes, data_only: bool) -> Any:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= limits.TABLE_BYTES:
            with warnings.catch_warnings(action="ignore"):
                return openpyxl.load_workbook(io.BytesIO(data), data_only=data_only)
    except (
        Exception
    ) as error:  # openpyxl lets out whatever its XML and zip readers raise
        raise InputError(
            f"{path} is not a readable xlsx file ({error}). Save it again."
        ) from None
    raise InputError(
        f"{path} unpacks to over {limits.TABLE_BYTES // limits.MEGABYTE} MB. Split it."
    )


def _text(cell: Any, unusable: Callable[[str], str]) -> str:
    value = cell.value
    if cell.data_type == "e":
        return unusable(f"the cell shows the error {value}. Type its value.")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return unusable(
            f"the spreadsheet has turned this cell into a date or time ({value}). "
            "Format the column as text and type it again."
        )
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        style = cell.number_format
        if "%" in style and '"%"' not in style and "\\%" not in style:
            return f"{value * 100:.15g}%"
        if set(style) == {"0"} and value == int(value):
            return f"{int(value):0{len(style)}d}"
        return f"{value:.15g}"
    return unescape(str(value)).replace("\r\n", "\n").replace("\r", "\n")
