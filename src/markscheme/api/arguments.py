"""Arguments as callers give them, and their defaults."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

AnyPath = str | os.PathLike[str]
Names = str | Sequence[str]
Models = str | Callable[..., Any] | Sequence[str | Callable[..., Any]]

RESULTS = "results"
CONCURRENCY = 8
SAMPLE = 100
PORT = 8765
AUDIT_ITEMS, AUDIT_REPEATS = 20, 2


def names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def models(given: Models) -> tuple[str | Callable[..., Any], ...]:
    if isinstance(given, str) or not isinstance(given, Iterable) or callable(given):
        return (given,)
    return tuple(given)


def path_of(given: AnyPath) -> Path:
    return Path(given).expanduser()


def optional(given: AnyPath | None) -> Path | None:
    return None if given is None else path_of(given)


def paths(given: AnyPath | Sequence[AnyPath] | None) -> list[Path]:
    if isinstance(given, str | os.PathLike):
        return [path_of(given)]
    return [path_of(each) for each in given or ()]


def exam_name(exam: AnyPath) -> str | Path:
    return exam if isinstance(exam, str) else Path(exam)


def filters(only: Mapping[str, Names] | None) -> dict[str, list[str]]:
    return {field: names(values) for field, values in (only or {}).items()}


def mapped(columns: Mapping[str, Names] | None) -> dict[str, str]:
    return {role: ",".join(names(given)) for role, given in (columns or {}).items()}
