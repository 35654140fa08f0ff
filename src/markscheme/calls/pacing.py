"""How many calls an endpoint gets at once, and when a failed one is tried again."""

import asyncio
import random
import time
from collections import deque

from markscheme.models.base import CallError, Fault, Model

FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
LONGEST_HINT = 300.0
TRIES: dict[Fault, int] = {
    "transient": 6,
    "timeout": 2,
    "rate_limit": 10,
    "unreachable": 8,
    "rejected": 1,
    "fatal": 1,
}


def pause(error: CallError, tries: int) -> float:
    """Jittered, so that calls that failed together do not return together, and never under the service's hint."""
    if error.wait is not None and error.wait > 0:
        return error.wait + random.uniform(0, min(error.wait, 4) / 4)
    return min(FIRST_WAIT * 2.0 ** (tries - 1), LONGEST_WAIT) * random.uniform(0.5, 1)


class Gate:
    """Admits calls in order, up to a limit that falls under rate limits and climbs back with each success."""

    def __init__(self, ceiling: int) -> None:
        self.ceiling = ceiling
        self.limit = float(ceiling)
        self.last_success: float | None = None
        self._inside = 0
        self._last_cut = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._inside -= 1
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self._inside < int(self.limit):
            if not (turn := self._waiting.popleft()).done():
                self._inside += 1
                turn.set_result(None)

    def succeeded(self) -> None:
        self.last_success = time.monotonic()
        self.limit = min(self.ceiling, self.limit + 0.25)

    def throttled(self, sent: float) -> None:
        # Calls that left before the last cut say nothing about the limit since.
        if sent >= self._last_cut:
            self.limit = max(1.0, min(self.limit, self._inside) * 0.6)
            self._last_cut = time.monotonic()


def final_error(
    model: Model, error: CallError, tries: int, gate: Gate, began: float
) -> CallError | None:
    """The error to give up with, or None where another try is due."""
    if (error.wait or 0) > LONGEST_HINT:
        return CallError(
            "fatal",
            f"{model.spec} asks for a wait of {(error.wait or 0) / 60:.0f} minutes. {error}",
        )
    # An address that has never answered is most likely wrong. One that has may be restarting.
    unknown = error.fault == "unreachable" and gate.last_success is None
    if tries < (1 if model.in_process else 2 if unknown else TRIES[error.fault]):
        return None
    down = error.fault == "unreachable" and (gate.last_success or 0) < began
    return CallError("fatal", str(error)) if down else error
