"""Attempts as JSON Lines or CSV."""

import csv
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TextIO

from markscheme.errors import InputError
from markscheme.schema.results import Attempt, json_fields


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """The file appears whole or not at all."""
    if path.suffix == ".sqlite":
        raise InputError(f"{path} would overwrite a results file. Choose another name.")
    direct = path.exists() and not path.is_file()
    partial = path if direct else path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("w", encoding=encoding, newline="") as file:
            yield file
        if not direct:
            partial.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    finally:
        if not direct and partial.exists():
            partial.unlink()


def write_jsonl(attempts: Iterable[Attempt], out: TextIO) -> None:
    for attempt in attempts:
        line = json.dumps(json_fields(attempt), ensure_ascii=False)
        # Some readers split lines at these too.
        out.write(line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n")


def _cell(value: object) -> object:
    if isinstance(value, bool | list):
        return json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run this as a formula.
    if isinstance(value, str) and (value.lstrip()[:1] in tuple("=+-@＝＋－＠") or value[:1] in ("\t", "\r")):
        return f"'{value}"
    return value


def write_csv(attempts: Iterable[Attempt], out: TextIO) -> None:
    writer = csv.writer(out)
    writer.writerow(field.name for field in fields(Attempt))
    writer.writerows(map(_cell, json_fields(attempt).values()) for attempt in attempts)
