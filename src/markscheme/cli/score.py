from pathlib import Path
from typing import Annotated

from typer import Option

import markscheme
from markscheme.api import arguments
from markscheme.cli import options, printing
from markscheme.errors import log


def command(
    folder: options.Folder = Path(arguments.RESULTS),
    run: options.Runs = None,
    marker: options.Markers = None,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD",
            help=(
                "Tables by subject, difficulty, image_type, format, taxonomy, "
                "taxonomy_2, ... or all."
            ),
        ),
    ] = None,
    full: options.Full = False,
    as_json: options.AsJson = False,
) -> None:
    """Show scores with their intervals. Calls no model.

    \b
    Example:
      markscheme score results --by taxonomy_2
    """
    scores = markscheme.score(folder, run=run or (), marker=marker or ())
    if not scores.runs:
        log.warning(f"{folder} holds no runs yet.")
    printing.print_scores(scores, as_json, full, by or ())
