"""A judge that a program keeps at hand, with no results folder of the user's."""

import asyncio
import multiprocessing
import os
import shutil
import threading
import weakref
from collections import Counter
from collections.abc import AsyncIterator, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, contextmanager, suppress
from multiprocessing.util import Finalize
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

from markscheme.calls.budget import Budget
from markscheme.calls.caller import Account, Caller
from markscheme.runner.figures import keep_figures
from markscheme.runner.naming import marker_for
from markscheme.runner.options import CallOptions, Judge
from markscheme.runner.work import Tally, Work
from markscheme.schema.attempts import AttemptRecord, ModelConfig, RunInfo
from markscheme.schema.calls import NotNow
from markscheme.schema.exam import Exam
from markscheme.schema.marks import FailedMark, Mark
from markscheme.schema.results import Spend
from markscheme.store.folder import Store

_CLOSING_SECONDS = 5

T = TypeVar("T")


class StandingJudge:
    """Marks attempts that come from any thread, as a run's judge does.

    Its calls are made on a thread of its own, and their replies are kept in a
    temporary folder, so that the same answer is paid for once.
    """

    def __init__(
        self, exam: Exam, judge: Judge, options: CallOptions, sees_figures: bool
    ) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._calls = _Calls(exam, judge, options, sees_figures)
        self.close = weakref.finalize(self, _end, self._calls, self._loop, os.getpid())
        # A worker process ends without the usual handlers.
        if multiprocessing.parent_process():
            Finalize(None, self.close, exitpriority=0)

    def mark(self, attempt: AttemptRecord, picture: bytes | None) -> Future[Mark]:
        """The judge's mark or a FailedMark, to come. `picture` is the answer's."""
        return self._submit(self._calls.mark(attempt, picture))

    def spent(self) -> Spend:
        return self._submit(self._calls.spent()).result()

    def _submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)


def _end(calls: "_Calls", loop: asyncio.AbstractEventLoop, process: int) -> None:
    # A forked process has a copy, and must leave the folder to its parent.
    if process != os.getpid():
        return
    closing = asyncio.run_coroutine_threadsafe(calls.close(), loop)
    closing.add_done_callback(lambda _: loop.call_soon_threadsafe(loop.stop))
    with suppress(TimeoutError):
        closing.result(_CLOSING_SECONDS)


class _Calls:
    """What the judge's own thread works with."""

    def __init__(
        self, exam: Exam, judge: Judge, options: CallOptions, sees_figures: bool
    ) -> None:
        self._exam = exam
        self._options = options
        self._store = Store(Path(mkdtemp(prefix="markscheme-")), create=True)
        candidate = ModelConfig(spec="answers/in memory")
        info = RunInfo(exam=exam.info, candidate=candidate, images=sees_figures)
        run = self._store.save_run("in memory", info)
        marker = marker_for(self._store, run, judge.described_for(exam.info))
        self._account = Account(judge.model, run, marker)
        self._caller = self._new_caller()
        self._is_closed = False
        self._marking: set[asyncio.Task[Any]] = set()
        self._under_way = 0
        self._turn = asyncio.Condition()
        # Twice the calls allowed, so that the next calls' images are ready in time.
        self._room = asyncio.Semaphore(judge.model.at_once or 2 * options.concurrency)
        self._showing: Counter[str] = Counter()
        self._figures = {each.image for item in exam.items for each in item.all_figures}

    def _new_caller(self) -> Caller:
        options, account = self._options, self._account
        spent = self._store.replies.charged(account.run.id, account.marker_id)
        budget = Budget(options.max_cost, spent)
        return Caller(self._store, options.concurrency, options.timeout, budget)

    @asynccontextmanager
    async def _working_caller(self) -> AsyncIterator[Caller]:
        """The caller, made anew if it has stopped, since a server may come back."""
        async with self._turn:
            await self._turn.wait_for(
                lambda: not (self._caller.stopped and self._under_way)
            )
            if self._caller.stopped and not self._is_closed:
                await self._caller.close()
                self._caller = self._new_caller()
            if not self._under_way:
                # As in a new command, a judgement that failed gets fresh tries.
                self._caller.made.clear()
            self._under_way += 1
        try:
            yield self._caller
        finally:
            async with self._turn:
                self._under_way -= 1
                self._turn.notify_all()

    @contextmanager
    def _holding(self, name: str | None, picture: bytes | None) -> Iterator[None]:
        """Keeps an answer's picture only while it is judged, as training makes many."""
        pictures = self._store.pictures
        if name is None or picture is None:
            yield
            return
        pictures.add(picture, name)
        self._showing[name] += 1
        try:
            yield
        finally:
            self._showing[name] -= 1
            if not self._showing[name] and name not in self._figures:
                del self._showing[name]
                pictures.path(name).unlink(missing_ok=True)

    async def mark(self, attempt: AttemptRecord, picture: bytes | None) -> Mark:
        # A reply that is on its way is paid for, so it is stored even if nobody waits.
        marking = asyncio.create_task(self._mark(attempt, picture))
        for task in filter(None, (marking, asyncio.current_task())):
            self._marking.add(task)
            task.add_done_callback(self._marking.discard)
        return await asyncio.shield(marking)

    async def _mark(self, attempt: AttemptRecord, picture: bytes | None) -> Mark:
        async with self._working_caller() as caller, self._room:
            items = [attempt.item]
            await asyncio.to_thread(
                keep_figures, self._store.pictures, self._exam, items
            )
            work = Work(caller, Tally(), changed=lambda: None)
            try:
                with self._holding(attempt.answer.image, picture):
                    return await work.mark(self._account, attempt)
            except NotNow:
                return FailedMark(error=caller.stopped or "The call was not made.")

    async def spent(self) -> Spend:
        return self._store.replies.spend(self._account.run.id, self._account.marker_id)

    async def close(self) -> None:
        """Starts no more calls, and ends once those in flight have."""
        self._is_closed = True
        self._caller.stop("The exam was closed.")
        try:
            if self._marking:
                await asyncio.wait(self._marking)
            await self._caller.close()
        finally:
            self._store.close()
            shutil.rmtree(self._store.folder, ignore_errors=True)
