from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import markscheme
from markscheme.api import arguments
from markscheme.cli import exit_codes, options, parsing, printing
from markscheme.errors import InputError, log


def command(
    folder: options.Folder = Path(arguments.RESULTS),
    run: options.Runs = None,
    marker: options.Markers = None,
    published: options.Published = False,
    trend: options.Trend = None,
    baseline: Annotated[
        str | None, Option(metavar="RUN", help="Test every other run against this one.")
    ] = None,
    fail_if_worse: Annotated[
        bool,
        Option(
            "--fail-if-worse",
            help="End with status 4 if a run is clearly worse, or 3 if incomplete.",
        ),
    ] = False,
    margin: Annotated[
        str,
        Option(metavar="SHARE", help="How much worse a run may be, as 0.02 or 2%."),
    ] = "0",
    full: options.Full = False,
    as_json: options.AsJson = False,
) -> None:
    """Set runs beside one another, and beside the students. Calls no model.

    \b
    Example:
      markscheme compare results --published
    """
    if fail_if_worse and not baseline:
        raise InputError("--fail-if-worse needs a --baseline, which names a run.")
    comparison = markscheme.compare(
        folder,
        run=run or (),
        marker=marker or (),
        published=published,
        trend=trend,
        baseline=baseline,
        margin=parsing.share(margin, "--margin"),
    )
    printing.log_warnings(comparison.exams)
    if as_json:
        printing.print_json(comparison, indent=None)
    else:
        from markscheme.report.terminal.comparison import show_comparison

        show_comparison(comparison, full)
    gate = comparison.gate
    if fail_if_worse and gate and gate.verdict != "passes":
        failing = [check for check in gate.checks if check.verdict == gate.verdict]
        log.error(f"The gate is not passed. {failing[0].statement}")
        is_worse = gate.verdict == "worse"
        raise Exit(exit_codes.WORSE if is_worse else exit_codes.UNFINISHED)
