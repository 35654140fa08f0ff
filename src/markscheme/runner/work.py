"""Sitting and marking, side by side: each answer goes to the judges as soon as it exists."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from markscheme import limits
from markscheme.calls.caller import Account, Caller, NotNow
from markscheme.errors import StorageError
from markscheme.marking.judges.inquiries import Inquiry, can_mark, inquiry
from markscheme.marking.judges.verdicts import InvalidVerdict
from markscheme.marking.prompts import candidate_request
from markscheme.models.base import CallError, Model
from markscheme.runner.answers import UnusableReply, failed, with_drawing, with_text
from markscheme.schema.calls import Reply, Request
from markscheme.schema.marks import NO_VERDICT, Mark
from markscheme.store.folder import IMPORTED, AttemptKey, AttemptRecord, Marker, Run

VERDICT_TRIES = 3

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    run: Run
    attempts: list[AttemptRecord]
    """Kept up to date as answers come in."""
    candidate: Account | None
    """None where the answers are already there."""
    judges: Sequence[Account]

    @property
    def accounts(self) -> list[Account]:
        return [*filter(None, [self.candidate]), *self.judges]


@dataclass
class Tally:
    done: int = 0
    total: int = 0
    errors: list[str] = field(default_factory=list)


def read_verdict(asked: Inquiry, reply: Reply) -> Mark:
    if len(reply.text) > limits.REPLY_CHARS:
        raise InvalidVerdict(
            f"it is over the limit of {limits.REPLY_CHARS:,} characters"
        )
    try:
        return asked.read(reply)
    except InvalidVerdict:
        if reply.ending == "truncated":
            raise InvalidVerdict(
                "it was cut off (raise --judge-option max_tokens)"
            ) from None
        if reply.ending == "refused":
            raise InvalidVerdict("the judge declined to give one") from None
        raise


def came_marked(attempt: AttemptRecord, marks: Mapping[AttemptKey, Mark]) -> bool:
    return (
        attempt.source == IMPORTED
        and attempt.key in marks
        and not marks[attempt.key].error
    )


class Work:
    def __init__(
        self, caller: Caller, tally: Tally, changed: Callable[[], None]
    ) -> None:
        self._caller, self._store, self._tally, self._changed = (
            caller,
            caller.store,
            tally,
            changed,
        )
        self.crash: Exception | None = None

    def _workers(self, model: Model) -> range:
        # Twice the calls allowed, so that the next ones' images are ready when a slot comes free.
        return range(model.at_once or 2 * self._caller.concurrency)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """A fault of our own stops the run, but only once the calls in flight are stored."""
        try:
            yield
        except NotNow:
            pass
        except Exception as error:
            self.crash = self.crash or error
            self._caller.stop(error)

    def _step(self, name: str, error: str | None) -> None:
        self._tally.done += 1
        if error:
            self._tally.errors.append(f"{name}: {error}")
        self._changed()

    async def do(self, job: Job) -> None:
        queues: list[asyncio.Queue[AttemptRecord | None]] = [
            asyncio.Queue() for _ in job.judges
        ]

        def answered(attempt: AttemptRecord) -> None:
            for judge, queue in zip(job.judges, queues, strict=True):
                if (
                    attempt.needs_judge
                    and judge.marker
                    and can_mark(judge.marker.info.mode, attempt.item)
                ):
                    self._tally.total += 1
                    queue.put_nowait(attempt)

        async with asyncio.TaskGroup() as marking:
            for judge, queue in zip(job.judges, queues, strict=True):
                assert judge.marker is not None
                marks = self._store.marks(job.run, judge.marker)
                for _ in self._workers(judge.model):
                    marking.create_task(self._judge(judge, judge.marker, queue, marks))
            if job.candidate is None:
                for attempt in job.attempts:
                    answered(attempt)
            else:
                self._tally.total += len(job.attempts)
                waiting = iter(range(len(job.attempts)))
                async with asyncio.TaskGroup() as candidates:
                    for _ in self._workers(job.candidate.model):
                        candidates.create_task(
                            self._sit(job.candidate, job.attempts, waiting, answered)
                        )
            for queue in queues:
                queue.put_nowait(None)

    async def errands(
        self, model: Model, errands: Mapping[str, Callable[[], Awaitable[None]]]
    ) -> None:
        """Other work that makes calls, by the names that its failures are reported under."""
        waiting = iter(errands.items())

        async def worker() -> None:
            for name, errand in waiting:
                with self._guarded():
                    try:
                        await errand()
                        self._step(name, None)
                    except (CallError, InvalidVerdict) as error:
                        self._step(name, str(error))

        self._tally.total += len(errands)
        await asyncio.gather(*(worker() for _ in self._workers(model)))

    async def ask(
        self, account: Account, request: Request, read: Callable[[Reply], T]
    ) -> T:
        """`read` raises InvalidVerdict for a reply that must be asked for again."""

        async def use(reply: Reply) -> T:
            if reply.ending != "done" or len(reply.text) > limits.REPLY_CHARS:
                raise InvalidVerdict(
                    "the reply was refused"
                    if reply.ending == "refused"
                    else "the reply was cut off"
                )
            return read(reply)

        return await self._until_usable(account, request, use, VERDICT_TRIES)

    async def _sit(
        self,
        account: Account,
        attempts: list[AttemptRecord],
        waiting: Iterator[int],
        answered: Callable[[AttemptRecord], None],
    ) -> None:
        for index in waiting:
            with self._guarded():
                before = attempts[index]
                try:
                    after = await self._answer(account, before)
                except (CallError, UnusableReply) as error:
                    after = failed(before, error)
                except StorageError as error:
                    self._caller.stop(error)
                    continue
                if after != before:
                    self._caller.write(
                        partial(self._store.save_answer, account.run, after)
                    )
                attempts[index] = after
                answered(after)
                self._step(after.item.id, after.answer.error)

    async def _judge(
        self,
        account: Account,
        marker: Marker,
        queue: asyncio.Queue[AttemptRecord | None],
        marks: dict[AttemptKey, Mark],
    ) -> None:
        while (attempt := await queue.get()) is not None:
            if came_marked(attempt, marks):
                self._step(attempt.item.id, None)
                continue
            with self._guarded():
                invalid: list[Reply] = []
                try:
                    mark = await self.mark(account, marker, attempt, invalid)
                except (CallError, InvalidVerdict) as error:
                    mark = Mark(error=str(error))
                mark = mark.model_copy(update={"invalid": len(invalid)})
                if mark != marks.pop(attempt.key, None):
                    with self._store.without_fsync():
                        self._caller.write(
                            partial(self._store.add_mark, marker, attempt, mark)
                        )
                self._step(attempt.item.id, mark.error)
        queue.put_nowait(None)

    async def mark(
        self,
        account: Account,
        marker: Marker,
        attempt: AttemptRecord,
        invalid: list[Reply],
    ) -> Mark:
        asked = inquiry(
            attempt.item,
            attempt.repeat,
            attempt.answer,
            account.run.info.exam,
            marker.info.mode,
        )
        parts = []
        for request in asked.requests:
            # Each is asked even if one must wait, so that they all go into one batch.
            with suppress(NotNow):
                parts.append(await self._verdict(account, asked, request, invalid))
        if len(parts) < len(asked.requests):
            raise NotNow
        return asked.combine(parts)

    async def _until_usable(
        self,
        account: Account,
        request: Request,
        use: Callable[[Reply], Awaitable[T]],
        tries: int,
    ) -> T:
        """Unusable replies from earlier commands are passed over, so a failed attempt is tried afresh."""
        while True:
            reply = await self._caller.ask(account, request)
            try:
                return await use(reply)
            except (InvalidVerdict, UnusableReply):
                tries -= account.model.digest(request) in self._caller.made
                if not tries:
                    raise
            request = request.model_copy(update={"retry": request.retry + 1})

    async def _answer(self, account: Account, attempt: AttemptRecord) -> AttemptRecord:
        info = account.run.info

        async def use(reply: Reply) -> AttemptRecord:
            if attempt.item.format != "drawing":
                return with_text(attempt, reply)
            return await asyncio.to_thread(
                with_drawing,
                attempt,
                reply,
                info.candidate.draws_by_code,
                self._store.pictures,
            )

        request = candidate_request(
            attempt.item, attempt.repeat, info.images, info.candidate.draws_by_code
        )
        return await self._until_usable(account, request, use, tries=1)

    async def _verdict(
        self, account: Account, asked: Inquiry, request: Request, invalid: list[Reply]
    ) -> Mark:
        async def use(reply: Reply) -> Mark:
            try:
                return read_verdict(asked, reply)
            except InvalidVerdict:
                invalid.append(reply)
                raise

        try:
            return await self._until_usable(account, request, use, VERDICT_TRIES)
        except InvalidVerdict as error:
            raise InvalidVerdict(
                f"{NO_VERDICT} in {VERDICT_TRIES} tries. The last: {error}."
            ) from None
