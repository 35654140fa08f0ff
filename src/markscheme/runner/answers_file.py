"""A file of replies, from one candidate or from several."""

import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError, log, some
from markscheme.files.inside import file_in
from markscheme.files.records import is_json, read_records
from markscheme.files.table import Row, column_name, read_table
from markscheme.files.writing import as_text
from markscheme.runner.scans import as_picture
from markscheme.runner.supplied import Given, ItemFinder, Supplied, warn_of_rejected
from markscheme.schema.base import storable
from markscheme.schema.exam import Exam, Item
from markscheme.schema.marks import OUTCOMES, Answer

_CANDIDATE_COLUMNS = (
    "candidate", "candidate_id", "candidate_name",
    "student", "student_id", "student_name",
    "model", "model_id", "model_name",
)  # fmt: skip
"""The columns that may say who answered. The first that a file has counts."""
_LONGEST_NAME = 200

Fields = Mapping[str, object] | Row


def _lines(path: Path) -> Iterator[tuple[str, Fields]]:
    """Each line's place in the file, and its fields."""
    if not is_json(path):
        table = read_table(path, ("id", "reply"))
        blank = dict.fromkeys(table.headers, "")
        for row in table.rows:
            # A row may stop short of its last columns.
            yield row.place, Row(row.place, blank | row.cells)
        return
    for place, record in read_records(path, numbers_as_text=True):
        fields = {column_name(name): value for name, value in record.items()}
        for name in ("id", "reply"):
            if name not in fields:
                raise InputError(
                    f"{place}: there is no '{name}'. "
                    'Each line needs "id" and "reply".'
                )
        yield place, fields


class _Line:
    """One line of the file."""

    def __init__(self, place: str, fields: Fields) -> None:
        self.place = place
        self._fields = fields
        self.columns = (fields.cells if isinstance(fields, Row) else fields).keys()
        self.is_our_export = self.columns >= {"run", "repeat", "marker"}

    def has(self, column: str) -> bool:
        return column in self.columns and bool(self._fields[column])

    def text(self, column: str) -> str | None:
        """The column's text, or None where it is absent or null."""
        value = self._fields[column] if column in self.columns else None
        if value is None:
            return None
        if not isinstance(value, str):
            raise InputError(
                f"{self.place}: the {column} must be text. Put quotes round it."
            )
        # Our CSV has an apostrophe before what a spreadsheet would take for a formula.
        is_our_csv = self.is_our_export and isinstance(self._fields, Row)
        if is_our_csv and value and as_text(value[1:]) == value:
            value = value[1:]
        return storable(value)

    def repeat(self) -> int:
        typed = unicodedata.normalize("NFKC", self.text("repeat") or "").strip()
        digits = typed.removesuffix(".0")
        if not (
            digits.isdecimal() and len(digits) < 9 and int(digits) <= limits.REPEATS
        ):
            raise InputError(
                f"{self.place}: the repeat must be a whole number from 0 to "
                f"{limits.REPEATS}, not '{typed[:40]}'. "
                "Correct it, or remove the column."
            )
        return int(digits)

    def candidate(self, column: str) -> str:
        name = unicodedata.normalize("NFC", " ".join((self.text(column) or "").split()))
        if not name or len(name) > _LONGEST_NAME or not name.isprintable():
            raise InputError(
                f"{self.place}: the {column} is empty, or is no name for a run. "
                "Say on every line whose reply it is."
            )
        return name


