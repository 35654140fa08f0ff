"""Replies that are laid out as JSON or as a table, rewritten as lines of text."""

import json
import re
from typing import Any

_ANSWER_FIELD = re.compile(r"(?:final[ _]?)?(?:answers?|choice)|答え?|解答|回答", re.I)
_LONGEST_BLANK_NAME = 2
_TABLE_HEADER = re.compile(r"^\|[^\n]*\n\|[-:| ]+\n", re.M)
_TABLE_ROW = re.compile(r"^\|([^\n]{1,500})\| *$", re.M)


def _answer_field(fields: dict[str, Any]) -> Any:
    for name, value in fields.items():
        if _ANSWER_FIELD.fullmatch(name):
            return value
    return None


def json_answer(source: str) -> str | None:
    """The answer in JSON that ends a reply: `{"answer": "B"}` gives "Answer: B"."""
    start = source.find("{")
    end = source.rfind("}") + 1
    if start < 0 or source[end:].strip("`\n "):
        return None
    try:
        fields = json.loads(
            source[start:end], strict=False, parse_int=str, parse_float=str
        )
    except (ValueError, RecursionError):
        return None

    given = _answer_field(fields)
    if given is None and fields and start == 0:
        # {"x": 2, "y": 3} has one field for each blank or unknown.
        if all(len(name) <= _LONGEST_BLANK_NAME for name in fields):
            given = fields
    if given is None:
        return None
    if isinstance(given, dict):
        given = ", ".join(f"{name}: {value}" for name, value in given.items())
    elif isinstance(given, list):
        given = ", ".join(map(str, given))
    return f"Answer: {given}"


def _row_as_line(row: re.Match[str]) -> str:
    name, *cells = [cell.strip() for cell in row[1].split("|")]
    if not cells:
        return name
    return f"{name}: {' → '.join(cells)}"


def untabled(source: str) -> str:
    """Each row of a Markdown table as a line: "| X | iron | B |" is "X: iron → B"."""
    return _TABLE_ROW.sub(_row_as_line, _TABLE_HEADER.sub("", source))
