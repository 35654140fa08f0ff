"""A user's `exam.yaml`."""

from functools import partial
from pathlib import Path
from typing import Any

from markscheme.errors import InputError
from markscheme.exams.assemble import assemble, exam_fields
from markscheme.exams.fields import VERSION, ExamFields
from markscheme.exams.validation import Steps
from markscheme.files.yamlfile import line_of, read_yaml
from markscheme.schema.exam import Exam


def load_exam_file(path: Path) -> Exam:
    """The exam in a YAML file. If it has no name, it takes its file's or folder's."""
    raw = read_yaml(path)
    fields = checked_fields(path, raw)
    if path.stem.casefold() != "exam":
        fields.name = fields.name or path.stem
    return assemble(fields, path.parent, partial(_place, path, raw), source=path)


def _place(path: Path, raw: Any, steps: Steps) -> str:
    line = line_of(raw, steps)
    return f"{path}, line {line}" if line else str(path)


def checked_fields(path: Path, raw: Any) -> ExamFields:
    """The fields of a file's YAML. Raises InputError if it is no exam."""
    place = partial(_place, path, raw)
    # The version comes first, since a later one may have fields that are unknown here.
    version = _version(raw)
    if version is None:
        raise InputError(
            f"{path} does not say its version. "
            f"Start it with 'version: {VERSION}', then 'items:'."
        )
    if str(version).removesuffix(".0") != str(VERSION):
        raise InputError(
            f"{place(('version',))}: this markscheme reads version {VERSION} of the "
            f"exam format, not '{version}'. Upgrade markscheme, or correct the version."
        )
    return exam_fields(raw, place)


def _version(raw: Any) -> Any:
    if isinstance(raw, dict):
        for name, value in raw.items():
            if name.casefold() == "version":
                return value
    return None
