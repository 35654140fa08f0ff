"""Any metric by subject, and the same among a benchmark's published scores."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from markscheme.analysis.compare import Leaderboard
from markscheme.analysis.compared_run import ComparedRun
from markscheme.errors import some
from markscheme.marking.methods import METRICS, top_of
from markscheme.marking.methods.base import MARKS
from markscheme.report.by_subject.cells import (
    EMPTY,
    WHOLE,
    Cells,
    cells_of,
    values_of,
    with_fewer_items_noted,
)
from markscheme.report.coverage import attempts_marked, items_sat
from markscheme.report.metrics import score_labels, students_note
from markscheme.schema.findings import Board, Published
from markscheme.schema.results import PERCENTILE, STUDENT_ACCURACY, Metric, RunScore
from markscheme.schema.tables import Table, TableCell, TableRow

_YOURS = "‡"


def metric_names(board: Board) -> list[str]:
    """The metrics that a table of these runs can have."""
    names = []
    for entry in board.entries:
        score = entry.score
        names += [name for name in score.metrics if name in score.headlines]
        for cell in score.by["subject"].values() or [score]:
            names += cell.metrics
    return list(dict.fromkeys(names))


def _cells(run: ComparedRun, metric: str, field: str) -> Cells:
    if metric in run.measures:
        return cells_of(run, run.measures[metric], field, top_of(metric))
    # The students' figures and the baselines are over the items that are marked.
    score = run.entry.score
    cells = cells_of(run, run.measures[MARKS.name], field)
    figures = {value: cell.metrics for value, cell in score.by.get(field, {}).items()}
    for value, by_name in {WHOLE: score.metrics, **figures}.items():
        figure = by_name.get(metric)
        cells[value] = replace(cells[value], figure=figure) if figure else EMPTY
    return cells


def _own_mean(run: ComparedRun, metric: str, field: str) -> Metric | None:
    """The run's mean over subjects, with its interval, if that is over the columns."""
    # An item with no subject counts in the run's own mean, and is in no column.
    has_subjects = all(item.subject is not None for item in run.marking.items)
    if field == "subject" and metric in METRICS and has_subjects:
        return run.entry.score.metrics.get(METRICS[metric].macro)
    return None


def _mean_of(
    cells: Sequence[TableCell], whole: TableCell, macro: Metric | None
) -> TableCell:
    """The mean of a row's cells. With one missing, it would mislead."""
    values = [cell.figure.value for cell in cells if cell.figure.value is not None]
    if len(values) < len(cells):
        return EMPTY
    return replace(
        whole, figure=macro or Metric(fmean(values), None, None, whole.figure.n)
    )


def _title(board: Board, metric: str, field: str) -> str:
    label = score_labels(with_macros=False).get(metric, metric)
    if metric in METRICS:
        label = METRICS[metric].noun or label
    return f"{board.exam}: {label} by {field.replace('_', ' ')}"


def _judges(rows: Sequence[TableRow]) -> list[str]:
    return list(dict.fromkeys(row.judge for row in rows if row.judge))


def scores_table(
    leaderboard: Leaderboard, metric: str, field: str = "subject"
) -> Table:
    """A row for each run, and a column for each of the field's values."""
    board, runs = leaderboard.board, leaderboard.runs
    found = [_cells(run, metric, field) for run in runs]
    values = []
    for value in values_of(runs, field):
        cells = [each.get(value, EMPTY) for each in found]
        if any(cell.figure.n or cell.rests_on for cell in cells):
            values.append(value)
    with_mean = len(values) > 1 and metric != PERCENTILE
    rows = []
    for run, its_cells in zip(runs, found, strict=True):
        cells = [its_cells.get(value, EMPTY) for value in values]
        whole = its_cells[WHOLE]
        if with_mean:
            cells.append(_mean_of(cells, whole, _own_mean(run, metric, field)))
        rows.append(TableRow(run.entry.label, run.entry.score.judge, [*cells, whole]))
    notes = []
    if with_mean:
        notes.append("In 'mean' each column weighs the same, and 'all' is over items.")
    if judges := _judges(rows):
        notes.append(f"Marked by {some(judges)}.")
    if metric in (STUDENT_ACCURACY, PERCENTILE):
        notes.append(students_note(board.students))
    return Table(
        kind="scores",
        exam=board.exam,
        metric=metric,
        title=_title(board, metric, field),
        columns=[*values, *["mean"] * with_mean, "all"],
        rows=with_fewer_items_noted(rows),
        note=" ".join(notes),
    )


def _published_rows(published: Published, metric: str) -> list[TableRow]:
    place = list(published.by_subject).index(metric)
    rows = []
    for model, *overall in published.rows:
        values = [*published.by_subject[metric][model].values(), overall[place]]
        cells = [TableCell(Metric(value, None, None, 0)) for value in values]
        rows.append(TableRow(model, published.judge, cells, published=True))
    return rows


def _judged_on(score: RunScore) -> str:
    if score.complete:
        return items_sat(score)
    subset = f" at subset {score.subset}" if score.subset else ""
    return f"only {attempts_marked(score)} attempts{subset}"


def among_published(
    leaderboard: Leaderboard, published: Published, metric: str
) -> Table:
    """The runs among the published rows, by their means over subjects."""
    board = leaderboard.board
    subjects = list(next(iter(published.by_subject[metric].values())))
    own = []
    for run in leaderboard.runs:
        found = _cells(run, metric, "subject")
        cells = [found.get(subject, EMPTY) for subject in subjects]
        cells.append(_mean_of(cells, found[WHOLE], _own_mean(run, metric, "subject")))
        own.append(TableRow(run.entry.label, run.entry.score.judge, cells, _YOURS))

    def rank(row: TableRow) -> tuple[bool, float]:
        overall = row.cells[-1]
        is_partial = overall.figure.value is None or bool(overall.rests_on)
        return is_partial, -(overall.figure.value or 0)

    own = with_fewer_items_noted(own)
    sat = dict.fromkeys(_judged_on(entry.score) for entry in board.entries)
    note = (
        f"{_YOURS} Judged by another judge ({some(_judges(own)) or 'none yet'}), on "
        f"{some(list(sat), 3)}. 'overall' is then the mean over subjects, and an "
        f"incomplete run comes last. The other rows: {published.caution} "
        f"{published.credit}"
    )
    return Table(
        kind="scores",
        exam=board.exam,
        metric=metric,
        title=f"{_title(board, metric, 'subject')}, among the published scores",
        columns=[*subjects, "overall"],
        rows=sorted([*_published_rows(published, metric), *own], key=rank),
        note=note,
    )
