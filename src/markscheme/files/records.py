"""JSON Lines files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markscheme import limits
from markscheme.errors import InputError
from markscheme.files.text import read_text

_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a field is given twice")
    return record


def read_records(
    path: Path, numbers_as_text: bool = False
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object and its place. One array of objects, and indented objects, read the same way."""
    text = read_text(path, limits.TABLE_BYTES)
    number = str if numbers_as_text else None
    decoder = json.JSONDecoder(
        strict=False,
        object_pairs_hook=_no_repeats,
        parse_int=number,
        parse_float=number,
    )
    position = counted = 0
    line = 1
    while (gap := _BETWEEN.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        place = f"{path}, line {line}"
        try:
            record, position = decoder.raw_decode(text, counted)
        except RecursionError:
            raise InputError(
                f"{place}: the JSON is nested too deeply. Flatten it."
            ) from None
        except ValueError as error:
            why = getattr(error, "msg", error)
            raise InputError(
                f"{place}: not valid JSON ({why}). Mend or remove the line."
            ) from None
        if not isinstance(record, dict):
            raise InputError(
                f"{place}: expected a JSON object in braces. Mend or remove the line."
            )
        yield place, record
