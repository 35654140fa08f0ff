"""Runs a script where Ray can reach nothing: in a network namespace that has only loopback."""

import os
import subprocess
import sys
from pathlib import Path

_INSIDE = [
    "unshare",
    "--net",
    *([] if os.geteuid() == 0 else ["--map-root-user"]),
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
]


def can_isolate():
    try:
        return subprocess.run([*_INSIDE, "true"], capture_output=True).returncode == 0
    except OSError:
        return False


def run_isolated(script, *arguments, home):
    Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    settings = {
        "HOME": str(home),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    }
    command = [*_INSIDE, sys.executable, str(script), *map(str, arguments)]
    return subprocess.run(
        command,
        env=os.environ | settings,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=900,
    )
