"""What to say of a file or folder that `import` does not take."""

from collections.abc import Sequence
from pathlib import Path

from markscheme import images
from markscheme.errors import InputError
from markscheme.exams.catalog import BENCHMARKS
from markscheme.files.peek import json_field_names
from markscheme.files.records import is_json
from markscheme.files.table import TABLE_SUFFIXES, column_name, read_table

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z")
_MOST_FILES_SEEN = 20
"""How many of a folder's files are looked into, to guess what it holds."""


def not_importable(path: Path) -> InputError:
    """The error that says what `import` takes, and what to do with this instead."""
    kinds = []
    for name, benchmark in BENCHMARKS.items():
        for files in (benchmark.reply_files, benchmark.verdict_files):
            if files:
                kinds.append(f"{name}'s {files.name}")
    return InputError(
        f"{path} holds nothing that import takes: a results folder, "
        f"{', '.join(kinds)}, Inspect's "
        f"logs, or one sheet of marks (CSV or xlsx). {_advice(path)}"
    )


def is_table_of_answers(path: Path) -> bool:
    """Whether it is a table of replies, with no column for a mark or a marker."""
    if _has_columns(path, ("marker",)) or _has_columns(path, ("id", "correct")):
        return False
    return _has_columns(path, ("id", "reply"))


def _has_columns(path: Path, columns: Sequence[str]) -> bool:
    try:
        read_table(path, columns)
    except InputError:
        return False
    return True


def _holds_answers(path: Path) -> bool:
    if is_json(path):
        return {"id", "reply"} <= set(map(column_name, json_field_names(path)))
    could_be_table = path.suffix.casefold() in (*TABLE_SUFFIXES, ".txt")
    return could_be_table and is_table_of_answers(path)


def _run_with(answers: Path) -> str:
    return f"To mark them, use 'markscheme run EXAM --answers {answers}'."


def _advice(path: Path) -> str:
    """A sentence on the command that does take it, where that can be told."""
    if path.is_dir():
        return _advice_on_folder(path)
    if path.suffix.casefold() in _ARCHIVES:
        return "Unpack it first."
    if _holds_answers(path):
        return f"It looks like answers. {_run_with(path)}"
    return "For answers that are not marked yet, use 'markscheme run --answers'."


def _advice_on_folder(folder: Path) -> str:
    files = sorted(folder.glob("[!.]*"))[:_MOST_FILES_SEEN]
    if not files:
        return "The folder is empty."
    for file in files:
        if file.suffix.casefold() in images.EXTENSIONS:
            return f"It has drawings. {_run_with(folder)}"
        if is_json(file) and _holds_answers(file):
            return f"{file.name} looks like answers. {_run_with(file)}"
    return "Check the path."
