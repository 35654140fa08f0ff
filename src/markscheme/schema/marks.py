"""Answers, the marks that they get, and the runs that hold them."""

from typing import Any, Literal

from pydantic import Field

from markscheme.schema.base import Frozen
from markscheme.schema.exam import ExamInfo

Status = Literal["marked", "pending", "failed", "missing"]
Outcome = Literal["answered", "blank", "unreadable", "refused", "truncated"]

JudgeMode = Literal["verdict", "probability", "clip", "vqa", "person", "panel", "known"]
"""How a marker comes by its marks. `known` holds the right marks of an audit."""

JUDGING: tuple[JudgeMode, ...] = ("verdict", "probability")
BASELINES: tuple[JudgeMode, ...] = ("clip", "vqa")

STATUSES: tuple[Status, ...] = ("marked", "pending", "failed", "missing")
OUTCOMES: tuple[Outcome, ...] = (
    "answered",
    "blank",
    "unreadable",
    "refused",
    "truncated",
)
SCALES = ("spelling", "readability", "logic")

SCALE_NAMES = ("Spelling", "Clarity and Readability", "Logical Consistency")
"""The same scales, as a verdict names them."""

KEY = "key"
"""The marker of whatever needs no judge."""
SETTLED = "settled"
"""The marker of the last word on an answer that people disagreed about."""
PEOPLE, PANEL = "people", "panel"
"""Markers that are never stored: the people's votes, and the judges'."""
NO_VERDICT = "No valid verdict"
"""Starts the error of a judgement that failed by the judge's own doing."""
AUDIT = "audit of "
"""Starts the name of a run that holds an audit, which the other commands pass over."""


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
    score: float | None = None
    """A baseline's one number for a drawing."""
    invalid: int = 0
    """How many of the judge's replies were no verdict."""
    by: str | None = None
    """The person who gave it."""


class ModelConfig(Frozen):
    """A candidate or a judge, with every setting that can change its replies. Never a key."""

    spec: str
    endpoint: str = ""
    options: dict[str, Any] = Field(default_factory=dict)

    @property
    def draws_by_code(self) -> bool:
        return self.options.get("draw") == "svg"


class JudgeInfo(Frozen):
    agent: ModelConfig
    mode: JudgeMode = "verdict"
    prompt: str = "markscheme"
    prompt_digest: str = ""


class RunInfo(Frozen):
    exam: ExamInfo
    candidate: ModelConfig
    images: bool = True
    subset: str | None = None
    exam_path: str | None = None
    answers_path: str | None = None
