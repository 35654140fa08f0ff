"""Accuracy on choice questions beside the character F1 of open answers."""

from markscheme.analysis.compare import Leaderboard
from markscheme.analysis.compared_run import ComparedRun
from markscheme.marking.methods import method_of
from markscheme.marking.methods.right_or_wrong import ACCURACY, CHAR_F1, EXACT_MATCH
from markscheme.report.by_subject.cells import (
    EMPTY,
    WHOLE,
    Cells,
    cells_of,
    values_of,
    with_fewer_items_noted,
)
from markscheme.schema.exam import Item
from markscheme.schema.tables import Table, TableRow

_NOTE = (
    "'choice' is the accuracy on questions that are answered with labels alone. 'F1' "
    "is the character F1 of short and written answers, which needs no judge."
)


def _is_choice(item: Item) -> bool:
    method = method_of(item)
    return method.applies(EXACT_MATCH) and not method.applies(CHAR_F1)


def _both(run: ComparedRun, field: str) -> tuple[Cells, Cells]:
    if CHAR_F1.name not in run.measures:
        return {}, {}
    are_choices = [_is_choice(item) for item in run.marking.items]
    on_choices = run.measures[ACCURACY.name].only(are_choices)
    on_open = run.measures[CHAR_F1.name]
    return cells_of(run, on_choices, field), cells_of(run, on_open, field)


def choice_and_open(leaderboard: Leaderboard, field: str = "subject") -> list[Table]:
    """The table, if some run has both kinds of answer."""
    found = [_both(run, field) for run in leaderboard.runs]
    if not any(all(each.get(WHOLE, EMPTY).figure.n for each in both) for both in found):
        return []
    values = [*values_of(leaderboard.runs, field), WHOLE]
    rows = []
    for run, both in zip(leaderboard.runs, found, strict=True):
        cells = [each.get(value, EMPTY) for value in values for each in both]
        rows.append(TableRow(run.entry.label, run.entry.score.judge, cells))
    columns = [
        f"{value or 'all'} {what}" for value in values for what in ("choice", "F1")
    ]
    exam = leaderboard.board.exam
    title = f"{exam}: choice accuracy and open-answer F1"
    metric = f"{ACCURACY.name}, {CHAR_F1.name}"
    rows = with_fewer_items_noted(rows)
    return [Table("choice-and-open", exam, metric, title, columns, rows, _NOTE)]
