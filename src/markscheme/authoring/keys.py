"""Keys, conditions, examples and students' shares, from a sheet, JSON or a PDF."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markscheme.authoring.drafts import Fields
from markscheme.errors import InputError, log, some
from markscheme.exams.marks_columns import MARKS_COLUMNS, marks_columns, marks_fields
from markscheme.exams.scoring_records import scoring_fields
from markscheme.exams.sheet import refuse_fractions
from markscheme.files.records import read_records
from markscheme.files.table import Row, Table, column_name, read_table

_COLUMN_ALIASES = {
    "id": (
        "question", "question_number", "question_id", "number", "no", "item", "q",
        "問", "問題", "問題番号", "番号",
    ),
    "answer": (
        "key", "scoring_key", "correct", "correct_answer", "answer_1", "key_1",
        "正答", "正解", "解答", "答え", "正答1",
    ),
    "percent_correct": ("正答率",),
}  # fmt: skip
_REQUIRED_COLUMNS = ("id", "answer")
_COPIED_COLUMNS = (
    "conditions",
    "model_answer",
    "percent_correct",
    "subject",
    "difficulty",
    "tolerance",
    "paper",
    "part",
)
_LIST_COLUMNS = ("accept", "correct_examples", "incorrect_examples")
# A further part of the answer: "key_2", "正答3"
_FURTHER_ANSWER_COLUMN = re.compile(r"(?:正答|answer_|key_)[2-9]")
# The share of students who gave one option: "percent_a", "percent_blank"
_SHARE_COLUMN = re.compile(r"percent_(.|blank|other)")
_SHARE_ALIASES = ("rate", "percent", "response_rate")
"""What scoring JSON may call the share of students who gave an answer type."""


@dataclass(frozen=True)
class Key:
    """One question's entry in a file of keys."""

    name: str
    """The question's id or number, as the file has it."""
    place: str
    """Where in the file it is, for messages."""
    answer: str = ""
    fields: Fields = field(default_factory=dict)
    """Whatever else it gives the item, such as conditions or students' shares."""
    flags: tuple[str, ...] = ()


def _answer_type(row: dict[str, Any]) -> dict[str, Any]:
    """An answer type from scoring JSON, with the usual names for its fields."""
    renamed = {}
    for typed, value in row.items():
        name = column_name(typed)
        if name in _SHARE_ALIASES:
            name = "response_rate_percent"
        renamed[name] = value
    return renamed


def _from_json(path: Path) -> list[Key]:
    keys = []
    for place, typed in read_records(path):
        record = {column_name(name): value for name, value in typed.items()}
        try:
            types = [_answer_type(row) for row in record["answers"]]
            number = str(record["question_number"])
            keys.append(Key(number, place, fields=scoring_fields(record, types)))
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{place}: not a scoring record ({error} is missing or wrong). "
                "Each needs 'question_number', and 'answers' with type_id, "
                "answer_type, response_rate_percent and correct."
            ) from None
    return keys


def _standard_column(name: str) -> str:
    for standard, aliases in _COLUMN_ALIASES.items():
        if name in aliases:
            return standard
    return name


def _read_key_sheet(path: Path) -> Table:
    """Reads a sheet, taking 'question' for its ids only if no other column has them."""

    def unless_question(name: str) -> str:
        # A sheet with both columns has the question's words under 'question'.
        return name if name == "question" else _standard_column(name)

    try:
        return read_table(path, _REQUIRED_COLUMNS, unless_question)
    except InputError:
        return read_table(path, _REQUIRED_COLUMNS, _standard_column)


def _list_in(cell: str) -> list[str]:
    """The members of a cell that has several, between bars or on their own lines."""
    return [piece.strip() for piece in re.split(r"[|\n]", cell) if piece.strip()]


def _row_fields(row: Row, share_columns: list[str]) -> Fields:
    """What a row gives an item apart from its answer. Empty cells give nothing."""
    fields: Fields = {}
    for name in _COPIED_COLUMNS:
        fields[name] = row[name].strip()
    right = _list_in(row["correct_examples"])
    wrong = _list_in(row["incorrect_examples"])
    fields["examples"] = [
        {"text": text, "correct": text in right} for text in right + wrong
    ]
    fields["percent"] = {}
    for name in share_columns:
        if re.search(r"\d", row[name]):
            fields["percent"][name.removeprefix("percent_")] = row[name]
    fields["accept"] = _list_in(row["accept"])
    return {name: value for name, value in fields.items() if value}


def _from_sheet(path: Path) -> list[Key]:
    table = _read_key_sheet(path)
    refuse_fractions(path, table)
    columns = marks_columns(path, table)
    known = (*_REQUIRED_COLUMNS, *_COPIED_COLUMNS, *_LIST_COLUMNS, *MARKS_COLUMNS)
    answer_columns = ["answer"]
    share_columns = []
    unused = []
    for name, typed in table.headers.items():
        if _FURTHER_ANSWER_COLUMN.fullmatch(name):
            answer_columns.append(name)
        elif _SHARE_COLUMN.fullmatch(name):
            share_columns.append(name)
        elif name not in (*known, columns["marks"]):
            unused.append(typed)
    if unused:
        log.warning(f"{path}: the columns {some(unused)} are not used.")
    keys = []
    for row in table.rows:
        parts = [row[name].strip() for name in answer_columns if row[name].strip()]
        fields = _row_fields(row, share_columns) | marks_fields(row, columns)
        keys.append(Key(row["id"].strip(), row.place, ", ".join(parts), fields))
    return keys


def _from_pdf(path: Path) -> list[Key]:
    from markscheme.authoring.pdf.keytable import read_key_table

    keys = []
    for entry in read_key_table(path):
        fields = {"marks": entry.marks} if entry.marks else {}
        keys.append(Key(entry.number, entry.place, entry.answer, fields, entry.flags))
    return keys


def read_keys(path: Path) -> list[Key]:
    """Reads the keys in a PDF's table, in scoring JSON or in a sheet."""
    suffix = path.suffix.casefold()
    if suffix == ".pdf":
        return _from_pdf(path)
    keys = _from_json(path) if suffix in (".json", ".jsonl") else _from_sheet(path)
    if not keys:
        raise InputError(f"{path} holds no keys. Add a row for each question.")
    return keys
