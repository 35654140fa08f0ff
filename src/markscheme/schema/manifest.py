"""The notes that an export and an Inspect task leave, for an import to read."""

from typing import Literal

from markscheme.schema.attempts import AttemptKey, JudgeInfo, RunInfo
from markscheme.schema.base import Frozen
from markscheme.schema.exam import Item
from markscheme.schema.marks import Outcome

MANIFEST = ".markscheme"


class Exported(Frozen):
    """One attempt of an export, and the file that was written for it, if any."""

    id: str
    repeat: int
    outcome: Outcome | None
    file: str | None
    error: str | None = None

    @property
    def key(self) -> AttemptKey:
        return self.id, self.repeat


class Manifest(Frozen):
    """What an exported folder holds, and of which run."""

    version: Literal[1]
    name: str
    run: RunInfo
    judge: JudgeInfo | None
    items: tuple[Item, ...]
    attempts: tuple[Exported, ...]


class InspectNote(Frozen):
    """What one of our Inspect tasks was of, as it notes in its log."""

    version: Literal[1]
    exam: str
    data: str | None
    as_released: bool
    subset: str | None
    images: bool
    drawings: str | None
    descriptions: bool = False
