"""A comparison's tables, made once for the terminal, the page, Markdown and LaTeX."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from markscheme.report.sentences import percent, points
from markscheme.report.terminal import (
    STANDING_HEADERS,
    STANDING_NOTE,
    standing_rows,
    with_interval,
)
from markscheme.schema.findings import Board, Entry
from markscheme.schema.results import Metric

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", **{char: f"\\{char}" for char in "&%$#_{}"},
}  # fmt: skip


@dataclass(frozen=True)
class ReportTable:
    name: str
    title: str
    headers: list[str]
    rows: list[list[str]]
    left: int = 1
    """How many columns hold words. The rest hold figures."""
    note: str = ""
    topic: str = ""
    """Which part of the page it belongs in."""


def coverage(entry: Entry) -> str:
    counts = entry.score.counts
    return f"{counts['marked']:,} of {sum(counts.values()):,}"


def _leaderboard(board: Board) -> ReportTable:
    extra = [
        name
        for name in ("student_accuracy", "strict_macro", "relaxed_macro")
        if any(name in e.score.metrics for e in board.entries)
    ]
    names = {
        "student_accuracy": "students %",
        "strict_macro": "strict, by subject",
        "relaxed_macro": "relaxed, by subject",
    }
    nothing = Metric(None, None, None, 0)
    rows = [
        [
            entry.label + " (drawn by code)" * entry.score.drawn_by_code,
            entry.score.edition,
            entry.score.judge or "-",
            *(
                with_interval(name, entry.score.metrics.get(name, nothing))
                for name in board.metrics
            ),
            *(
                percent(entry.score.metrics.get(name, nothing).value).rstrip("%")
                for name in extra
            ),
            coverage(entry),
        ]
        for entry in board.entries
    ]
    headers = [
        "run",
        "edition",
        "judge",
        *(f"{name} % (95%)" for name in board.metrics),
        *map(names.__getitem__, extra),
        "marked",
    ]
    students = next(
        (
            f"Students: {entry.score.students}."
            for entry in board.entries
            if entry.score.students
        ),
        "",
    )
    return ReportTable("leaderboard", "Leaderboard", headers, rows, 3, students)


def _students(board: Board) -> Iterator[ReportTable]:
    compared = [
        (entry, entry.against_students)
        for entry in board.entries
        if entry.against_students
    ]
    if not compared:
        return
    who = f"Students: {compared[0][0].score.students}."
    rows = [
        [entry.label, *row]
        for entry, _ in compared
        for row in standing_rows(entry.score)
    ]
    yield ReportTable(
        "standing",
        "Standing among students",
        ["run", *STANDING_HEADERS],
        rows,
        2,
        f"{STANDING_NOTE} {who}",
    )

    def rho(metric: Metric) -> str:
        return (
            "-"
            if metric.value is None
            else f"{metric.value:.2f} ({metric.low:.2f} to {metric.high:.2f})"
        )

    bands = [band.name.partition(":")[0] for band in compared[0][1].bands]
    rows = [
        [
            e.label,
            rho(s.correlation),
            *(with_interval("", band.accuracy) for band in s.bands),
        ]
        for e, s in compared
    ]
    note = "Accuracy on items by how many students got them right. Here " + "; ".join(
        band.name for band in compared[0][1].bands
    )
    yield ReportTable(
        "difficulty",
        "Difficulty",
        ["run", "rank correlation", *bands],
        rows,
        1,
        f"{note}. {who}",
    )

    rows = [
        [e.label, s.likeness.verdict, str(s.likeness.excess.n), percent(s.likeness.of_erring), percent(s.likeness.chance),
         points(s.likeness.excess), "-" if s.distance is None else f"{s.distance:.2f}"]
        for e, s in compared
    ]  # fmt: skip
    unreliable = sorted({name for _, found in compared for name in found.unreliable})
    note = "The share of erring students who made the run's error, against a wrong answer picked at random. "
    note += "Catch-all types are left out" + (
        f", as are the unreliable distributions of {', '.join(unreliable)}"
        if unreliable
        else ""
    )
    headers = [
        "run",
        "errs",
        "items",
        "same error",
        "by chance",
        "excess (95%)",
        "JS distance",
    ]
    yield ReportTable(
        "errors",
        "Errors",
        headers,
        rows,
        2,
        f"{note}. The Jensen-Shannon distance needs repeats. {who}",
    )

    for name, title in (
        ("misconceptions", "Popular misconceptions shared"),
        ("rare_errors", "Errors that almost no student makes"),
    ):
        rows = [
            [
                entry.label,
                error.id,
                " ".join(error.text.split())[:60],
                percent(error.students),
                percent(error.of_erring),
            ]
            for entry, found in compared
            for error in getattr(found, name)[:5]
        ]
        yield ReportTable(
            name,
            title,
            ["run", "item", "answer", "of all students", "of erring"],
            rows,
            3,
            f"At most five for each run. {who}",
        )


def _between(board: Board) -> Iterator[ReportTable]:
    rows = [
        [p.first, p.second, p.metric, "differ" if p.distinct else "cannot tell apart", str(p.difference.n), points(p.difference),
         "<0.001" if p.p_adjusted < 0.001 else f"{p.p_adjusted:.3f}"]
        for p in board.pairs
    ]  # fmt: skip
    headers = [
        "first",
        "second",
        "metric",
        "verdict",
        "items",
        "difference (95%)",
        "adjusted p",
    ]
    yield ReportTable(
        "pairs",
        "Paired differences",
        headers,
        rows,
        4,
        "On common items. The p-values are adjusted by Holm's method, and the intervals are not.",
    )
    for number, found in enumerate(board.contrasts, 1):
        title = (
            "With images, less without"
            if found.kind == "images"
            else "Corrected, less as released"
        )
        rows = [
            [name, str(metric.n), points(metric)]
            for name, metric in [("all", found.difference), *found.by_subject.items()]
        ]
        yield ReportTable(
            f"{found.kind}-{number}",
            f"{title}: {found.first}",
            ["subject", "items", f"{found.metric} (95%)"],
            rows,
        )
        rows = [
            [change.id, percent(change.first), percent(change.second)]
            for change in found.changed
        ]
        shown = rows if len(rows) <= 16 else rows[:8] + rows[-8:]
        note = (
            ""
            if shown is rows
            else f"The 8 at each end, of {len(rows)}. 'compare --json' has all."
        )
        headers = [
            "item",
            *(
                ("with images", "without")
                if found.kind == "images"
                else ("corrected", "as released")
            ),
        ]
        yield ReportTable(
            f"{found.kind}-{number}-items",
            f"Items that changed: {found.first}",
            headers,
            shown,
            1,
            note,
        )


def tables_of(board: Board) -> list[ReportTable]:
    found = [_leaderboard(board)]
    for topic, tables in (("between", _between(board)), ("students", _students(board))):
        found += [replace(table, topic=topic) for table in tables]
    if published := board.published:
        rows = [
            [model, percent(strict), percent(relaxed)]
            for model, strict, relaxed in published.rows
        ]
        note = f"{published.caution} {published.credit}"
        found.append(
            ReportTable(
                "published",
                "Published scores, from another judge",
                ["model", "strict", "relaxed"],
                rows,
                1,
                note,
                "published",
            )
        )
    return [table for table in found if table.rows]


def as_markdown(table: ReportTable) -> str:
    def text(cell: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", " ".join(cell.split()))

    rule = [
        "---" if index < table.left else "---:" for index in range(len(table.headers))
    ]
    lines = [
        f"| {' | '.join(row)} |"
        for row in (
            map(text, table.headers),
            rule,
            *(map(text, row) for row in table.rows),
        )
    ]
    return (
        "\n".join(
            [f"### {text(table.title)}", "", *lines, "", text(table.note)]
        ).strip()
        + "\n"
    )


def as_latex(table: ReportTable) -> str:
    def text(cell: str) -> str:
        return "".join(_LATEX.get(char, char) for char in " ".join(cell.split()))

    head, *rows = (
        " & ".join(map(text, row)) + r" \\" for row in (table.headers, *table.rows)
    )
    columns = "l" * table.left + "r" * (len(table.headers) - table.left)
    body = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        head,
        r"\hline",
        *rows,
        r"\hline",
        r"\end{tabular}",
    ]
    caption = rf"\caption{{{text(f'{table.title}. {table.note}')}}}"
    return "\n".join(
        [r"\begin{table}", r"\centering", caption, *body, r"\end{table}", ""]
    )
