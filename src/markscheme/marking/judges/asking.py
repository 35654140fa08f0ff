"""The one loop that asks until a reply is usable, and a judge's mark by way of it.

Where replies come from is up to the caller. The runner pays for them, a dry run only
looks for stored ones, and the Inspect bridge has Inspect make the call.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from markscheme import limits
from markscheme.marking.judges.inquiries import Inquiry
from markscheme.marking.judges.verdict_search import InvalidVerdict
from markscheme.models.base import CallError
from markscheme.schema.calls import NotNow, Reply, Request, UnusableReply
from markscheme.schema.marks import FailedMark, Mark

VERDICT_TRIES = 3

T = TypeVar("T")


@dataclass(frozen=True)
class Fetched:
    """A reply, and whether this command made the call for it."""

    reply: Reply
    is_new: bool


Fetch = Callable[[Request], Awaitable[Fetched]]
"""Gets a reply. Raises CallError if the call fails, and NotNow if it is not made."""


async def ask_until_usable(
    fetch: Fetch, request: Request, use: Callable[[Reply], Awaitable[T]], tries: int
) -> T:
    """Asks again while `use` raises UnusableReply, and returns what `use` returns."""
    while True:
        fetched = await fetch(request)
        try:
            return await use(fetched.reply)
        except UnusableReply:
            # An earlier command's reply uses up no try, so that giving the command
            # again tries a failed attempt afresh.
            if fetched.is_new:
                tries -= 1
            if tries == 0:
                raise
        request = request.model_copy(update={"retry": request.retry + 1})


def _read_verdict(inquiry: Inquiry[T], reply: Reply) -> T:
    """Reads one reply, and blames its ending where that is why it is no verdict."""
    if len(reply.text) > limits.REPLY_CHARS:
        raise InvalidVerdict(
            f"it is over the limit of {limits.REPLY_CHARS:,} characters"
        )
    try:
        return inquiry.read(reply)
    except InvalidVerdict:
        if reply.ending == "truncated":
            why = "it was cut off (raise --judge-option max_tokens)"
            raise InvalidVerdict(why) from None
        if reply.ending == "refused":
            raise InvalidVerdict("the judge declined to give one") from None
        raise


async def ask_judge(
    fetch: Fetch, inquiry: Inquiry[Any], *, threaded: bool = False
) -> Mark:
    """The judge's mark, or a FailedMark. Raises NotNow while some call must wait.

    A referral marks by the key, which can take seconds. With `threaded` that holds up
    no other call, but it needs asyncio's event loop, which a dry run does not have.
    """
    invalid = 0

    async def read(asked: Inquiry[T], reply: Reply) -> T:
        nonlocal invalid
        try:
            return _read_verdict(asked, reply)
        except InvalidVerdict:
            invalid += 1
            raise

    async def ask(asked: Inquiry[T]) -> Mark:
        use = partial(read, asked)
        parts = []
        for request in asked.requests:
            # Each is asked even if one must wait, so that they all go into one batch.
            with suppress(NotNow):
                parts.append(await ask_until_usable(fetch, request, use, VERDICT_TRIES))
        if len(parts) < len(asked.requests):
            raise NotNow
        if threaded:
            result = await asyncio.to_thread(asked.combine, parts)
        else:
            result = asked.combine(parts)
        if isinstance(result, Inquiry):
            return await ask(result)
        return result

    try:
        mark = await ask(inquiry)
    except CallError as error:
        mark = FailedMark(error=str(error))
    except InvalidVerdict as error:
        why = f"No valid verdict in {VERDICT_TRIES} tries. The last: {error}."
        mark = FailedMark(error=why, no_verdict=True)
    return mark.model_copy(update={"invalid": invalid, "settles": inquiry.settles})
