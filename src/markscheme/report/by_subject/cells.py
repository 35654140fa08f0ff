"""A run's figures for each value of a field, with what each rests on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from markscheme.analysis.compared_run import ComparedRun
from markscheme.analysis.measures import NO_VALUE, Breakdown, Measure, item_indexes
from markscheme.analysis.scores import cell_metrics
from markscheme.errors import count
from markscheme.schema.tables import TableCell, TableRow

WHOLE = ""
"""Stands among a field's values for the whole run."""
EMPTY = TableCell(NO_VALUE)

Cells = dict[str, TableCell]


def cells_of(run: ComparedRun, measure: Measure, field: str, top: int = 1) -> Cells:
    """The measure for the whole run, and for each value of the field."""
    breakdown = Breakdown(run.marking.items)
    members = breakdown.cells.items
    applies = ~np.isnan(measure.least)
    attempts = np.bincount(item_indexes(run.marking))
    counted = breakdown.cells.sums((measure.repeats.count * applies)[members])
    wanted = breakdown.cells.sums((attempts * applies).astype(np.float64)[members])
    figures = cell_metrics(breakdown, measure, top)
    score = run.entry.score
    cells = {}
    for place, (its_field, value) in enumerate(breakdown.names):
        if its_field in (field, WHOLE):
            rests_on = ""
            if counted[place] < wanted[place]:
                rests_on = f"{counted[place]:,.0f} of {wanted[place]:,.0f}"
            scored = score if its_field == WHOLE else score.by.get(field, {}).get(value)
            doubtful = scored.doubtful if scored else 0
            cells[value] = TableCell(figures[place], rests_on, doubtful)
    return cells


def values_of(runs: Sequence[ComparedRun], field: str) -> list[str]:
    """The field's values in any of the runs, in the order of the first to have them."""
    values = [value for run in runs for value in run.entry.score.by.get(field, {})]
    return list(dict.fromkeys(values))


def with_fewer_items_noted(rows: Sequence[TableRow]) -> list[TableRow]:
    """The rows, in which a figure on fewer items than others in its column says so."""
    columns = zip(*(row.cells for row in rows), strict=True)
    most_items = [max(cell.figure.n for cell in column) for column in columns]
    noted = []
    for row in rows:
        cells = []
        for cell, most in zip(row.cells, most_items, strict=True):
            if 0 < cell.figure.n < most and not cell.rests_on:
                rests_on = f"{cell.figure.n:,} of {count(most, 'item')}"
                cell = replace(cell, rests_on=rests_on)
            cells.append(cell)
        noted.append(replace(row, cells=cells))
    return noted
