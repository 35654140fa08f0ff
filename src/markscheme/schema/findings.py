"""What `compare` returns: runs beside the students, and beside one another."""

from dataclasses import dataclass, field
from typing import Literal

from markscheme.schema.results import Metric, RunScore

GapVerdict = Literal["much easier", "much harder", "could be chance"]
ContrastKind = Literal[
    "images", "descriptions", "images-over-descriptions", "edition",
    "system", "prompt", "shots", "shuffle", "question",
]  # fmt: skip
GateVerdict = Literal["passes", "worse", "incomplete"]


@dataclass(frozen=True, slots=True)
class TypeShare:
    """One answer type, with how many students and attempts gave it."""

    id: int
    text: str
    correct: bool
    catch_all: bool
    blank: bool
    students: float | None
    attempts: int
    """How many of the run's attempts fell into it."""


@dataclass(frozen=True, slots=True)
class ItemResult:
    """A run beside the students on one item."""

    id: str
    subject: str | None
    model: float | None
    """The share of its marked attempts that were right."""
    students: float | None
    types: list[TypeShare]
    shares_unreliable: bool
    distance: float | None
    """Jensen-Shannon, between the run's answers and the students'."""


@dataclass(frozen=True, slots=True)
class WrongAnswer:
    """A named wrong answer that a run gave."""

    id: str
    type_id: int
    text: str
    attempts: int
    students: float
    """The share of all students who gave it."""
    of_erring: float
    """The share of those who got the item wrong."""
    chance: float
    """What `of_erring` would be on average for a wrong answer picked at random."""


@dataclass(frozen=True, slots=True)
class Likeness:
    """How far a run's errors are the ones that students make."""

    of_erring: float | None
    chance: float | None
    excess: Metric
    """The first less the second. Above 0, the run errs as students do."""
    verdict: Literal[
        "like students", "unlike students", "not told from chance", "too few errors"
    ]


@dataclass(frozen=True, slots=True)
class Band:
    """A run's accuracy on the items of one level of difficulty for students."""

    name: str
    accuracy: Metric
    students: float | None


@dataclass(frozen=True, slots=True)
class PeerGap:
    """A run on one item, beside the students who did as well on the other items."""

    id: str
    model: float
    peers: float
    """With `model`, the share who were right."""
    attempts: int
    p_adjusted: float
    verdict: GapVerdict
    """What the item is for the run."""


@dataclass(frozen=True, slots=True)
class AgainstStudents:
    """A run beside the students."""

    correlation: Metric
    no_correlation: str | None
    """Why there is none."""
    bands: list[Band]
    likeness: Likeness
    errors: list[WrongAnswer]
    misconceptions: list[WrongAnswer]
    rare_errors: list[WrongAnswer]
    distance: float | None
    unreliable: list[str]
    """Items whose distributions are left out."""
    items: list[ItemResult]
    peer_gaps: list[PeerGap] = field(default_factory=list)
    """The surest first. They need the students' responses."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of a leaderboard: one run under one judge."""

    label: str
    score: RunScore
    against_students: AgainstStudents | None


@dataclass(frozen=True, slots=True)
class Pair:
    """The paired test of two runs on one metric."""

    first: str
    second: str
    metric: str
    difference: Metric
    """The first less the second, on the items that both have marks for."""
    p: float
    p_adjusted: float
    distinct: bool
    statement: str
    in_doubt: bool = False
    """Settling their doubtful marks could change their order, or `distinct`."""


@dataclass(frozen=True, slots=True)
class Change:
    """An item's value under the two conditions of a contrast."""

    id: str
    first: float
    second: float


@dataclass(frozen=True, slots=True)
class Contrast:
    """One candidate under two conditions, such as with images and without."""

    kind: ContrastKind
    first: str
    second: str
    metric: str
    difference: Metric
    by_subject: dict[str, Metric]
    changed: list[Change]
    conditions: tuple[str, str] = ("", "")
    """The first's and the second's, in a few words."""
    p_adjusted: float = 1
    distinct: bool = False
    in_doubt: bool = False
    """With the two above, the verdict of these two runs' `Pair`."""


@dataclass(frozen=True, slots=True)
class TrendPoint:
    """One run's place in a trend."""

    value: str
    """Its label's value, such as "2000"."""
    entry: str
    score: Metric
    complete: bool


@dataclass(frozen=True, slots=True)
class Trend:
    """Runs that are alike but for a label, in the order of its values."""

    label: str
    series: str
    """What sets them apart from another trend's runs, if there is one."""
    metric: str
    points: list[TrendPoint]
    fall: Pair | None
    """The greatest fall that is worth a word, from its `first` to its `second`."""


@dataclass(frozen=True, slots=True)
class GateCheck:
    """One run against the baseline, on one metric."""

    entry: str
    metric: str
    verdict: GateVerdict
    difference: Metric | None
    """The run less the baseline, on the items that both have marks for."""
    p_adjusted: float | None
    statement: str


@dataclass(frozen=True, slots=True)
class Gate:
    """Whether any run is clearly worse than a baseline, by more than a margin."""

    baseline: str
    margin: float
    verdict: GateVerdict
    checks: list[GateCheck]


@dataclass(frozen=True, slots=True)
class Published:
    """The scores on a benchmark's own leaderboard."""

    credit: str
    caution: str
    rows: list[tuple[str, float, float]]
    """Each model with its strict and relaxed score."""
    judge: str = ""
    by_subject: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)
    """By metric, in the order of the `rows`' scores, then by model and subject."""


@dataclass(frozen=True, slots=True)
class Board:
    """The runs of one exam: the complete ones first, and the best of those first."""

    exam: str
    title: str
    credit: str
    metrics: list[str]
    entries: list[Entry]
    pairs: list[Pair]
    contrasts: list[Contrast]
    warnings: list[str]
    published: Published | None
    trends: list[Trend] = field(default_factory=list)

    @property
    def students(self) -> str | None:
        """Who the students are, if any run is set beside them."""
        for entry in self.entries:
            if entry.score.students:
                return entry.score.students
        return None


@dataclass(frozen=True, slots=True)
class Comparison:
    """A board for each exam in a results folder."""

    exams: list[Board]
    gate: Gate | None = None
    """Set where a baseline is named."""
