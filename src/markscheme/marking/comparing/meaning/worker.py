"""The process in which SymPy runs. It reads a line of JSON, and writes a word back."""

import faulthandler
import json
import os
import signal
import sys
from contextlib import suppress
from fractions import Fraction

from markscheme import limits
from markscheme.marking.comparing.meaning.algebra import Algebra
from markscheme.marking.comparing.meaning.compare_texts import compare_texts
from markscheme.marking.comparing.meaning.context import Context


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # This is refused only where the limit is lower already.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (limits.MATHS_MEMORY,) * 2)


def _end_after(seconds: float) -> None:
    """Has this process ended once the time is spent, even inside C code. 0 cancels."""
    if sys.platform != "win32":
        # This counts processor time, so a busy machine gives the same marks.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def main() -> None:
    """Answers until its input closes, which it does when the parent ends."""
    # Whatever a library prints must not be taken for a result.
    results = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    sys.set_int_max_str_digits(0)
    _limit_memory()
    algebra = Algebra()
    # A parser that is broken must stop the marking now, and not fail every answer.
    if compare_texts("x+x", "2x", Context("", Fraction(0), algebra)) != "same":
        raise RuntimeError("SymPy does not find x+x equal to 2x")
    print(json.dumps("ready"), file=results)
    for line in sys.stdin:
        answer, key, question, tolerance, seconds = json.loads(line)
        context = Context(question, Fraction(tolerance), algebra)
        _end_after(seconds)
        try:
            result = compare_texts(answer, key, context)
        # The parser raises plain `Exception`, and SymPy all kinds, on odd formulas.
        except Exception:
            result = "probably_different"
        _end_after(0)
        print(json.dumps(result), file=results)
