from pathlib import Path
from typing import Annotated

from typer import Option

import markscheme
from markscheme.api import arguments
from markscheme.cli import options, parsing, printing


def command(
    folder: options.Folder = Path(arguments.RESULTS),
    rename: Annotated[
        tuple[str, str] | None, Option(metavar="OLD NEW", help="Rename a run.")
    ] = None,
    relabel: Annotated[
        str | None, Option(metavar="NAME", help="Give this run each --label.")
    ] = None,
    label: options.Labels = None,
    delete: Annotated[
        str | None,
        Option(metavar="NAME", help="Delete a run, and keep its paid replies."),
    ] = None,
    with_replies: Annotated[
        bool, Option("--with-replies", help="With --delete, its paid replies too.")
    ] = False,
    with_marks: Annotated[
        bool, Option("--with-marks", help="With --delete, people's marks too.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """List the runs, or rename, label or delete one.

    'markscheme export --format config' writes runs out as an experiment's file.

    \b
    Example:
      markscheme runs results
    """
    from markscheme.report.terminal.runs import show_runs

    found = markscheme.runs(
        folder,
        rename=rename,
        relabel=relabel,
        labels=parsing.labels(label),
        delete=delete,
        with_replies=with_replies,
        with_marks=with_marks,
    )
    if as_json:
        printing.print_json({"runs": found})
    else:
        show_runs(found)
