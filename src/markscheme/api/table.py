"""The tables that papers print."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from markscheme.api.arguments import RESULTS, AnyPath, Names, names, optional, path_of
from markscheme.errors import InputError

if TYPE_CHECKING:
    from markscheme.schema.tables import Table

_FORMAT_OF_SUFFIX = {".md": "markdown", ".tex": "latex", ".csv": "csv"}


def _format_for(given: str | None, to: Path | None) -> str | None:
    if given is None and to is None:
        return None
    formats = list(_FORMAT_OF_SUFFIX.values())
    implied = _FORMAT_OF_SUFFIX.get(to.suffix.casefold()) if to else None
    if given is None:
        given = implied
    if given not in formats:
        raise InputError(
            f"--format must be one of {', '.join(formats)}, or else the name that "
            f"--to gives must end in one of {', '.join(_FORMAT_OF_SUFFIX)}."
        )
    if implied not in (None, given):
        raise InputError(f"{to} is a name for {implied}, not {given}. Change one.")
    return given


def table(
    folder: AnyPath = RESULTS,
    *,
    metric: Names = (),
    by: str = "subject",
    kind: Names = (),
    run: Names = (),
    marker: Names = (),
    published: bool = False,
    intervals: bool = False,
    format: str | None = None,
    to: AnyPath | None = None,
    plot: AnyPath | None = None,
) -> list[Table]:
    """Returns tables of runs by subject, as papers set them out. Calls no model.

    Args:
        folder: The results folder.
        metric: The metrics to make a table of. By default, the headlines.
        by: The field whose values are the columns, such as `difficulty`.
        kind: `scores`, `choice-and-open`, `images` or `people`. By default, all that
            the runs have, or only the scores with `metric` or for CSV.
        run, marker: As for `markscheme.score`.
        published: Sets the runs among the rows of the benchmark's own leaderboard.
        intervals: Writes each figure's 95% interval too.
        format: `markdown`, `latex` or `csv`. By default, what `to` ends in.
        to: A file to write the tables to.
        plot: An SVG or PDF file for the plot of people's marks against the judge's.

    Example:
        >>> first, *_ = markscheme.table("results", to="tables.tex")
        >>> overall = {row.run: row.cells[-1].figure.value for row in first.rows}
    """
    from markscheme.analysis.compare import compare_runs
    from markscheme.report.by_subject.choosing import chosen_tables
    from markscheme.report.by_subject.files import check_plot, write_plot, write_tables
    from markscheme.store.folder import Store

    target, plot_file = optional(to), optional(plot)
    format = _format_for(format, target)
    if plot_file:
        check_plot(plot_file)
    kinds = names(kind)
    if not kinds and (metric or format == "csv"):
        kinds = ["scores"]
    with Store(path_of(folder)) as store:
        leaderboards = compare_runs(
            store, names(run), names(marker), published=published
        )
        if published and not any(each.board.published for each in leaderboards):
            raise InputError(
                "These exams have no published table. Leave out --published."
            )
        tables = chosen_tables(store, leaderboards, kinds, names(metric), by)
        if plot_file:
            write_plot(store, leaderboards, plot_file)
    if target and format:
        write_tables(tables, target, format, intervals)
    return tables
