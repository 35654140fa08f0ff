"""The report's pictures as SVG or PDF files, for a paper. Sizes are in inches."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from markscheme.analysis.compare import Leaderboard
from markscheme.errors import log
from markscheme.marking.methods import METRICS
from markscheme.marking.methods.base import MetricSpec
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.report import trends
from markscheme.report.by_subject.people import legend, plotted
from markscheme.report.coverage import (
    attempts_marked,
    items_sat,
    lacks_items,
    shortfall,
)
from markscheme.report.metrics import (
    dimensions,
    doubt_cells,
    doubted_metric,
    has_heatmap,
    students_beside,
    students_note,
)
from markscheme.report.splits import Split, widest_splits
from markscheme.report.tables.table import one_line
from markscheme.schema.findings import Board, Entry, Trend
from markscheme.schema.results import Metric
from markscheme.schema.trust import Pairing
from markscheme.stats.arrays import Floats

_BLUE = "#7fb0e3"
_GREY = "#c5cad2"
_JAPANESE_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans JP",
    "Hiragino Sans",
    "Yu Gothic",
    "Meiryo",
    "IPAexGothic",
    "IPAGothic",
)
_SHAPES = "os^Dv<>Pph"
_LABELLED_ITEMS = 120
"""With more items than this, a heatmap grows no wider and leaves out their ids."""
_LONGEST_ANSWER = 12
"""The characters of an answer that fit beside its bar."""
_UNDER_THE_BAR = 0.36
"""How far below the middle of a run's row the students' marker stands."""


def _panels(
    count: int, *, width: float, height: float, across: int = 3, sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure with a grid of so many panels, each of this size."""
    columns = min(count, across)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, sharey=sharey).flat)
    for unused in panels[count:]:
        unused.remove()
    return figure, panels[:count]


def _in_percent(fractions: Sequence[Sequence[float | None]]) -> Floats:
    """Rows of fractions as an array, with NaN for None."""
    return np.array(fractions, dtype=np.float64) * 100


def _draw_bar(panel: Axes, row: int, score: Metric, scale: int) -> None:
    if score.value is None or score.low is None or score.high is None:
        return
    reach = np.array([[score.value - score.low], [score.high - score.value]]) * scale
    panel.barh(row, score.value * scale, 0.6, xerr=reach, color=_BLUE, capsize=3)


def _draw_metric(panel: Axes, board: Board, metric: MetricSpec) -> None:
    """Draws a bar for each run, and under it the students' score if there is one."""
    if metric.top == 1:
        scale = 100
        label = f"{metric.name}, %"
    else:
        scale = 1
        label = metric.name
    for row, entry in enumerate(board.entries):
        if score := entry.score.metrics.get(metric.name):
            _draw_bar(panel, row, score, scale)
        students = students_beside(entry, metric.name)
        if students and students.value is not None:
            panel.plot(students.value * scale, row + _UNDER_THE_BAR, "k^", markersize=5)
    if any(students_beside(entry, metric.name) for entry in board.entries):
        label += f"; ▲ {board.students}"
    scores = [entry.score.metrics.get(metric.name) for entry in board.entries]
    # Penalties can take a score below 0.
    lowest = min(0, *(score.low or 0 if score else 0 for score in scores))
    panel.set(xlim=(lowest * scale, metric.top * scale), xlabel=label)


def _bars(board: Board, metrics: Sequence[MetricSpec]) -> Figure:
    """A panel of bars for each metric."""
    figure, panels = _panels(
        len(metrics),
        width=2.6 + 3 / len(metrics),
        height=1.1 + 0.35 * len(board.entries),
        across=4,
        sharey=True,
    )
    for panel, metric in zip(panels, metrics, strict=True):
        _draw_metric(panel, board, metric)
    labels = []
    for entry in board.entries:
        label = entry.label
        if not entry.score.complete:
            label += f" (incomplete: {attempts_marked(entry.score)})"
        elif lacks_items(entry.score):
            label += f" ({items_sat(entry.score)})"
        if entry.score.doubtful and doubted_metric(board.metrics) in metrics:
            doubtful, reach = doubt_cells(entry.score, board.metrics)
            label += f"\n{doubtful} doubtful: {reach}"
        labels.append(label)
    # The axis runs downward, so that the best run is at the top.
    panels[0].set(
        yticks=range(len(labels)), yticklabels=labels, ylim=(len(labels) - 0.4, -0.6)
    )
    return figure


