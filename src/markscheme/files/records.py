"""Files of JSON objects: one on each line, or one array of them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markscheme import limits
from markscheme.errors import InputError
from markscheme.files.text import as_utf8, lines_of, read_bytes


def is_json(path: Path) -> bool:
    """Whether the file's name says that it holds JSON, and not a table."""
    return path.suffix.casefold() in (".jsonl", ".json", ".ndjson")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a field is given twice")
    return record


def _parsed(text: str, place: str, mend: str, numbers_as_text: bool) -> Any:
    number = str if numbers_as_text else None
    try:
        return json.loads(
            text,
            strict=False,
            object_pairs_hook=_without_repeats,
            parse_int=number,
            parse_float=number,
        )
    except RecursionError:
        raise InputError(
            f"{place}: the JSON is nested too deeply. Flatten it."
        ) from None
    except ValueError as error:
        # Within one line, the parser's own "line 1" would mislead.
        why = error if "\n" in text else getattr(error, "msg", error)
        raise InputError(f"{place}: not valid JSON ({why}). {mend}") from None


def read_json(path: Path) -> Any:
    """The one value that the whole file holds."""
    utf8 = as_utf8(read_bytes(path, limits.BANK_BYTES), path)
    return _parsed(utf8.decode(), str(path), "Mend it there.", numbers_as_text=False)


def _values(path: Path, numbers_as_text: bool, most: int) -> Iterator[tuple[str, Any]]:
    utf8 = as_utf8(read_bytes(path, most), path)
    first_line = next(filter(str.strip, lines_of(utf8)), "")
    if first_line.lstrip().startswith("["):
        array = _parsed(utf8.decode(), str(path), "Mend it there.", numbers_as_text)
        for number, value in enumerate(array, 1):
            yield f"{path}, entry {number}", value
        return
    mend = "Each line must hold one whole object. Mend or remove the line."
    for number, line in enumerate(lines_of(utf8), 1):
        # Files that were joined end to end have a byte-order mark inside.
        if line := line.strip().removeprefix("\ufeff"):
            place = f"{path}, line {number}"
            yield place, _parsed(line, place, mend, numbers_as_text)


def read_records(
    path: Path, numbers_as_text: bool = False, most_bytes: int | None = None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object in the file, after its place.

    `numbers_as_text` keeps 1.10 as it was typed.
    """
    most = most_bytes or limits.TABLE_BYTES
    for place, value in _values(path, numbers_as_text, most):
        if not isinstance(value, dict):
            raise InputError(
                f"{place}: expected a JSON object in braces. Mend or remove it."
            )
        yield place, value
