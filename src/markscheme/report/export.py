"""Attempts as JSON Lines or CSV."""

import csv
import json
from collections.abc import Iterable
from dataclasses import fields
from typing import TextIO

from markscheme.files.writing import as_text
from markscheme.schema.results import Attempt, json_fields


def write_jsonl(attempts: Iterable[Attempt], out: TextIO) -> None:
    for attempt in attempts:
        line = json.dumps(json_fields(attempt), ensure_ascii=False)
        # Some readers split lines at these too.
        out.write(
            line.replace("\u2028", "\\u2028")
            .replace("\u2029", "\\u2029")
            .replace("\x85", "\\u0085")
            + "\n"
        )


def _cell(value: object) -> object:
    if isinstance(value, bool | list):
        return json.dumps(value, ensure_ascii=False)
    return as_text(value) if isinstance(value, str) else value


def write_csv(attempts: Iterable[Attempt], out: TextIO) -> None:
    writer = csv.writer(out)
    writer.writerow(field.name for field in fields(Attempt))
    writer.writerows(map(_cell, json_fields(attempt).values()) for attempt in attempts)


ROW_FORMATS = {"jsonl": write_jsonl, "csv": write_csv}
