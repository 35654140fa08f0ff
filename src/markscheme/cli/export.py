from pathlib import Path
from typing import Annotated

from typer import Option

from markscheme import api
from markscheme.cli import shared
from markscheme.errors import count, log


def command(
    folder: shared.Folder = Path(api.RESULTS),
    format: Annotated[str, Option("--format", metavar="FORMAT", help="jsonl or csv.")] = "jsonl",
    to: Annotated[str, Option(metavar="PATH", help="Where to write; - is standard output.")] = "-",
    run: shared.Runs = None,
    marker: shared.Markers = None,
) -> None:
    """Write out every attempt with its marks.

    \b
    Example:
      markscheme export results --format csv --to marks.csv
    """
    attempts = api.export(folder, format=format, to=to, run=run or (), marker=marker or ())
    if to != "-":
        log.info(f"Wrote {count(len(attempts), 'attempt')} to {to}.")
