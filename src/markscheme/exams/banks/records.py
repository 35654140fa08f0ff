"""The rows of a bank's file, whatever its format, by the names of their columns."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mode
from string import ascii_lowercase
from typing import Any

from markscheme import limits
from markscheme.errors import InputError, count, some
from markscheme.exams.sheet import standard_name
from markscheme.files.cells import LostCell
from markscheme.files.parquet import read_parquet
from markscheme.files.records import is_json, read_json, read_records
from markscheme.files.table import (
    NoHeader,
    Table,
    column_name,
    read_table,
    rows_without_header,
)

ROW_NUMBER = ""
"""The name of a column that has no header, in which tools number their rows."""

# "Question - max 120 characters", "Answer 2 - max 75 characters" and "Correct
# answer(s) - choose at least one", as column names
_KAHOOT_QUESTION = re.compile(r"question_max_\d+_characters?")
_KAHOOT_OPTION = re.compile(r"answer_(\d)_max_\d+_characters?")
_KAHOOT_KEY = re.compile(r"correct_answer_s(?:_.*)?")
# "12", "Q12" or "anatomy_12"
_AN_ID = re.compile(r"[A-Za-z_-]{0,40}\d+")
_FEWEST_CELLS = 4
"""A question, two options and a key."""

Record = tuple[str, dict[str, Any]]
"""A row's place, and its cells."""


@dataclass(frozen=True)
class Rows:
    """A file's columns and rows."""

    headers: dict[str, str]
    """Each column's name, and the header as it was typed."""
    records: Iterable[Record]
    table: Table | None = None
    """The same rows, where the file is a sheet with a header."""
    is_headless: bool = False


def read_rows(path: Path, named: Collection[str], needed: Collection[str]) -> Rows:
    """The file's rows.

    The user has `named` some columns, which keep their names. A sheet's header is the
    row that has the `needed` ones.
    """
    headers: dict[str, str] = {}
    if path.suffix.casefold() == ".parquet":
        records = _renamed(read_parquet(path), named, headers)
        # Every row has every column, and the rest may be too large to hold.
        first = list(itertools.islice(records, 1))
        return Rows(headers, itertools.chain(first, records))
    if is_json(path):
        return Rows(headers, list(_renamed(_json_records(path), named, headers)))
    return _sheet_rows(path, named, needed)


def _name(name: str, named: Collection[str]) -> str:
    if name in named:
        return name
    if _KAHOOT_QUESTION.fullmatch(name):
        return "question"
    if _KAHOOT_KEY.fullmatch(name):
        return "answer"
    if option := _KAHOOT_OPTION.fullmatch(name):
        return f"kahoot_{option[1]}"
    return standard_name(name)


def _renamed(
    records: Iterable[Record], named: Collection[str], headers: dict[str, str]
) -> Iterator[Record]:
    """The records under their columns' names, which are added to `headers`."""
    for place, record in records:
        own_names = {column_name(typed) for typed in record}
        cells = {}
        for typed, cell in record.items():
            own_name = column_name(typed)
            name = _name(own_name, named)
            # With both `id` and `question_id`, neither gives way to the other.
            if name in own_names or name in cells:
                name = own_name
            headers.setdefault(name, typed)
            cells[name] = cell
        yield place, cells


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _json_records(path: Path) -> Iterable[Record]:
    """The objects in lines, in an array, under one field, or each under its id."""
    whole = None
    if path.suffix.casefold() == ".json":
        try:
            whole = read_json(path)
        except InputError as error:
            # Some files of lines are named .json.
            if "Extra data" not in str(error):
                raise
    if not isinstance(whole, dict):
        return read_records(path, most_bytes=limits.BANK_BYTES)
    questions = next((whole[n] for n in whole if column_name(n) == "question"), None)
    if isinstance(questions, dict) and all(isinstance(v, dict) for v in whole.values()):
        # By default, pandas writes each column's cells by the numbers of their rows.
        return [
            (f"{path}, row {row}", {name: whole[name].get(row) for name in whole})
            for row in questions
        ]
    if questions is not None:
        return [(str(path), whole)]
    if all(isinstance(each, dict) for each in whole.values()):
        return [
            (f"{path}, entry '{name}'", {"id": name} | fields)
            for name, fields in whole.items()
        ]
    lists = [name for name in whole if whole[name] and _is_list_of_objects(whole[name])]
    if len(lists) != 1:
        raise InputError(
            f"{path} has no single list of questions. Its fields are "
            f"{some(list(whole))}. Give a file with one array of objects."
        )
    entries = enumerate(whole[lists[0]], 1)
    return [(f"{path}, entry {number}", fields) for number, fields in entries]


def _sheet_rows(path: Path, named: Collection[str], needed: Collection[str]) -> Rows:
    def table_with(*required: str) -> Table:
        return read_table(
            path, required, lambda name: _name(name, named), 0, limits.BANK_BYTES
        )

    try:
        try:
            # A workbook may have a second sheet of questions with no ids, as notes.
            table = table_with("id", *needed)
        except NoHeader:
            table = table_with(*needed)
    except NoHeader as error:
        if headless := _headless_rows(path):
            return headless
        raise NoHeader(
            f"{error} Or say which they are, as in --column question=NAME."
        ) from None
    records = [(row.place, row.cells) for row in table.rows]
    headers = dict(table.headers)
    if records and next(iter(records[0][1])) == ROW_NUMBER:
        headers[ROW_NUMBER] = "the first column"
    return Rows(headers, records, table)


def _filled(cells: list[str]) -> list[str]:
    """The cells without the empty ones at the end."""
    while cells and not cells[-1].strip():
        cells = cells[:-1]
    return cells


def _ends_in_a_key(cells: list[str]) -> bool:
    cells = _filled(cells)
    if len(cells) < _FEWEST_CELLS:
        return False
    _, *options, key = (cell.strip().casefold() for cell in cells)
    # "id,question,A,B" is a header that lacks the answer.
    is_header = "question" in (column_name(cells[0]), *options)
    return key in list(ascii_lowercase[: len(options)]) and not is_header


def _headless_rows(path: Path) -> Rows | None:
    """The rows of a file in MMLU's layout: a question, its options, and the key."""
    rows = [
        (at, _filled(cells)) for at, cells in rows_without_header(path, _ends_in_a_key)
    ]
    if not rows:
        return None
    width = mode(len(cells) for _, cells in rows)
    # Taken for the question, a column of ids would move every option on by one.
    has_ids = all(_AN_ID.fullmatch(cells[0].strip()) for _, cells in rows)
    records: list[Record] = []
    for place, cells in rows:
        fields: dict[str, Any] = {"id": cells[0]} if has_ids else {}
        question, *rest = cells[1:] if has_ids and cells[1:] else cells
        fields |= {"question": question, "options": rest[:-1], "answer": cells[-1]}
        if len(cells) != width:
            fields["answer"] = LostCell(
                f"the row has {count(len(cells), 'cell')}, and most have {width}. "
                "Put quotes round a cell that holds the separator."
            )
        records.append((place, fields))
    headers = {
        "question": "the first column",
        "options": f"the next {width - 2}",
        "answer": "the last",
    }
    if has_ids:
        moved = {"question": "the second", "options": f"the next {width - 3}"}
        headers = {"id": "the first column"} | headers | moved
    return Rows(headers, records, is_headless=True)
