"""From a file of questions, or a folder of such files, to an exam."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from markscheme.errors import InputError, count, log, some
from markscheme.exams.assemble import BankNotes, assemble, exam_fields
from markscheme.exams.banks import hub, ticks
from markscheme.exams.banks.layouts import Columns, named_columns
from markscheme.exams.banks.pictures import Unpacker
from markscheme.exams.banks.questions import Question, Questions
from markscheme.exams.banks.tables import read_questions
from markscheme.exams.fields import VERSION
from markscheme.exams.validation import item_placer
from markscheme.schema.exam import Exam

_SUFFIXES = (".parquet", ".jsonl", ".ndjson", ".json", ".tsv", ".csv", ".xlsx")
_NOT_QUESTIONS = (
    "dataset_info",
    "dataset_dict",
    "state.json",
    "readme",
    "license",
    ".",
    "~",
)
"""How the names start of files and folders that lie among a bank's own."""
_SPLITS = ("test", "testmini", "validation", "valid", "val", "dev", "train")
"""In the order in which one is chosen to be sat."""
# The "test" of "anatomy_test", "test-00000-of-00001" or "auxiliary_train"
_SPLIT = re.compile(rf"(?:^|[_.-])({'|'.join(_SPLITS)})(?=$|[_.-])", re.I)
_SHARD = re.compile(r"[_-]?\d{4,5}(?:-of-\d{5}.*)?$")
_MOST_REPEATED = 0.1
"""With more of its questions twice over, a folder holds two copies of something."""


@dataclass(frozen=True)
class _File:
    """One file of a bank."""

    name: Path
    """Its path from the bank's folder, with no suffix."""
    found: Questions

    @property
    def split(self) -> str | None:
        for part in reversed(self.name.parts):
            if words := _SPLIT.findall(part):
                return str(words[-1]).casefold()
        return None

    @property
    def subject(self) -> str | None:
        """What its name, or else its folder's, says beside a split."""
        for part in reversed(self.name.parts):
            rest = _SPLIT.sub("", _SHARD.sub("", part)).strip("_.-")
            if rest and rest != "data":
                return rest
        return None


def _files_in(folder: Path) -> list[Path]:
    files = []
    for path in sorted(folder.rglob("*")):
        parts = [part.casefold() for part in path.relative_to(folder).parts]
        if any(part.startswith(_NOT_QUESTIONS) for part in parts) or not path.is_file():
            continue
        if path.suffix.casefold() in (*_SUFFIXES, *ticks.SUFFIXES):
            files.append(path)
    return files


def read_file(path: Path, columns: Columns, unpacker: Unpacker) -> Questions | None:
    """One file's questions. None for Markdown that has no ticked boxes."""
    if path.suffix.casefold() in ticks.SUFFIXES:
        return ticks.read_ticks(path, partial(unpacker.beside, path))
    return read_questions(path, named_columns(columns), unpacker)


def _read_files(source: Path, columns: Columns, unpacker: Unpacker) -> list[_File]:
    root = source if source.is_dir() else source.parent
    files = []
    for path in _files_in(source) if source.is_dir() else [source]:
        try:
            found = read_file(path, columns, unpacker)
        except InputError as error:
            if source.is_dir():
                raise InputError(f"{error} Or name one file of the folder.") from None
            raise
        if found:
            files.append(_File(path.relative_to(root).with_suffix(""), found))
    if files:
        return files
    if source.is_dir():
        raise InputError(
            f"{source} has no exam.yaml, and no file of questions. "
            "Give the path of the exam's own file."
        )
    raise InputError(
        f"{source} has no questions with ticked boxes, such as '- [x] Paris'. "
        "Make an exam of it with 'markscheme build'."
    )


def give_ids(questions: list[Question]) -> None:
    """Numbers the questions that have no id, from 1."""
    for number, question in enumerate(questions, 1):
        question.fields.setdefault("id", str(number))


def _tell_files_apart(files: list[_File]) -> None:
    """Puts its file's name before each id, unless the files' own ids are all unlike."""
    holders: Counter[str | None] = Counter()
    for file in files:
        holders.update({each.fields.get("id") for each in file.found.questions})
    has_own_ids = None not in holders and max(holders.values()) == 1
    subjects = {file.subject for file in files}
    for file in files:
        give_ids(file.found.questions)
        for question in file.found.questions:
            fields = question.fields
            if fields["id"] and not has_own_ids:
                fields["id"] = f"{file.name.as_posix()}/{fields['id']}"
            if len(subjects) > 1:
                fields.setdefault("subject", file.subject)


def _splits(files: list[_File]) -> dict[str, list[str]]:
    """The ids in each split, if there are several, and every file is in one."""
    splits: dict[str, list[str]] = {}
    for file in files:
        if file.split is None:
            return {}
        ids = [question.fields["id"] or "" for question in file.found.questions]
        splits.setdefault(file.split, []).extend(ids)
    return splits if len(splits) > 1 else {}


def _usual_split(exam: Exam) -> str | None:
    """The first split that has items to sit. A benchmark may hide its test's keys."""
    sound = {item.id for item in exam.items}
    for name in _SPLITS:
        if sound.intersection(exam.subsets.get(name, ())):
            return name
    return None


def _readings(files: list[_File]) -> tuple[str, ...]:
    names: dict[str, list[str]] = {}
    for file in files:
        if file.found.reading:
            names.setdefault(file.found.reading, []).append(file.name.as_posix())
    return tuple(f"{some(own, 3)}: {reading}" for reading, own in names.items())


def _warn_of_copies(name: str, exam: Exam) -> None:
    sat = set(exam.subsets.get(exam.usual_subset or "", ()))
    prompts = [item.prompt for item in exam.items if not sat or item.id in sat]
    repeated = len(prompts) - len(set(prompts))
    if repeated > _MOST_REPEATED * len(prompts):
        log.warning(
            f"{name} has {count(repeated, 'question')} more than once, and each counts "
            "in the score. If its folders are versions of one set, name one of them."
        )


def load_bank(source: Path, columns: Columns, copy: hub.DataSet | None = None) -> Exam:
    """The exam in a file or a folder, which may be a `copy` from the Hub."""
    root = source if source.is_dir() else source.parent
    unpacker = Unpacker(root, follows_links=copy is not None)
    files = _read_files(source, columns, unpacker)
    if len(files) > 1:
        _tell_files_apart(files)
    questions: list[Question] = []
    borrowed = set()
    for file in files:
        give_ids(file.found.questions)
        for question in file.found.questions:
            if file.found.reading:
                borrowed.add(len(questions))
            questions.append(question)

    name = source.resolve().name if source.is_dir() else source.stem
    raw = {
        "version": VERSION,
        "name": copy.name if copy else name,
        "subsets": _splits(files),
        "items": [question.fields for question in questions],
    }
    place = item_placer([question.place for question in questions], source)
    faults = {index: each.fault for index, each in enumerate(questions) if each.fault}
    notes = BankNotes(unpacker.files, faults, borrowed)
    exam = assemble(exam_fields(raw, place), root, place, source, notes)
    exam = exam.model_copy(
        update={
            "usual_subset": _usual_split(exam),
            "reading": _readings(files),
            "address": copy.address if copy else None,
        }
    )
    if len(files) > 1:
        _warn_of_copies(exam.info.name, exam)
    return exam
