"""Means of scores from 0 to 1, with 95% intervals that allow for clusters, for many cells at once.

The interval is Wilson's, on an effective sample size taken from a cluster-robust variance
(after Korn and Graubard, 1998). docs/scores.md gives the reasons.
"""

from dataclasses import dataclass

import numpy as np

# `score` and `run` import this module, and `scipy.stats` would slow their start.
from scipy.special import ndtri, stdtrit

from markscheme.stats.arrays import Floats, Ints

_UPPER_POINT = 0.975
"""A 95% interval leaves 2.5% in each tail."""

Z = float(ndtri(_UPPER_POINT))
"""The 97.5% point of the normal distribution."""


def t_quantile(freedom: int) -> float:
    """The 97.5% point of Student's t with these degrees of freedom."""
    return float(stdtrit(freedom, _UPPER_POINT))


@dataclass(frozen=True)
class Estimates:
    """One entry for each cell. An empty cell has n = 0, and NaN for the rest."""

    value: Floats
    low: Floats
    high: Floats
    n: Ints


class Cells:
    """Groups of items, which may overlap: item `items[i]` is a member of cell `cells[i]`."""

    def __init__(self, items: Ints, cells: Ints, clusters: Ints) -> None:
        self.items, self.cells = items, cells
        self.size = int(cells.max()) + 1
        span = int(clusters.max()) + 1
        pairs, self._pair = np.unique(
            cells * span + clusters[items], return_inverse=True
        )
        self._cell_of_pair = pairs // span

    def sums(self, by_member: Floats) -> Floats:
        return np.bincount(self.cells, by_member, self.size).astype(np.float64)

    def means(self, values: Floats, weights: Floats | None = None) -> Floats:
        share, scores = self._shares(values, weights)
        return np.where(self.sums(share) > 0, self.sums(share * scores), np.nan)

    def _shares(self, values: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
        """Each member's weight within its cell, and its score. A score of NaN leaves the item out."""
        scores = values[self.items]
        share = np.where(
            np.isnan(scores), 0.0, 1.0 if weights is None else weights[self.items]
        )
        return share / np.maximum(self.sums(share), 1e-300)[self.cells], np.nan_to_num(
            scores
        )

    def estimate(self, values: Floats, weights: Floats | None = None) -> Estimates:
        share, scores = self._shares(values, weights)
        n = self.sums((share > 0).astype(np.float64))
        mean = np.round(self.sums(share * scores), 14).clip(0, 1)
        residual = scores - mean[self.cells]
        spread = mean * (1 - mean)

        cluster_share = np.bincount(self._pair, share)
        clusters = np.bincount(self._cell_of_pair, cluster_share > 0, self.size)
        # Each cluster's residual is taken as if it had been left out of the mean, as in a jackknife.
        squares = (
            np.bincount(self._pair, share * residual) ** 2
            / np.maximum(1 - cluster_share, 1e-6) ** 2
        )
        t = stdtrit(np.maximum(clusters - 1, 1), _UPPER_POINT)
        clustered = np.bincount(self._cell_of_pair, squares, self.size) * (t / Z) ** 2
        # Never narrower than independent items would give, with one imagined item of the greatest spread.
        independent = (
            (n * self.sums(share * residual**2) + spread)
            / (n + 1)
            * self.sums(share**2)
        )

        with np.errstate(divide="ignore", invalid="ignore"):
            # Where the data show no spread, each cluster counts as one observation.
            effective = np.where(
                (spread > 0) & (clusters > 1),
                spread / np.maximum(clustered, independent),
                clusters,
            )
            k = Z**2 / effective
            centre = (mean + k / 2) / (1 + k)
            half = np.sqrt(k * spread + k**2 / 4) / (1 + k)
        mean = np.where(n > 0, mean, np.nan)
        low, high = (
            np.round(centre - half, 14).clip(0, mean),
            np.round(centre + half, 14).clip(mean, 1),
        )
        return Estimates(mean, low, high, n.astype(np.intp))
