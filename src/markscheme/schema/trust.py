"""The evidence on a judge: agreement with people, corrected scores, and audits."""

from dataclasses import dataclass, field

from markscheme.schema.marks import Doubt
from markscheme.schema.results import Metric, Needed, Spend


@dataclass(frozen=True)
class Statistic:
    """A figure with its 95% interval."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    why: str | None = None
    """Why there is no number."""


@dataclass(frozen=True)
class Confusion:
    """How often each label of one marker met each label of the other."""

    labels: list[int]
    counts: list[list[int]]
    """Rows are the first marker's labels, and columns the second's."""


@dataclass(frozen=True)
class Dimension:
    """Two markers' agreement on one metric."""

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
    exact: Statistic
    """The share of marks that are equal."""
    weighted_kappa: Statistic
    """With quadratic weights."""


@dataclass(frozen=True)
class Corrected:
    """The score that people would have given, estimated from their random sample."""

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

    def as_metric(self) -> Metric:
        return Metric(self.value, self.low, self.high, self.n, more=self.more)


@dataclass(frozen=True)
class RunPoint:
    """A run's score by two markers, on its answers that both have marked."""

    run: str
    subject: str
    """A subject, or `all`."""
    human: float
    judge: float
    answers: int


@dataclass(frozen=True)
class Pairing:
    """One marker against another, over the runs of one exam or the rows of a table."""

    exam: str | None
    runs: list[str]
    human: str
    judge: str
    dimensions: list[Dimension]
    over_runs: list[Dimension]
    """Each run's score by one marker against its score by the other, by subject."""
    corrected: list[Corrected]
    points: list[RunPoint] = field(default_factory=list)
    """The scores behind `over_runs`."""


@dataclass(frozen=True, kw_only=True)
class RankedJudge:
    """A judge's place among those that are set against the same marker."""

    rank: int | None
    """From 1. None where it has no figure to be ranked by."""
    by: str
    """The name of that figure."""
    judge: str
    human: str
    exam: str | None
    n: int
    weighted_kappa: Statistic
    exact: Statistic
    spearman: Statistic
    mae: Statistic


@dataclass(frozen=True)
class Agreement(Dimension):
    """Every pair of markers, headed by the figures of the first's first dimension."""

    pairs: list[Pairing]
    blank_cells: int
    rows_left_out: int
    warnings: list[str]
    ranking: list[RankedJudge] = field(default_factory=list)
    """Best first, where there are several judges."""


@dataclass(frozen=True)
class ProbeKind:
    """How a judge did on one kind of probe."""

    name: str
    should_pass: bool
    verdicts: int
    wrong: int
    credit: float | None
    """The mean share of the marks that the judge gave."""


@dataclass(frozen=True)
class ErrorRates:
    """How often one marker's marks differ from the labels."""

    errors: Metric
    """The share of all the answers."""
    false_passes: Metric
    false_fails: Metric


@dataclass(frozen=True)
class ReferralAudit:
    """How a judge did on one kind of doubt, beside the key on the same answers."""

    doubt: Doubt
    answers: int
    judge: ErrorRates
    """No verdict is an error, but is neither a false pass nor a false fail."""
    key: ErrorRates
    """The key's best reading, which counts where nothing is referred."""


@dataclass(frozen=True)
class JudgeAudit:
    """How one judge did on answers whose marks are known."""

    judge: str
    error: float | None
    """The mean error rate on right and on wrong answers. No verdict is an error."""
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
    referrals: list[ReferralAudit] = field(default_factory=list)
    """How it did on the labelled replies that the key is doubtful of."""


@dataclass(frozen=True)
class Audit:
    """The result of auditing some judges on one exam."""

    exam: str
    run: str | None
    """The name under which `export` and `report` show each answer's verdicts."""
    judges: list[JudgeAudit]
    """Best first."""
    stopped: str | None = None
    needed: list[Needed] | None = None
    """Set by a dry run."""

    @property
    def finished(self) -> bool:
        return not self.stopped and not any(judge.unfinished for judge in self.judges)
