"""A run as it is compared with others: its values item by item."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from markscheme.analysis.markings import Marking
from markscheme.analysis.measures import cluster_codes, fractions_earned, measures
from markscheme.schema.exam import Item
from markscheme.schema.findings import Entry
from markscheme.schema.results import Metric
from markscheme.stats.arrays import Floats
from markscheme.stats.differences import mean_difference


def _by_id(items: Sequence[Item], values: Floats) -> dict[str, float]:
    pairs = zip(items, values.tolist(), strict=True)
    return {item.id: value for item, value in pairs if not math.isnan(value)}


class ComparedRun:
    """An entry on a leaderboard, with the marks behind it."""

    def __init__(self, entry: Entry, marking: Marking) -> None:
        self.entry = entry
        self.marking = marking
        self.items = {item.id: item for item in marking.items}
        self.values: dict[str, dict[str, float]] = {}
        """By metric, the value of each item that has one."""
        for name, measure in measures(marking).items():
            self.values[name] = _by_id(marking.items, measure.mean)
        self.earned = _by_id(marking.items, fractions_earned(marking))
        """The fraction of its marks that each marked item earned."""


@dataclass(frozen=True)
class Differences:
    """One run's values less another's, on the items that both have marks for."""

    items: list[Item]
    values: Floats

    @classmethod
    def between(
        cls, first: ComparedRun, second: ComparedRun, metric: str
    ) -> "Differences":
        firsts = first.values.get(metric, {})
        seconds = second.values.get(metric, {})
        ids = [item_id for item_id in firsts if item_id in seconds]
        values = [firsts[item_id] - seconds[item_id] for item_id in ids]
        return cls([first.items[item_id] for item_id in ids], np.array(values))

    def in_subject(self, subject: str) -> "Differences":
        items = [item for item in self.items if item.subject == subject]
        is_in_subject = [item.subject == subject for item in self.items]
        return Differences(items, self.values[is_in_subject])

    def mean(self) -> Metric:
        """The mean difference, with its interval."""
        mean, low, high = mean_difference(self.values, cluster_codes(self.items))
        return Metric(mean, low, high, len(self.items))
