from pathlib import Path
from typing import Annotated

from typer import Option

import markscheme
from markscheme.api import given
from markscheme.cli import shared
from markscheme.errors import log


def command(
    folder: shared.Folder = Path(given.RESULTS),
    run: shared.Runs = None,
    marker: shared.Markers = None,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD",
            help="Tables by subject, difficulty, image_type, format, taxonomy, taxonomy_2, ... or all.",
        ),
    ] = None,
    as_json: shared.AsJson = False,
) -> None:
    """Show scores with their intervals. Calls no model.

    \b
    Example:
      markscheme score results --by taxonomy_2
    """
    scores = markscheme.score(folder, run=run or (), marker=marker or ())
    if not scores.runs:
        log.warning(f"{folder} holds no runs yet.")
    shared.show(scores, as_json, by or ())
