"""The students who sat an exam, and what is known of their marks."""

from collections.abc import Sequence

from pydantic import Field

from markscheme.schema.base import Frozen

LONGEST_ESTIMATED = 50
"""The most items on which a standing is estimated from rates: see docs/students.md."""

FIRST_CODE = ord("0")


class StudentMarks(Frozen):
    """Every student's marks on one item, in an order that all the items share."""

    values: tuple[float | None, ...]
    """The distinct marks. None is for a student who did not sit the item."""
    codes: str
    """A character for each student: `0` for the first value, `1` for the second."""

    @property
    def students(self) -> int:
        """How many sat the item."""
        if None not in self.values:
            return len(self.codes)
        absent = chr(FIRST_CODE + self.values.index(None))
        return len(self.codes) - self.codes.count(absent)

    @classmethod
    def of(cls, marks: Sequence[float | None]) -> "StudentMarks":
        values = tuple(dict.fromkeys(marks))
        codes = {value: chr(FIRST_CODE + place) for place, value in enumerate(values)}
        return cls(values=values, codes="".join(codes[each] for each in marks))


class Histogram(Frozen):
    """How many students had each total, on a paper, a subject or the whole exam."""

    field: str
    """`paper` or `subject`, or nothing for the whole exam."""
    name: str
    items: int
    """How many items that are worth marks the totals are over."""
    students: tuple[tuple[float, float], ...]
    """Each total with the number, or the percentage, of students who had it."""


class Students(Frozen):
    """The cohort that an exam's student figures come from."""

    description: str = ""
    made_up: bool = False
    total_sd: dict[str, float] = Field(default_factory=dict)
    """The standard deviation of total scores in marks, by subject."""
    ability_sd: dict[str, float] = Field(default_factory=dict)
    """The SD of ability in logits, fitted to `total_sd` on the whole paper."""
    histograms: tuple[Histogram, ...] = ()
    no_estimate: str = ""
    """Why no standing may be estimated from the items' rates, if none may."""
    long_subjects: tuple[str, ...] = ()
    """The subjects, or `all`, whose papers are too long for such an estimate."""
    suspect_keys: tuple[str, ...] = ()
    """The ids of the items whose key the best students avoid."""

    @property
    def label(self) -> str:
        name = self.description or "students"
        return f"{name} (made-up figures)" if self.made_up else name


class OptionStatistics(Frozen):
    """Who chose one option of an item."""

    label: str
    correct: bool
    share: float
    of_best: float
    of_weakest: float
    """With `of_best`, its share of the top and bottom 27% on the other items."""
    discrimination: float | None
    """The correlation of choosing it with the total on the other items."""


class ItemStatistics(Frozen):
    """How well one item tells the better students from the weaker."""

    id: str
    students: int
    facility: float
    """The students' mean share of its marks."""
    discrimination: float | None
    """The correlation of its marks with the total on the other items."""
    with_total: float | None
    """The same with the whole total, which the item's own marks inflate."""
    options: tuple[OptionStatistics, ...]
    """Empty unless the table has the labels that students chose."""
    doubt: str | None
    """Why its key should be looked at, if it should."""


class PaperStatistics(Frozen):
    """What the students' responses say of one paper, or of the whole exam."""

    name: str
    students: int
    mean: float
    sd: float
    reliability: float | None
    """Cronbach's alpha, which for right-or-wrong items is KR-20."""
    standard_error: float | None
    """Of one student's total, in marks."""
    items: tuple[ItemStatistics, ...]
