"""The release's files of replies: one for each block and model, as 116-A_gpt4.jsonl."""

import re
from collections.abc import Sequence
from pathlib import Path

from markscheme.errors import InputError
from markscheme.exams.igakuqa.loading import RELEASE
from markscheme.files.peek import json_field_names
from markscheme.files.records import is_json, read_records
from markscheme.schema.base import storable
from markscheme.schema.exam import Exam, Item

_FOLDER = "baseline_results"
_BLOCK_AND_MODEL = re.compile(r"11\d-[A-F]_(.+)")
_BLOCK_CHARS = len("116A")


def _holds_replies(path: Path) -> bool:
    return is_json(path) and {"problem_id", "prediction"} <= json_field_names(path)


class Baselines:
    """Finds and reads the published replies, and others in their layout."""

    name = f"{_FOLDER}/"

    def published(self, data: Path | None) -> Path | None:
        return RELEASE.locate(data) / _FOLDER

    def copy_around(self, path: Path) -> Path | None:
        for folder in (path.resolve(), *path.resolve().parents):
            if (folder / RELEASE.landmark).is_dir():
                return folder
        return None

    def find(self, path: Path) -> dict[Path, list[Path]]:
        files = sorted(path.rglob("11?-?_*.jsonl")) if path.is_dir() else [path]
        runs: dict[Path, list[Path]] = {}
        for file in filter(_holds_replies, files):
            named = _BLOCK_AND_MODEL.fullmatch(file.stem)
            # A run has many files, so it is known by its model's name beside them.
            run = path / named[1] if named and path.is_dir() else file
            runs.setdefault(run, []).append(file)
        return runs

    def read(
        self, files: Sequence[Path], exam: Exam, subject: str | None
    ) -> dict[str, list[str | None]]:
        ids = {item.id for item in exam.items}
        replies: dict[str, list[str | None]] = {}
        for file in files:
            for place, record in read_records(file, numbers_as_text=True):
                item_id = str(record.get("problem_id"))
                reply = record.get("prediction", False)
                if item_id not in ids or not isinstance(reply, str | None):
                    raise InputError(
                        f"{place}: it needs the 'problem_id' of one of the exam's "
                        "items, and a 'prediction' in text. Mend or remove the line."
                    )
                replies.setdefault(item_id, []).append(reply and storable(reply))
        return replies

    def section(self, item: Item) -> str | None:
        return item.id[:_BLOCK_CHARS]
