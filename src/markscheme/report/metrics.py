"""Which of the methods' metrics are shown where, and what they are called."""

from markscheme.marking.methods import FAMILIES, METRICS
from markscheme.marking.methods.base import MetricSpec
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.report.numbers import span
from markscheme.schema.findings import Board, Entry
from markscheme.schema.results import STUDENT_ACCURACY, Cell, Metric, RunScore

STUDENTS_HEADER = "students %"
RANGE_HEADER = "could end at"
"""Heads a column of `least` to `most`."""
DOUBT_HEADERS = ("doubtful", "accuracy could end at")


def score_labels(*, with_macros: bool) -> dict[str, str]:
    """By name, the label of each row that a run's scores may have, in their order.

    Each method has its headlines first, then their means over subjects, then the rest.
    """
    labels = {}
    for family in FAMILIES:
        headlines = [metric for metric in family.metrics if metric.headline]
        for metric in headlines:
            labels[metric.name] = metric.label
        if with_macros:
            for metric in headlines:
                labels[metric.macro] = f"{metric.label}, mean of subjects"
        if ACCURACY in headlines:
            labels[STUDENT_ACCURACY] = "students, same items"
        for metric in family.metrics:
            labels.setdefault(metric.name, metric.label)
    return labels


def headline_header(name: str) -> str:
    """The header of a column of a headline's values with their intervals."""
    return f"{name} % (95%)"


def doubt_cells(figures: RunScore | Cell) -> list[str]:
    """What stands under `DOUBT_HEADERS`. Only an accuracy rests on doubtful marks."""
    accuracy = figures.metrics.get(ACCURACY.name)
    reach = span(accuracy.least, accuracy.most) if accuracy else ""
    return [f"{figures.doubtful:,}", reach]


def side_columns(board: Board) -> dict[str, str]:
    """By name, the header of each figure that stands beside the headlines."""
    headers = {}
    if board.students:
        headers[STUDENT_ACCURACY] = STUDENTS_HEADER
    for name in board.metrics:
        metric = METRICS[name]
        if metric.macro_on_leaderboard:
            headers[metric.macro] = f"{metric.label}, by subject"
    return headers


def dimensions(board: Board) -> list[MetricSpec]:
    """The metrics that are terms in the worth of the board's items."""
    found = []
    for family in FAMILIES:
        if family.main_metric.name in board.metrics:
            found += [metric for metric in family.metrics if metric.share]
    return found


def has_heatmap(board: Board) -> bool:
    """Whether any of the board's items is simply right or wrong."""
    return ACCURACY.name in board.metrics


def students_beside(entry: Entry, name: str) -> Metric | None:
    """The students' score on the entry's items, if they have one on this metric."""
    if name != ACCURACY.name:
        return None
    return entry.score.metrics.get(STUDENT_ACCURACY)
