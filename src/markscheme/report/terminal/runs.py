"""The list of a folder's runs."""

from collections.abc import Sequence

from markscheme.report.settings import of_one
from markscheme.report.terminal.output import print_table, say
from markscheme.schema.results import RunListing, dollars


def _cost(run: RunListing) -> str:
    spends = run.usage.values()
    known = sum(spend.known_cost for spend in spends)
    if not any(spend.calls for spend in spends):
        return "-"
    if all(spend.cost is not None for spend in spends):
        return dollars(known)
    return f"at least {dollars(known)}" if known else "unknown"


def show_runs(runs: Sequence[RunListing]) -> None:
    if not runs:
        say("There are no runs.")
        return
    words = {
        "run": [run.name for run in runs],
        "exam": [run.exam for run in runs],
        "candidate": [run.candidate for run in runs],
        "settings": [of_one(run) for run in runs],
        "marked by": [", ".join([*run.judges, *run.people]) for run in runs],
    }
    words = {header: cells for header, cells in words.items() if any(cells)}
    figures = {
        "answered": [f"{run.answered:,} of {run.attempts:,}" for run in runs],
        "cost": [_cost(run) for run in runs],
        "made (UTC)": [run.created.rpartition(":")[0] for run in runs],
    }
    columns = words | figures
    print_table(list(columns), zip(*columns.values(), strict=True), left=len(words))
