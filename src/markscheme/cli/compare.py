from pathlib import Path

import markscheme
from markscheme.api import arguments
from markscheme.cli import options
from markscheme.errors import log


def command(
    folder: options.Folder = Path(arguments.RESULTS),
    run: options.Runs = None,
    marker: options.Markers = None,
    published: options.Published = False,
    as_json: options.AsJson = False,
) -> None:
    """Set runs beside one another, and beside the students. Calls no model.

    \b
    Example:
      markscheme compare results --published
    """
    from markscheme.report.sentences import findings
    from markscheme.report.tables import tables_of
    from markscheme.report.terminal import say

    comparison = markscheme.compare(
        folder, run=run or (), marker=marker or (), published=published
    )
    if as_json:
        options.print_json(comparison, indent=None)
    for board in comparison.exams:
        if not as_json:
            say(board.title, "bold")
            say("".join(f"- {finding}\n" for finding in findings(board)))
            options.print_tables(tables_of(board))
        for warning in board.warnings + [
            f"{e.label}: {warning}"
            for e in board.entries
            for warning in e.score.warnings
        ]:
            log.warning(warning)
