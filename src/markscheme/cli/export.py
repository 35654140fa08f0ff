from pathlib import Path
from typing import Annotated

from typer import Option

from markscheme import api
from markscheme.cli import shared


def command(
    folder: shared.Folder = Path(api.RESULTS),
    format: Annotated[
        str, Option("--format", metavar="FORMAT", help="jsonl, csv, genexam (result files) or drawings (<id>.png).")
    ] = "jsonl",
    to: Annotated[str, Option(metavar="PATH", help="Where to write; - is standard output.")] = "-",
    run: shared.Runs = None,
    marker: shared.Markers = None,
) -> None:
    """Write out every attempt with its marks.

    \b
    Example:
      markscheme export results --format csv --to marks.csv
    """
    api.export(folder, format=format, to=to, run=run or (), marker=marker or ())
