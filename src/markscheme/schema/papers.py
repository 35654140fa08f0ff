"""An exam's papers, and the result of sitting one."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum

from pydantic import Field

from markscheme.schema.base import Frozen

MARK_PLACES = 9
"""Sums of marks are rounded to this, so that 0.1 + 0.2 meets a boundary of 0.3."""


def sum_marks(marks: Iterable[float]) -> float:
    """The total of some marks, rounded to `MARK_PLACES`."""
    # Adding 0 turns -0.0 into 0.0.
    return round(fsum(marks), MARK_PLACES) + 0.0


def marks_text(marks: float) -> str:
    """A number of marks as an examiner writes it: 2, 0.5 or 0.333."""
    return f"{round(marks, 3) + 0:.10g}"


class Part(Frozen):
    """A share of a paper's items that has a total of its own."""

    name: str
    out_of: float
    lowest: float = 0
    """Its total if every penalty is incurred."""
    minimum: float | None = None
    """The raw marks in it that a pass needs."""


class ScaleRow(Frozen):
    """The scale score of the raw scores from `first` to `last`."""

    first: float
    last: float
    scaled: float


class Grade(Frozen):
    """A grade, and its least scale score, or raw score where there is no scale."""

    name: str
    least: float


class ResponseModel(Frozen):
    """The three-parameter logistic model by which a paper is scored."""

    items: dict[str, tuple[float, float, float]]
    """By id, each item's discrimination, difficulty and chance of a lucky guess."""
    slope: float = 1
    intercept: float = 0
    """With `slope`, what turns an ability into a scale score."""


class Paper(Frozen):
    """The items that are sat and graded together."""

    name: str
    out_of: float
    lowest: float = 0
    """Its total if every penalty is incurred."""
    is_whole_exam: bool = False
    """Every item belongs to it, without naming it."""
    parts: tuple[Part, ...] = ()
    scale: tuple[ScaleRow, ...] = ()
    """From the lowest raw score up."""
    grades: tuple[Grade, ...] = ()
    """From the lowest up."""
    pass_mark: float | None = None
    """On the same scale as the grades."""
    irt: ResponseModel | None = None
    """In place of `scale`, where the score depends on which items were right."""
    prohibited: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """By item id, the labels of the options that no candidate should choose."""
    prohibited_to_fail: int | None = None
    """Choosing this many of those fails a candidate, whatever the marks."""

    @property
    def scale_fault(self) -> str | None:
        """Why the conversion table seems to be another paper's, if it does."""
        if not self.scale or self.scale[-1].last == self.out_of:
            return None
        return (
            f"The scale of '{self.name}' ends at a raw score of "
            f"{marks_text(self.scale[-1].last)}, and its items are worth "
            f"{marks_text(self.out_of)}. Check the items' marks and the scale."
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class PartResult:
    """The marks of one part of a paper, in one sitting."""

    marks: float | None
    """None until it is certain."""
    out_of: float
    least: float
    most: float
    minimum: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class PaperResult:
    """One sitting of one paper. What is not yet certain is None."""

    name: str
    repeat: int
    marks: float | None
    out_of: float
    scaled: float | None
    grade: str | None
    passed: bool | None
    prohibited: int | None
    """How many prohibited options were chosen, on a paper that has any."""
    parts: dict[str, PartResult]
    so_far: float
    """The marks of the attempts that have one, doubtful ones at their best reading."""
    least: float
    most: float
    """With `least`, the bounds on `marks`. The fields below bound the rest likewise."""
    scaled_least: float | None
    scaled_most: float | None
    grade_least: str | None
    grade_most: str | None
    """None where even the most marks earn no grade."""
    is_graded: bool
    has_pass_rule: bool
    prohibited_least: int | None = None
    prohibited_most: int | None = None
    prohibited_items: tuple[str, ...] = ()
    """The ids of the items on which one was surely chosen."""
    by_irt: bool = False
    """The scale score comes from an item-response model."""
    standard_error: float | None = None
    """Of that scale score."""
    person_fit: float | None = None
    """The statistic lz. Far below 0, easy items were missed and hard ones got right."""
    fits_students: bool | None = None
    """Whether students of the same score have such a pattern of right and wrong."""
