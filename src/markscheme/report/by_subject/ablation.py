"""Every candidate with the figures and without, in one table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from markscheme.analysis.compare import Leaderboard
from markscheme.analysis.compared_run import ComparedRun, Differences
from markscheme.marking.methods import METRICS
from markscheme.report.by_subject.cells import (
    EMPTY,
    WHOLE,
    cells_of,
    values_of,
    with_fewer_items_noted,
)
from markscheme.report.effects import by_change, verdict_in_words
from markscheme.schema.findings import Contrast
from markscheme.schema.tables import Table, TableCell, TableRow

_OF_FIGURES = ("images", "descriptions", "images-over-descriptions")
_NOTE = (
    "A candidate's figures are on the items that both its runs have marks for. The "
    "verdict is that of the paired test on all of those, adjusted by Holm's method."
)


def _rows(
    contrast: Contrast, runs: Sequence[ComparedRun], field: str, values: Sequence[str]
) -> Iterator[TableRow]:
    """The score under each condition, and then the difference."""
    first, second = runs
    differences = Differences.between(first, second, contrast.metric)
    assert differences is not None
    common = {item.id for item in differences.items}
    judge = first.entry.score.judge or second.entry.score.judge
    for run, condition in zip(runs, contrast.conditions, strict=True):
        measure = run.measures[contrast.metric]
        of_all = cells_of(run, measure, field)
        of_common = cells_of(run, measure.only([i in common for i in run.ids]), field)
        cells = []
        for value in values:
            rests_on = of_all.get(value, EMPTY).rests_on
            cells.append(replace(of_common.get(value, EMPTY), rests_on=rests_on))
        yield TableRow(contrast.first, judge, cells, condition)
    gaps = {WHOLE: contrast.difference, **differences.by(field)}
    cells = [TableCell(gaps[value]) if value in gaps else EMPTY for value in values]
    detail = f"change: {verdict_in_words(contrast)}"
    yield TableRow(contrast.first, judge, cells, detail, is_difference=True)


def ablations(leaderboard: Leaderboard, field: str = "subject") -> Iterator[Table]:
    """A table for each way in which the figures were changed."""
    board = leaderboard.board
    by_label = {run.entry.label: run for run in leaderboard.runs}
    values = [*values_of(leaderboard.runs, field), WHOLE]
    of_figures = [each for each in board.contrasts if each.kind in _OF_FIGURES]
    for change, contrasts in by_change(of_figures).items():
        rows: list[TableRow] = []
        for contrast in contrasts:
            runs = by_label[contrast.first], by_label[contrast.second]
            rows += _rows(contrast, runs, field, values)
        metric = contrasts[0].metric
        yield Table(
            kind="images",
            exam=board.exam,
            metric=metric,
            title=f"{board.exam}: how {change.lower()} changes {METRICS[metric].noun}",
            columns=[value or "all" for value in values],
            rows=with_fewer_items_noted(rows),
            note=_NOTE,
        )
