"""The cost cap. Each call holds the most that it could cost until its real cost is known."""

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass

from markscheme.calls.prices import Price
from markscheme.models.base import Model
from markscheme.schema.calls import Reply, Request

_SHORTEST_CEILING = 256


class CapReached(Exception):
    pass


@dataclass(frozen=True)
class Hold:
    model: Model
    request: Request
    """As it is to be sent, with its ceiling."""
    amount: float


class Budget:
    def __init__(self, cap: float | None, spent: float = 0) -> None:
        self.cap, self.spent = cap, spent
        self._held = 0.0
        self._open: Counter[Model] = Counter()
        self._dearest: dict[Model, float] = {}
        self._longest: defaultdict[Model, int] = defaultdict(int)
        self._changed = asyncio.Event()

    def try_hold(self, price: Price, request: Request) -> Hold | None:
        model = price.model
        if self.cap is None or model.is_free:
            return self.take(Hold(model, request, 0))
        bounded = request.task == "text" and price.by_token and "max_tokens" not in model.options
        ceiling = price.longest(request)
        while True:
            sent = request.model_copy(update={"ceiling": ceiling}) if bounded else request
            # A service that counts more than the estimate allows for is believed from then on.
            amount = max(price.between(sent)[1], self._dearest.get(model, 0))
            if self.spent + self._held + amount <= self.cap:
                return self.take(Hold(model, sent, amount))
            # With nothing in flight to wait for, what is left can still buy replies of the length seen so far.
            ceiling //= 2
            if not bounded or self._open.total() or ceiling < max(_SHORTEST_CEILING, 2 * self._longest[model]):
                return None

    def take(self, hold: Hold) -> Hold:
        self._held += hold.amount
        self._open[hold.model] += 1
        return hold

    async def hold(self, price: Price, request: Request) -> Hold:
        model = price.model
        while True:
            # A model's first call goes alone, to learn how the service counts.
            learning = self.cap is not None and not model.is_free and self._open[model] and model not in self._dearest
            if not learning and (hold := self.try_hold(price, request)):
                return hold
            if not self._open.total():
                raise CapReached(self.explain(price, request))
            self._changed.clear()
            await self._changed.wait()

    def explain(self, price: Price, request: Request) -> str:
        most = max(price.between(request)[1], self._dearest.get(price.model, 0))
        return (
            f"The cost cap of ${self.cap:g} is reached: ${self.spent:.4f} is spent, and the next call could cost "
            f"${most:.4f}. Raise --max-cost, or lower {price.model.role.flag} max_tokens."
        )

    def release(self, hold: Hold, may_be_billed: bool = False) -> None:
        self._held -= hold.amount
        self._open[hold.model] -= 1
        if may_be_billed:
            self.spent += self._dearest.get(hold.model, 0)
        self._changed.set()

    def charge(self, hold: Hold, reply: Reply, cost: float | None) -> None:
        """A reply that came with no usage is charged at all that was held for it."""
        cost = hold.amount if cost is None else cost
        self.spent += cost
        self._dearest[hold.model] = max(cost, self._dearest.get(hold.model, 0))
        self._longest[hold.model] = max(self._longest[hold.model], reply.usage.output if reply.usage else 0)

    def was_too_short(self, hold: Hold) -> None:
        self._longest[hold.model] = max(self._longest[hold.model], hold.request.ceiling or 0)
