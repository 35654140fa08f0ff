"""The note that an export leaves beside its files, so that importing them loses nothing."""

from typing import Literal

from markscheme.schema.base import Frozen
from markscheme.schema.exam import Item
from markscheme.schema.marks import JudgeInfo, Outcome, RunInfo

MANIFEST = ".markscheme"


class Exported(Frozen):
    id: str
    repeat: int
    outcome: Outcome | None
    file: str | None
    error: str | None = None


class Manifest(Frozen):
    version: Literal[1]
    name: str
    run: RunInfo
    judge: JudgeInfo | None
    items: tuple[Item, ...]
    attempts: tuple[Exported, ...]


class Evaluation(Frozen):
    """What an Inspect task notes in its log, for the same purpose."""

    version: Literal[1]
    exam: str
    data: str | None
    as_released: bool
    subset: str | None
    images: bool
    drawings: str | None
