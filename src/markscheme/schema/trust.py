"""The evidence on a judge: its agreement with people, the scores that they correct, and its audit."""

from dataclasses import dataclass

from markscheme.schema.results import Metric, Needed, Spend


@dataclass(frozen=True)
class Statistic:
    value: float | None = None
    low: float | None = None
    high: float | None = None
    why: str | None = None
    """Why there is no number."""


@dataclass(frozen=True)
class Confusion:
    labels: list[int]
    counts: list[list[int]]
    """Rows are the first marker's labels, and columns the second's."""


@dataclass(frozen=True)
class Dimension:
    name: str
    unit: str
    """What `n` counts, and each pair of marks is of."""
    n: int
    pearson: Statistic
    spearman: Statistic
    kendall: Statistic
    mae: Statistic
    kappa: Statistic
    confusion: Confusion | None
    alpha: Statistic
    """Among the people alone."""


@dataclass(frozen=True)
class Corrected:
    run: str
    metric: str
    judged: float
    value: float
    low: float
    high: float
    n: int
    """Randomly assigned answers that people marked."""
    more: int
    """How many more would halve the interval."""


@dataclass(frozen=True)
class Pairing:
    exam: str | None
    runs: list[str]
    human: str
    judge: str
    dimensions: list[Dimension]
    over_runs: list[Dimension]
    """Each run's score by one marker against its score by the other, subject by subject."""
    corrected: list[Corrected]


@dataclass(frozen=True)
class Agreement(Dimension):
    """Its own figures are those of the first pair's first dimension."""

    pairs: list[Pairing]
    blank_cells: int
    rows_left_out: int
    warnings: list[str]


@dataclass(frozen=True)
class ProbeKind:
    name: str
    should_pass: bool
    verdicts: int
    wrong: int
    credit: float | None
    """The mean share of the marks that the judge gave."""


@dataclass(frozen=True)
class JudgeAudit:
    judge: str
    error: float | None
    """The mean of the error on right answers and that on wrong ones. No valid verdict is an error."""
    false_passes: Metric
    false_fails: Metric
    invalid: int
    """Replies that were no verdict, whether or not a further try gave one."""
    no_verdict: int
    unfinished: int
    consistency: Metric
    """The share of answers that passed, or failed, on every repeat."""
    kinds: list[ProbeKind]
    spend: Spend


@dataclass(frozen=True)
class Audit:
    exam: str
    run: str | None
    """The name under which `export` and `report` show each answer with its verdicts."""
    judges: list[JudgeAudit]
    """Best first."""
    stopped: str | None = None
    needed: list[Needed] | None = None
    """Set by a dry run."""

    @property
    def finished(self) -> bool:
        return not self.stopped and not any(judge.unfinished for judge in self.judges)
