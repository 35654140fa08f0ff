"""Work that is done on other threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_threads(work: Callable[[T], R], things: Sequence[T]) -> list[R]:
    """Does the work for each thing, on all cores, and stops at the first error."""
    threads = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        return list(threads.map(work, things))
    finally:
        threads.shutdown(cancel_futures=True)