class _Reader:
    """Gathers a file's lines by candidate, item and repeat."""

    def __init__(self, path: Path, exam: Exam, has_drawings: bool) -> None:
        self._path = path
        self._exam = exam
        self._has_drawings = has_drawings
        self._finder = ItemFinder(exam.items, exam.rejected)
        self._rejected: list[str] = []
        self._first: _Line | None = None
        self._unread: dict[str, None] = {}
        self._found: dict[str | None, dict[str, dict[int, Given]]] = {}

    def add(self, line: _Line) -> None:
        first = self._first = self._first or line
        who = _candidate_column(line)
        has_repeat = "repeat" in line.columns
        if who != _candidate_column(first) or has_repeat != ("repeat" in first.columns):
            raise InputError(
                f"{line.place}: its candidate or repeat is not given as it is in "
                f"{first.place}. Give those fields on every line, or on none."
            )
        if line.is_our_export and line.text("run") != first.text("run"):
            raise InputError(
                f"{line.place}: this export holds several runs. Export one, with --run."
            )
        if line.is_our_export and line.has("order"):
            raise InputError(
                f"{line.place}: this reply is to shuffled options, so the exam's key "
                "does not fit it. Bring its results folder in with 'markscheme import'."
            )
        if not line.is_our_export:
            for column in line.columns:
                if column and column not in ("id", "reply", "repeat", who):
                    self._unread[column] = None

        typed_id = line.text("id") or ""
        if self._finder.is_rejected(typed_id):
            self._rejected.append(typed_id)
            return
        item = self._item(line)
        by_item = self._found.setdefault(line.candidate(who) if who else None, {})
        repeats = by_item.setdefault(item.id, {})
        repeat = line.repeat() if has_repeat else len(repeats)
        if repeat not in repeats:
            repeats[repeat] = self._given(line, item)
        # Our own export has an attempt once for each marker.
        elif not line.is_our_export:
            raise InputError(
                f"{line.place}: {item.id} has a reply for repeat {repeat} already. "
                "Remove one, renumber it, or add a candidate column."
            )

    def _item(self, line: _Line) -> Item:
        typed_id = line.text("id")
        if not typed_id or not typed_id.strip():
            raise InputError(
                f"{line.place}: the id is empty. "
                "Give the item's id, or remove the line."
            )
        return self._finder.require(typed_id, line.place, self._exam.info.name)

    def _given(self, line: _Line, item: Item) -> Given:
        reply = line.text("reply")
        if line.is_our_export and "outcome" in line.columns:
            exported = _exported(line)
            if not (exported and exported.outcome == "answered"):
                return exported
            reply = line.text("image")
            if not (item.wants_picture or reply):
                return exported
        if not item.wants_picture:
            return as_picture(reply or "", item, self._path) or reply
        if not reply or not reply.strip():
            return None
        return self._drawing(line, item, reply.strip())

    def _drawing(self, line: _Line, item: Item, name: str) -> Path | None:
        """The file that a line names as its drawing."""
        folder = self._path.resolve().parent
        if path := file_in(folder, name):
            return path
        if line.is_our_export and self._has_drawings:
            return None
        raise InputError(
            f"{line.place}: {item.id} asks for a drawing, and '{name[:80]}' is no file "
            f"in {folder}. Give its path from there, or remove the line and add "
            "--answers with a folder of <id>.png files."
        )

    def result(self) -> dict[str | None, Supplied]:
        warn_of_rejected(self._path, self._rejected)
        if not self._found:
            raise InputError(
                f"{self._path} holds no answers. "
                "Add a line for each, with its id and reply."
            )
        if self._unread:
            log.warning(
                f"{self._path}: these columns were not read: "
                f"{some(list(self._unread), 20)}. It takes id, reply, repeat, and one "
                "of candidate, student and model."
            )
        first_repeat = self._first_repeat()
        result: dict[str | None, Supplied] = {}
        for candidate, by_item in self._found.items():
            supplied = {}
            for item_id, repeats in by_item.items():
                numbers = range(first_repeat, max(repeats) + 1)
                supplied[item_id] = [repeats.get(number) for number in numbers]
            result[candidate] = supplied
        return result

    def _first_repeat(self) -> int:
        """1 if the file counts its repeats from 1, or else 0, as we do."""
        if self._first and self._first.is_our_export:
            return 0
        for by_item in self._found.values():
            if any(0 in repeats for repeats in by_item.values()):
                return 0
        log.info(f"{self._path} has no repeat 0, so its repeat 1 is stored as 0.")
        return 1


def _candidate_column(line: _Line) -> str | None:
    for column in _CANDIDATE_COLUMNS:
        if column in line.columns:
            return column
    return None


def _exported(line: _Line) -> Answer | None:
    """An answer from our own export, with how it ended. Its marks are not taken."""
    outcome = line.text("outcome")
    if not outcome:
        if line.text("status") == "failed":
            return Answer(error=line.text("error") or "It had failed.")
        return None
    if outcome not in OUTCOMES:
        raise InputError(
            f"{line.place}: the outcome must be one of {', '.join(OUTCOMES)}. "
            "Export the run again."
        )
    reply = line.text("reply") or ""
    return Answer(outcome=outcome, reply=reply, reasoning=line.text("reasoning") or "")


def read_answers_file(
    path: Path, exam: Exam, has_drawings: bool
) -> dict[str | None, Supplied]:
    """The file's answers by candidate, who is None if the file names nobody.

    `has_drawings` says that a folder of drawings comes with it.
    """
    reader = _Reader(path, exam, has_drawings)
    for place, fields in _lines(path):
        reader.add(_Line(place, fields))
    return reader.result()


def is_answers_file(path: Path) -> bool:
    """Whether the file starts as a file of replies does."""
    try:
        return next(_lines(path), None) is not None
    except InputError:
        return False
