"""The cost cap. Each call holds the most that it could cost until its real cost is known."""

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass

from markscheme.calls.prices import Price
from markscheme.models.base import Model
from markscheme.schema.calls import Reply, Request


class CapReached(Exception):
    pass


@dataclass(frozen=True)
class Hold:
    price: Price
    request: Request
    """As it is to be sent, with its ceiling."""
    amount: float


class Budget:
    def __init__(self, cap: float | None, spent: float = 0) -> None:
        self.cap, self.spent = cap, spent
        self._reserved = 0.0
        self._direct_calls: Counter[Model] = Counter()
        self._batched_calls = 0
        self._dearest_call: dict[Model, float] = {}
        self._longest_reply: defaultdict[Model, int] = defaultdict(int)
        self._released = asyncio.Event()

    def _most_cost(self, price: Price, request: Request) -> float:
        # A service that counts more than the estimate allows for is believed from then on.
        return max(price.between(request)[1], self._dearest_call.get(price.model, 0))

    def try_hold(self, price: Price, request: Request) -> Hold | None:
        model = price.model
        if self.cap is None or model.is_free:
            return self.take(Hold(price, request, 0))
        bounded = (
            request.task == "text"
            and price.by_token
            and "max_tokens" not in model.options
        )
        ceiling = price.longest(request)
        while True:
            sent = (
                request.model_copy(update={"ceiling": ceiling}) if bounded else request
            )
            if (
                self.spent + self._reserved + (amount := self._most_cost(price, sent))
                <= self.cap
            ):
                return self.take(Hold(price, sent, amount))
            # With nothing in flight to wait for, what is left can still buy replies of the length seen so far.
            ceiling //= 2
            waiting = self._direct_calls.total() or self._batched_calls
            if (
                not bounded
                or waiting
                or ceiling < max(model.least_max_tokens, 2 * self._longest_reply[model])
            ):
                return None

    def take(self, hold: Hold) -> Hold:
        self._count(hold, 1)
        return hold

    def _count(self, hold: Hold, sign: int) -> None:
        self._reserved += sign * hold.amount
        if hold.price.batch:
            self._batched_calls += sign
        else:
            self._direct_calls[hold.price.model] += sign

    async def hold(self, price: Price, request: Request) -> Hold | None:
        """Waits for calls in flight to free the money. None where only a batch could, which takes a later pass."""
        model = price.model
        while True:
            # A model's first call goes alone, to learn how the service counts.
            learning = (
                self.cap is not None
                and not model.is_free
                and self._direct_calls[model]
                and model not in self._dearest_call
            )
            if not learning and (hold := self.try_hold(price, request)):
                return hold
            if not self._direct_calls.total():
                if self._batched_calls:
                    return None
                raise CapReached(self.explain(price, request))
            self._released.clear()
            await self._released.wait()

    def explain(self, price: Price, request: Request) -> str:
        return (
            f"The cost cap of ${self.cap:g} is reached: ${self.spent:.4f} is spent, and the next call could cost "
            f"${self._most_cost(price, request):.4f}. Raise --max-cost, or lower {price.model.role.flag} max_tokens."
        )

    def release(self, hold: Hold, may_be_billed: bool = False) -> None:
        self._count(hold, -1)
        self.spent += hold.amount * may_be_billed
        self._released.set()

    def charge(self, hold: Hold, reply: Reply, cost: float | None) -> None:
        """A reply that came with no usage is charged at all that was held for it."""
        model, cost = hold.price.model, hold.amount if cost is None else cost
        length = (reply.ending == "truncated" and hold.request.ceiling) or (
            reply.usage.output if reply.usage else 0
        )
        self.spent += cost
        self._dearest_call[model] = max(cost, self._dearest_call.get(model, 0))
        self._longest_reply[model] = max(self._longest_reply[model], length)
