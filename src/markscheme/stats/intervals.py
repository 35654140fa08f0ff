"""Means of scores from 0 to 1, with 95% intervals that allow for clusters.

Many cells of a table are estimated at once. The interval is Wilson's, on an effective
sample size taken from a cluster-robust variance (after Korn and Graubard, 1998).
docs/scores.md gives the reasons.
"""

from dataclasses import dataclass

import numpy as np

# `score` and `run` import this module, and `scipy.stats` would slow their start.
from scipy.special import ndtri, stdtrit

from markscheme.stats.arrays import Floats, Ints

_UPPER_POINT = 0.975
"""A 95% interval leaves 2.5% in each tail."""
_DECIMALS = 14
"""Results are rounded to this, so that a mean or a bound of 0 or 1 is exact."""

Z = float(ndtri(_UPPER_POINT))
"""The 97.5% point of the normal distribution."""


def t_quantile(freedom: int) -> float:
    """The 97.5% point of Student's t with these degrees of freedom."""
    return float(stdtrit(freedom, _UPPER_POINT))


@dataclass(frozen=True)
class Estimates:
    """The mean, interval and number of items of each cell.

    An empty cell has n = 0, and NaN for the rest.
    """

    value: Floats
    low: Floats
    high: Floats
    n: Ints


@dataclass(frozen=True)
class Repeats:
    """The attempts behind each item's score."""

    count: Floats
    variance: Floats
    """The mean squared distance of an item's attempts from its score."""

    def of(self, items: Ints) -> "Repeats":
        return Repeats(self.count[items], self.variance[items])

    def divided(self, divisor: float) -> "Repeats":
        """The same attempts, once their scores are divided by this."""
        return Repeats(self.count, self.variance / divisor**2)


class Cells:
    """Groups of items, which may overlap.

    Item `items[i]` is a member of cell `cells[i]`. `clusters` gives each item's
    cluster. A score of NaN leaves its item out of every cell.
    """

    def __init__(self, items: Ints, cells: Ints, clusters: Ints) -> None:
        self.items = items
        self.cells = cells
        self.size = int(cells.max()) + 1
        # A pair is the part of one cluster that lies in one cell.
        cluster_count = int(clusters.max()) + 1
        pair_codes = cells * cluster_count + clusters[items]
        pairs, self._pair_of_member = np.unique(pair_codes, return_inverse=True)
        self._cell_of_pair = pairs // cluster_count

    def sums(self, by_member: Floats) -> Floats:
        """Each cell's total, given one number for each member."""
        return np.bincount(self.cells, by_member, self.size).astype(np.float64)

    def means(self, values: Floats, weights: Floats | None = None) -> Floats:
        """Each cell's mean, given one score for each item. An empty cell's is NaN."""
        share, scores = self._shares(values, weights)
        return np.where(self.sums(share) > 0, self.sums(share * scores), np.nan)

    def _shares(self, values: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
        """Each member's share of its cell's weight, and its score."""
        scores = values[self.items]
        given = 1.0 if weights is None else weights[self.items]
        weight = np.where(np.isnan(scores), 0.0, given)
        # The floor keeps an empty cell from dividing by zero.
        cell_weight = np.maximum(self.sums(weight), 1e-300)
        return weight / cell_weight[self.cells], np.nan_to_num(scores)

    def _clustered_variance(
        self, share: Floats, residual: Floats
    ) -> tuple[Floats, Floats]:
        """The variance of each cell's mean over its clusters, and how many it has.

        The variance is widened from the normal distribution to Student's t.
        """
        pair_share = np.bincount(self._pair_of_member, share)
        pair_residual = np.bincount(self._pair_of_member, share * residual)
        clusters = np.bincount(self._cell_of_pair, pair_share > 0, self.size)
        # Each cluster's residual is taken as if it had been left out of the mean, as
        # in a jackknife.
        squares = pair_residual**2 / np.maximum(1 - pair_share, 1e-6) ** 2
        student = stdtrit(np.maximum(clusters - 1, 1), _UPPER_POINT)
        widening = (student / Z) ** 2
        variance = np.bincount(self._cell_of_pair, squares, self.size) * widening
        return variance, clusters.astype(np.float64)

    def _variance_of_attempts(
        self, share: Floats, residual: Floats, repeats: Repeats
    ) -> Floats:
        """The variance of each cell's mean, if all its attempts were independent."""
        members = repeats.of(self.items)
        of_one = self.sums(share * (residual**2 + members.variance))
        return of_one * self.sums(share**2 / np.maximum(members.count, 1))

    def estimate(
        self,
        values: Floats,
        weights: Floats | None = None,
        lowest: float = 0,
        repeats: Repeats | None = None,
    ) -> Estimates:
        """Each cell's mean with its interval, given one score for each item.

        Scores run from `lowest` to 1.
        """
        if lowest:
            span = 1 - lowest
            repeats = repeats.divided(span) if repeats else None
            found = self.estimate((values - lowest) / span, weights, repeats=repeats)
            value, low, high = (
                np.round(each * span + lowest, _DECIMALS - 2) + 0.0
                for each in (found.value, found.low, found.high)
            )
            return Estimates(value, low, high, found.n)
        share, scores = self._shares(values, weights)
        counts = self.sums((share > 0).astype(np.float64))
        mean = np.round(self.sums(share * scores), _DECIMALS).clip(0, 1)
        residual = scores - mean[self.cells]
        spread = mean * (1 - mean)

        clustered, clusters = self._clustered_variance(share, residual)
        # The interval is never narrower than independent items would give, with one
        # imagined item of the greatest spread.
        squares = counts * self.sums(share * residual**2) + spread
        independent = squares / (counts + 1) * self.sums(share**2)
        variance = np.maximum(clustered, independent)
        if repeats:
            # Items whose means agree by luck hide how their attempts vary.
            of_attempts = self._variance_of_attempts(share, residual, repeats)
            variance = np.maximum(variance, of_attempts)

        with np.errstate(divide="ignore", invalid="ignore"):
            # Where the data show no spread, each cluster counts as one observation.
            shows_spread = (spread > 0) & (clusters > 1)
            effective_size = np.where(shows_spread, spread / variance, clusters)
            low, high = _wilson(mean, effective_size)
        mean = np.where(counts > 0, mean, np.nan)
        low = np.round(low, _DECIMALS).clip(0, mean)
        high = np.round(high, _DECIMALS).clip(mean, 1)
        return Estimates(mean, low, high, counts.astype(np.intp))


def _wilson(mean: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Wilson's interval. SciPy's takes only whole counts, and these sizes are not."""
    pull = Z**2 / size
    centre = (mean + pull / 2) / (1 + pull)
    spread = mean * (1 - mean)
    half_width = np.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    return centre - half_width, centre + half_width
