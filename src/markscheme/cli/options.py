"""The arguments and options that several commands have."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

EXAM_HELP = (
    "A benchmark's or a sample's name, the path of your own exam or question bank, "
    "or hf://datasets/OWNER/NAME."
)
ExamName = Annotated[
    str,
    Argument(
        metavar="EXAM",
        help=EXAM_HELP,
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
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="ROLE=NAME",
        help=(
            "A bank's column for question, options, answer, image, id, context, ... "
            "Repeatable."
        ),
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
Labels = Annotated[
    list[str] | None,
    Option(
        "--label", metavar="K=V", help="A run's label, such as step=2000. Repeatable."
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Full = Annotated[
    bool, Option("--full", help="Print every table, in place of one screen.")
]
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
        help=(
            "A model that marks written answers and drawings, "
            "and settles doubtful marks. Repeatable."
        ),
    ),
]
NoRefer = Annotated[
    bool, Option("--no-refer", help="Do not send doubtful marks to the judge.")
]
ModelOptions = Annotated[
    list[str] | None,
    Option(
        metavar="K=V",
        help=(
            "base_url, max_tokens, draw=svg, ... SPEC:K=V is for one model. Repeatable."
        ),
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
        metavar="SECONDS", help="For each call.  [default: 1200, or none in process]"
    ),
]

Published = Annotated[
    bool, Option("--published", help="Show the benchmark's published scores alongside.")
]
Trend = Annotated[
    str | None,
    Option(metavar="LABEL", help="Draw trends over this label.  [default: a number's]"),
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
