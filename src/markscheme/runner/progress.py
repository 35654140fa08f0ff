"""A progress bar on a terminal, and a line now and then in a log."""

import time
from typing import Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)

from markscheme.calls.caller import Caller
from markscheme.runner.work import Tally

_SECONDS_BETWEEN_LINES = 20


class ProgressMeter:
    """Shows the tally and the spend on standard error while a command works."""

    def __init__(self, tally: Tally, caller: Caller, show: bool) -> None:
        self._tally = tally
        self._caller = caller
        self._console = Console(
            stderr=True, quiet=not show, markup=False, highlight=False, soft_wrap=True
        )
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            disable=not (self._console.is_terminal or self._console.is_jupyter),
        )
        self._task = self._bar.add_task("starting", total=None)
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        if self._tally.done and self._caller.spend.calls:
            self._line()

    def _detail(self) -> str:
        failures = len(self._tally.errors) + len(self._tally.unsettled)
        failed = f", {failures} failed" if failures else ""
        return f"{self._caller.spend}{failed}"

    def _line(self) -> None:
        self._last_line = time.monotonic()
        steps = f"{self._tally.done} of {self._tally.total} answers and marks"
        self._console.print(f"{steps}: {self._detail()}")

    def update(self) -> None:
        self._bar.update(
            self._task,
            completed=self._tally.done,
            total=self._tally.total,
            description=self._detail(),
        )
        if (
            self._bar.disable
            and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES
        ):
            self._line()
