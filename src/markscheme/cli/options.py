"""Options and endings that several commands have."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from markscheme.errors import InputError, log

if TYPE_CHECKING:
    from markscheme.report.tables import ReportTable
    from markscheme.schema.results import Needed, Scores

ExamName = Annotated[
    str,
    Argument(
        metavar="EXAM",
        help="gakucho, genexam, a sample's name, or the path of your own.",
    ),
]
Folder = Annotated[Path, Argument(metavar="[DIR]", help="A results folder.")]
Data = Annotated[
    Path | None,
    Option(metavar="PATH", help="A local copy of the release, in place of a download."),
]
AsReleased = Annotated[
    bool, Option("--as-released", help="Use the release untouched, with its defects.")
]
Subset = Annotated[
    str | None, Option(metavar="NAME", help="A named subset, such as mini.")
]
Only = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD=VALUE",
        help="Only items with this id, subject, format, ... Repeatable.",
    ),
]
Sample = Annotated[
    int, Option(metavar="N", help="How many answers each person is given to mark.")
]
Seed = Annotated[
    int,
    Option(metavar="N", help="Fixes the random order in which answers are handed out."),
]
Out = Annotated[Path, Option(metavar="DIR", help="The results folder.")]
Name = Annotated[str | None, Option("--name", metavar="NAME", help="The run's name.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Runs = Annotated[
    list[str] | None, Option("--run", metavar="NAME", help="Only this run. Repeatable.")
]
Markers = Annotated[
    list[str] | None,
    Option(
        "--marker",
        metavar="NAME",
        help="Only this marker: a judge, a person, people, panel or A+B+C. Repeatable.",
    ),
]
Judges = Annotated[
    list[str] | None,
    Option(
        "--judge",
        metavar="SPEC",
        help="A model that marks written answers and drawings. Repeatable.",
    ),
]
ModelOptions = Annotated[
    list[str] | None,
    Option(
        metavar="K=V",
        help="base_url, max_tokens, draw=svg, ... SPEC:K=V is for one model. Repeatable.",
    ),
]
JudgeOptions = Annotated[
    list[str] | None,
    Option(
        "--judge-option",
        metavar="K=V",
        help="base_url, max_tokens, mode and so on. Repeatable.",
    ),
]
Concurrency = Annotated[
    int, Option(metavar="N", help="The most calls in flight to one endpoint.")
]
Timeout = Annotated[
    float | None,
    Option(
        metavar="SECONDS", help="For each call.  [default: 240, or none in process]"
    ),
]

Published = Annotated[
    bool, Option("--published", help="Show the benchmark's published scores alongside.")
]
MaxCost = Annotated[
    float | None,
    Option(
        metavar="USD", help="Stop before the cost, with earlier commands', passes this."
    ),
]
Batch = Annotated[
    bool,
    Option(
        "--batch", help="Use the services' half-price batch APIs, which can take a day."
    ),
]
DryRun = Annotated[
    bool,
    Option(
        "--dry-run",
        help="Show the calls still needed and their cost, and call nothing.",
    ),
]

Ray = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="Put local models on a Ray cluster: HOST:PORT, auto or local.",
    ),
]
Replicas = Annotated[
    int | None,
    Option(
        metavar="N", help="With --ray, copies of each model.  [default: all that fit]"
    ),
]
Gpus = Annotated[
    float | None,
    Option(
        metavar="N", help="With --ray, GPUs for each replica.  [default: 1, if any]"
    ),
]

_ALWAYS_TEXT = ("api_key", "api_key_env", "base_url", "revision")


def pairs(given: Sequence[str] | None, flag: str) -> list[tuple[str, str]]:
    split = [pair.partition("=") for pair in given or ()]
    # The value is not echoed, since it may be a key.
    if not all(name.strip() and equals for name, equals, _ in split):
        raise InputError(f"{flag} takes NAME=VALUE, with no space round the sign.")
    return [(name.strip(), value) for name, _, value in split]


def filters(only: Sequence[str] | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for field, value in pairs(only, "--only"):
        found.setdefault(field, []).append(value)
    return found


def print_json(value: object, indent: int | None = 2) -> None:
    from markscheme.schema.results import json_fields

    print(json.dumps(value, default=json_fields, ensure_ascii=False, indent=indent))


def print_tables(tables: Iterable[ReportTable]) -> None:
    from markscheme.report.terminal import say, table

    for each in tables:
        say(each.title, "bold")
        table(each.headers, each.rows, each.left, each.note)


def key_values(given: Sequence[str] | None, flag: str) -> dict[str, Any]:
    """Values that are JSON (numbers, true, lists, objects) are taken as such, and the rest as text."""
    found: dict[str, Any] = {}
    for name, text in pairs(given, flag):
        try:
            literal = text.lower() if text in ("True", "False") else text
            found[name] = (
                text if name.rpartition(":")[2] in _ALWAYS_TEXT else json.loads(literal)
            )
        except (ValueError, RecursionError):
            found[name] = text
    return found


def show(scores: Scores, as_json: bool, by: Sequence[str] = ()) -> None:
    if as_json:
        # Indenting is slow, so a large folder's JSON is left on one line.
        print_json({"runs": scores.runs}, 2 if len(scores.runs) < 5 else None)
    else:
        from markscheme.report.terminal import show_scores

        show_scores(scores.runs, by)
    for run in scores.runs:
        for warning in run.warnings:
            log.warning(f"{run.name}: {warning}")


def print_needed(needed: Sequence[Needed], as_json: bool) -> None:
    from markscheme.report.terminal import show_needed
    from markscheme.schema.results import Needed

    known = all(need.low is not None for need in needed)
    low, high = (
        sum(getattr(need, end) for need in needed) if known else None
        for end in ("low", "high")
    )
    total = Needed("", "", "", sum(need.calls for need in needed), low, high)
    if as_json:
        print_json({"calls": total.calls, "low": low, "high": high, "needed": needed})
    else:
        show_needed(needed, total)


def finish(scores: Scores, as_json: bool) -> None:
    if scores.needed is not None:
        print_needed(scores.needed, as_json)
        return
    show(scores, as_json)
    if not scores.finished:
        raise typer.Exit(3)
