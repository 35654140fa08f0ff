"""Sitting and marking, side by side: each answer goes to the judges once it exists."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from markscheme import limits
from markscheme.calls.caller import Account, Caller
from markscheme.errors import StorageError
from markscheme.marking.judges.asking import (
    VERDICT_TRIES,
    Fetched,
    ask_judge,
    ask_until_usable,
)
from markscheme.marking.methods import worth_of
from markscheme.marking.prompts import request_for
from markscheme.models.base import CallError, Model
from markscheme.runner.answers import with_drawing, with_text
from markscheme.runner.judging import (
    as_shown_to,
    came_marked,
    inquiry_about,
    is_for_judge,
)
from markscheme.schema.attempts import AttemptKey, AttemptRecord, Marker, Run
from markscheme.schema.calls import NotNow, Reply, Request, UnusableReply
from markscheme.schema.marks import FailedMark, Mark

T = TypeVar("T")

JudgeQueue = asyncio.Queue[AttemptRecord | None]
"""The answers that wait for one judge. None says that no more will come."""


@dataclass(frozen=True)
class Job:
    """The attempts of one run that a command is to have sat and marked."""

    run: Run
    attempts: list[AttemptRecord]
    """Kept up to date as answers come in."""
    candidate: Account | None
    """None where the answers are already there."""
    judges: Sequence[Account]
    refer: bool = True
    """The key's doubtful marks go to the judges too."""

    @property
    def accounts(self) -> list[Account]:
        if self.candidate is None:
            return list(self.judges)
        return [self.candidate, *self.judges]

    @property
    def markers(self) -> list[Marker]:
        return [judge.marker for judge in self.judges if judge.marker]


@dataclass
class Tally:
    """How many answers and marks are done so far, and which have failed."""

    done: int = 0
    total: int = 0
    errors: list[str] = field(default_factory=list)
    settled: int = 0
    """Referrals that gave a mark."""
    overturned: int = 0
    """Those of them whose mark is worth other than the key's was."""
    unsettled: list[str] = field(default_factory=list)
    """Why each of the other referrals failed. Their attempts have not."""
    lost: list[str] = field(default_factory=list)
    """The items whose paid drawings are gone from the folder."""

    def reset(self) -> None:
        self.done = 0
        self.total = 0
        self.errors = []
        self.settled = 0
        self.overturned = 0
        self.unsettled = []
        self.lost = []

    def count_referral(self, attempt: AttemptRecord, mark: Mark) -> None:
        item = attempt.item
        if isinstance(mark, FailedMark):
            self.unsettled.append(f"{item.id}: {mark.error}")
            return
        self.settled += 1
        if worth_of(item, mark) != worth_of(item, attempt.key_mark):
            self.overturned += 1


