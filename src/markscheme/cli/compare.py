import json
from pathlib import Path

from markscheme import api
from markscheme.cli import shared
from markscheme.errors import log


def command(
    folder: shared.Folder = Path(api.RESULTS),
    run: shared.Runs = None,
    marker: shared.Markers = None,
    published: shared.Published = False,
    as_json: shared.AsJson = False,
) -> None:
    """Set runs beside one another, and beside the students. Calls no model.

    \b
    Example:
      markscheme compare results --published
    """
    from markscheme.report.sentences import findings
    from markscheme.report.tables import tables_of
    from markscheme.report.terminal import say, table
    from markscheme.schema.results import json_fields

    comparison = api.compare(folder, run=run or (), marker=marker or (), published=published)
    if as_json:
        print(json.dumps(comparison, default=json_fields, ensure_ascii=False))
    for board in comparison.exams:
        if not as_json:
            say(board.title, "bold")
            say("".join(f"- {finding}\n" for finding in findings(board)))
            for each in tables_of(board):
                say(each.title, "bold")
                table(each.headers, each.rows, each.left, each.note)
        for warning in board.warnings + [
            f"{e.label}: {warning}" for e in board.entries for warning in e.score.warnings
        ]:
            log.warning(warning)
