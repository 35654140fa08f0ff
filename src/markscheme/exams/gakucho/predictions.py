"""The release's run folders, each with a `preds.jsonl` of `question_id` and `prediction`."""

from pathlib import Path

from markscheme.errors import InputError, log, some
from markscheme.exams.gakucho.loading import SUBJECTS
from markscheme.files.records import read_records
from markscheme.notation.plain import fold_width
from markscheme.schema.base import storable
from markscheme.schema.exam import Exam

FILE = "preds.jsonl"


def _subject_named(given: object) -> str | None:
    return next(
        (subject for subject in SUBJECTS if subject in str(given).casefold()), None
    )


def _read_predictions(
    path: Path, exam: Exam, subject: str | None
) -> dict[str, list[str | None]]:
    """Replies by item id. A run folder is one subject's, and its ids do not say which."""
    if subject is not None and subject not in SUBJECTS:
        raise InputError(
            f"--subject must be one of {', '.join(SUBJECTS)}, not '{subject}'."
        )
    owners: dict[str, dict[str, str]] = {}
    for item in exam.items:
        owner, _, short = item.id.partition("/")
        for name in (short, item.id):
            owners.setdefault(fold_width(name), {})[owner] = item.id
    lines = []
    for place, record in read_records(path, numbers_as_text=True):
        if "prediction" not in record or not isinstance(
            record["prediction"], str | None
        ):
            raise InputError(
                f"{place}: there is no 'prediction' in text. Mend or remove the line."
            )
        found = owners.get(fold_width(str(record.get("question_id"))).strip(), {})
        named = _subject_named(record.get("subject")) or subject
        found = {owner: name for owner, name in found.items() if named in (None, owner)}
        if not found:
            given = storable(str(record.get("question_id"))[:80])
            raise InputError(
                f"{place}: {named or exam.info.name} has no question_id '{given}'. Check it, and --subject."
            )
        if record.get("error"):
            log.warning(
                f"{place} records an error in place of a reply, so it counts as missing."
            )
        lines.append((found, None if record.get("error") else record["prediction"]))
    if not lines:
        raise InputError(f"{path} holds no predictions.")
    fitting = set.intersection(*(set(found) for found, _ in lines))
    if len(fitting) != 1 and (
        unclear := [list(found.values()) for found, _ in lines if len(found) > 1]
    ):
        raise InputError(
            f"{path} has ids that several subjects use ({some(unclear[0])}). Say which it is with --subject, "
            "or give each line a 'subject'."
        )
    replies: dict[str, list[str | None]] = {}
    for found, reply in lines:
        name = found[next(iter(fitting or found))]
        replies.setdefault(name, []).append(reply and storable(reply))
    return replies


class Predictions:
    """Finds and reads the release's run folders."""

    name = FILE

    def find(self, path: Path) -> list[Path]:
        if path.is_dir():
            return sorted(path.rglob(FILE))
        return [path] if path.suffix == ".jsonl" else []

    def read(
        self, file: Path, exam: Exam, subject: str | None
    ) -> dict[str, list[str | None]]:
        return _read_predictions(file, exam, subject)

    def run_path(self, file: Path) -> Path:
        return file.parent if file.name == FILE else file