class Work:
    """The workers of one command. `changed` is called whenever the tally has moved."""

    def __init__(
        self, caller: Caller, tally: Tally, changed: Callable[[], None]
    ) -> None:
        self._caller = caller
        self._store = caller.store
        self._tally = tally
        self._changed = changed
        self.crash: Exception | None = None

    async def do(self, job: Job) -> None:
        """Goes once through the job's attempts."""
        queues: dict[Account, JudgeQueue] = {}

        def pass_to_judges(attempt: AttemptRecord) -> None:
            for judge, queue in queues.items():
                assert judge.marker is not None
                if is_for_judge(attempt, judge.marker.info.mode, job.refer):
                    self._tally.total += 1
                    queue.put_nowait(attempt)

        async with asyncio.TaskGroup() as judging:
            for judge in job.judges:
                assert judge.marker is not None
                queues[judge] = asyncio.Queue()
                marks = self._store.marks(job.run, judge.marker)
                for _ in self._workers(judge.model):
                    judging.create_task(self._judge(judge, queues[judge], marks))

            if job.candidate is None:
                for attempt in job.attempts:
                    pass_to_judges(attempt)
            else:
                await self._sit_all(job.candidate, job.attempts, pass_to_judges)
            for queue in queues.values():
                queue.put_nowait(None)

    async def errands(
        self, model: Model, errands: Mapping[str, Callable[[], Awaitable[None]]]
    ) -> None:
        """Does other work that makes calls. Failures are reported under its names."""
        waiting = iter(errands.items())

        async def worker() -> None:
            for name, errand in waiting:
                with self._guarded():
                    try:
                        await errand()
                        self._count_step(name, None)
                    except (CallError, UnusableReply) as error:
                        self._count_step(name, str(error))

        self._tally.total += len(errands)
        await asyncio.gather(*(worker() for _ in self._workers(model)))

    async def ask(
        self, account: Account, request: Request, read: Callable[[Reply], T]
    ) -> T:
        """Asks until `read` takes a finished reply without raising UnusableReply."""

        async def use(reply: Reply) -> T:
            if reply.ending == "refused":
                raise UnusableReply("the reply was refused")
            if reply.ending != "done" or len(reply.text) > limits.REPLY_CHARS:
                raise UnusableReply("the reply was cut off")
            return read(reply)

        fetch = partial(self._fetch, account)
        return await ask_until_usable(fetch, request, use, VERDICT_TRIES)

    async def mark(self, judge: Account, attempt: AttemptRecord) -> Mark:
        """The judge's mark of one attempt, or a FailedMark."""
        assert judge.marker is not None
        shown = as_shown_to(judge.model, attempt, judge.run.info)
        inquiry = await asyncio.to_thread(
            inquiry_about, shown, judge.run.info.exam, judge.marker.info.mode
        )
        return await ask_judge(partial(self._fetch, judge), inquiry, threaded=True)

    async def _fetch(self, account: Account, request: Request) -> Fetched:
        reply = await self._caller.ask(account, request)
        return Fetched(reply, is_new=account.model.digest(request) in self._caller.made)

    def _workers(self, model: Model) -> range:
        # Twice the calls allowed, so that the next calls' images are ready in time.
        return range(model.at_once or 2 * self._caller.concurrency)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Has a fault of our own stop the run once the calls in flight are stored."""
        try:
            yield
        except NotNow:
            pass
        except Exception as error:
            self.crash = self.crash or error
            self._caller.stop(error)

    def _count_step(self, name: str, error: str | None) -> None:
        self._tally.done += 1
        if error:
            self._tally.errors.append(f"{name}: {error}")
        self._changed()

    async def _sit_all(
        self,
        candidate: Account,
        attempts: list[AttemptRecord],
        answered: Callable[[AttemptRecord], None],
    ) -> None:
        waiting = iter(range(len(attempts)))

        async def worker() -> None:
            for index in waiting:
                with self._guarded():
                    attempt = await self._sit(candidate, attempts[index])
                    attempts[index] = attempt
                    answered(attempt)
                    self._count_step(attempt.item.id, attempt.answer.error)

        self._tally.total += len(attempts)
        async with asyncio.TaskGroup() as workers:
            for _ in self._workers(candidate.model):
                workers.create_task(worker())

    async def _sit(self, candidate: Account, attempt: AttemptRecord) -> AttemptRecord:
        """Gets one attempt's answer, and stores it if it is new."""
        if attempt.answer.error:
            self._caller.failures.expect(candidate.model, attempt.item.id)
        try:
            answered = await self._answered(candidate, attempt)
        except (CallError, UnusableReply) as error:
            answered = attempt.failed(error)
        except StorageError as error:
            self._caller.stop(error)
            raise NotNow from None
        if answered != attempt:
            self._caller.write(
                partial(self._store.save_answer, candidate.run, answered)
            )
        return answered

    async def _answered(
        self, candidate: Account, attempt: AttemptRecord
    ) -> AttemptRecord:
        info = candidate.run.info
        by_code = info.candidate.draws_by_code

        async def use(reply: Reply) -> AttemptRecord:
            if not attempt.item.wants_picture:
                # Comparing maths can take seconds, in which other calls would time out.
                return await asyncio.to_thread(with_text, attempt, reply)
            if reply.image and not self._store.pictures.has(reply.image):
                return self._with_lost_drawing(attempt, reply)
            return await asyncio.to_thread(
                with_drawing, attempt, reply, by_code, self._store.pictures
            )

        request = request_for(attempt, info)
        fetch = partial(self._fetch, candidate)
        return await ask_until_usable(fetch, request, use, tries=1)

    def _with_lost_drawing(self, attempt: AttemptRecord, reply: Reply) -> AttemptRecord:
        """The attempt, where its paid drawing is gone from the folder.

        Its marks still count, and a new drawing would void them, so none is bought.
        """
        if attempt.answer.image not in (None, reply.image):
            raise UnusableReply("A later reply gave the drawing.")
        self._tally.lost.append(attempt.item.id)
        if attempt.answer.image:
            return attempt
        return attempt.failed("Its drawing is gone from the results folder's images/.")

    async def _judge(
        self, judge: Account, queue: JudgeQueue, stored: dict[AttemptKey, Mark]
    ) -> None:
        """Marks what comes through the queue, and stores each mark that is new."""
        assert judge.marker is not None
        while (attempt := await queue.get()) is not None:
            if came_marked(attempt, stored):
                self._count_step(attempt.item.id, None)
                continue
            if isinstance(stored.get(attempt.key), FailedMark):
                self._caller.failures.expect(judge.model, attempt.item.id)
            with self._guarded():
                mark = await self.mark(judge, attempt)
                if mark != stored.pop(attempt.key, None):
                    save = partial(self._store.add_mark, judge.marker, attempt, mark)
                    with self._store.without_fsync():
                        self._caller.write(save)
                if attempt.is_doubtful:
                    self._tally.count_referral(attempt, mark)
                    self._count_step(attempt.item.id, None)
                else:
                    self._count_step(attempt.item.id, attempt.error(mark))
        # The judge's other workers have to hear of the end too.
        queue.put_nowait(None)
