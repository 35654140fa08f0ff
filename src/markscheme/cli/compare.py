from pathlib import Path

import markscheme
from markscheme.api import arguments
from markscheme.cli import options, printing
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
    from markscheme.report.tables.board import tables_of
    from markscheme.report.terminal.output import say

    comparison = markscheme.compare(
        folder, run=run or (), marker=marker or (), published=published
    )
    if as_json:
        printing.print_json(comparison, indent=None)
    for board in comparison.exams:
        if not as_json:
            say(board.title, "bold")
            say("".join(f"- {finding}\n" for finding in findings(board)))
            printing.print_tables(tables_of(board))
        for warning in board.warnings:
            log.warning(warning)
        for entry in board.entries:
            for warning in entry.score.warnings:
                log.warning(f"{entry.label}: {warning}")
