"""How many calls an endpoint gets at once, and when a failed one is tried again."""

import asyncio
import math
import random
import time
from collections import deque

from markscheme.models.base import CallError, Fault, Model

# Seconds between tries, which double from the first to the longest.
FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
LONGEST_HINT = 300.0
"""A service that asks for a wait of more seconds than this stops the run."""

TRIES: dict[Fault, int] = {
    "transient": 6,
    "broken": 3,
    "timeout": 2,
    "rate_limit": 10,
    "unreachable": 8,
    "rejected": 1,
    "fatal": 1,
}
"""How many times one call may meet each fault."""
_TRIES_AT_A_SILENT_ADDRESS = 2
"""An address that never answered is likely wrong. One that did may be restarting."""
_TRIES_IN_A_QUEUE = 8
"""A call that timed out behind others goes again, with fewer beside it each time."""

_CLIMB = 0.25
"""What each success adds to a gate's limit."""
_CUT = 0.6
"""What a rate limit multiplies a gate's limit by."""
_CUT_FOR_TIMEOUT = 0.5
_SLOW = 0.4
"""After a timeout, a call that takes this share of the timeout raises no limit."""


def pause(error: CallError, tries: int) -> float:
    """Seconds to wait before the next try, never under what the service asked for.

    It is jittered, so that calls that failed together do not return together.
    """
    if error.wait is not None and error.wait > 0:
        most_jitter = min(error.wait / 4, 1)
        return error.wait + random.uniform(0, most_jitter)
    longest = min(FIRST_WAIT * 2.0 ** (tries - 1), LONGEST_WAIT)
    return longest * random.uniform(0.5, 1)


class Gate:
    """Admits calls in order, up to a limit.

    The limit falls under rate limits and timeouts, and climbs back with each success.
    """

    def __init__(self, ceiling: int) -> None:
        self.ceiling = ceiling
        self.limit = float(ceiling)
        self.last_success: float | None = None
        self._inside = 0
        self._last_cut = 0.0
        self._slow_seconds = math.inf
        self._newest_answered = 0.0
        """When the last to leave, of the calls that succeeded, left."""
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            # A call that was cancelled just after it was admitted must leave again.
            if not turn.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._inside -= 1
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self._inside < int(self.limit):
            turn = self._waiting.popleft()
            if not turn.done():
                self._inside += 1
                turn.set_result(None)

    @property
    def is_crowded(self) -> bool:
        """Whether the call that asks has others in flight beside it."""
        return self._inside > 1

    def succeeded(self, sent: float) -> None:
        """Raises the limit a little, after a call that left at `sent` succeeded."""
        self.last_success = time.monotonic()
        self._newest_answered = max(self._newest_answered, sent)
        if self.last_success - sent < self._slow_seconds:
            self.limit = min(self.ceiling, self.limit + _CLIMB)

    def throttled(self, sent: float, cut: float = _CUT) -> None:
        """Cuts the limit, after a call that left at `sent` met a rate limit."""
        # Calls that left before the last cut say nothing about the limit since.
        if sent >= self._last_cut:
            self.limit = max(1.0, min(self.limit, self._inside) * cut)
            self._last_cut = time.monotonic()

    def timed_out(self, sent: float) -> None:
        """Cuts the limit, since a server that takes one call at a time queues ours."""
        self._slow_seconds = _SLOW * (time.monotonic() - sent)
        self.throttled(sent, _CUT_FOR_TIMEOUT)

    def has_overtaken(self, sent: float) -> bool:
        """Whether a call that left well after this one is back, as no queue allows."""
        return self._newest_answered > (sent + time.monotonic()) / 2


def final_error(
    model: Model, error: CallError, tries: int, gate: Gate, began: float, queued: bool
) -> CallError | None:
    """The error to give up with, or None where another try is due.

    `tries` counts the times that this call met this fault, since it `began`.
    `queued` says that it may have timed out only by waiting behind our other calls.
    """
    wait = error.wait or 0
    if wait > LONGEST_HINT:
        return CallError(
            "fatal", f"{model.spec} asks for a wait of {wait / 60:.0f} minutes. {error}"
        )
    unreachable = error.fault == "unreachable"
    if model.in_process:
        most_tries = 1
    elif queued:
        most_tries = _TRIES_IN_A_QUEUE
    elif unreachable and gate.last_success is None:
        most_tries = _TRIES_AT_A_SILENT_ADDRESS
    else:
        most_tries = TRIES[error.fault]
    if tries < most_tries:
        return None
    if unreachable and (gate.last_success or 0) < began:
        # No other call has got through meanwhile, so the service is down.
        return CallError("fatal", str(error))
    return error
