"""A user's `exam.yaml`."""

from pathlib import Path

from markscheme.errors import InputError
from markscheme.exams.assemble import Steps, assemble, exam_fields
from markscheme.exams.fields import VERSION
from markscheme.files.yamlfile import line_of, read_yaml
from markscheme.schema.exam import Exam


def load_exam_file(path: Path) -> Exam:
    raw = read_yaml(path)

    def place(steps: Steps) -> str:
        line = line_of(raw, steps)
        return f"{path}, line {line}" if line else str(path)

    version = (
        next((v for name, v in raw.items() if name.casefold() == "version"), None)
        if isinstance(raw, dict)
        else None
    )
    if version is None:
        raise InputError(
            f"{path} does not say its version. Start it with 'version: {VERSION}', then 'items:'."
        )
    if str(version).removesuffix(".0") != str(VERSION):
        raise InputError(
            f"{place(('version',))}: this markscheme reads version {VERSION} of the exam format, "
            f"not '{version}'. Upgrade markscheme, or correct the version."
        )
    fields = exam_fields(raw, place)
    if path.stem.casefold() != "exam":
        fields.name = fields.name or path.stem
    return assemble(fields, path.parent, place, source=path)
