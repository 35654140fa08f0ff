"""Gets the reply to a request.

It comes from the folder if it is there. Otherwise the model is called, and the reply
is stored.
"""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from markscheme.calls import pacing
from markscheme.calls.budget import Budget, CapReached, Hold
from markscheme.calls.failures import ALIKE, Failures
from markscheme.calls.pacing import Gate
from markscheme.calls.preparing import Preparer
from markscheme.calls.prices import LONGEST_REPLY, Price
from markscheme.calls.reuse import Reuse
from markscheme.errors import StorageError, log
from markscheme.models.base import CallError, Model, Response
from markscheme.schema.attempts import Marker, Run
from markscheme.schema.base import digest
from markscheme.schema.calls import NotNow, Reply, Request
from markscheme.schema.results import Spend
from markscheme.store.folder import Store
from markscheme.store.replies import Bill

DEFAULT_TIMEOUT = 1200.0
"""Seconds allowed for a call, unless the model computes in this process."""
_PRICE_LIST_DELAY = 1.5
"""Seconds from a model's opening until the price list is loaded."""
_CLAIM_POLL = 0.2
"""Seconds between looks at a call that another command is making."""
_BILLABLE_SECONDS = 30
"""A call that fails after this long was being worked on, and may be billed."""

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

    def bill(self, hold: Hold, cost: float | None) -> Bill:
        spec = self.model.spec
        batch = hold.price.batch
        return Bill(self.run.id, self.marker_id, spec, batch, cost, hold.amount)


def _waiting_in_a_batch(run: str) -> CallError:
    return CallError(
        "rejected",
        f"It is in a batch of the run '{run}'. Finish that with --batch first.",
    )


