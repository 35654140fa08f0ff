"""Which of the methods' metrics are shown where, and what they are called."""

from collections.abc import Sequence

from markscheme.analysis.measures import NO_VALUE
from markscheme.marking.methods import FAMILIES, METRICS, metric_named
from markscheme.marking.methods.base import MARKS, MetricSpec
from markscheme.marking.methods.own_scales import SCALE_PREFIX
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.report.numbers import span
from markscheme.schema.findings import Board, Entry
from markscheme.schema.results import (
    COMPARED_ACCURACY,
    STUDENT_ACCURACY,
    Cell,
    Metric,
    RunScore,
)
from markscheme.schema.students import Students

STUDENTS_HEADER = "students %"
COMPARED_HEADER = "right on their items %"
RANGE_HEADER = "could end at"
"""Heads a column of `least` to `most`."""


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
            labels[COMPARED_ACCURACY] = "accuracy on items with student figures"
            labels[STUDENT_ACCURACY] = "students, same items"
        for metric in family.metrics:
            labels.setdefault(metric.name, metric.label)
    return labels


def headline_header(name: str) -> str:
    """The header of a column of a headline's values with their intervals."""
    return f"{name} % (95%)"


def doubted_metric(headlines: Sequence[str]) -> MetricSpec:
    """The metric whose range shows what doubtful marks leave open."""
    return MARKS if MARKS.name in headlines else ACCURACY


def doubt_headers(headlines: Sequence[str]) -> list[str]:
    return ["doubtful", f"{doubted_metric(headlines).name} {RANGE_HEADER}"]


def doubt_cells(figures: RunScore | Cell, headlines: Sequence[str]) -> list[str]:
    """What stands under `doubt_headers`."""
    metric = figures.metrics.get(doubted_metric(headlines).name)
    reach = span(metric.least, metric.most) if metric else ""
    return [f"{figures.doubtful:,}", reach]


def side_columns(board: Board) -> dict[str, str]:
    """By name, the header of each figure that stands beside the headlines."""
    headers = {}
    # The students' figure is an accuracy, and must not pass for their share of marks.
    names = {name for entry in board.entries for name in entry.score.metrics}
    if STUDENT_ACCURACY in names:
        if MARKS.name in board.metrics and COMPARED_ACCURACY not in names:
            headers[ACCURACY.name] = "accuracy %"
        if COMPARED_ACCURACY in names:
            headers[COMPARED_ACCURACY] = COMPARED_HEADER
        headers[STUDENT_ACCURACY] = STUDENTS_HEADER
    for name in board.metrics:
        metric = METRICS[name]
        if metric.macro_on_leaderboard:
            headers[metric.macro] = f"{metric.label}, by subject"
    return headers


def side_figure(score: RunScore, name: str) -> Metric:
    """What stands under one of `side_columns`."""
    if name == COMPARED_ACCURACY and STUDENT_ACCURACY in score.metrics:
        return compared_accuracy(score)
    is_mean_of_subjects = any(name == metric.macro for metric in METRICS.values())
    subjects = score.by["subject"].values()
    if is_mean_of_subjects and not all(cell.counts["marked"] for cell in subjects):
        # With a subject missing, it would mislead.
        return NO_VALUE
    return score.metrics.get(name, NO_VALUE)


def dimensions(board: Board) -> list[MetricSpec]:
    """The metrics that are terms in the worth of the board's items."""
    found = {}
    for entry in board.entries:
        for name in entry.score.metrics:
            if name.startswith(SCALE_PREFIX) or metric_named(name).share:
                found[name] = metric_named(name)
    return list(found.values())


def has_heatmap(board: Board) -> bool:
    """Whether any of the board's items is a question, and not a drawing."""
    return any(ACCURACY.name in entry.score.metrics for entry in board.entries)


def students_beside(entry: Entry, name: str) -> Metric | None:
    """The students' score on the entry's items, if they have one on this metric."""
    if name != ACCURACY.name or COMPARED_ACCURACY in entry.score.metrics:
        return None
    return entry.score.metrics.get(STUDENT_ACCURACY)


def students_note(students: str | None) -> str:
    """The sentence on whose the students' figures are, if the exam tells anything."""
    if students in (None, Students().label):
        return ""
    if students == Students(made_up=True).label:
        return "The students' figures are made-up."
    return f"The students' figures are those of {students}."


def compared_accuracy(figures: RunScore | Cell) -> Metric:
    """The accuracy on just the items that the students' figure is over."""
    return figures.metrics.get(COMPARED_ACCURACY) or figures.metrics[ACCURACY.name]
