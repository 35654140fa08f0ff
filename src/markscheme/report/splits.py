"""The items on which one wrong answer drew the most students."""

from collections.abc import Sequence
from dataclasses import dataclass

from markscheme.schema.findings import Entry, ItemResult, TypeShare

_MOST_ITEMS = 6
"""Two rows of three charts."""
_RARE = 0.01
"""An answer type with a smaller share of students is left out, unless a run gave it."""


@dataclass(frozen=True)
class Split:
    """How the students and the runs divided among one item's answer types."""

    item_id: str
    types: list[TypeShare]
    givers: dict[int, list[int]]
    """By the id of each type, the runs that gave it, numbered from 1."""


def _lure(item: ItemResult) -> float:
    """The greatest share of students who gave one named wrong answer."""
    if item.shares_unreliable:
        return 0
    shares = []
    for kind in item.types:
        if not (kind.correct or kind.catch_all or kind.blank):
            shares.append(kind.students or 0)
    return max(shares, default=0)


def _split(item: ItemResult, runs: Sequence[dict[str, ItemResult]]) -> Split:
    givers: dict[int, list[int]] = {}
    for number, results in enumerate(runs, 1):
        if item.id not in results:
            continue
        for kind in results[item.id].types:
            givers.setdefault(kind.id, [])
            if kind.attempts:
                givers[kind.id].append(number)
    types = []
    for kind in item.types:
        if (kind.students or 0) >= _RARE or givers[kind.id]:
            types.append(kind)
    return Split(item.id, types, givers)


def widest_splits(compared: Sequence[Entry]) -> list[Split]:
    """The widest splits among the first run's items, the widest first."""
    runs = []
    for entry in compared:
        if entry.against_students:
            runs.append({item.id: item for item in entry.against_students.items})
    luring = [item for item in runs[0].values() if _lure(item)]
    luring.sort(key=_lure, reverse=True)
    return [_split(item, runs) for item in luring[:_MOST_ITEMS]]