class Caller:
    """Makes one command's calls: paced, retried, under the cap, and each paid once."""

    def __init__(
        self, store: Store, concurrency: int, timeout: float | None, budget: Budget
    ) -> None:
        self.store = store
        self.concurrency = concurrency
        self.budget = budget
        self._timeout = timeout
        self.preparer = Preparer(store.pictures)
        self.made: set[str] = set()
        """Digests of the requests that this command has paid for."""
        self.reuse = Reuse(store.replies, self.made)
        self.spend = Spend(0, 0, 0, 0)
        self.stopped: str | None = None
        """Why no further call starts, once that is so."""
        self.blames_input = False
        """It stopped over a key, a name or an address, not the cap or a full disk."""
        self.in_batches = store.batches.waiting()
        """By digest, the runs whose open batches have paid for a request already."""
        self._stopping = asyncio.Event()
        self._gates: dict[object, Gate] = {}
        self._opening: dict[Model, asyncio.Task[None]] = {}
        self._under_way: dict[str, asyncio.Event] = {}
        self.failures = Failures()
        self._answering: set[Model] = set()
        self._has_waited = False

    def stop(self, why: object) -> None:
        """Lets no further call start. Those in flight finish and are stored."""
        if self.stopped is None:
            self.stopped = str(why)
            self.blames_input = isinstance(why, CallError)
        self.preparer.stopped = True
        self._stopping.set()

    def check(self) -> None:
        """Raises NotNow if the caller has stopped."""
        if self.stopped:
            raise NotNow

    async def sleep(self, seconds: float) -> None:
        """Waits this long, or until the caller stops."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)

    async def close(self) -> None:
        """Closes each model that opened, and cancels any that is still opening."""
        self.preparer.close()
        for model, opening in self._opening.items():
            was_still_opening = opening.cancel()
            if was_still_opening or opening.cancelled():
                continue
            if opening.exception() is None:
                await model.close()

    async def another_pass(self) -> bool:
        """Whether to go through the attempts again, because more replies are in."""
        return False

    async def ask(self, account: Account, request: Request) -> Reply:
        """Returns the stored reply to the request, or else fetches one.

        Raises CallError where this call fails for good, and NotNow where it is not
        made.
        """
        name = account.model.digest(request)
        # If the same request is already out, its reply will serve this one too.
        while name in self._under_way:
            await self._under_way[name].wait()
        stored = self.reuse.find(name, account.model, account.run)
        if stored is not None:
            return stored
        if self.is_in_a_batch(account, name):
            raise _waiting_in_a_batch(self.in_batches[name])
        done = asyncio.Event()
        self._under_way[name] = done
        try:
            return await self.fetch(account, request, name)
        except (CallError, CapReached, StorageError) as error:
            if isinstance(error, CallError) and error.fault != "fatal":
                self._stop_if_hopeless(account.model, request, error)
                raise
            self.stop(error)
            raise NotNow from None
        finally:
            del self._under_way[name]
            done.set()

    def is_in_a_batch(self, account: Account, name: str) -> bool:
        """Whether a batch that this command does not collect will bring the reply."""
        payer = self.in_batches.get(name)
        return payer == account.run.name if account.run.fresh else payer is not None

    def _stop_if_hopeless(
        self, model: Model, request: Request, error: CallError
    ) -> None:
        # Once a model has answered, failures are their items' own.
        if model in self._answering:
            return
        if self.failures.are_alike(model, request.item, error):
            self.stop(
                f"{model.spec} gave no reply, and {ALIKE} items failed alike. {error} "
                "Mend that, or leave such items out with --only."
            )

    def _start_opening(self, model: Model) -> asyncio.Task[None]:
        if model not in self._opening:
            self._opening[model] = asyncio.create_task(model.open())
            # The price list takes a moment to load, which is better spent while the
            # first calls are out.
            loop = asyncio.get_running_loop()
            loop.call_later(_PRICE_LIST_DELAY, lambda: Price(model).known)
        return self._opening[model]

    async def opened(self, model: Model) -> None:
        """Waits until the model is open. It is opened once, however many ask."""
        await asyncio.shield(self._start_opening(model))

    async def fetch(self, account: Account, request: Request, name: str) -> Reply:
        """Gets the reply that no command has stored. `name` is the request's digest."""
        if account.run.fresh:
            return await self._call(account, request, name)
        await self._claim(name)
        try:
            # Meanwhile another command may have stored the reply, or sent a batch.
            if stored := self.reuse.find(name, account.model, account.run):
                return stored
            if payer := self.store.batches.payer_of(name):
                raise _waiting_in_a_batch(payer)
            return await self._call(account, request, name)
        finally:
            with contextlib.suppress(StorageError), self.store.without_fsync():
                self.store.claims.release(name)

    async def _claim(self, name: str) -> None:
        """Waits until no other command is making this call."""
        while True:
            self.check()
            with self.store.without_fsync():
                if self.write(lambda: self.store.claims.take(name)):
                    return
            if not self._has_waited:
                self._has_waited = True
                log.info("Another command is making the same calls. They are shared.")
            await self.sleep(_CLAIM_POLL)

    async def _call(self, account: Account, request: Request, name: str) -> Reply:
        """Calls the model, and stores its reply under `name`."""
        model = account.model
        price = Price(model)
        self.check()
        # The first pictures are prepared while the SDK or the weights load.
        self._start_opening(model)
        parts = await self.preparer.parts(model, request)
        await self.opened(model)

        async def call() -> Reply | None:
            hold = await self.budget.hold(price, request)
            if hold is None:
                raise NotNow
            sent = time.monotonic()
            may_be_billed = False
            try:
                self.check()
                response = await self.timed(model, model.send(hold.request, parts))
            except CallError as error:
                if error.billed:
                    self.keep_broken(account, name, error.billed, hold)
                else:
                    was_slow = time.monotonic() - sent > _BILLABLE_SECONDS
                    may_be_billed = was_slow or error.fault == "timeout"
                    if may_be_billed and hold.amount:
                        self._note_unanswered(account, hold)
                raise
            else:
                return self.keep(account, name, response, hold)
            finally:
                self.budget.release(hold, may_be_billed)

        # A reply that the cap's ceiling cut short is asked for again.
        while True:
            reply = await self.retrying(model, call)
            if reply is not None:
                return reply

    def _gate(self, model: Model) -> Gate:
        """The gate that this model's calls go through, which others may share."""
        place: object
        if model.at_once == 1:
            # Models in this process share the machine, so they take turns.
            place = "process"
        elif model.at_once:
            place = model
        else:
            place = model.endpoint or model.spec
        return self._gates.setdefault(place, Gate(model.at_once or self.concurrency))

    async def retrying(self, model: Model, call: Callable[[], Awaitable[T]]) -> T:
        """Makes the call in its turn, and again after each fault that may pass."""
        gate = self._gate(model)
        began = time.monotonic()
        tries: Counter[str] = Counter()
        while True:
            async with gate:
                self.check()
                sent = time.monotonic()
                had_company = gate.is_crowded
                queued = False
                try:
                    result = await call()
                except CallError as error:
                    failure = error
                    if error.fault == "rate_limit":
                        gate.throttled(sent)
                    elif error.fault == "timeout":
                        had_company = had_company or gate.is_crowded
                        queued = had_company and not gate.has_overtaken(sent)
                        gate.timed_out(sent)
                    elif error.fault == "fatal" and error.status is None:
                        # Only "not found" has a status, and what that means is for
                        # the code that made the call to say.
                        self.stop(error)
                else:
                    gate.succeeded(sent)
                    return result
            fault = failure.fault
            tries[fault] += 1
            final = pacing.final_error(
                model, failure, tries[fault], gate, began, queued
            )
            if final is not None:
                raise final
            await self.sleep(pacing.pause(failure, tries.total()))

    async def timed(self, model: Model, call: Awaitable[T], times: int = 1) -> T:
        """Awaits the call, for at most `times` the timeout."""
        seconds = self._timeout or None
        if seconds is None and not model.in_process:
            seconds = DEFAULT_TIMEOUT
        limit = None if seconds is None else seconds * times
        try:
            async with asyncio.timeout(limit):
                return await call
        except TimeoutError:
            raise CallError(
                "timeout",
                f"{model.spec} gave no reply in {seconds or 0:g} s. "
                "Raise --timeout if it is slow.",
            ) from None

    def write(self, work: Callable[[], T]) -> T:
        """Does some writing to the folder.

        On a full disk it stops the run, gives up the spare space and tries once more,
        so that the calls in flight can be saved.
        """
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
        """Charges for the reply, stores it and returns it.

        Returns None if the cap's ceiling cut it short, which is not the candidate's
        doing.
        """
        model = account.model
        self._answering.add(model)
        ceiling = hold.request.ceiling
        has_own_ceiling = ceiling not in (None, model.default_max_tokens)
        if not (has_own_ceiling and response.reply.ending == "truncated"):
            return self._pay_and_store(account, name, response, hold)
        # It is paid for, so it is stored, but not as the reply to this request.
        self._pay_and_store(account, digest(name, ceiling), response, hold)
        if (ceiling or 0) >= (model.default_max_tokens or LONGEST_REPLY):
            raise CallError(
                "rejected",
                f"The reply ran past the {ceiling:,} tokens that --max-cost allows by "
                f"default. Allow more with {model.role.flag} max_tokens.",
            )
        return None

    def keep_broken(
        self, account: Account, name: str, reply: Reply, hold: Hold
    ) -> None:
        """Charges for what came of a failed call, and stores it where no run looks."""
        self._pay_and_store(account, digest(name, "broken"), Response(reply), hold)

    def _note_unanswered(self, account: Account, hold: Hold) -> None:
        """Has the call's reserve count against the caps of later commands too."""
        bill = account.bill(hold, None)
        self.write(lambda: self.store.replies.add_unanswered(hold.request, bill))

    def _pay_and_store(
        self, account: Account, name: str, response: Response, hold: Hold
    ) -> Reply:
        reply = response.reply
        cost = hold.price.of(reply.usage)
        self.budget.charge(hold, reply, cost)
        self.spend = self.spend.plus(reply.usage, cost)
        bill = account.bill(hold, cost)

        def store() -> Reply:
            image = None
            if response.image is not None:
                image = self.store.pictures.add(response.image, only_copy=True)
            kept = reply.model_copy(update={"image": image})
            with self.store.transaction():
                self.store.replies.add(name, hold.request, kept, bill)
            return kept

        kept = self.write(store)
        self.made.add(name)
        return kept
