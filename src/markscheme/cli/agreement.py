from pathlib import Path
from typing import Annotated

from typer import Option

import markscheme
from markscheme.api import arguments
from markscheme.cli import options, printing
from markscheme.errors import log


def command(
    folder: options.Folder = Path(arguments.RESULTS),
    human: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="The marker to go by, or the people's columns.  [default: people]",
        ),
    ] = None,
    judge: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="The marker or column to test. Repeatable, and several are "
            "ranked.  [default: each judge]",
        ),
    ] = None,
    run: options.Runs = None,
    table: Annotated[
        Path | None,
        Option(metavar="FILE", help="A CSV or xlsx table, in place of a folder."),
    ] = None,
    blank_as: Annotated[
        float | None,
        Option(
            metavar="NUMBER",
            help="Take the judge's blank cells as this, and not as missing.",
        ),
    ] = None,
    by: Annotated[
        str | None,
        Option(
            metavar="COL", help="Also compare the means of each value, such as a model."
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        Option(metavar="COL", help="Rows with one value here are not independent."),
    ] = None,
    random_sample: Annotated[
        bool,
        Option(
            "--random-sample",
            help="The rated rows are a random sample: give the corrected mean.",
        ),
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Compare a judge with people, or any two markers. Calls no model.

    \b
    Example:
      markscheme agreement results
      markscheme agreement --table ratings.csv --human rater_1,rater_2 --judge score
    """
    from markscheme.report.tables.trust import agreement_tables, ranking_tables

    found = markscheme.agreement(
        folder,
        human=human or (),
        judge=judge or (),
        run=run or (),
        table=table,
        blank_as=blank_as,
        by=by,
        cluster=cluster,
        random_sample=random_sample,
    )
    if as_json:
        printing.print_json(found)
    else:
        for pair in found.pairs:
            printing.print_tables(agreement_tables(pair))
        printing.print_tables(ranking_tables(found.ranking))
    for warning in found.warnings:
        log.warning(warning)
