"""Measures the figures in docs/speed.md. Run it with `make bench` on an otherwise idle machine."""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import workload

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / ".bench"
MARKSCHEME = Path(sys.executable).with_name("markscheme")
LATENCY, CONCURRENCY = 2, 64

# A child's peak memory starts at its parent's, so each command is started from a small process.
LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.monotonic()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([time.monotonic() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))
sys.exit(code)
"""


@dataclass
class Used:
    wall: float
    cpu: float
    megabytes: float


def measure(*command):
    done = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *map(str, command)],
        capture_output=True,
        text=True,
        cwd=HERE,
    )
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return Used(*json.loads(done.stdout))


class Judge:
    def __enter__(self):
        self.process = subprocess.Popen(
            [sys.executable, HERE / "judge_server.py", str(LATENCY)],
            stdout=subprocess.PIPE,
        )
        self.url = f"http://127.0.0.1:{int(self.process.stdout.readline())}"
        os.environ.update(
            OPENAI_BASE_URL=f"{self.url}/v1",
            OPENAI_API_KEY="none",
            BENCH_BASE_URL=f"{self.url}/v1",
            BENCH_API_KEY="none",
        )
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def calls(self):
        with urllib.request.urlopen(f"{self.url}/calls") as response:
            return json.load(response)

    def measure(self, calls, *command):
        os.sync()
        before, used = self.calls(), measure(*command)
        if (made := self.calls() - before) != calls:
            sys.exit(f"{command[0]} made {made} calls, not {calls}")
        return used


def marking(folder, out):
    return (MARKSCHEME, "run", "genexam", "--data", folder / "exam", "--answers", folder / "drawn", "--judge", "openai/j",
            "--concurrency", CONCURRENCY, "--out", out)  # fmt: skip


def fresh(name):
    shutil.rmtree(WORK / name, ignore_errors=True)
    return WORK / name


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="a copy of GenExam; without it, one is downloaded"
    )
    parser.add_argument(
        "--inspect", type=Path, help="Inspect's command, to measure beside ours"
    )
    parser.add_argument(
        "--tenfold",
        action="store_true",
        help="also run 10,000 items, which needs 21 GB of disk",
    )
    given = parser.parse_args()
    from markscheme.exams.genexam.loading import RELEASE

    data = RELEASE.locate(given.data)
    folder = workload.build(data, WORK / "items-1000")
    start = time.process_time()
    for _, *paths in workload.pairs(folder):
        for path in paths:
            workload.with_pillow(path)
    pillow, limit = (
        time.process_time() - start,
        math.ceil(workload.SIZE / CONCURRENCY) * LATENCY,
    )
    print(
        f"{os.cpu_count()} cores. Latency alone needs {limit} s. Pillow needs {pillow:.1f} s of CPU for the 2,000 images.\n"
    )
    print("| | Wall | CPU | Memory | `--help` |\n| --- | --- | --- | --- | --- |")

    def row(name, used, program):
        helping = statistics.median(measure(program, "--help").wall for _ in range(7))
        print(
            f"| {name} | {used.wall:.1f} s ({used.wall / limit:.2f}×) | {used.cpu:.1f} s ({used.cpu / pillow:.2f}×) "
            f"| {used.megabytes:.0f} MB | {helping:.2f} s |",
            flush=True,
        )

    with Judge() as judge:
        out = fresh("results")
        ours = judge.measure(workload.SIZE, *marking(folder, out))
        row("markscheme", ours, MARKSCHEME)
        if given.inspect:
            inspect = given.inspect.absolute()
            version = subprocess.run(
                [inspect, "--version"], capture_output=True, text=True
            ).stdout.strip()
            task = (
                "eval",
                "inspect_task.py",
                "-T",
                f"folder={folder}",
                "--model",
                "openai-api/bench/j",
                "--display",
                "none",
            )
            used = judge.measure(
                workload.SIZE,
                inspect,
                *task,
                "--max-connections",
                CONCURRENCY,
                "--log-dir",
                fresh("logs"),
            )
            row(f"Inspect {version}", used, inspect)
        print(
            f"\nResuming the finished run: {judge.measure(0, *marking(folder, out)).wall:.1f} s"
        )
        hundred_runs(out)
        for flags in ((), ("--json",)):
            print(
                f"{' '.join(('score', *flags))} on 100 runs: {measure(MARKSCHEME, 'score', out, *flags).wall:.1f} s",
                flush=True,
            )
        fresh("results")
        if given.tenfold:
            large = workload.build(data, WORK / "items-10000", 10, folder / "drawn")
            used = judge.measure(10 * workload.SIZE, *marking(large, fresh("results")))
            print(
                f"Ten times the items: {used.wall:.0f} s ({used.wall / ours.wall:.1f}×), {used.megabytes:.0f} MB"
            )
            fresh("results")
            fresh("items-10000")


if __name__ == "__main__":
    main()
