"""Keys, conditions, examples and students' shares, from a sheet or from scoring JSON."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markscheme.authoring.drafts import Fields
from markscheme.errors import InputError, log, some
from markscheme.exams.scoring_records import scoring_fields
from markscheme.exams.sheet import refuse_fractions
from markscheme.files.records import read_records
from markscheme.files.table import column_name, read_table

_ALIASES = {
    **dict.fromkeys(("question", "question_number", "question_id", "number", "no", "item", "q", "問", "問題", "問題番号", "番号"), "id"),
    **dict.fromkeys(("key", "scoring_key", "correct", "correct_answer", "正答", "正解", "解答", "答え"), "answer"),
    **dict.fromkeys(("正答1", "answer_1", "key_1"), "answer"), "正答率": "percent_correct",
}  # fmt: skip
_SHARE = re.compile(r"^(?:rate|percent|response_rate)$")
_FURTHER = re.compile(r"(?:正答|answer_|key_)[2-9]")
_COPIED = (
    "conditions",
    "model_answer",
    "percent_correct",
    "subject",
    "difficulty",
    "tolerance",
)
_LISTS = ("accept", "correct_examples", "incorrect_examples")


@dataclass(frozen=True)
class Key:
    name: str
    place: str
    answer: str = ""
    fields: Fields = field(default_factory=dict)
    flags: tuple[str, ...] = ()


def _from_json(path: Path) -> list[Key]:
    keys = []
    for place, record in read_records(path):
        record = {column_name(name): value for name, value in record.items()}
        try:
            rows = [
                {
                    _SHARE.sub("response_rate_percent", column_name(name)): v
                    for name, v in row.items()
                }
                for row in record["answers"]
            ]
            keys.append(
                Key(
                    str(record["question_number"]),
                    place,
                    fields=scoring_fields(record, rows),
                )
            )
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{place}: not a scoring record ({error} is missing or wrong). Each needs 'question_number', and "
                "'answers' with type_id, answer_type, response_rate_percent and correct."
            ) from None
    return keys


def _from_sheet(path: Path) -> list[Key]:
    try:
        # A sheet with both columns has the question's words under 'question'.
        table = read_table(
            path,
            ("id", "answer"),
            lambda name: name if name == "question" else _ALIASES.get(name, name),
        )
    except InputError:
        table = read_table(
            path, ("id", "answer"), lambda name: _ALIASES.get(name, name)
        )
    refuse_fractions(path, table)
    shares = [
        name for name in table.headers if re.fullmatch(r"percent_(.|blank|other)", name)
    ]
    answers = ["answer", *filter(_FURTHER.fullmatch, table.headers)]
    if unused := [
        typed
        for name, typed in table.headers.items()
        if name not in ("id", *answers, *_COPIED, *_LISTS, *shares)
    ]:
        log.info(f"{path}: the columns {some(unused)} are not used.")
    keys = []
    for row in table.rows:
        fields: dict[str, Any] = {
            name: row[name].strip() for name in _COPIED if row[name].strip()
        }
        accept, right, wrong = (
            [piece.strip() for piece in re.split(r"[|\n]", row[name]) if piece.strip()]
            for name in _LISTS
        )
        fields["examples"] = [
            {"text": text, "correct": text in right} for text in right + wrong
        ]
        fields["percent"] = {
            name[8:]: row[name] for name in shares if re.search(r"\d", row[name])
        }
        fields = {
            name: value
            for name, value in (fields | {"accept": accept}).items()
            if value
        }
        keys.append(
            Key(
                row["id"].strip(),
                row.place,
                ", ".join(filter(None, (row[name].strip() for name in answers))),
                fields,
            )
        )
    return keys


def read_keys(path: Path) -> list[Key]:
    if path.suffix.casefold() == ".pdf":
        from markscheme.authoring.pdf.keytable import read_key_table

        return [
            Key(name, place, answer, flags=flags)
            for name, place, answer, flags in read_key_table(path)
        ]
    if not (
        keys := _from_json(path)
        if path.suffix.casefold() in (".json", ".jsonl")
        else _from_sheet(path)
    ):
        raise InputError(f"{path} holds no keys. Add a row for each question.")
    return keys
