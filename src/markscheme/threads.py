"""Work that is done on other threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from threading import Event
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 8
_MOST_TASKS = 1000
"""A task takes 2 kB while it waits, so many things share one."""


def thread_count() -> int:
    """A thread for each core that this process may use, which may not be all."""
    if hasattr(os, "sched_getaffinity"):
        return min(_MOST_THREADS, len(os.sched_getaffinity(0)))
    return min(_MOST_THREADS, os.cpu_count() or 1)


def in_threads(work: Callable[[T], R], things: Sequence[T]) -> list[R]:
    """Does the work for each thing, on all cores, and stops at the first error."""
    share = len(things) // _MOST_TASKS + 1
    stopped = Event()

    def task(start: int) -> list[R]:
        own = things[start : start + share]
        return [work(thing) for thing in own if not stopped.is_set()]

    threads = ThreadPoolExecutor(thread_count())
    try:
        starts = range(0, len(things), share)
        return list(chain.from_iterable(threads.map(task, starts)))
    finally:
        stopped.set()
        threads.shutdown(cancel_futures=True)
