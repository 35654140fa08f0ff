from pathlib import Path
from typing import Annotated

from typer import Option

import markscheme
from markscheme.api import arguments
from markscheme.cli import options, printing


def command(
    folder: options.Folder = Path(arguments.RESULTS),
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Any metric. Repeatable.  [default: the headlines]"
        ),
    ] = None,
    by: Annotated[
        str, Option(metavar="FIELD", help="The columns: subject, difficulty, ...")
    ] = "subject",
    kind: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="scores, choice-and-open, images or people. Repeatable.  "
            "[default: all that the runs have]",
        ),
    ] = None,
    run: options.Runs = None,
    marker: options.Markers = None,
    published: options.Published = False,
    intervals: Annotated[
        bool, Option("--intervals", help="Add each figure's 95% interval.")
    ] = False,
    format: Annotated[
        str | None,
        Option(
            metavar="NAME", help="markdown, latex or csv.  [default: the terminal's]"
        ),
    ] = None,
    to: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write to this .md, .tex or .csv file."),
    ] = None,
    plot: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Plot people's marks against the judge's, as .svg or .pdf.",
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a paper's tables of models by subject. Calls no model.

    \b
    Example:
      markscheme table results --intervals --format latex
    """
    from markscheme.report.by_subject.writing import as_report_table, written

    tables = markscheme.table(
        folder,
        metric=metric or (),
        by=by,
        kind=kind or (),
        run=run or (),
        marker=marker or (),
        published=published,
        intervals=intervals,
        format=format,
        to=to,
        plot=plot,
    )
    if as_json:
        printing.print_json({"tables": tables}, indent=None)
    elif to:
        print(to)
    elif format:
        print(written(tables, format, intervals), end="")
    else:
        printing.print_tables(as_report_table(table, intervals) for table in tables)
