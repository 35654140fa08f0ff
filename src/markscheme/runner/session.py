"""Running jobs to their end from ordinary code, with progress and an orderly Ctrl-C."""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future
from contextlib import redirect_stdout, suppress
from typing import Any

from markscheme.calls.caller import Caller
from markscheme.errors import HungUp, InputError, MarkschemeError, count, log, some
from markscheme.runner.progress import ProgressMeter
from markscheme.runner.work import Tally, Work

RESUME = "Give the same command again to resume."
_ERRORS_SHOWN = 5

Tasks = Callable[[Work], Sequence[Coroutine[Any, Any, None]]]
"""Makes the tasks of one pass. A batch run makes several passes."""


def carry_out(tasks: Tasks, caller: Caller, show_progress: bool) -> None:
    """Does the tasks, and reports what failed.

    The event loop has a thread of its own, so this also works where one is running.
    """
    tally = Tally()
    loop = asyncio.new_event_loop()
    ended: Future[None] = Future()

    def run_loop(task: asyncio.Task[None]) -> None:
        try:
            ended.set_result(loop.run_until_complete(task))
        except BaseException as error:
            ended.set_exception(_first_error(error))

    # What a user's function prints must not get among the results.
    with (
        redirect_stdout(sys.stderr),
        ProgressMeter(tally, caller, show_progress) as meter,
    ):
        work = Work(caller, tally, meter.update)
        task = loop.create_task(_every_pass(tasks, work, tally, caller))
        thread = threading.Thread(target=run_loop, args=(task,), daemon=True)
        thread.start()
        interrupted = _wait_for_end(ended, task, caller)
    thread.join()
    loop.close()
    if interrupted and not isinstance(ended.exception(), MarkschemeError):
        log.warning(f"Interrupted, with every reply so far stored. {RESUME}")
        raise KeyboardInterrupt
    ended.result()
    _report(tally, caller)


async def _every_pass(tasks: Tasks, work: Work, tally: Tally, caller: Caller) -> None:
    try:
        another_pass = True
        while another_pass:
            tally.reset()
            async with asyncio.TaskGroup() as group:
                for task in tasks(work):
                    group.create_task(task)
            if work.crash:
                raise work.crash
            another_pass = await caller.another_pass()
    finally:
        await caller.close()


def _wait_for_end(
    ended: Future[None], task: asyncio.Task[None], caller: Caller
) -> bool:
    """Waits for the task, and returns whether Ctrl-C was pressed meanwhile."""
    loop = task.get_loop()
    heard: list[KeyboardInterrupt] = []
    is_stopping = False
    has_abandoned = False
    while not ended.done():
        # All the work is inside the try, since a second signal can come at any moment.
        try:
            if heard and not is_stopping:
                loop.call_soon_threadsafe(caller.stop, "Interrupted.")
                is_stopping = True
                log.warning(
                    "Stopping: the calls in flight are being saved. "
                    "Press Ctrl-C again to abandon them."
                )
            # A logout sends SIGHUP and SIGTERM, in either order, and means one thing.
            demands = [each for each in heard if not isinstance(each, HungUp)]
            if len(demands) > 1 and not has_abandoned:
                loop.call_soon_threadsafe(task.cancel)
                has_abandoned = True
                log.warning("The calls in flight are abandoned, and may be billed.")
            with suppress(TimeoutError):
                ended.exception(timeout=0.2)
        except KeyboardInterrupt as interrupt:
            heard.append(interrupt)
    return bool(heard)


def _first_error(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def _report(tally: Tally, caller: Caller) -> None:
    if caller.stopped and caller.blames_input and not caller.made:
        raise InputError(caller.stopped)
    caller.reuse.report()
    if tally.lost:
        log.warning(
            f"{caller.store.folder / 'images'} lacks "
            f"{count(len(tally.lost), 'drawing')} that had been paid for: "
            f"{some(tally.lost)}. Marks that were given still count. Restore the "
            "folder from a copy, or draw anew with --fresh and another --name."
        )
    if tally.settled:
        log.info(
            f"{count(tally.settled, 'referral')} settled a doubtful mark, "
            f"and {tally.overturned:,} changed it."
        )
    if tally.unsettled:
        what = count(len(tally.unsettled), "referral")
        _warn(f"{what} failed, so the key's doubtful mark counts.", tally.unsettled)
    if tally.errors:
        _warn(f"{count(len(tally.errors), 'attempt')} failed.", tally.errors)
    if caller.stopped:
        log.warning(f"Stopped early. {caller.stopped} {RESUME}")


def _warn(what_failed: str, errors: Sequence[str]) -> None:
    lines = [f"{what_failed} The same command tries them again."]
    lines += errors[:_ERRORS_SHOWN]
    if len(errors) > _ERRORS_SHOWN:
        lines.append(f"and {len(errors) - _ERRORS_SHOWN} more.")
    log.warning("\n  ".join(lines))
