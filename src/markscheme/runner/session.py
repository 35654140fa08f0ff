"""Running jobs to their end from ordinary code, with progress and an orderly Ctrl-C."""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future
from contextlib import redirect_stdout
from typing import Any

from markscheme.calls.caller import Caller
from markscheme.errors import InputError, MarkschemeError, count, log
from markscheme.runner.progress import ProgressMeter
from markscheme.runner.work import Tally, Work

RESUME = "Give the same command again to resume."


def _first(error: BaseException) -> BaseException:
    return (
        _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
    )


def carry_out(
    tasks: Callable[[Work], Sequence[Coroutine[Any, Any, None]]],
    caller: Caller,
    show_progress: bool,
) -> None:
    """The event loop has a thread of its own, so this also works where one is already running."""
    tally = Tally()
    loop = asyncio.new_event_loop()
    ended: Future[None] = Future()

    async def everything(meter: ProgressMeter) -> None:
        work = Work(caller, tally, meter.update)
        try:
            again = True
            while again:
                tally.done, tally.total, tally.errors = 0, 0, []
                async with asyncio.TaskGroup() as group:
                    for each in tasks(work):
                        group.create_task(each)
                if work.crash:
                    raise work.crash
                again = await caller.another_pass()
        finally:
            await caller.close()

    def in_thread(task: asyncio.Task[None]) -> None:
        try:
            ended.set_result(loop.run_until_complete(task))
        except BaseException as error:
            ended.set_exception(_first(error))

    interrupts = 0
    # What a user's function prints must not get among the results.
    with (
        redirect_stdout(sys.stderr),
        ProgressMeter(tally, caller, show_progress) as meter,
    ):
        task = loop.create_task(everything(meter))
        thread = threading.Thread(target=in_thread, args=(task,), daemon=True)
        thread.start()
        while not ended.done():
            try:
                ended.exception(timeout=0.2)
            except TimeoutError:
                pass
            except KeyboardInterrupt:
                interrupts += 1
                if interrupts == 1:
                    log.warning(
                        "Stopping: the calls in flight are being saved. Press Ctrl-C again to abandon them."
                    )
                    loop.call_soon_threadsafe(caller.stop, "Interrupted.")
                else:
                    loop.call_soon_threadsafe(task.cancel)
    thread.join()
    loop.close()
    if interrupts and not isinstance(ended.exception(), MarkschemeError):
        log.warning(f"Interrupted, with every reply so far stored. {RESUME}")
        raise KeyboardInterrupt
    ended.result()
    _explain(tally, caller)


def _explain(tally: Tally, caller: Caller) -> None:
    if caller.stopped and caller.blames_input and not caller.made:
        raise InputError(caller.stopped)
    if tally.errors:
        lines = "".join(f"\n  {error}" for error in tally.errors[:5])
        rest = f"\n  and {len(tally.errors) - 5} more." if len(tally.errors) > 5 else ""
        log.warning(
            f"{count(len(tally.errors), 'attempt')} failed. The same command tries them again.{lines}{rest}"
        )
    if caller.stopped:
        log.warning(f"Stopped early. {caller.stopped} {RESUME}")
