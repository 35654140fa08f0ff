"""What `table` returns: runs by subject, as papers set them out."""

from dataclasses import dataclass
from typing import Literal

from markscheme.schema.results import Metric

TableKind = Literal["scores", "choice-and-open", "images", "people"]


@dataclass(frozen=True, slots=True)
class TableCell:
    """One figure of a table."""

    figure: Metric
    rests_on: str = ""
    """Its coverage, as in "3 of 14", where that is less than the whole."""
    doubtful: int = 0
    """How many of the marks behind it are doubtful."""


@dataclass(frozen=True, slots=True)
class TableRow:
    """One run's figures, or one published model's."""

    run: str
    judge: str | None
    cells: list[TableCell]
    """One for each column."""
    detail: str = ""
    """Which of the run's rows this is, such as "with images"."""
    is_difference: bool = False
    published: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    """Runs by subject. Its figures are on the scales of `score`'s."""

    kind: TableKind
    exam: str
    metric: str
    title: str
    columns: list[str]
    rows: list[TableRow]
    note: str = ""
