"""Calls made through the services' batch APIs.

A pass over the attempts only notes what it needs. That is submitted and waited for, and the next pass
finds the replies stored. Each batch is recorded before it is submitted, so that a killed command finds it again.
"""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Any

from markscheme.calls.budget import Budget, Hold
from markscheme.calls.caller import Account, Caller
from markscheme.calls.prices import Price
from markscheme.errors import StorageError, count, log
from markscheme.models.base import CallError, Response
from markscheme.models.batching import Results, batches_of
from markscheme.schema.calls import Batch, NotNow, Reply, Request
from markscheme.store.folder import Store

SUBMISSIONS = 4
FIRST_POLL, LONGEST_POLL = 0.5, 60.0
_UPLOAD_TIMEOUTS = 5


class BatchCaller(Caller):
    def __init__(
        self,
        store: Store,
        concurrency: int,
        timeout: float | None,
        budget: Budget,
        accounts: Sequence[Account],
    ) -> None:
        super().__init__(store, concurrency, timeout, budget)
        self._services = {
            account: service
            for account in accounts
            if (service := batches_of(account.model))
        }
        self._wanted: dict[str, tuple[Account, Request]] = {}
        self._failed: dict[str, CallError] = {}
        self._submissions: Counter[str] = Counter()
        self._open: list[tuple[Account, Batch]] = []
        self._holds: dict[str, Hold] = {}
        for account in self._services:
            for batch in store.batches.open(account.run.id, account.marker_id):
                if batch.service == account.model.service:
                    self._open.append((account, batch))
                    for name, request in batch.requests.items():
                        price = Price(account.model, True)
                        amount = (
                            price.between(request)[1] if budget.cap is not None else 0
                        )
                        self.in_batches.pop(name, None)
                        if name not in self._holds:
                            self._holds[name] = budget.take(
                                Hold(price, request, amount)
                            )
        if self._open:
            log.info(
                f"Picking up {count(len(self._open), 'batch')} from an earlier command."
            )

    async def fetch(self, account: Account, request: Request, name: str) -> Reply:
        if account not in self._services:
            return await super().fetch(account, request, name)
        if name in self._failed:
            raise self._failed[name]
        if name not in self._holds:
            self._wanted[name] = account, request
        raise NotNow

    async def another_pass(self) -> bool:
        if self.stopped or not (self._wanted or self._open):
            return False
        try:
            await self._submit_wanted()
            await self._wait_for_any()
        except CallError as error:
            self.stop(
                error
                if error.fault == "fatal"
                else f"The batch service is failing. {error}"
            )
        except StorageError as error:
            self.stop(error)
        except NotNow:
            pass
        return True

    async def _submit_wanted(self) -> None:
        wanted, self._wanted = self._wanted, {}
        groups: dict[tuple[Account, bool], list[str]] = {}
        for name, (account, request) in wanted.items():
            if hold := self.budget.try_hold(Price(account.model, True), request):
                self._holds[name] = hold
                groups.setdefault((account, request.task == "image"), []).append(name)
        if wanted and not groups and not self._open:
            account, request = next(iter(wanted.values()))
            self.stop(self.budget.explain(Price(account.model, True), request))
        for (account, drawn), names in groups.items():
            service = self._services[account]
            await self.opened(account.model)
            lines: dict[str, Any] = {}
            size = 0
            for start in range(0, len(names), 16):
                some_names = names[start : start + 16]
                made = await asyncio.gather(
                    *(self._line(account, name) for name in some_names)
                )
                self.check()
                for name, line in zip(some_names, made, strict=True):
                    if line is None:
                        continue
                    if lines and (
                        size + line[1] > service.most_bytes
                        or len(lines) >= service.most_requests(drawn)
                    ):
                        await self._submit(account, lines)
                        lines, size = {}, 0
                    lines[name], size = line[0], size + line[1]
            if lines:
                await self._submit(account, lines)

    async def _line(self, account: Account, name: str) -> tuple[Any, int] | None:
        request = self._holds[name].request
        try:
            return self._services[account].line(
                name, request, await self.preparer.parts(account.model, request)
            )
        except CallError as error:
            self._failed[name] = error
            self.budget.release(self._holds.pop(name))
            return None

    async def _submit(self, account: Account, lines: dict[str, Any]) -> None:
        service, model = self._services[account], account.model
        self.check()
        requests = {name: self._holds[name].request for name in lines}
        marker = account.marker_id
        batch = self.write(
            lambda: self.store.batches.add(
                account.run.id, marker, model.service, requests
            )
        )
        unsure = False

        async def submit() -> str:
            nonlocal unsure
            # A submission whose answer was lost may have been accepted all the same.
            if unsure and (found := await self._find(account, batch)):
                return found
            earlier, unsure = unsure, True
            try:
                return await self.timed(
                    model, service.submit(list(lines.values()), batch), _UPLOAD_TIMEOUTS
                )
            except CallError as error:
                unsure = earlier or error.fault in ("transient", "timeout")
                raise

        try:
            batch.remote = await self.retrying(model, submit)
        except (CallError, NotNow) as error:
            if not unsure:
                self.store.batches.remove(batch)
            if isinstance(error, CallError) and error.status in (404, 405):
                raise CallError(
                    "fatal",
                    f"{model.endpoint} has no batch API for {model.spec}. Leave out --batch.",
                ) from None
            if isinstance(error, CallError) and error.fault == "rejected":
                raise CallError(
                    "fatal",
                    f"{model.spec} refused the batch. {error} Try without --batch.",
                ) from None
            raise
        self.write(lambda: self.store.batches.save_remote(batch))
        self._open.append((account, batch))
        log.info(
            f"Submitted {count(len(lines), 'call')} to {model.spec} as batch {batch.remote}."
        )

    async def _find(self, account: Account, batch: Batch) -> str | None:
        taken = self.store.batches.remotes() | batch.not_ours
        return await self.timed(
            account.model, self._services[account].find(batch, taken)
        )

    async def _wait_for_any(self) -> None:
        pause, before = FIRST_POLL, len(self._open)
        while self._open and len(self._open) == before:
            for account, batch in list(self._open):
                await self._collect(account, batch)
            if len(self._open) == before:
                await self.sleep(pause)
                self.check()
                pause = min(pause * 1.5, LONGEST_POLL)

    async def _results(self, account: Account, batch: Batch) -> Results | None:
        """A batch that is not found may only be hidden from this key, so it is given up at the second asking."""
        try:
            return await self.timed(
                account.model, self._services[account].results(batch), _UPLOAD_TIMEOUTS
            )
        except CallError as error:
            if error.status != 404:
                raise
        if batch.missed:
            return {}
        self.store.batches.note_missed(batch)
        self.stop(
            f"The service does not show the batch {batch.remote}, which may be paid for. Check that the key is the one "
            "that submitted it. If it is still not found next time, its calls are submitted afresh."
        )
        raise NotNow

    async def _collect(self, account: Account, batch: Batch) -> None:
        service, model = self._services[account], account.model
        await self.opened(model)
        guessed = batch.remote is None
        if guessed:
            batch.remote = await self.retrying(
                model, lambda: self._find(account, batch)
            )
        results: Results | None = {}
        if batch.remote is not None:
            if guessed:
                self.write(lambda: self.store.batches.save_remote(batch))
            results = await self.retrying(model, lambda: self._results(account, batch))
        if results is None:
            return
        if (
            batch.remote
            and not results
            and service.finds_by_guess
            and batch.remote not in batch.not_ours
        ):
            # It holds none of our requests, so it was someone else's of the same size and time.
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
        if hold := self._holds.pop(name, None):
            self.budget.release(hold)
        if isinstance(result, Response):
            # A command that was killed while collecting has stored some of these already.
            if self.store.replies.find(name, account.run.id, own=True) is None:
                try:
                    self.keep(
                        account,
                        name,
                        result,
                        hold
                        or Hold(Price(account.model, True), batch.requests[name], 0),
                    )
                except CallError as error:
                    self._failed[name] = error
            return
        fault = result or CallError(
            "transient", f"The batch {batch.remote} ended without this reply."
        )
        self._submissions[name] += batch.remote is not None
        if fault.fault == "fatal":
            self.stop(fault)
        elif fault.fault == "rejected" or self._submissions[name] >= SUBMISSIONS:
            self._failed[name] = fault
