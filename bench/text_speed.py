"""The benchmarks of text: sitting an exam of choices, and marking replies from a CSV file."""

import text_workload
from measuring import (
    CONCURRENCY,
    MARKSCHEME,
    WORK,
    Server,
    fresh,
    inspect_eval,
    inspect_name,
    measure,
)

SIZE = 3000
LARGE = [(10_000, 1), (100_000, 1), (10_000, 10)]
"""The further numbers of items and of repeats."""


def heading(title):
    print(f"\n| {title} | Wall | CPU | Memory |\n| --- | --- | --- | --- |")


def row(name, used):
    print(
        f"| {name} | {used.wall:.1f} s | {used.cpu:.1f} s | {used.megabytes:.0f} MB |",
        flush=True,
    )


def sitting(inspect):
    """A model that answers at once sits the exam, so that only the tool's own work counts."""
    folder = text_workload.build(WORK / f"filler-{SIZE}-1", SIZE)
    heading(f"Sitting {SIZE:,} choices")
    with Server(latency=0) as model:
        command = (MARKSCHEME, "run", folder / "exam.csv", "--model", "openai/j",
                   "--concurrency", CONCURRENCY, "--out", fresh("results"))  # fmt: skip
        row("markscheme", model.measure(SIZE, *command))
        if inspect:
            command = inspect_eval(inspect, "choices", folder)
            row(inspect_name(inspect), model.measure(SIZE, *command))
    fresh("results")


def marking(replies, tenfold):
    """Marks filler and, with a folder of labelled `replies`, real reasoning too."""
    kinds = {"filler": []}
    if replies:
        kinds["real"] = text_workload.real_questions(replies)
    heading("Marking from CSV")
    for kind, real in kinds.items():
        for items, repeats in [(SIZE, 1), *(LARGE if tenfold else [])]:
            name = f"{kind}-{items}-{repeats}"
            folder = text_workload.build(fresh(name), items, repeats, real)
            command = (MARKSCHEME, "run", folder / "exam.csv", "--answers", folder / "replies.csv",
                       "--out", fresh("results"))  # fmt: skip
            row(
                f"{items * repeats:,} {kind} replies to {items:,} items",
                measure(*command),
            )
            fresh(name)
    fresh("results")
