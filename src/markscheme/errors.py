"""The errors that users see, and the one channel for warnings."""

import difflib
import logging
from collections.abc import Iterable, Sequence

log = logging.getLogger("markscheme")


class MarkschemeError(Exception):
    """Something went wrong that the message explains in full."""


class InputError(MarkschemeError):
    """A file, option or credential is wrong. Nothing was spent."""


class StorageError(MarkschemeError):
    """The results folder cannot be written. What it held is intact."""


def missing_extra(what: str, extra: str) -> InputError:
    return InputError(
        f"{what} needs the '{extra}' extra. In markscheme's source folder, run: pip install '.[{extra}]'"
    )


def some(names: Sequence[str], most: int = 5) -> str:
    """A list short enough for one line."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing."""
    by_fold = {name.casefold(): name for name in known}
    near = difflib.get_close_matches(word.casefold()[:200], by_fold, n=1, cutoff=0.7)
    return f" Did you mean '{by_fold[near[0]]}'?" if near else ""


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    plural = (
        f"{noun[:-1]}ies"
        if noun.endswith("ly")
        else f"{noun}es"
        if noun.endswith("ch")
        else f"{noun}s"
    )
    return f"{number:,} {plural}"
