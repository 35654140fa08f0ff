"""The tables of one exam's runs: the leaderboard, and the differences between them."""

from collections.abc import Sequence
from dataclasses import replace

from markscheme.analysis.measures import NO_VALUE
from markscheme.report import settings
from markscheme.report.coverage import attempts_marked
from markscheme.report.effects import change_in_words, verdict_in_words
from markscheme.report.metrics import (
    RANGE_HEADER,
    doubt_cells,
    doubt_headers,
    headline_header,
    side_columns,
    side_figure,
    students_note,
)
from markscheme.report.numbers import (
    number,
    open_points,
    p_value,
    percent,
    points,
    with_interval,
)
from markscheme.report.tables.papers import papers_table
from markscheme.report.tables.students import student_tables
from markscheme.report.tables.table import ReportTable
from markscheme.report.trends import trend_table
from markscheme.schema.findings import Board, Contrast, Pair, Published
from markscheme.schema.results import Metric

_CHANGES_AT_EACH_END = 8
"""A long list of changed items is cut to this many gains and as many losses."""


def _leaderboard(board: Board) -> ReportTable:
    beside = side_columns(board)
    has_doubts = any(entry.score.doubtful for entry in board.entries)
    scores = [entry.score for entry in board.entries]
    differing = settings.differences(scores)
    rows = []
    for entry, own_settings in zip(board.entries, differing, strict=True):
        score = entry.score
        label = entry.label
        if score.drawn_by_code:
            label += " (drawn by code)"
        row = [label, score.edition, score.judge or "-"]
        if any(differing):
            row.append(own_settings or "-")
        for name in board.metrics:
            row.append(with_interval(score.metrics.get(name, NO_VALUE)))
        for name in beside:
            row.append(number(side_figure(score, name).value))
        row.append(attempts_marked(score))
        if has_doubts:
            row += doubt_cells(score, board.metrics)
        rows.append(row)
    headlines = map(headline_header, board.metrics)
    words = ["run", "edition", "judge"]
    if any(differing):
        words.append("differs in")
    notes = [students_note(board.students)]
    if shared := settings.shared(scores):
        notes.append(f"Settings of every run: {shared}.")
    headers = [*words, *headlines, *beside.values(), "marked"]
    if has_doubts:
        headers += doubt_headers(board.metrics)
    return ReportTable(
        name="leaderboard",
        title="Leaderboard",
        headers=headers,
        rows=rows,
        left=len(words),
        note=" ".join(notes).strip(),
    )


def _with_ranges(table: ReportTable, differences: Sequence[Metric]) -> ReportTable:
    """The table with a column for what doubtful marks leave open, if there are any."""
    ranges = [open_points(difference) for difference in differences]
    if not any(ranges):
        return table
    rows = [[*row, reach] for row, reach in zip(table.rows, ranges, strict=True)]
    return replace(table, headers=[*table.headers, RANGE_HEADER], rows=rows)


def _paired_differences(pairs: Sequence[Pair]) -> ReportTable:
    rows = []
    for pair in pairs:
        row = [
            pair.first,
            pair.second,
            pair.metric,
            verdict_in_words(pair),
            str(pair.difference.n),
            points(pair.difference),
            p_value(pair.p_adjusted),
        ]
        rows.append(row)
    table = ReportTable(
        name="pairs",
        title="Paired differences",
        headers=[
            "first",
            "second",
            "metric",
            "verdict",
            "items",
            "difference (95%)",
            "adjusted p",
        ],
        rows=rows,
        left=4,
        note=(
            "On common items. The p-values are adjusted by Holm's method, "
            "and the intervals are not."
        ),
        topic="between",
    )
    return _with_ranges(table, [pair.difference for pair in pairs])


def _contrast_by_subject(name: str, contrast: Contrast) -> ReportTable:
    differences = [("all", contrast.difference), *contrast.by_subject.items()]
    rows = []
    for subject, difference in differences:
        rows.append([subject, str(difference.n), points(difference)])
    table = ReportTable(
        name=name,
        title=f"{change_in_words(contrast)}: the effect on {contrast.first}",
        headers=["subject", "items", f"change in {contrast.metric} (95%)"],
        rows=rows,
        note=(
            f"The verdict on {contrast.first} and {contrast.second} is "
            f"'{verdict_in_words(contrast)}'. The intervals are not adjusted for the "
            "number of comparisons."
        ),
        topic="between",
    )
    return _with_ranges(table, [difference for _, difference in differences])


def _changed_items(name: str, contrast: Contrast) -> ReportTable:
    rows = []
    for change in contrast.changed:
        rows.append([change.id, percent(change.first), percent(change.second)])
    note = ""
    if len(rows) > 2 * _CHANGES_AT_EACH_END:
        note = (
            f"The {_CHANGES_AT_EACH_END} at each end, of {len(rows)}. "
            "'compare --json' has all."
        )
        rows = rows[:_CHANGES_AT_EACH_END] + rows[-_CHANGES_AT_EACH_END:]
    return ReportTable(
        name=name,
        title=f"Items that changed: {contrast.first}",
        headers=["item", *contrast.conditions],
        rows=rows,
        note=note,
        topic="between",
    )


def _order_of_options(board: Board) -> ReportTable:
    rows = []
    for entry in board.entries:
        if found := entry.score.shuffle_options:
            chosen = [f"{each.label} {number(each.chosen)}" for each in found.positions]
            row = [entry.label, found.lean or "-", ", ".join(chosen)]
            counts = [str(found.shuffled), str(found.left_alone)]
            rows.append([*row, with_interval(found.consistency), *counts])
    return ReportTable(
        name="shuffling",
        title="Shuffled options",
        headers=[
            "run",
            "lean",
            "positions chosen, %",
            "consistent % (95%)",
            "items shuffled",
            "left alone",
        ],
        rows=rows,
        left=3,
        note="An item is consistent if it gets the same answer in every order.",
        topic="options",
    )


def _published(board: Board, published: Published) -> ReportTable:
    # The scores are those of the best run's benchmark, on that run's headlines.
    best = board.entries[0].score
    headlines = [name for name in board.metrics if name in best.metrics]
    rows = []
    for model, *scores in published.rows:
        rows.append([model, *map(percent, scores)])
    return ReportTable(
        name="published",
        title="Published scores, from another judge",
        headers=["model", *headlines],
        rows=rows,
        note=f"{published.caution} {published.credit}",
        topic="published",
    )


def tables_of(board: Board) -> list[ReportTable]:
    """Each of the board's tables that has rows, the leaderboard first."""
    scores = [(entry.label, entry.score) for entry in board.entries]
    tables = [
        _leaderboard(board),
        papers_table(scores),
        _paired_differences(board.pairs),
        _order_of_options(board),
    ]
    for place, trend in enumerate(board.trends, 1):
        tables.append(trend_table(trend, f"trend-{place}"))
    for place, contrast in enumerate(board.contrasts, 1):
        name = f"{contrast.kind}-{place}"
        tables.append(_contrast_by_subject(name, contrast))
        tables.append(_changed_items(f"{name}-items", contrast))
    tables += student_tables(board)
    if board.published:
        tables.append(_published(board, board.published))
    return [table for table in tables if table.rows]
