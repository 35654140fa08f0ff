"""How much of an exam a score rests on, and the order that this gives to runs."""

import math
from collections.abc import Sequence

from markscheme.marking.methods.base import MARKS
from markscheme.schema.findings import Entry
from markscheme.schema.results import RunScore

_SLIVER = 0.2
"""A run with under this share of the fullest run's items says little beside it."""
_NEARLY_ALL = 0.9
"""Shots and defects keep a few items from a run, which must not cost it its place."""


def marked_items(score: RunScore) -> int:
    """How many items the run has marks for."""
    return score.metrics[MARKS.name].n


def fullest(entries: Sequence[Entry]) -> int:
    """The most items that any of these runs has marks for."""
    return max(marked_items(entry.score) for entry in entries)


def is_sliver(score: RunScore, most: int) -> bool:
    """Whether a run has too few items to be ranked beside one that has the `most`."""
    return marked_items(score) < _SLIVER * most


def in_rank_order(entries: Sequence[Entry], metrics: Sequence[str]) -> list[Entry]:
    """Complete runs on nearly all the items first, and like ones by score.

    A short trial does not lead a full run that lacks only a few marks.
    """
    most = fullest(entries)

    def rank(entry: Entry) -> list[float]:
        score = entry.score
        has_fewer = marked_items(score) < _NEARLY_ALL * most
        attempts = sum(score.counts.values())
        is_far_from_done = score.counts["marked"] < _NEARLY_ALL * attempts
        ranks: list[float] = [
            is_sliver(score, most),
            is_far_from_done,
            has_fewer,
            not score.complete,
        ]
        for name in metrics:
            metric = score.metrics.get(name)
            value = metric.value if metric else None
            ranks.append(math.inf if value is None else -value)
        return ranks

    return sorted(entries, key=rank)
