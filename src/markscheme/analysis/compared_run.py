"""A run as it is compared with others: its values item by item."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from markscheme.analysis.markings import Marking
from markscheme.analysis.measures import (
    cluster_codes,
    fractions_earned,
    measures,
    tags_of,
)
from markscheme.schema.exam import Item
from markscheme.schema.findings import Entry
from markscheme.schema.results import Metric
from markscheme.stats.arrays import Floats, Ints
from markscheme.stats.differences import mean_difference, sign_flip_p
from markscheme.stats.intervals import Repeats

ByMetric = dict[str, dict[str, float]]


def _by_id(items: Sequence[Item], values: Floats) -> dict[str, float]:
    pairs = zip(items, values.tolist(), strict=True)
    return {item.id: value for item, value in pairs if not math.isnan(value)}


def earned_by_item(marking: Marking) -> dict[str, float]:
    """The fraction of its marks that each marked item earned."""
    return _by_id(marking.items, fractions_earned(marking))


def _of_both(first: Repeats, second: Repeats) -> Repeats:
    """The attempts behind the differences of two runs' values, whose noise adds up."""
    count = np.minimum(first.count, second.count)
    noise = first.variance / first.count + second.variance / second.count
    return Repeats(count, noise * count)


class ComparedRun:
    """An entry on a leaderboard, with the marks behind it."""

    def __init__(self, entry: Entry, marking: Marking) -> None:
        self.entry = entry
        self.marking = marking
        self.items = {item.id: item for item in marking.items}
        self.ids = list(self.items)
        self.clusters = cluster_codes(marking.items)
        self.measures = measures(marking)
        """By metric, arrays in the order of `ids`."""
        self.values: ByMetric = {}
        """By metric, the value of each item that has one."""
        for name, measure in self.measures.items():
            self.values[name] = _by_id(marking.items, measure.mean)
        self.earned = earned_by_item(marking)
        self.in_doubt = {
            each.item.id for each in compress(marking.attempts, marking.doubts)
        }
        """The ids of the items with a doubtful mark."""

    @cached_property
    def _place_of(self) -> dict[str, int]:
        return {item_id: place for place, item_id in enumerate(self.ids)}

    def places(self, ids: list[str]) -> Ints:
        """Where each of these items stands in the arrays, or -1 if it is absent."""
        if ids == self.ids:
            return np.arange(len(ids))
        return np.array([self._place_of.get(each, -1) for each in ids], dtype=np.intp)


@dataclass(frozen=True)
class Differences:
    """One run's values less another's, on the items that both have marks for."""

    first: ComparedRun
    places: Ints
    """Where those items stand in the first run."""
    values: Floats
    least: Floats
    most: Floats
    """With `least`, the values if every doubtful mark went one run's way."""
    weights: Floats
    """How much each item weighs, such as its marks."""
    repeats: Repeats
    span: float = 1
    """The greatest that a difference can be."""

    @classmethod
    def between(
        cls, first: ComparedRun, second: ComparedRun, metric: str
    ) -> "Differences | None":
        """The differences, or None where no item has a mark in both runs."""
        ours = first.measures.get(metric)
        theirs = second.measures.get(metric)
        if ours is None or theirs is None:
            return None
        in_second = second.places(first.ids)
        values = ours.mean - theirs.mean[in_second]
        weights = np.ones(len(values)) if ours.weights is None else ours.weights
        common = np.flatnonzero((in_second >= 0) & ~np.isnan(values) & (weights > 0))
        if not len(common):
            return None
        values = values[common]
        weights = weights[common]
        span = 1 - min(ours.lowest, theirs.lowest)
        repeats = _of_both(
            ours.repeats.of(common), theirs.repeats.of(in_second[common])
        )
        least = most = values
        if first.entry.score.doubtful or second.entry.score.doubtful:
            least = (ours.if_all_wrong - theirs.if_all_right[in_second])[common]
            most = (ours.if_all_right - theirs.if_all_wrong[in_second])[common]
        return cls(first, common, values, least, most, weights, repeats, span)

    @cached_property
    def items(self) -> list[Item]:
        return [self.first.marking.items[place] for place in self.places]

    @property
    def clusters(self) -> Ints:
        return self.first.clusters[self.places]

    @property
    def has_doubts(self) -> bool:
        return bool((self.most > self.least).any())

    def _among(self, kept: Ints) -> "Differences":
        return Differences(
            self.first,
            self.places[kept],
            self.values[kept],
            self.least[kept],
            self.most[kept],
            self.weights[kept],
            self.repeats.of(kept),
            self.span,
        )

    def by(self, field: str) -> dict[str, Metric]:
        """The mean difference for each value of a field, such as the subject."""
        places: dict[str, list[int]] = {}
        for place, item in enumerate(self.items):
            if value := dict(tags_of(item)).get(field):
                places.setdefault(value, []).append(place)
        return {
            value: self._among(np.array(kept)).mean() for value, kept in places.items()
        }

    def average(self, values: Floats) -> float:
        """The weighted mean of `values`, `least` or `most`."""
        return float(np.average(values, weights=self.weights))

    def p_value(self, values: Floats) -> float:
        """The paired test's p-value, for `values`, `least` or `most`."""
        return sign_flip_p(values * self.weights, self.clusters)

    def mean(self) -> Metric:
        """The mean difference, with its interval and the range that doubts leave."""
        mean, low, high = mean_difference(
            self.values, self.clusters, self.weights, self.span, self.repeats
        )
        size = len(self.values)
        if not self.has_doubts:
            return Metric(mean, low, high, size)
        least = round(self.average(self.least), 14)
        most = round(self.average(self.most), 14)
        return Metric(mean, low, high, size, least, most)
