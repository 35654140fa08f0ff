"""Whether an export may take the place of the file that `--to` names."""

import csv
import json
from collections.abc import Collection, Iterator
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from markscheme import limits
from markscheme.analysis.rows import attempt_rows
from markscheme.errors import InputError
from markscheme.files.writing import as_text, holds_something
from markscheme.schema.attempts import KEY, PANEL, PEOPLE
from markscheme.schema.results import Attempt
from markscheme.store.folder import Store

_FIELDS = {field.name for field in fields(Attempt)}
_FIELDS_OF_EVERY_EXPORT = {
    field.name
    for field in fields(Attempt)
    if field.default is MISSING and field.default_factory is MISSING
}
_MARK_FIELDS = ("correct", "type_id", "points", "marks", "awarded")
"""A mark of any kind fills at least one of these."""
_NOT_PEOPLE = (KEY, PANEL, PEOPLE, "imported")

_RowName = tuple[str, ...]
"""A row's run, id, repeat and marker."""


def require_replaceable(path: Path, store: Store) -> None:
    """Raises if the file holds anything but an export that can be made again."""
    if not holds_something(path):
        return
    try:
        by_people = _rows_by_people(path)
    except (ValueError, csv.Error, RecursionError, OSError):
        raise InputError(
            f"{path} exists and is not an export, so it was left as it is. "
            "Give --to another name, or remove it."
        ) from None
    if not by_people:
        return
    # People also write their marks into an export, which they then import.
    for row in attempt_rows(store):
        by_people.pop(_name(row.run, row.id, row.repeat, row.marker), None)
    if by_people:
        row_fields = next(iter(by_people.values()))
        raise InputError(
            f"{path} holds a mark by {row_fields['marker']} for {row_fields['id']} "
            f"that {store.folder} does not, so it was left as it is. "
            "Import it first, or give --to another name."
        )


def _name(*cells: object) -> _RowName:
    """The same for a row in the results folder, in JSON and in CSV."""
    return tuple(as_text(str(cell)).strip().casefold() for cell in cells)


def _rows_by_people(path: Path) -> dict[_RowName, dict[str, Any]]:
    """The rows that hold a person's mark. Raises ValueError if it is no export."""
    found = {}
    for row in _rows(path):
        marker = str(row["marker"] or KEY)
        # A judge's name is provider/name.
        is_person = marker not in _NOT_PEOPLE and "/" not in marker
        if is_person and any(row.get(name) not in (None, "") for name in _MARK_FIELDS):
            found[_name(row["run"], row["id"], row["repeat"], marker)] = row
    return found


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    """The rows of an export in either format."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        is_json = file.read(1) == "{"
        file.seek(0)
        if is_json:
            for line in filter(str.strip, file):
                row = json.loads(line)
                _require_our_fields(row if isinstance(row, dict) else ())
                yield row
            return
        csv.field_size_limit(max(csv.field_size_limit(), limits.TABLE_BYTES))
        reader = csv.DictReader(file)
        _require_our_fields(reader.fieldnames or ())
        yield from reader


def _require_our_fields(names: Collection[str]) -> None:
    """An older export has fewer fields. With any other, someone has added to it."""
    if not _FIELDS_OF_EVERY_EXPORT <= set(names) <= _FIELDS:
        raise ValueError("these are not an export's fields")
