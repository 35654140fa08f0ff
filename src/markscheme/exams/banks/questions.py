"""The questions of one file, as items of `exam.yaml`."""

from dataclasses import dataclass, field
from typing import Any

from markscheme.exams.fields import Defect


@dataclass
class Question:
    """One row or section of a file. It has no id where the file gives it none."""

    place: str
    fields: dict[str, Any] = field(default_factory=dict)
    fault: Defect | None = None
    """What keeps it from being sat, as far as its reader can tell."""


@dataclass(frozen=True)
class Questions:
    """All that one file holds."""

    questions: list[Question]
    reading: str = ""
    """How it was understood, unless it is a sheet in our own layout."""
