"""Starting the one worker process, asking it, and replacing it when it has ended."""

import atexit
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, cast

from markscheme import limits
from markscheme.errors import MarkschemeError
from markscheme.marking.comparing.meaning.context import Context
from markscheme.marking.comparing.meaning.likeness import Likeness

# The parent's paths come last, so that a script's own random.py hides nothing.
_START = """
import json, sys
root, *paths = json.loads(sys.argv[1])
if root not in sys.path:
    sys.path.insert(0, root)
sys.path += paths
from markscheme.marking.comparing.meaning.worker import main
main()
"""
# SymPy goes through sets, and uses faster integers if it happens to find them.
_ALIKE_EVERYWHERE = {
    "PYTHONHASHSEED": "0",
    "SYMPY_GROUND_TYPES": "python",
    "MPMATH_NOGMPY": "1",
}
if sys.platform == "win32":
    _OUT_OF_TIME = 1
else:
    _OUT_OF_TIME = -signal.SIGPROF


class _Worker:
    """A running worker. Only one thread may use it at a time."""

    def __init__(self) -> None:
        root = str(Path(limits.__file__).parents[1])
        paths = [root, *(str(path) for path in sys.path if Path(path).is_absolute())]
        with tempfile.TemporaryFile() as errors:
            try:
                self.process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _START, json.dumps(paths)],
                    # With no buffer, a forked copy has nothing left to send.
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    cwd=sys.prefix,
                    env={**os.environ, **_ALIKE_EVERYWHERE},
                    start_new_session=True,  # Ctrl-C must not look like an overrun
                )
            except OSError as error:
                raise _cannot_run(str(error)) from error
            self._requests = cast(IO[bytes], self.process.stdin)
            self._results = cast(IO[bytes], self.process.stdout)
            # A start-up script of the user's may print first.
            for line in self._results:
                if line.strip().endswith(b'"ready"'):
                    return
            self.stop()
            errors.seek(0)
            lines = errors.read().decode(errors="replace").splitlines()
            raise _cannot_run(lines[-1] if lines else "it ended without a word")

    def ask(self, request: bytes) -> Likeness | None:
        """The result, or None if the process ended before it gave one."""
        try:
            while request:
                request = request[self._requests.write(request) :]
        except OSError:
            return None
        line = self._results.readline()
        return cast(Likeness, json.loads(line)) if line else None

    def close_pipes(self) -> None:
        self._requests.close()
        self._results.close()

    def stop(self) -> int:
        """Ends the process if it still runs, and gives its exit status."""
        self.process.kill()
        self.close_pipes()
        return self.process.wait()


_worker: _Worker | None = None
_lock = threading.Lock()


def _cannot_run(reason: str) -> MarkschemeError:
    return MarkschemeError(
        f"Maths cannot be marked, because SymPy's process does not run: {reason}. "
        "Check that this Python can import sympy and latex2sympy2_extended."
    )


@atexit.register
def stop() -> int | None:
    """Ends the worker, if there is one, and gives its exit status."""
    global _worker
    worker, _worker = _worker, None
    return worker.stop() if worker else None


def _forget_after_fork() -> None:
    """A forked process starts its own worker, and leaves its parent's alone."""
    global _worker, _lock
    if _worker:
        _worker.close_pipes()
        # It is not this process's child, which `poll` finds out and notes.
        _worker.process.poll()
    _worker = None
    _lock = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_after_fork)


def compare_in_worker(answer: str, key: str, context: Context) -> Likeness:
    """Has the worker compare two texts. Raises MarkschemeError if it cannot run."""
    global _worker
    tolerance = str(context.tolerance)
    fields = [answer, key, context.question, tolerance, limits.MATHS_SECONDS]
    request = json.dumps(fields).encode() + b"\n"
    with _lock:
        # Something else may have ended it, which says nothing about the answer.
        for _ in range(2):
            _worker = _worker or _Worker()
            try:
                result = _worker.ask(request)
            except BaseException:
                # After Ctrl-C, its late result would be taken for the next one.
                stop()
                raise
            if result:
                return result
            status = stop()
            if status == _OUT_OF_TIME:
                return "probably_different"
    raise _cannot_run(f"it ended twice, with status {status}")
