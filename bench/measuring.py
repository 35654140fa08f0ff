"""Running a command for a benchmark, and finding what it took."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / ".bench"
MARKSCHEME = Path(sys.executable).with_name("markscheme")
CONCURRENCY = 64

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
    """What one command took, in seconds and at its peak."""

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


class Server:
    """The loopback model, while it runs. It answers after `latency` seconds."""

    def __init__(self, latency):
        self.latency = latency

    def __enter__(self):
        self.process = subprocess.Popen(
            [sys.executable, HERE / "judge_server.py", str(self.latency)],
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


def fresh(name):
    shutil.rmtree(WORK / name, ignore_errors=True)
    return WORK / name


def inspect_name(inspect):
    done = subprocess.run([inspect, "--version"], capture_output=True, text=True)
    return f"Inspect {done.stdout.strip()}"


def inspect_eval(inspect, task, folder):
    """The command that runs one of the tasks in `inspect_task.py`."""
    return (inspect, "eval", f"inspect_task.py@{task}", "-T", f"folder={folder}", "--model", "openai-api/bench/j",
            "--display", "none", "--max-connections", CONCURRENCY, "--log-dir", fresh("logs"))  # fmt: skip
