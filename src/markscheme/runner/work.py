"""Sitting and marking, side by side: each answer goes to the judges as soon as it exists."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from markscheme.calls.caller import Account, Caller, NotNow
from markscheme.marking.judging import Inquiry, inquiry
from markscheme.marking.prompts import candidate_request
from markscheme.marking.verdicts import InvalidVerdict
from markscheme.models.base import CallError, Model
from markscheme.runner.plan import with_reply
from markscheme.schema.calls import Reply, Request
from markscheme.schema.marks import Answer, Mark
from markscheme.store.folder import AttemptKey, Marker, Run, Sitting

VERDICT_TRIES = 3


@dataclass(frozen=True)
class Job:
    run: Run
    sittings: Sequence[Sitting]
    candidate: Model | None
    """None where the answers are already there."""
    judges: Sequence[tuple[Model, Marker]]


@dataclass
class Tally:
    done: int = 0
    total: int = 0
    errors: list[str] = field(default_factory=list)


def read_verdict(asked: Inquiry, reply: Reply) -> Mark:
    try:
        return asked.read(reply)
    except InvalidVerdict:
        if reply.ending == "truncated":
            raise InvalidVerdict("it was cut off (raise --judge-option max_tokens)") from None
        if reply.ending == "refused":
            raise InvalidVerdict("the judge declined to give one") from None
        raise


class Work:
    def __init__(self, caller: Caller, tally: Tally, changed: Callable[[], None]) -> None:
        self._caller, self._store, self._tally, self._changed = caller, caller.store, tally, changed

    def _workers(self, model: Model) -> range:
        # Twice the calls allowed, so that the next ones' images are ready when a slot comes free.
        return range(1 if model.in_process else 2 * self._caller.concurrency)

    def _step(self, sitting: Sitting, error: str | None) -> None:
        self._tally.done += 1
        if error:
            self._tally.errors.append(f"{sitting.item.id}: {error}")
        self._changed()

    async def do(self, job: Job) -> None:
        queues: list[asyncio.Queue[Sitting | None]] = [asyncio.Queue() for _ in job.judges]

        def answered(sitting: Sitting) -> None:
            if sitting.needs_judge:
                self._tally.total += len(queues)
                for queue in queues:
                    queue.put_nowait(sitting)

        async with asyncio.TaskGroup() as marking:
            for (model, marker), queue in zip(job.judges, queues, strict=True):
                marks = self._store.marks(job.run, marker)
                for _ in self._workers(model):
                    marking.create_task(self._judge(Account(model, job.run, marker), marker, queue, marks))
            if job.candidate is None:
                for sitting in job.sittings:
                    answered(sitting)
            else:
                self._tally.total += len(job.sittings)
                waiting = iter(job.sittings)
                async with asyncio.TaskGroup() as sitting_group:
                    for _ in self._workers(job.candidate):
                        sitting_group.create_task(self._sit(Account(job.candidate, job.run), waiting, answered))
            for queue in queues:
                queue.put_nowait(None)

    async def _sit(self, account: Account, waiting: Iterator[Sitting], answered: Callable[[Sitting], None]) -> None:
        for before in waiting:
            try:
                reply = await self._caller.ask(
                    account, candidate_request(before.item, before.repeat, account.run.info.images)
                )
                after = with_reply(before, reply.text, reply.ending, reply.reasoning)
            except CallError as error:
                after = replace(before, answer=Answer(error=str(error)), key_mark=None)
            except NotNow:
                continue
            if after != before:
                self._store.save_answer(account.run, after)
            answered(after)
            self._step(after, after.answer.error)

    async def _judge(
        self,
        account: Account,
        marker: Marker,
        queue: asyncio.Queue[Sitting | None],
        marks: dict[AttemptKey, Mark],
    ) -> None:
        while (sitting := await queue.get()) is not None:
            asked = inquiry(sitting.item, sitting.repeat, sitting.answer, account.run.info.exam, marker.info.mode)
            try:
                mark = asked.combine([await self._verdict(account, asked, request) for request in asked.requests])
            except (CallError, InvalidVerdict) as error:
                mark = Mark(error=str(error))
            except NotNow:
                continue
            if mark != marks.pop(sitting.key, None):
                self._store.add_mark(marker, sitting, mark)
            self._step(sitting, mark.error)
        queue.put_nowait(None)

    async def _verdict(self, account: Account, asked: Inquiry, request: Request) -> Mark:
        """Invalid verdicts from earlier commands are passed over, so a failed attempt is tried afresh."""
        tries = 0
        for retry in count():
            again = request.model_copy(update={"retry": retry})
            reply = await self._caller.ask(account, again)
            try:
                return read_verdict(asked, reply)
            except InvalidVerdict as error:
                tries += account.model.digest(again) in self._caller.made
                if tries == VERDICT_TRIES:
                    raise InvalidVerdict(f"No valid verdict in {tries} tries. The last: {error}.") from None
        raise AssertionError
