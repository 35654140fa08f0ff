"""The benchmark of marking drawings, and of reading its results."""

import math
import statistics
import time

import workload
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

LATENCY = 2


def marking(folder, out):
    return (MARKSCHEME, "run", "genexam", "--data", folder / "exam", "--answers", folder / "drawn", "--judge", "openai/j",
            "--concurrency", CONCURRENCY, "--out", out)  # fmt: skip


def hundred_runs(out):
    """Copies the one run in the folder 99 times."""
    from markscheme.store.folder import Store

    with Store(out, write=True) as store, store.transaction():
        (first,) = store.runs()
        (judge,), attempts = store.markers(first), store.attempts(first)
        marks = store.marks(first, judge)
        for number in range(99):
            run = store.save_run(f"copy-{number}", first.info)
            store.set_attempts(run, attempts)
            marker = store.save_marker(run, judge.name, judge.info)
            for attempt in attempts:
                store.add_mark(marker, attempt, marks[attempt.key])


def pillow_seconds(folder):
    """The CPU that it takes to prepare every image the plain way."""
    start = time.process_time()
    for _, *paths in workload.pairs(folder):
        for path in paths:
            workload.with_pillow(path)
    return time.process_time() - start


def reading_results(out):
    hundred_runs(out)
    for command in (["score"], ["score", "--json"], ["compare", "--json"]):
        used = measure(MARKSCHEME, *command, out)
        print(f"{' '.join(command)} on 100 runs: {used.wall:.1f} s", flush=True)


def drawings(data, inspect, tenfold):
    from markscheme.exams.genexam.loading import RELEASE

    data = RELEASE.locate(data)
    folder = workload.build(data, WORK / "items-1000")
    pillow = pillow_seconds(folder)
    limit = math.ceil(workload.SIZE / CONCURRENCY) * LATENCY
    print(
        f"Latency alone needs {limit} s. Pillow needs {pillow:.1f} s of CPU for the 2,000 images.\n"
    )
    print(
        "| Drawings | Wall | CPU | Memory | `--help` |\n| --- | --- | --- | --- | --- |"
    )

    def row(name, used, program):
        helping = statistics.median(measure(program, "--help").wall for _ in range(7))
        print(
            f"| {name} | {used.wall:.1f} s ({used.wall / limit:.2f}×) | {used.cpu:.1f} s ({used.cpu / pillow:.2f}×) "
            f"| {used.megabytes:.0f} MB | {helping:.2f} s |",
            flush=True,
        )

    with Server(LATENCY) as judge:
        out = fresh("results")
        ours = judge.measure(workload.SIZE, *marking(folder, out))
        row("markscheme", ours, MARKSCHEME)
        if inspect:
            command = inspect_eval(inspect, "drawings", folder)
            row(inspect_name(inspect), judge.measure(workload.SIZE, *command), inspect)
        resumed = judge.measure(0, *marking(folder, out))
        print(f"\nResuming the finished run: {resumed.wall:.1f} s")
        reading_results(out)
        if tenfold:
            large = workload.build(data, WORK / "items-10000", 10, folder / "drawn")
            used = judge.measure(10 * workload.SIZE, *marking(large, fresh("results")))
            print(
                f"Ten times the items: {used.wall:.0f} s ({used.wall / ours.wall:.1f}×), {used.megabytes:.0f} MB"
            )
            fresh("items-10000")
    fresh("results")
