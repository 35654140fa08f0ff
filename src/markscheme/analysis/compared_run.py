"""A run as it is compared with others: its values item by item."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from markscheme.analysis.markings import Marking
from markscheme.analysis.measures import cluster_codes, fractions_earned, measures
from markscheme.schema.exam import Item
from markscheme.schema.findings import Entry
from markscheme.schema.results import Metric
from markscheme.stats.arrays import Floats
from markscheme.stats.differences import mean_difference

ByMetric = dict[str, dict[str, float]]


def _by_id(items: Sequence[Item], values: Floats) -> dict[str, float]:
    pairs = zip(items, values.tolist(), strict=True)
    return {item.id: value for item, value in pairs if not math.isnan(value)}


class ComparedRun:
    """An entry on a leaderboard, with the marks behind it."""

    def __init__(self, entry: Entry, marking: Marking) -> None:
        self.entry = entry
        self.marking = marking
        self.items = {item.id: item for item in marking.items}
        self.values: ByMetric = {}
        """By metric, the value of each item that has one."""
        self.if_all_wrong: ByMetric = {}
        self.if_all_right: ByMetric = {}
        """With `if_all_wrong`, the same if every doubtful mark were settled so."""
        for name, measure in measures(marking).items():
            self.values[name] = _by_id(marking.items, measure.mean)
            self.if_all_wrong[name] = _by_id(marking.items, measure.if_all_wrong)
            self.if_all_right[name] = _by_id(marking.items, measure.if_all_right)
        self.earned = _by_id(marking.items, fractions_earned(marking))
        """The fraction of its marks that each marked item earned."""
        self.in_doubt = {
            each.item.id for each in compress(marking.attempts, marking.doubts)
        }
        """The ids of the items with a doubtful mark."""


@dataclass(frozen=True)
class Differences:
    """One run's values less another's, on the items that both have marks for."""

    items: list[Item]
    values: Floats
    least: Floats
    most: Floats
    """With `least`, the values if every doubtful mark went one run's way."""

    @classmethod
    def between(
        cls, first: ComparedRun, second: ComparedRun, metric: str
    ) -> "Differences":
        seconds = second.values.get(metric, {})
        ids = [each for each in first.values.get(metric, {}) if each in seconds]

        def less(ours: ByMetric, theirs: ByMetric) -> Floats:
            return np.array([ours[metric][each] - theirs[metric][each] for each in ids])

        items = [first.items[item_id] for item_id in ids]
        values = less(first.values, second.values)
        if not (first.entry.score.doubtful or second.entry.score.doubtful):
            return cls(items, values, values, values)
        least = less(first.if_all_wrong, second.if_all_right)
        most = less(first.if_all_right, second.if_all_wrong)
        return cls(items, values, least, most)

    @property
    def has_doubts(self) -> bool:
        return bool((self.most > self.least).any())

    def in_subject(self, subject: str) -> "Differences":
        items = [item for item in self.items if item.subject == subject]
        kept = [item.subject == subject for item in self.items]
        return Differences(items, self.values[kept], self.least[kept], self.most[kept])

    def mean(self) -> Metric:
        """The mean difference, with its interval and the range that doubts leave."""
        mean, low, high = mean_difference(self.values, cluster_codes(self.items))
        size = len(self.items)
        if not self.has_doubts:
            return Metric(mean, low, high, size)
        least = round(float(self.least.mean()), 14)
        most = round(float(self.most.mean()), 14)
        return Metric(mean, low, high, size, least, most)
