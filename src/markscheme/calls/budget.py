"""The cost cap.

Before a call is made, the most that it could cost is reserved. Once its real cost is
known, that is charged and the reservation is released.
"""

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass

from markscheme.calls.prices import Price, tier_of
from markscheme.models.base import Model
from markscheme.schema.calls import Reply, Request, Usage


class CapReached(Exception):
    """The next call could take the spending past the cap."""


@dataclass(frozen=True)
class Hold:
    """The money that is reserved for one call."""

    price: Price
    request: Request
    """As it is to be sent, with its ceiling."""
    amount: float


class Budget:
    """What is spent and what is reserved, kept under the cap if there is one."""

    def __init__(self, cap: float | None, spent: float = 0) -> None:
        self.cap = cap
        self.spent = spent
        self._reserved = 0.0
        # The calls that have money reserved at this moment.
        self._direct_calls: Counter[Model] = Counter()
        self._batched_calls = 0
        # The most seen so far from each model, in dollars and in tokens.
        self._dearest_call: dict[Model, float] = {}
        self._longest_reply: defaultdict[Model, int] = defaultdict(int)
        self._unusual_tier: dict[Model, Usage] = {}
        """A usage that names a tier. An account's settings can choose one unasked."""
        self._released = asyncio.Event()

    def _most_cost(self, price: Price, request: Request) -> float:
        """The most that this call could cost."""
        _, estimate = price.between(request)
        if served := self._unusual_tier.get(price.model):
            _, at_that_tier = price.between(request, served)
            estimate = max(estimate, at_that_tier)
        # A service that counts more than the estimate allows is believed from then on.
        return max(estimate, self._dearest_call.get(price.model, 0))

    def try_hold(self, price: Price, request: Request) -> Hold | None:
        """Reserves the money for a call, or returns None if there is not enough now.

        Where the user set no limit on the reply's length, the request gets a ceiling.
        """
        model = price.model
        if self.cap is None or model.is_free:
            return self.take(Hold(price, request, 0))
        needs_ceiling = (
            request.task == "text"
            and price.by_token
            and "max_tokens" not in model.options
        )
        ceiling = price.longest(request)
        while True:
            to_send = request
            if needs_ceiling:
                to_send = request.model_copy(update={"ceiling": ceiling})
            amount = self._most_cost(price, to_send)
            if self.spent + self._reserved + amount <= self.cap:
                return self.take(Hold(price, to_send, amount))
            if not needs_ceiling or self._direct_calls.total() or self._batched_calls:
                return None
            # With nothing in flight to wait for, what is left can still buy replies
            # of the length seen so far.
            ceiling //= 2
            if ceiling < max(model.least_max_tokens, 2 * self._longest_reply[model]):
                return None

    def take(self, hold: Hold) -> Hold:
        """Reserves this amount, whether or not the cap has room for it."""
        self._count(hold, 1)
        return hold

    def _count(self, hold: Hold, sign: int) -> None:
        """Adds a reservation to the totals, or with a sign of -1 takes it away."""
        self._reserved += sign * hold.amount
        if hold.price.batch:
            self._batched_calls += sign
        else:
            self._direct_calls[hold.price.model] += sign

    def _first_call_is_out(self, model: Model) -> bool:
        """Whether to wait: a first call goes alone, to learn how the service counts."""
        if self.cap is None or model.is_free:
            return False
        return bool(self._direct_calls[model]) and model not in self._dearest_call

    async def hold(self, price: Price, request: Request) -> Hold | None:
        """Reserves the money for a call, waiting for calls in flight to free it.

        Returns None where only a batch could free it, which takes a later pass.
        Raises CapReached where nothing could.
        """
        while True:
            if not self._first_call_is_out(price.model):
                if hold := self.try_hold(price, request):
                    return hold
            if not self._direct_calls.total():
                if self._batched_calls:
                    return None
                raise CapReached(self.explain(price, request))
            self._released.clear()
            await self._released.wait()

    def explain(self, price: Price, request: Request) -> str:
        """The message for a call that the cap has no room for."""
        return (
            f"The cost cap of ${self.cap:g} is reached: ${self.spent:.4f} is spent, "
            f"and the next call could cost ${self._most_cost(price, request):.4f}. "
            f"Raise --max-cost, or lower {price.model.role.flag} max_tokens."
        )

    def release(self, hold: Hold, may_be_billed: bool = False) -> None:
        """Ends a reservation. If the call may be billed unseen, it counts as spent."""
        self._count(hold, -1)
        if may_be_billed:
            self.spent += hold.amount
        self._released.set()

    def charge(self, hold: Hold, reply: Reply, cost: float | None) -> None:
        """Counts a reply as spent. With no known cost, all that was reserved counts."""
        model = hold.price.model
        if cost is None:
            cost = hold.amount
        if reply.ending == "truncated" and hold.request.ceiling:
            length = hold.request.ceiling
        elif reply.usage:
            length = reply.usage.output
        else:
            length = 0
        if reply.usage and any(tier_of(model, reply.usage).values()):
            self._unusual_tier[model] = reply.usage
        self.spent += cost
        self._dearest_call[model] = max(cost, self._dearest_call.get(model, 0))
        self._longest_reply[model] = max(self._longest_reply[model], length)
