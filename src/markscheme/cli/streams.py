"""Standard output and error, which may go away or fill up while a command runs."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast

from markscheme.errors import MarkschemeError

# A pipe whose reader has ended, as `head` does, or a terminal that was closed.
_READER_HAS_GONE = (errno.EPIPE, errno.ECONNRESET, errno.EIO, errno.EINVAL)


class _Guarded:
    """A stream that drops its text once that cannot be written.

    A command must go on to store the calls in flight, whoever is listening.
    """

    def __init__(self, stream: TextIO | None, holds_results: bool) -> None:
        # There is none if it was closed before the command started, as by ">&-".
        self._stream = stream or io.StringIO()
        self._holds_results = holds_results

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            return self._stream.write(text)
        except OSError as error:
            self._give_up(error)
            return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        # Python flushes the stream once more as it exits, which must not fail too.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self._stream.fileno())
        if self._holds_results and error.errno not in _READER_HAS_GONE:
            raise MarkschemeError(
                f"Standard output cannot be written ({error.strerror}), so what it got "
                "is incomplete. Free some disk space, or send it elsewhere."
            ) from None


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Guards both streams, and makes piped output UTF-8 whatever the locale."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal shows what it can.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace", newline="")
    output = cast(TextIO, _Guarded(sys.stdout, holds_results=True))
    messages = cast(TextIO, _Guarded(sys.stderr, holds_results=False))
    with redirect_stdout(output), redirect_stderr(messages):
        yield
