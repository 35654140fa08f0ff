from pathlib import Path
from typing import Annotated

from typer import Option

import markscheme
from markscheme.api import arguments
from markscheme.cli import options


def command(
    folder: options.Folder = Path(arguments.RESULTS),
    format: Annotated[
        str,
        Option(
            "--format",
            metavar="FORMAT",
            help=(
                "jsonl, csv, genexam (result files), drawings (<id>.png), "
                "sheet (a sample to mark by hand), doubtful (marks to check by hand) "
                "or config (the runs, as a file for 'run --config')."
            ),
        ),
    ] = "jsonl",
    to: Annotated[
        str, Option(metavar="PATH", help="Where to write; - is standard output.")
    ] = "-",
    run: options.Runs = None,
    marker: options.Markers = None,
    counted: Annotated[
        bool,
        Option(
            "--counted", help="Just the mark that counts: one row for each attempt."
        ),
    ] = False,
    sample: options.Sample = arguments.SAMPLE,
    seed: options.Seed = 0,
) -> None:
    """Write out every attempt with its marks.

    \b
    Example:
      markscheme export results --format csv --to marks.csv
      markscheme export results --format sheet --marker NAME --to to-mark.xlsx
    """
    markscheme.export(
        folder,
        format=format,
        to=to,
        run=run or (),
        marker=marker or (),
        counted=counted,
        sample=sample,
        seed=seed,
    )