def _heatmap(leaderboard: Leaderboard) -> Figure:
    """How often the students and each run got each question right."""
    items = leaderboard.questions
    rows = {}
    rates = [item.comparable_rate for item in items]
    if (students := leaderboard.board.students) and set(rates) != {None}:
        rows[students] = rates
    for run in leaderboard.runs:
        by_id = run.values.get(ACCURACY.name, {})
        label = run.entry.label
        if rests_on := shortfall(run.entry.score):
            label += f" ({rests_on} marked)"
        rows[label] = [by_id.get(item.id) for item in items]

    figure, (panel,) = _panels(
        1,
        width=5 + 0.17 * min(len(items), _LABELLED_ITEMS),
        height=2.2 + 0.3 * len(rows),
    )
    # The hatching shows through wherever a cell has no value.
    panel.patch.set(hatch="////", edgecolor=_GREY)
    cells = _in_percent(list(rows.values()))
    mesh = panel.pcolormesh(cells, cmap="Blues", vmin=0, vmax=100)
    panel.set_yticks(np.arange(len(rows)) + 0.5, list(rows))
    if len(items) <= _LABELLED_ITEMS:
        ids = [item.id for item in items]
        panel.set_xticks(np.arange(len(items)) + 0.5, ids, rotation=90, fontsize=7)
    panel.invert_yaxis()
    figure.colorbar(mesh, label="right, % (hatched: no mark)", pad=0.01)
    return figure


def _difficulty(compared: Sequence[Entry]) -> Figure:
    """For each run, its result on each item against the students'."""
    figure, panels = _panels(len(compared), width=3.6, height=3.3)
    for panel, entry in zip(panels, compared, strict=True):
        found = entry.against_students
        assert found is not None
        items = [(item.students, item.model) for item in found.items]
        bands = [(band.students, band.accuracy.value) for band in found.bands]
        panel.plot([0, 100], [0, 100], "--", color="grey", linewidth=1)
        panel.plot(*_in_percent(items).T, "o", fillstyle="none", label="item")
        panel.plot(*_in_percent(bands).T, "kD", label="band mean")
        panel.set(
            title=entry.label, xlabel="students right, %", ylabel="model right, %"
        )
    panels[0].legend(loc="center left")
    figure.supxlabel(students_note(compared[0].score.students), fontsize=8)
    return figure


def _draw_split(panel: Axes, split: Split) -> None:
    """Draws a bar for each answer type, with the numbers of the runs that gave it."""
    shares = []
    colours = []
    answers = []
    givers = []
    for kind in split.types:
        shares.append(100 * (kind.students or 0))
        colours.append(_BLUE if kind.correct else _GREY)
        sign = "✓" if kind.correct else "✗"
        answers.append(f"{sign} {one_line(kind.text)[:_LONGEST_ANSWER]}")
        givers.append(" ".join(f"[{run}]" for run in split.givers[kind.id]))
    rows = range(len(split.types))
    bars = panel.barh(rows, shares, color=colours)
    panel.bar_label(bars, givers, padding=3)
    panel.set(
        title=split.item_id,
        xlim=(0, 100),
        xlabel="students, %",
        yticks=rows,
        yticklabels=answers,
    )
    panel.invert_yaxis()


def _distributions(compared: Sequence[Entry], splits: Sequence[Split]) -> Figure:
    """A panel for each split, over a key to the runs' numbers."""
    figure, panels = _panels(len(splits), width=4, height=2.2)
    for panel, split in zip(panels, splits, strict=True):
        _draw_split(panel, split)
    runs = [f"[{number}] {entry.label}" for number, entry in enumerate(compared, 1)]
    students = compared[0].score.students
    figure.supxlabel(f"{', '.join(runs)}\n{students_note(students)}", fontsize=8)
    return figure


