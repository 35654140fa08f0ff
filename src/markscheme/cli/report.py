from pathlib import Path
from typing import Annotated

from typer import Option

import markscheme
from markscheme.api import arguments
from markscheme.cli import options


def command(
    folder: options.Folder = Path(arguments.RESULTS),
    to: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where to write it.  [default: DIR/report.html]"),
    ] = None,
    run: options.Runs = None,
    marker: options.Markers = None,
    published: options.Published = False,
    trend: options.Trend = None,
    figures: Annotated[
        str | None,
        Option(metavar="FORMAT", help="Also write each figure, as svg or pdf."),
    ] = None,
    tables: Annotated[
        str | None,
        Option(metavar="FORMAT", help="Also write each table, as markdown or latex."),
    ] = None,
) -> None:
    """Write one HTML file with every finding and item. Calls no model.

    \b
    Example:
      markscheme report results --to report.html --figures pdf --tables latex
    """
    page = markscheme.write_report(
        folder,
        to=to,
        run=run or (),
        marker=marker or (),
        published=published,
        trend=trend,
        figures=figures,
        tables=tables,
    )
    print(page)
