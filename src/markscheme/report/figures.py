"""The report's pictures as SVG or PDF files, for a paper."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure

from markscheme.analysis.compare import Leaderboard
from markscheme.errors import log
from markscheme.marking.methods.scoring_points import SCALES as _SCALES
from markscheme.report.sentences import widest_splits
from markscheme.schema.findings import Board, Entry

SCALES = [scale.name for scale in _SCALES]

_BLUE, _GREY = "#7fb0e3", "#c5cad2"
_JAPANESE = (
    "Noto Sans CJK JP",
    "Noto Sans JP",
    "Hiragino Sans",
    "Yu Gothic",
    "Meiryo",
    "IPAexGothic",
    "IPAGothic",
)
_LABELLED_ITEMS = 120


def _panels(
    count: int, width: float, height: float, across: int = 3, **shared: Any
) -> tuple[Figure, list[Any]]:
    columns = min(count, across)
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def _bars(board: Board, names: list[str]) -> Figure:
    figure, axes = _panels(
        len(names),
        2.6 + 3 / len(names),
        1.1 + 0.35 * len(board.entries),
        across=4,
        sharey=True,
    )
    for panel, name in zip(axes, names, strict=True):
        scale = 1 if name in SCALES else 100
        for row, entry in enumerate(board.entries):
            metric, students = (
                entry.score.metrics.get(name),
                entry.score.metrics.get("student_accuracy"),
            )
            if (
                metric
                and metric.value is not None
                and metric.low is not None
                and metric.high is not None
            ):
                reach = (
                    np.array(
                        [[metric.value - metric.low], [metric.high - metric.value]]
                    )
                    * scale
                )
                panel.barh(
                    row, metric.value * scale, 0.6, xerr=reach, color=_BLUE, capsize=3
                )
            if name == "accuracy" and students and students.value is not None:
                panel.plot(students.value * 100, row + 0.36, "k^", markersize=5)
        students_note = next(
            (
                f"; ▲ {e.score.students}"
                for e in board.entries
                if e.score.students and name == "accuracy"
            ),
            "",
        )
        panel.set(
            xlim=(0, 2 if name in SCALES else 100),
            xlabel=f"{name}{'' if name in SCALES else ', %'}{students_note}",
        )
    labels = [
        entry.label + ("" if entry.score.complete else " (incomplete)")
        for entry in board.entries
    ]
    axes[0].set(
        yticks=range(len(labels)), yticklabels=labels, ylim=(len(labels) - 0.4, -0.6)
    )
    return figure


def _heatmap(leaderboard: Leaderboard) -> Figure:
    items = leaderboard.questions
    rows = {
        c.entry.label: [c.values.get("accuracy", {}).get(item.id) for item in items]
        for c in leaderboard.runs
    }
    if students := next(
        (
            entry.score.students
            for entry in leaderboard.board.entries
            if entry.score.students
        ),
        None,
    ):
        rows = {students: [item.student_correct_rate for item in items], **rows}
    figure, (panel,) = _panels(
        1, 5 + 0.17 * min(len(items), _LABELLED_ITEMS), 2.2 + 0.3 * len(rows)
    )
    panel.patch.set(hatch="////", edgecolor=_GREY)
    mesh = panel.pcolormesh(
        np.array(list(rows.values()), dtype=float) * 100, cmap="Blues", vmin=0, vmax=100
    )
    panel.set_yticks(np.arange(len(rows)) + 0.5, list(rows))
    if len(items) <= _LABELLED_ITEMS:
        panel.set_xticks(
            np.arange(len(items)) + 0.5,
            [item.id for item in items],
            rotation=90,
            fontsize=7,
        )
    panel.invert_yaxis()
    figure.colorbar(mesh, label="right, % (hatched: no mark)", pad=0.01)
    return figure


def _difficulty(compared: list[Entry]) -> Figure:
    figure, axes = _panels(len(compared), 3.6, 3.3)
    for panel, entry in zip(axes, compared, strict=True):
        assert entry.against_students is not None
        found = entry.against_students
        items = (
            np.array([(item.students, item.model) for item in found.items], dtype=float)
            * 100
        )
        bands = (
            np.array(
                [(band.students, band.accuracy.value) for band in found.bands],
                dtype=float,
            )
            * 100
        )
        panel.plot([0, 100], [0, 100], "--", color="grey", linewidth=1)
        panel.plot(*items.T, "o", fillstyle="none", label="item")
        panel.plot(*bands.T, "kD", label="band mean")
        panel.set(
            title=entry.label, xlabel="students right, %", ylabel="model right, %"
        )
    axes[0].legend(loc="center left")
    figure.supxlabel(f"Students: {compared[0].score.students}", fontsize=8)
    return figure


def _distributions(compared: list[Entry]) -> Iterator[Figure]:
    if shown := widest_splits(compared):
        figure, axes = _panels(len(shown), 4, 2.2)
        for panel, (item, givers) in zip(axes, shown, strict=True):
            kinds = [
                kind
                for kind in item.types
                if (kind.students or 0) >= 0.01 or givers.get(kind.id)
            ]
            colours = [_BLUE if kind.correct else _GREY for kind in kinds]
            bars = panel.barh(
                range(len(kinds)),
                [100 * (kind.students or 0) for kind in kinds],
                color=colours,
            )
            panel.bar_label(
                bars,
                [
                    " ".join(f"[{run}]" for run in givers.get(kind.id, []))
                    for kind in kinds
                ],
                padding=3,
            )
            labels = [
                f"{'✓' if kind.correct else '✗'} {' '.join(kind.text.split())[:12]}"
                for kind in kinds
            ]
            panel.set(
                title=item.id,
                xlim=(0, 100),
                xlabel="students, %",
                yticks=range(len(kinds)),
                yticklabels=labels,
            )
            panel.invert_yaxis()
        key = ", ".join(
            f"[{number}] {entry.label}" for number, entry in enumerate(compared, 1)
        )
        figure.supxlabel(f"{key}\nStudents: {compared[0].score.students}", fontsize=8)
        yield figure


def _figures(leaderboard: Leaderboard) -> Iterator[tuple[str, Figure]]:
    board = leaderboard.board
    yield "leaderboard", _bars(board, board.metrics)
    if "relaxed" in board.metrics:
        yield "dimensions", _bars(board, ["semantic", *SCALES])
    if "accuracy" in board.metrics:
        yield "heatmap", _heatmap(leaderboard)
    if compared := [entry for entry in board.entries if entry.against_students]:
        yield "difficulty", _difficulty(compared)
        yield from (("distributions", figure) for figure in _distributions(compared))


def write_figures(leaderboard: Leaderboard, stem: Path, kind: str) -> list[Path]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    style = {
        "font.family": [
            "DejaVu Sans",
            *[name for name in _JAPANESE if name in installed][:1],
        ],
        "font.size": 9,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    written = []
    with (
        matplotlib.rc_context(style),
        warnings.catch_warnings(record=True, action="always") as caught,
    ):  # type: ignore[arg-type]
        for name, figure in _figures(leaderboard):
            written.append(stem.with_name(f"{stem.name}-{name}.{kind}"))
            figure.savefig(written[-1])
    if any("Glyph" in str(warning.message) for warning in caught):
        log.warning(
            "Some characters in the figures have no font here. Install Noto Sans CJK, and clear matplotlib's cache."
        )
    return written
