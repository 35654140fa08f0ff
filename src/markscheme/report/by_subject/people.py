"""Runs' scores by people beside their scores by a judge."""

from collections.abc import Iterator

from markscheme.errors import count
from markscheme.report.by_subject.cells import EMPTY
from markscheme.schema.results import Metric
from markscheme.schema.tables import Table, TableCell, TableRow
from markscheme.schema.trust import Pairing, RunPoint

ALL = "all"


def plotted(pair: Pairing) -> dict[str, list[RunPoint]]:
    """The points of the plot by subject, or all together where there are none."""
    by_subject: dict[str, list[RunPoint]] = {}
    for point in pair.points:
        by_subject.setdefault(point.subject, []).append(point)
    if len(by_subject) > 1:
        del by_subject[ALL]
    return by_subject


def legend(pair: Pairing, subject: str) -> str:
    """A subject with its correlation over the runs, if it has one."""
    name = subject.replace("_", " ")
    for dimension in pair.over_runs:
        if dimension.name == subject and dimension.pearson.value is not None:
            runs = count(dimension.n, "run")
            return f"{name}: r = {dimension.pearson.value:.2f} over {runs}"
    return name


def _rows(pair: Pairing, run: str, subjects: list[str]) -> Iterator[TableRow]:
    points = {point.subject: point for point in pair.points if point.run == run}
    for detail, side in (("by people", "human"), ("by the judge", "judge")):
        cells = []
        for subject in subjects:
            cell = EMPTY
            if point := points.get(subject):
                figure = Metric(getattr(point, side), None, None, point.answers)
                cell = TableCell(figure, count(point.answers, "answer"))
            cells.append(cell)
        yield TableRow(run, pair.judge, cells, detail)


def people_table(pair: Pairing) -> Table:
    subjects = list(dict.fromkeys([*plotted(pair), ALL]))
    rows: list[TableRow] = []
    for run in dict.fromkeys(point.run for point in pair.points):
        rows += _rows(pair, run, subjects)
    note = "On the answers that both have marked, of those that the key cannot."
    correlated = [
        each.name for each in pair.over_runs if each.pearson.value is not None
    ]
    if correlated:
        legends = "; ".join(legend(pair, subject) for subject in correlated)
        note += f" With Pearson's correlation: {legends}."
    title = f"{pair.exam}: scores by people and by {pair.judge}"
    return Table("people", pair.exam or "", "score", title, subjects, rows, note)
