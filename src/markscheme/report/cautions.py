"""A board's warnings, each said once however many runs it is about."""

import re
from collections.abc import Sequence

from markscheme.errors import some
from markscheme.schema.findings import Board, Entry

# The count in "8 doubtful marks, ..." or "Only 12 of the ..."
_COUNT = re.compile(r"\d[\d,]*(?= )")
# What a count changes in the words after it, as in "1 reply" and "2 replies"
_ENDINGS = re.compile(r"(?:ies|y|s)\b")
_MOST_RUNS_NAMED = 8


def _kind(warning: str) -> str:
    """What warnings have in common if they differ only in their first count."""
    return _ENDINGS.sub("", _COUNT.sub("#", warning, count=1))


def _said_once(by_warning: dict[str, list[str]], runs: int) -> str:
    (warning, labels), *others = by_warning.items()
    whose = "Every run" if len(labels) == runs > 1 else some(labels, _MOST_RUNS_NAMED)
    alike = []
    for other, its_labels in others:
        number = _COUNT.search(other)
        alike += [f"{label} ({number[0]})" if number else label for label in its_labels]
    likewise = f" Likewise {some(alike, _MOST_RUNS_NAMED)}." if alike else ""
    return f"{whose}: {warning}{likewise}"


def _run_warnings(entries: Sequence[Entry]) -> list[str]:
    """Each warning, after the runs that it is about."""
    kinds: dict[str, dict[str, list[str]]] = {}
    for entry in entries:
        for warning in entry.score.warnings:
            by_warning = kinds.setdefault(_kind(warning), {})
            by_warning.setdefault(warning, []).append(entry.label)
    return [_said_once(by_warning, len(entries)) for by_warning in kinds.values()]


def cautions(board: Board) -> list[str]:
    """The warnings on the runs together, and then those on each."""
    return [*board.warnings, *_run_warnings(board.entries)]
