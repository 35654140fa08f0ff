"""Replies that are laid out as JSON or as a table, rewritten as lines of text."""

import json
import re
from typing import Any

from markscheme.schema.base import storable

_LONGEST_BLANK_NAME = 2
_TABLE_HEADER = re.compile(r"^\|[^\n]*\n\|[-:| ]+\n", re.M)
_TABLE_ROW = re.compile(r"^\|([^\n]{1,500})\| *$", re.M)

# Models break JSON with LaTeX, line breaks and spare commas, so one field is taken out
# and the rest is left unparsed.
_ANSWER_FIELD = re.compile(
    r"""[{,]\s{0,40}(["'])"""
    r"(?:(?:final|correct)[ _]?)?(?:answers?|choice|答え?|答案|解答|回答|정답"
    r"|antwort|réponse|respuesta|resposta)\1 ?:\s{0,40}"
    # "B", ["A", "C"], {"x": 2} or 12
    r"""(?P<value>"(?:\\.|[^"\\]){0,2000}"|'[^'\n]{0,2000}'"""
    r"|\[(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,2000}\]|\{[^{}]{0,2000}\}"
    r"|(?:[^,}\n]|,(?=\d)){1,200})",
    re.I | re.S,
)
# JSON's own escapes. In a reply, \frac and \times are LaTeX, and no \f and \t.
_ESCAPE = re.compile(r"""\\(?:[\\"/]|u[0-9a-fA-F]{4}|n(?![a-z]))""")


def _parsed(source: str) -> Any:
    """The JSON value with its numbers as they are written, or None if it is none."""
    try:
        return json.loads(source, strict=False, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None


def _by_name(fields: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in fields.items())


def _as_text(value: str) -> str:
    """A field's value as a person would write it: `["A", "C"]` gives `A, C`."""
    if value[0] in "\"'":
        return _ESCAPE.sub(lambda escape: _parsed(f'"{escape[0]}"'), value[1:-1])
    parsed = _parsed(value)
    if isinstance(parsed, dict):
        return _by_name(parsed)
    # A matrix keeps its brackets.
    if isinstance(parsed, list) and value.count("[") == 1:
        return ", ".join(map(str, parsed))
    return value


def _after_json(rest: str) -> str:
    """What follows the block of code, or the last brace, in the rest of a reply."""
    if "```" in rest:
        return rest.partition("```")[2]
    return rest.rpartition("}")[2] if "}" in rest else ""


def json_answer(source: str) -> str | None:
    """The answer in a reply's JSON: `{"answer": "B"}` gives "Answer: B".

    What follows the JSON is kept, since it may take the answer back.
    """
    if fields := list(_ANSWER_FIELD.finditer(source)):
        answer = _as_text(fields[-1]["value"])
        after = _after_json(source[fields[-1].end() :])
        return storable(f"Answer: {answer}\n{after}".strip())
    # {"x": 2, "y": 3} has one field for each blank or unknown.
    whole = _parsed(source.rstrip("`\n ")) if source.startswith("{") else None
    if whole and all(len(name) <= _LONGEST_BLANK_NAME for name in whole):
        return storable(f"Answer: {_by_name(whole)}")
    return None


def _row_as_line(row: re.Match[str]) -> str:
    name, *cells = [cell.strip() for cell in row[1].split("|")]
    if not cells:
        return name
    return f"{name}: {' → '.join(cells)}"


def untabled(source: str) -> str:
    """Each row of a Markdown table as a line: "| X | iron | B |" is "X: iron → B"."""
    if "|" not in source:
        return source
    return _TABLE_ROW.sub(_row_as_line, _TABLE_HEADER.sub("", source))
