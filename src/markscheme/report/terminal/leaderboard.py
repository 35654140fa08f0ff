"""A leaderboard that fits the terminal, by giving up the columns that matter least."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from markscheme.analysis.measures import NO_VALUE
from markscheme.report import settings
from markscheme.report.coverage import attempts_marked
from markscheme.report.metrics import (
    RANGE_HEADER,
    doubted_metric,
    headline_header,
    side_columns,
    side_figure,
)
from markscheme.report.numbers import number, span, with_interval
from markscheme.report.tables.papers import result_in_words
from markscheme.report.tables.table import ReportTable
from markscheme.report.terminal.output import fits
from markscheme.schema.findings import Board, Entry
from markscheme.schema.marks import OUTCOMES
from markscheme.schema.results import RunScore

_NO_ANSWER = [outcome for outcome in OUTCOMES if outcome != "answered"]


@dataclass(frozen=True)
class _Column:
    """A header with a cell for each run."""

    header: str
    cells: list[str]
    holds_words: bool = False


def _name(entry: Entry) -> str:
    name = entry.label
    if entry.score.drawn_by_code:
        name += " (drawn by code)"
    return name if entry.score.complete else f"{name} INCOMPLETE"


def _reach(score: RunScore, metrics: Sequence[str]) -> str:
    """The least and most that the last headline could be, or the doubted one."""
    name = doubted_metric(metrics).name if score.doubtful else metrics[-1]
    metric = score.metrics.get(name, NO_VALUE)
    return span(metric.least, metric.most)


def _column(
    header: str, scores: Sequence[RunScore], cell: Callable[[RunScore], object]
) -> _Column:
    """A column whose cells are empty for nothing, or for a count of 0."""
    return _Column(header, [str(cell(score) or "") for score in scores])


def _needed(board: Board, scores: Sequence[RunScore]) -> Iterator[_Column]:
    """The columns without which a score could mislead."""
    yield _Column("run", [_name(entry) for entry in board.entries], holds_words=True)
    for name in board.metrics:
        figures = [with_interval(score.metrics.get(name, NO_VALUE)) for score in scores]
        yield _Column(headline_header(name), figures)
    yield _column("marked", scores, attempts_marked)
    yield _column("doubtful", scores, lambda score: score.doubtful)
    header = RANGE_HEADER
    if len(board.metrics) > 1 and not any(score.doubtful for score in scores):
        header = f"{board.metrics[-1]} {RANGE_HEADER}"
    yield _column(header, scores, lambda score: _reach(score, board.metrics))


def _unanswered(scores: Sequence[RunScore]) -> tuple[list[_Column], list[_Column]]:
    """The attempts with no answer: by their outcome, and in a single column."""
    by_outcome = []
    for outcome in _NO_ANSWER:
        counts = [str(score.outcomes[outcome] or "") for score in scores]
        by_outcome.append(_Column(outcome, counts))
    if sum(any(column.cells) for column in by_outcome) == 1:
        return by_outcome, by_outcome
    total = _column(
        "no answer", scores, lambda s: sum(s.outcomes[o] for o in _NO_ANSWER)
    )
    return by_outcome, [total]


def _optional(board: Board, scores: Sequence[RunScore]) -> Iterator[list[_Column]]:
    """Groups of columns that stand or go together, the most wanted first."""
    if len(scores) > 1 and all(len(score.papers) == 1 for score in scores):
        yield [
            _column("result", scores, lambda score: result_in_words(score.papers[0]))
        ]
    beside = []
    for name, header in side_columns(board).items():
        figures = [number(side_figure(score, name).value) for score in scores]
        beside.append(_Column(header, figures))
    yield beside
    yield [_Column("differs in", settings.differences(scores), holds_words=True)]
    judges = [score.judge or "-" for score in scores]
    are_named = all(entry.label != entry.score.name for entry in board.entries)
    if len(set(judges)) > 1 and not are_named:
        yield [_Column("judge", judges, holds_words=True)]


def _table(columns: Sequence[_Column]) -> ReportTable:
    """The columns that hold anything, with those of words first."""
    kept = [column for column in columns if any(column.cells)]
    kept.sort(key=lambda column: not column.holds_words)
    return ReportTable(
        name="leaderboard",
        title="",
        headers=[column.header for column in kept],
        rows=[
            list(row) for row in zip(*(column.cells for column in kept), strict=True)
        ],
        left=sum(column.holds_words for column in kept),
    )


def _fit(columns: Sequence[_Column]) -> bool:
    table = _table(columns)
    return fits(table.headers, table.rows, table.left)


def leaderboard(board: Board) -> ReportTable:
    scores = [entry.score for entry in board.entries]
    columns = list(_needed(board, scores))
    by_outcome, together = _unanswered(scores)
    after_headlines = 1 + len(board.metrics)
    for group in _optional(board, scores):
        if _fit([*columns, *group, *together]):
            columns[after_headlines:after_headlines] = group
            after_headlines += len(group)
    return _table([*columns, *(by_outcome if _fit(columns + by_outcome) else together)])