def _trend(trend: Trend) -> Figure:
    figure = Figure(figsize=(5, 3), layout="constrained")
    panel = figure.subplots()
    places = trends.places(trend)
    scores = [point.score for point in trend.points]
    values, lows, highs = _in_percent([[s.value, s.low, s.high] for s in scores]).T
    panel.vlines(places, lows, highs, color="grey")
    panel.plot(places, values, "o-")
    for place, value, point in zip(places, values, trend.points, strict=True):
        panel.annotate(f"{trends.note(trend, point)}  ", (place, value), ha="right")
    panel.set_xticks(places, [point.value for point in trend.points], rotation=45)
    panel.set(title=trends.title(trend), xlabel=trend.label, ylabel="%", ylim=(0, 100))
    return figure


def _people(pairs: Sequence[Pairing]) -> Figure:
    """For each judge, each run's score by it against the run's score by people."""
    figure, panels = _panels(len(pairs), width=6.4, height=3.6, across=2)
    for panel, pair in zip(panels, pairs, strict=True):
        panel.plot([0, 100], [0, 100], "--", color="grey", linewidth=1)
        for shape, (subject, points) in zip(cycle(_SHAPES), plotted(pair).items()):
            scores = _in_percent([[point.judge, point.human] for point in points])
            label = legend(pair, subject)
            panel.plot(*scores.T, shape, fillstyle="none", label=label)
        panel.set(title=pair.exam, aspect="equal")
        panel.set(xlabel=f"by {pair.judge}, %", ylabel="by people, %")
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _figures(
    leaderboard: Leaderboard, pairs: Sequence[Pairing]
) -> Iterator[tuple[str, Figure]]:
    """Each figure that the leaderboard has data for, after its name."""
    board = leaderboard.board
    yield "leaderboard", _bars(board, [METRICS[name] for name in board.metrics])
    if terms := dimensions(board):
        yield "dimensions", _bars(board, terms)
    for place, trend in enumerate(board.trends, 1):
        yield f"trend-{place}", _trend(trend)
    if has_heatmap(board):
        yield "heatmap", _heatmap(leaderboard)
    compared = [entry for entry in board.entries if entry.against_students]
    if compared:
        yield "difficulty", _difficulty(compared)
        if splits := widest_splits(compared):
            yield "distributions", _distributions(compared, splits)
    if pairs:
        yield "people", _people(pairs)


def _style() -> dict[Any, Any]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = ["DejaVu Sans"]
    for name in _JAPANESE_FONTS:
        if name in installed:
            fonts.append(name)
            break
    return {
        "font.family": fonts,
        "font.size": 9,
        # A run's name may have dollar signs in it.
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }


@contextmanager
def _drawing() -> Iterator[None]:
    """Sets our style, and warns of any character that could not be drawn."""
    with (
        matplotlib.rc_context(_style()),
        warnings.catch_warnings(record=True, action="always") as caught,
    ):
        yield
    if any("Glyph" in str(warning.message) for warning in caught):
        log.warning(
            "Some characters in the figures have no font here. "
            "Install Noto Sans CJK, and clear matplotlib's cache."
        )


def people_plot(pairs: Sequence[Pairing], kind: str) -> bytes:
    """The plot of people's marks against each judge's, as a file of this kind."""
    out = io.BytesIO()
    with _drawing():
        _people(pairs).savefig(
            out, format=kind, bbox_inches="tight", metadata={"Creator": "markscheme"}
        )
    return out.getvalue()


def write_figures(
    leaderboard: Leaderboard, pairs: Sequence[Pairing], stem: Path, kind: str
) -> list[Path]:
    """Writes each figure as STEM-NAME.KIND, and returns their paths."""
    written = []
    with _drawing():
        for name, figure in _figures(leaderboard, pairs):
            path = stem.with_name(f"{stem.name}-{name}.{kind}")
            figure.savefig(path, bbox_inches="tight")
            written.append(path)
    return written
