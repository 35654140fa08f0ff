"""The release's run folders: a `preds.jsonl` of `question_id` and `prediction`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markscheme.errors import InputError, log, some
from markscheme.exams.gakucho.loading import SUBJECTS
from markscheme.files.peek import json_field_names, opening
from markscheme.files.records import is_json, read_records
from markscheme.notation.plain import fold_width
from markscheme.schema.base import storable
from markscheme.schema.exam import Exam, Item

FILE = "preds.jsonl"
_ID_CHARS_SHOWN = 80
# "question_id": "Q6-1" or "math/Q6-1", where JSON may have escaped a full-width Q
_QUESTION_ID = re.compile(r'"question_id"\s*:\s*"[^"]{0,20}(Q|\\u[fF]{2}31)')

_Ids = dict[str, str]
"""The items that a `question_id` could mean: their ids, by subject."""


@dataclass(frozen=True)
class _Prediction:
    """One line of the file."""

    ids: _Ids
    reply: str | None


def _read_predictions(
    path: Path, exam: Exam, subject: str | None
) -> dict[str, list[str | None]]:
    """Replies by item id. A run is of one subject, but its ids do not say which."""
    if subject is not None and subject not in SUBJECTS:
        raise InputError(
            f"--subject must be one of {', '.join(SUBJECTS)}, not '{subject}'."
        )
    ids_by_name = _ids_by_name(exam)
    predictions = []
    for place, record in read_records(path, numbers_as_text=True):
        if "prediction" not in record or not isinstance(
            record["prediction"], str | None
        ):
            raise InputError(
                f"{place}: there is no 'prediction' in text. Mend or remove the line."
            )
        question_id = str(record.get("question_id"))
        named = _subject_of(record) or subject
        ids = ids_by_name.get(fold_width(question_id).strip(), {})
        if named:
            ids = {owner: item_id for owner, item_id in ids.items() if owner == named}
        if not ids:
            shown = storable(question_id[:_ID_CHARS_SHOWN])
            raise InputError(
                f"{place}: {named or exam.info.name} has no question_id '{shown}'. "
                "Check it, and --subject."
            )
        predictions.append(_Prediction(ids, _reply(place, record)))
    if not predictions:
        raise InputError(f"{path} holds no predictions.")
    return _replies_by_id(path, predictions)


def _ids_by_name(exam: Exam) -> dict[str, _Ids]:
    """What each `question_id` could mean, as `Q6-1` and as `math/Q6-1`."""
    ids: dict[str, _Ids] = {}
    for item in exam.items:
        subject, _, short = item.id.partition("/")
        for name in (short, item.id):
            ids.setdefault(fold_width(name), {})[subject] = item.id
    return ids


def _subject_of(record: dict[str, Any]) -> str | None:
    """The subject that a line names, in any such form as `Mathematics`."""
    given = str(record.get("subject")).casefold()
    for subject in SUBJECTS:
        if subject in given:
            return subject
    return None


def _reply(place: str, record: dict[str, Any]) -> str | None:
    if record.get("error"):
        log.warning(
            f"{place} records an error in place of a reply, so it counts as missing."
        )
        return None
    if record["prediction"] is None:
        return None
    return storable(record["prediction"])


def _replies_by_id(
    path: Path, predictions: list[_Prediction]
) -> dict[str, list[str | None]]:
    """Settles which item each line means, by the one subject that fits every line."""
    fitting = set(predictions[0].ids)
    for prediction in predictions:
        fitting.intersection_update(prediction.ids)
    replies: dict[str, list[str | None]] = {}
    for prediction in predictions:
        ids = list(prediction.ids.values())
        if len(fitting) == 1:
            (subject,) = fitting
            item_id = prediction.ids[subject]
        elif len(ids) == 1:
            item_id = ids[0]
        else:
            raise InputError(
                f"{path} has ids that several subjects use ({some(ids)}). "
                "Say which it is with --subject, or give each line a 'subject'."
            )
        replies.setdefault(item_id, []).append(prediction.reply)
    return replies


def _holds_predictions(path: Path) -> bool:
    """Whether it starts as the release's files do. Other benchmarks share the names."""
    if not is_json(path) or "prediction" not in json_field_names(path):
        return False
    return bool(_QUESTION_ID.search(fold_width(opening(path))))


class Predictions:
    """Finds and reads the release's run folders."""

    name = FILE

    def published(self, data: Path | None) -> Path | None:
        return None

    def copy_around(self, path: Path) -> Path | None:
        return None

    def find(self, path: Path) -> dict[Path, list[Path]]:
        files = sorted(path.rglob(FILE)) if path.is_dir() else [path]
        # With one true file, the others are read too, and their faults are named.
        if not any(map(_holds_predictions, files)):
            return {}
        return {file.parent if file.name == FILE else file: [file] for file in files}

    def read(
        self, files: Sequence[Path], exam: Exam, subject: str | None
    ) -> dict[str, list[str | None]]:
        (file,) = files
        return _read_predictions(file, exam, subject)

    def section(self, item: Item) -> str | None:
        return item.subject
