"""Gets the reply to a request: from the folder if it is there, or else from the model, and then stores it."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from markscheme.calls import pacing
from markscheme.calls.budget import Budget, CapReached, Hold
from markscheme.calls.pacing import Gate
from markscheme.calls.preparing import Preparer
from markscheme.calls.prices import LONGEST_REPLY, Price
from markscheme.errors import StorageError
from markscheme.models.base import CallError, Model, Response
from markscheme.schema.attempts import Marker, Run
from markscheme.schema.base import digest
from markscheme.schema.calls import NotNow, Reply, Request
from markscheme.schema.results import Spend
from markscheme.store.folder import Store
from markscheme.store.replies import Bill

DEFAULT_TIMEOUT = 240.0

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Account:
    """Whom a call is made for."""

    model: Model
    run: Run
    marker: Marker | None = None

    @property
    def marker_id(self) -> int | None:
        return self.marker.id if self.marker else None


class Caller:
    def __init__(
        self, store: Store, concurrency: int, timeout: float | None, budget: Budget
    ) -> None:
        self.store, self.concurrency, self.budget, self._timeout = (
            store,
            concurrency,
            budget,
            timeout,
        )
        self.preparer = Preparer(store.pictures)
        self.made: set[str] = set()
        """Digests of the requests that this command has paid for."""
        self.spend = Spend(0, 0, 0, 0)
        self.stopped: str | None = None
        self.blames_input = False
        """It stopped over a key, a name or an address, and not at the cap or on a full disk."""
        self.in_batches = store.batches.waiting()
        """By digest, the runs whose open batches have paid for a request already."""
        self._stopping = asyncio.Event()
        self._gates: dict[object, Gate] = {}
        self._opening: dict[Model, asyncio.Task[None]] = {}
        self._under_way: dict[str, asyncio.Event] = {}

    def stop(self, why: object) -> None:
        """No further call starts. Those in flight finish and are stored."""
        if self.stopped is None:
            self.stopped, self.blames_input = str(why), isinstance(why, CallError)
        self.preparer.stopped = True
        self._stopping.set()

    def check(self) -> None:
        if self.stopped:
            raise NotNow

    async def sleep(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)

    async def close(self) -> None:
        self.preparer.close()
        for model, opening in self._opening.items():
            if (
                not opening.cancel()
                and not opening.cancelled()
                and opening.exception() is None
            ):
                await model.close()

    async def another_pass(self) -> bool:
        """Whether replies have come in, since the attempts were gone through, that may let more be done."""
        return False

    async def ask(self, account: Account, request: Request) -> Reply:
        """Raises CallError where this call fails for good, and NotNow where it is not made."""
        name = account.model.digest(request)
        while twin := self._under_way.get(name):
            await twin.wait()
        if (stored := self.store.replies.find(name, account.run.id)) is not None:
            return stored
        if name in self.in_batches:
            raise CallError(
                "rejected",
                f"It is in a batch of the run '{self.in_batches[name]}'. Finish that with --batch first.",
            )
        done = self._under_way[name] = asyncio.Event()
        try:
            return await self.fetch(account, request, name)
        except (CallError, CapReached, StorageError) as error:
            if isinstance(error, CallError) and error.fault != "fatal":
                raise
            self.stop(error)
            raise NotNow from None
        finally:
            del self._under_way[name]
            done.set()

    def _start_opening(self, model: Model) -> asyncio.Task[None]:
        if model not in self._opening:
            self._opening[model] = asyncio.create_task(model.open())
            # The price list takes a moment to load, which is better spent while the first calls are out.
            asyncio.get_running_loop().call_later(1.5, lambda: Price(model).known)
        return self._opening[model]

    async def opened(self, model: Model) -> None:
        await asyncio.shield(self._start_opening(model))

    async def fetch(self, account: Account, request: Request, name: str) -> Reply:
        model, price = account.model, Price(account.model)
        self.check()
        # The first pictures are prepared while the SDK or the weights load.
        self._start_opening(model)
        parts = await self.preparer.parts(model, request)
        await self.opened(model)

        async def call() -> Reply | None:
            hold, late = await self.budget.hold(price, request), False
            if hold is None:
                raise NotNow
            try:
                self.check()
                response = await self.timed(model, model.send(hold.request, parts))
                return self.keep(account, name, response, hold)
            except CallError as error:
                late = error.fault == "timeout"
                raise
            finally:
                self.budget.release(hold, may_be_billed=late)

        while (reply := await self.retrying(model, call)) is None:
            pass
        return reply

    async def retrying(self, model: Model, call: Callable[[], Awaitable[T]]) -> T:
        # Models in this process share the machine, so they take turns.
        place = (
            "process"
            if model.at_once == 1
            else model
            if model.at_once
            else model.endpoint or model.spec
        )
        gate = self._gates.setdefault(place, Gate(model.at_once or self.concurrency))
        began = time.monotonic()
        tries: Counter[str] = Counter()
        while True:
            async with gate:
                self.check()
                sent = time.monotonic()
                try:
                    result = await call()
                except CallError as error:
                    failure = error
                    if error.fault == "rate_limit":
                        gate.throttled(sent)
                    elif (
                        error.fault == "fatal" and error.status is None
                    ):  # what "not found" means, the caller says
                        self.stop(error)
                else:
                    gate.succeeded()
                    return result
            tries[failure.fault] += 1
            if final := pacing.final_error(
                model, failure, tries[failure.fault], gate, began
            ):
                raise final
            await self.sleep(pacing.pause(failure, tries.total()))

    async def timed(self, model: Model, call: Awaitable[T], times: int = 1) -> T:
        seconds = self._timeout or (None if model.in_process else DEFAULT_TIMEOUT)
        try:
            async with asyncio.timeout(seconds and seconds * times):
                return await call
        except TimeoutError:
            raise CallError(
                "timeout",
                f"{model.spec} gave no reply in {seconds or 0:g} s. Raise --timeout if it is slow.",
            ) from None

    def write(self, work: Callable[[], T]) -> T:
        """On a full disk, stops the run and gives up the spare space, so that the calls in flight can be saved."""
        try:
            return work()
        except StorageError as error:
            self.stop(error)
            self.store.free_spare_space()
        try:
            return work()
        except StorageError:
            raise NotNow from None

    def keep(
        self, account: Account, name: str, response: Response, hold: Hold
    ) -> Reply | None:
        """Stores the reply. Returns None if the cap's ceiling cut it short, which is not the candidate's doing."""
        model, reply, ceiling = account.model, response.reply, hold.request.ceiling
        cost = hold.price.of(reply.usage)
        self.budget.charge(hold, reply, cost)
        self.spend = self.spend.plus(reply.usage, cost)
        if (
            clipped := ceiling not in (None, model.default_max_tokens)
            and reply.ending == "truncated"
        ):
            name = digest(name, ceiling)
        bill = Bill(
            account.run.id,
            account.marker_id,
            model.spec,
            hold.price.batch,
            cost,
            hold.amount,
        )

        def store() -> Reply:
            image = (
                None
                if response.image is None
                else self.store.pictures.add(response.image, only_copy=True)
            )
            kept = reply.model_copy(update={"image": image})
            self.store.replies.add(name, hold.request, kept, bill)
            return kept

        kept = self.write(store)
        self.made.add(name)
        if clipped and (ceiling or 0) >= LONGEST_REPLY:
            mend = f"Allow more with {model.role.flag} max_tokens."
            raise CallError(
                "rejected",
                f"The reply ran past the {ceiling:,} tokens that --max-cost allows by default. {mend}",
            )
        return None if clipped else kept
