"""What the commands return. Scores are derived from marks each time, and never stored."""

from dataclasses import dataclass, fields
from typing import Any

from markscheme.errors import count
from markscheme.schema.calls import Usage
from markscheme.schema.marks import Outcome, Status


@dataclass(frozen=True, slots=True)
class Attempt:
    """One attempt as one marker marked it."""

    run: str
    id: str
    repeat: int
    marker: str | None
    status: Status
    outcome: Outcome | None
    exam: str
    edition: str
    subject: str | None
    format: str
    reply: str | None = None
    answer: str | None = None
    correct: bool | None = None
    type_id: int | None = None
    exact_match: bool | None = None
    char_f1: float | None = None
    points: list[int] | None = None
    spelling: int | None = None
    readability: int | None = None
    logic: int | None = None
    semantic: float | None = None
    strict: int | None = None
    relaxed: float | None = None
    score: float | None = None
    """A baseline's number, in place of the marks above."""
    image: str | None = None
    reason: str | None = None
    point_reasons: list[str] | None = None
    reasoning: str | None = None
    error: str | None = None
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Metric:
    value: float | None
    low: float | None
    high: float | None
    n: int
    """The number of items behind the value."""
    least: float | None = None
    most: float | None = None
    """With `least`, where some attempts are unmarked: the bounds on the score once they all are."""
    ties: float | None = None
    """For a percentile, the percentage of students with the same total."""
    more: int | None = None
    """For a corrected score, how many more marks by people would halve the interval."""


@dataclass(frozen=True, slots=True)
class Cell:
    counts: dict[str, int]
    outcomes: dict[str, int]
    metrics: dict[str, Metric]


@dataclass(frozen=True, slots=True)
class Spend:
    """Calls that a run paid for. Replies reused from another run are counted there."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """In US dollars, or None where the price or the usage of some call is unknown."""

    def plus(self, usage: Usage | None, cost: float | None) -> "Spend":
        usage = usage or Usage()
        total = None if cost is None or self.cost is None else self.cost + cost
        return Spend(
            self.calls + 1,
            self.input_tokens + usage.input,
            self.output_tokens + usage.output,
            total,
        )

    def __str__(self) -> str:
        tokens = f"{self.input_tokens:,} tokens in, {self.output_tokens:,} out"
        return f"{count(self.calls, 'call')}, {tokens}, {'cost unknown' if self.cost is None else dollars(self.cost)}"


def dollars(amount: float) -> str:
    return f"${amount:,.{4 if 0 < amount < 1 else 2}f}"


@dataclass(frozen=True, slots=True)
class Needed:
    """What a dry run found that one model still has to do for one run."""

    run: str
    role: str
    model: str
    calls: int
    low: float | None
    high: float | None
    """With `low`, the likely cost in US dollars, or None where the price is unknown."""


@dataclass(frozen=True, slots=True)
class RunScore:
    """One run under one judge."""

    name: str
    exam: str
    edition: str
    differs: bool
    subset: str | None
    images: bool
    candidate: str
    candidate_options: dict[str, Any]
    drawn_by_code: bool
    judge: str | None
    judge_options: dict[str, Any]
    judge_mode: str | None
    judge_prompt: str | None
    students: str | None
    items: int
    exam_items: int
    complete: bool
    counts: dict[str, int]
    outcomes: dict[str, int]
    metrics: dict[str, Metric]
    by: dict[str, dict[str, Cell]]
    usage: dict[str, Spend]
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Scores:
    runs: list[RunScore]
    stopped: str | None = None
    """Why the command that made these ended early, if it did."""
    needed: list[Needed] | None = None
    """Set by a dry run, which has no scores."""

    @property
    def finished(self) -> bool:
        """Nothing failed, is missing or was left undone. Attempts may still await a judge."""
        return not self.stopped and not any(
            run.counts["failed"] or run.counts["missing"] for run in self.runs
        )


@dataclass(frozen=True, slots=True)
class Built:
    """What `build` left in its folder."""

    folder: str
    items: int
    drafts: int
    keyed: int
    flags: dict[str, list[str]]
    """By id, what a person should look at in each draft."""
    kept: list[str]
    """Items that this build would have changed, left as a person made them."""
    notes: list[str]
    """Whatever in the source did not join or was left out, and why."""
    coverage: dict[str, int]
    """How many items each path of the taxonomy has."""
    finished: bool = True
    """False where a call failed or the cap was reached. The same command again resumes."""


def json_fields(value: Any) -> dict[str, Any]:
    """For `json.dumps(default=...)`."""
    if isinstance(value, Metric):
        bounds = (
            {} if value.least is None else {"least": value.least, "most": value.most}
        )
        bounds |= {} if value.ties is None else {"ties": value.ties}
        bounds |= {} if value.more is None else {"more": value.more}
        return {
            "value": value.value,
            "low": value.low,
            "high": value.high,
            "n": value.n,
            **bounds,
        }
    return {field.name: getattr(value, field.name) for field in fields(value)}
