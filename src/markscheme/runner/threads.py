"""Work that is done on other threads."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_threads(work: Callable[[T], R], things: Sequence[T]) -> list[R]:
    """Does the work for each thing, on all cores, and stops at the first error."""
    threads = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        return list(threads.map(work, things))
    finally:
        threads.shutdown(cancel_futures=True)


def run_to_end(coroutine: Coroutine[Any, Any, R]) -> R:
    """Runs a coroutine, also where an event loop is running, as in a notebook."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()
