import json

import markscheme
from markscheme.cli import options


def command(as_json: options.AsJson = False) -> None:
    """List the exams that are known by name.

    \b
    Example:
      markscheme exams
    """
    from markscheme.report.terminal.exams import show_exams

    listings = markscheme.list_exams()
    if as_json:
        exams = [listing.model_dump() for listing in listings]
        print(json.dumps({"exams": exams}, indent=2))
    else:
        show_exams(listings)
