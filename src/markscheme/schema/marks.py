"""Answers, the marks that they get, and the runs that hold them."""

from typing import Any, Literal

from pydantic import Field

from markscheme.schema.base import Frozen
from markscheme.schema.exam import ExamInfo

Status = Literal["marked", "pending", "failed", "missing"]
Outcome = Literal["answered", "blank", "unreadable", "refused", "truncated"]

JudgeMode = Literal["verdict", "probability"]

STATUSES: tuple[Status, ...] = ("marked", "pending", "failed", "missing")
OUTCOMES: tuple[Outcome, ...] = ("answered", "blank", "unreadable", "refused", "truncated")
SCALES = ("spelling", "readability", "logic")

SCALE_NAMES = ("Spelling", "Clarity and Readability", "Logical Consistency")
"""The same scales, as a verdict names them."""

KEY = "key"
"""The marker of whatever needs no judge."""


class Answer(Frozen):
    """What a candidate gave for one attempt, and what was read from it."""

    outcome: Outcome | None = None
    """None while there is no answer: `error` says why, or else it is missing."""
    error: str | None = None
    reply: str | None = None
    reasoning: str = ""
    image: str | None = None
    read: str | None = None
    exact: bool | None = None
    char_f1: float | None = None


class Mark(Frozen):
    """One marker's word on one answer. With `error` set, the judgement failed."""

    error: str | None = None
    reason: str = ""
    correct: bool | None = None
    type_id: int | None = None
    points: tuple[int, ...] | None = None
    scales: tuple[int, int, int] | None = None
    """Spelling, readability and logic, each 0 to 2."""
    point_reasons: tuple[str, ...] = ()
    scale_reasons: tuple[str, ...] = ()


class Agent(Frozen):
    """A candidate or a judge, with every setting that can change its replies. Never a key."""

    spec: str
    endpoint: str = ""
    options: dict[str, Any] = Field(default_factory=dict)

    @property
    def draws_by_code(self) -> bool:
        return self.options.get("draw") == "svg"


class JudgeInfo(Frozen):
    agent: Agent
    mode: JudgeMode = "verdict"
    prompt: str = "markscheme"
    prompt_digest: str = ""


class RunInfo(Frozen):
    exam: ExamInfo
    candidate: Agent
    images: bool = True
    subset: str | None = None
    exam_path: str | None = None
    answers_path: str | None = None
