"""Attempts as JSON Lines or CSV."""

import csv
import json
from collections.abc import Iterable
from dataclasses import fields
from typing import TextIO

from markscheme.files.writing import as_text
from markscheme.schema.results import Attempt, json_fields

_OTHER_LINE_BREAKS = "\u2028\u2029\x85"
"""JSON allows these as they are, but some readers split lines at them."""


def write_jsonl(attempts: Iterable[Attempt], out: TextIO) -> None:
    for attempt in attempts:
        line = json.dumps(json_fields(attempt), ensure_ascii=False)
        for char in _OTHER_LINE_BREAKS:
            line = line.replace(char, f"\\u{ord(char):04x}")
        out.write(line + "\n")


def _cell(value: object) -> object:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str):
        return as_text(value)
    return value


def write_csv(attempts: Iterable[Attempt], out: TextIO) -> None:
    writer = csv.writer(out)
    writer.writerow(field.name for field in fields(Attempt))
    for attempt in attempts:
        writer.writerow(map(_cell, json_fields(attempt).values()))


ROW_FORMATS = {"jsonl": write_jsonl, "csv": write_csv}
