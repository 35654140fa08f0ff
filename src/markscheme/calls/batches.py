"""Calls made through the services' batch APIs.

A pass over the attempts only notes what it needs. That is submitted and waited for,
and the next pass finds the replies stored. Each batch is recorded before it is
submitted, so that a killed command finds it again.

Throughout, a request's `name` is its digest.
"""

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from markscheme.calls.budget import Budget, Hold
from markscheme.calls.caller import Account, Caller
from markscheme.calls.prices import Price
from markscheme.errors import StorageError, count, log
from markscheme.models.base import CallError, Response
from markscheme.models.batching import Batches, Results, batches_of
from markscheme.schema.calls import Batch, NotNow, Reply, Request
from markscheme.store.folder import Store

SUBMISSIONS = 4
"""The most batches that one request is sent in."""

# Seconds between looks at the open batches, which grow from the first to the longest.
FIRST_POLL = 0.5
LONGEST_POLL = 60.0
_POLL_GROWTH = 1.5

_UPLOAD_TIMEOUTS = 5
"""Sending or fetching a whole batch may take this many times one call's timeout."""
_PREPARED_TOGETHER = 16
"""How many requests have their pictures prepared at one time."""


class BatchCaller(Caller):
    """A caller that uses batches. A model with no batch API is called directly."""

    def __init__(
        self,
        store: Store,
        concurrency: int,
        timeout: float | None,
        budget: Budget,
        accounts: Sequence[Account],
    ) -> None:
        super().__init__(store, concurrency, timeout, budget)
        self._services: dict[Account, Batches] = {}
        for account in accounts:
            if service := batches_of(account.model):
                self._services[account] = service
        self._wanted: dict[str, tuple[Account, Request]] = {}
        self._failed: dict[str, CallError] = {}
        self._submissions: Counter[str] = Counter()
        self._open: list[tuple[Account, Batch]] = []
        self._holds: dict[str, Hold] = {}
        for account in self._services:
            for batch in store.batches.open(account.run.id, account.marker_id):
                if batch.service == account.model.service:
                    self._pick_up(account, batch)
        if self._open:
            batches = count(len(self._open), "batch")
            log.info(f"Picking up {batches} from an earlier command.")

    def _pick_up(self, account: Account, batch: Batch) -> None:
        """Takes over an earlier command's batch, and reserves what it could cost."""
        self._open.append((account, batch))
        price = Price(account.model, batch=True)
        for name, request in batch.requests.items():
            amount: float = 0
            if self.budget.cap is not None:
                _, amount = price.between(request)
            self.in_batches.pop(name, None)
            if name not in self._holds:
                self._holds[name] = self.budget.take(Hold(price, request, amount))

    async def fetch(self, account: Account, request: Request, name: str) -> Reply:
        """Notes the request for the next batch, and raises NotNow."""
        if account not in self._services:
            return await super().fetch(account, request, name)
        if name in self._failed:
            raise self._failed[name]
        if name not in self._holds:
            self._wanted[name] = account, request
        raise NotNow

    async def another_pass(self) -> bool:
        """Submits what the last pass noted, and waits for any one batch to end."""
        if self.stopped or not (self._wanted or self._open):
            return False
        try:
            await self._submit_wanted()
            await self._wait_for_any()
        except CallError as error:
            if error.fault == "fatal":
                self.stop(error)
            else:
                self.stop(f"The batch service is failing. {error}")
        except StorageError as error:
            self.stop(error)
        except NotNow:
            pass
        return True

    async def _submit_wanted(self) -> None:
        """Submits as many of the noted requests as the cap has room for."""
        wanted = self._wanted
        self._wanted = {}
        # A batch is for one account, and holds either drawings or text.
        groups: dict[tuple[Account, bool], list[str]] = {}
        for name, (account, request) in wanted.items():
            price = Price(account.model, batch=True)
            if hold := self.budget.try_hold(price, request):
                self._holds[name] = hold
                drawn = request.task == "image"
                groups.setdefault((account, drawn), []).append(name)
        if wanted and not groups and not self._open:
            # Nothing fits, and no open batch will free any money.
            account, request = next(iter(wanted.values()))
            self.stop(self.budget.explain(Price(account.model, batch=True), request))
        for (account, drawn), names in groups.items():
            await self._submit_group(account, names, drawn)

    async def _submit_group(
        self, account: Account, names: list[str], drawn: bool
    ) -> None:
        """Submits these requests, in as many batches as the service's limits need."""
        service = self._services[account]
        await self.opened(account.model)
        lines: dict[str, Any] = {}
        size = 0
        for start in range(0, len(names), _PREPARED_TOGETHER):
            some_names = names[start : start + _PREPARED_TOGETHER]
            preparing = [self._line(account, name) for name in some_names]
            prepared = await asyncio.gather(*preparing)
            self.check()
            for name, line_and_size in zip(some_names, prepared, strict=True):
                if line_and_size is None:
                    continue
                line, line_size = line_and_size
                too_large = size + line_size > service.size_limit
                too_many = len(lines) >= service.most_requests(drawn)
                if lines and (too_large or too_many):
                    await self._submit(account, lines)
                    lines = {}
                    size = 0
                lines[name] = line
                size += line_size
        if lines:
            await self._submit(account, lines)

    async def _line(self, account: Account, name: str) -> tuple[Any, int] | None:
        """A request as a line of a batch, with its size. None where it has failed."""
        request = self._holds[name].request
        try:
            parts = await self.preparer.parts(account.model, request)
            return self._services[account].line(name, request, parts)
        except CallError as error:
            self._failed[name] = error
            self.budget.release(self._holds.pop(name))
            return None

    def _record(self, account: Account, names: Collection[str]) -> Batch | None:
        """Records a batch of these requests, less any that another command has."""
        with self.store.transaction():
            for name, payer in self.store.batches.waiting().items():
                if name in names:
                    self.in_batches[name] = payer
            requests = {}
            for name in names:
                if not self._is_anothers(account, name):
                    requests[name] = self._holds[name].request
            if not requests:
                return None
            return self.store.batches.add(
                account.run.id, account.marker_id, account.model.service, requests
            )

    def _is_anothers(self, account: Account, name: str) -> bool:
        """Whether another command has paid for the request, or is doing so."""
        if self.is_in_a_batch(account, name):
            return True
        if account.run.fresh:
            return False
        is_stored = self.store.replies.find(name, account.run.id) is not None
        return is_stored or self.store.claims.is_anothers(name)

    async def _submit(self, account: Account, lines: dict[str, Any]) -> None:
        """Records one batch in the folder, and then submits it."""
        model = account.model
        self.check()
        batch = self.write(lambda: self._record(account, lines))
        for name in lines.keys() - (batch.requests if batch else ()):
            self.budget.release(self._holds.pop(name))
        if batch is None:
            # The other command's calls need time, before the next pass looks for them.
            await self.sleep(FIRST_POLL)
            return
        lines = {name: lines[name] for name in batch.requests}
        try:
            batch.remote = await self._upload(account, batch, lines)
        except CallError as error:
            if error.status in (404, 405):
                raise CallError(
                    "fatal",
                    f"{model.endpoint} has no batch API for {model.spec}. "
                    "Leave out --batch.",
                ) from None
            if error.fault == "rejected":
                raise CallError(
                    "fatal",
                    f"{model.spec} refused the batch. {error} Try without --batch.",
                ) from None
            raise
        self.write(lambda: self.store.batches.save_remote(batch))
        self._open.append((account, batch))
        calls = count(len(lines), "call")
        log.info(f"Submitted {calls} to {model.spec} as batch {batch.remote}.")

    async def _upload(
        self, account: Account, batch: Batch, lines: dict[str, Any]
    ) -> str:
        """Gets the batch to the service just once, and returns the service's id for it.

        On failure its record is removed, unless it may have arrived all the same.
        """
        model = account.model
        may_have_arrived = False

        async def submit() -> str:
            nonlocal may_have_arrived
            # A submission whose answer was lost may have been accepted.
            if may_have_arrived:
                if remote := await self._find(account, batch):
                    return remote
            earlier_try_may_have = may_have_arrived
            may_have_arrived = True
            try:
                sending = self._services[account].submit(list(lines.values()), batch)
                return await self.timed(model, sending, _UPLOAD_TIMEOUTS)
            except CallError as error:
                answer_was_lost = error.fault in ("transient", "timeout")
                may_have_arrived = earlier_try_may_have or answer_was_lost
                raise

        try:
            return await self.retrying(model, submit)
        except (CallError, NotNow):
            if not may_have_arrived:
                self.store.batches.remove(batch)
            raise

    async def _find(self, account: Account, batch: Batch) -> str | None:
        """The service's id for a batch whose submission was never confirmed."""
        taken = self.store.batches.remotes() | batch.not_ours
        finding = self._services[account].find(batch, taken)
        return await self.timed(account.model, finding)

    async def _wait_for_any(self) -> None:
        """Polls the open batches until at least one has ended and is collected."""
        pause = FIRST_POLL
        open_before = len(self._open)
        while self._open and len(self._open) == open_before:
            for account, batch in list(self._open):
                await self._collect(account, batch)
            if len(self._open) == open_before:
                await self.sleep(pause)
                self.check()
                pause = min(pause * _POLL_GROWTH, LONGEST_POLL)

    async def _results(self, account: Account, batch: Batch) -> Results | None:
        """The batch's results, or None while it runs.

        A batch that is not found may only be hidden from this key, so it is given up
        only when a second command does not find it either.
        """
        try:
            fetching = self._services[account].results(batch)
            return await self.timed(account.model, fetching, _UPLOAD_TIMEOUTS)
        except CallError as error:
            if error.status != 404:
                raise
        if batch.missed:
            return {}
        self.store.batches.note_missed(batch)
        self.stop(
            f"The service does not show the batch {batch.remote}, which may be paid "
            "for. Check that the key is the one that submitted it. If it is still not "
            "found next time, its calls are submitted afresh."
        )
        raise NotNow

    async def _collect(self, account: Account, batch: Batch) -> None:
        """Takes in the batch's results and closes it, if it has ended."""
        service = self._services[account]
        model = account.model
        await self.opened(model)
        if batch.remote is None:
            batch.remote = await self.retrying(
                model, lambda: self._find(account, batch)
            )
            if batch.remote is not None:
                self.write(lambda: self.store.batches.save_remote(batch))
        # A batch that never arrived ends with no results.
        results: Results | None = {}
        if batch.remote is not None:
            results = await self.retrying(model, lambda: self._results(account, batch))
        if results is None:
            return
        wrong_guess = service.finds_by_guess and not results
        if wrong_guess and batch.remote and batch.remote not in batch.not_ours:
            # It holds none of our requests, so it was someone else's of the same size
            # and time.
            batch.not_ours.add(batch.remote)
            batch.remote = None
            return
        for name in batch.requests:
            self._take_result(account, batch, name, results.get(name))
        self.write(lambda: self.store.batches.remove(batch))
        self._open.remove((account, batch))

    def _take_result(
        self,
        account: Account,
        batch: Batch,
        name: str,
        result: Response | CallError | None,
    ) -> None:
        """Stores one request's reply, or notes its failure.

        After a fault that may pass, the next pass asks for the request again.
        """
        hold = self._holds.pop(name, None)
        if hold is not None:
            self.budget.release(hold)
        else:
            hold = Hold(Price(account.model, batch=True), batch.requests[name], 0)
        if isinstance(result, Response):
            # A command that was killed while collecting has stored some already.
            if self.store.replies.find(name, account.run.id, own=True) is not None:
                return
            try:
                self.keep(account, name, result, hold)
            except CallError as error:
                self._failed[name] = error
            return
        failure = result or CallError(
            "transient", f"The batch {batch.remote} ended without this reply."
        )
        if failure.billed:
            self.keep_broken(account, name, failure.billed, hold)
        # Only a batch that reached the service uses up a submission.
        if batch.remote is not None:
            self._submissions[name] += 1
        if failure.fault == "fatal":
            self.stop(failure)
        elif failure.fault == "rejected" or self._submissions[name] >= SUBMISSIONS:
            self._failed[name] = failure
