"""Paired differences, rank correlations and distances, for comparing runs."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from markscheme.stats.arrays import Floats, Ints
from markscheme.stats.correlations import spearman, spearman_of_samples
from markscheme.stats.intervals import Cells, Repeats, Z

LEVEL = 0.05
"""A p-value under this is a finding."""
_MOST_TO_ENUMERATE = 14
"""With more clusters than this, the paired test uses the normal approximation."""
_NEGLIGIBLE = 1e-12
"""A difference this small is only rounding."""
_TIE_DECIMALS = 10
"""Totals that agree to this many decimals are equal."""

# The bootstrap draws `_RESAMPLES` samples of an exam of up to `_SMALL_EXAM` items, and
# fewer of a larger one, which bounds the work. `_EXTRA_RESAMPLES` are always added.
_RESAMPLES = 2000
_SMALL_EXAM = 44
_EXTRA_RESAMPLES = 100
_NEARLY_PERFECT = 0.99
"""Correlations are clipped to this, since 1 is infinite on Fisher's scale."""


def mean_difference(
    differences: Floats,
    clusters: Ints,
    weights: Floats | None = None,
    span: float = 1,
    repeats: Repeats | None = None,
) -> tuple[float, float, float]:
    """The mean of differences from -`span` to `span`, and its 95% interval."""
    items = np.arange(len(differences))
    one_cell = Cells(items, np.zeros_like(items), clusters)
    # `Cells` takes scores from 0 to 1.
    repeats = repeats.divided(2 * span) if repeats else None
    scores = (differences / span + 1) / 2
    estimates = one_cell.estimate(scores, weights, repeats=repeats)
    low = float(estimates.low[0] * 2 - 1) * span
    high = float(estimates.high[0] * 2 - 1) * span
    return float(np.average(differences, weights=weights)), low, high


def sign_flip_p(differences: Floats, clusters: Ints) -> float:
    """The two-sided p-value of a paired test between two runs.

    If they were alike, each cluster's difference would be as likely to have the
    other sign.
    """
    sums = np.bincount(clusters, differences).astype(np.float64)
    sums = sums[np.abs(sums) > _NEGLIGIBLE]
    if len(sums) < 2:
        return 1.0
    if len(sums) <= _MOST_TO_ENUMERATE:
        return _exact_sign_flip_p(tuple(np.sort(sums)))
    # SciPy would draw random signs here, which is slower and makes the p-value noisy.
    # Half the smallest step is the correction for continuity.
    excess = max(0, abs(sums.sum()) - np.abs(sums).min())
    z_score = excess / np.sqrt((sums**2).sum())
    return float(2 * ndtr(-z_score))


@lru_cache(maxsize=4096)  # among many similar runs, the same few cases keep coming up
def _exact_sign_flip_p(sums: tuple[float, ...]) -> float:
    """The share of all choices of signs whose total is as far from 0 as this one."""
    from scipy.stats import permutation_test

    def distance_from_zero(flipped: Floats, axis: int) -> Floats:
        # Rounded, so that totals which differ only by the order of addition are tied.
        return np.asarray(np.abs(flipped.sum(axis)).round(_TIE_DECIMALS))

    result = permutation_test(
        (np.array(sums),),
        distance_from_zero,
        permutation_type="samples",
        vectorized=True,
        n_resamples=np.inf,
        alternative="greater",
    )
    return float(result.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values adjusted by Holm's method, which SciPy does not have.

    The chance of any false finding among them then stays under the level.
    """
    order = np.argsort(p_values)
    tests_left = np.arange(len(order), 0, -1)
    scaled = np.asarray(p_values)[order] * tests_left
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(scaled)
    return [min(1.0, float(value)) for value in adjusted]


class HolmFamily:
    """A family of tests, to be asked what would become of another p-value in it."""

    def __init__(self, p_values: Sequence[float]) -> None:
        self._sorted = np.sort(p_values)
        tests_left = np.arange(len(p_values), 0, -1)
        self._adjusted = np.maximum.accumulate(self._sorted * tests_left)
        # Each test above one that is taken out moves down a rank.
        self._moved_down = self._sorted * (tests_left + 1)

    def adjusted(self, p: float, in_place_of: float) -> float:
        """What `holm` would give for `p`, if it replaced one of the family's values."""
        old_rank = int(np.searchsorted(self._sorted, in_place_of))
        smaller = int(np.searchsorted(self._sorted, p))
        rank = smaller - 1 if old_rank < smaller else smaller
        bounds = [p * (len(self._sorted) - rank)]
        if unmoved := min(old_rank, smaller):
            bounds.append(self._adjusted[unmoved - 1])
        bounds.append(self._moved_down[old_rank + 1 : smaller].max(initial=0))
        return min(1.0, float(max(bounds)))


def _cluster_samples(clusters: Ints) -> Iterator[Ints]:
    """The rows of each bootstrap sample. There are none where no cluster has two items.

    SciPy's bootstrap draws single rows, and this must draw whole clusters.
    """
    members = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    size = len(clusters)
    if len(members) == size:
        return
    dice = np.random.default_rng(0)
    samples = _RESAMPLES * _SMALL_EXAM // max(_SMALL_EXAM, size) + _EXTRA_RESAMPLES
    for _ in range(samples):
        drawn = dice.integers(0, len(members), len(members))
        yield np.concatenate([members[cluster] for cluster in drawn])


def _fisher(correlations: float | list[float]) -> Floats:
    """Correlations on Fisher's scale, where their errors are close to normal."""
    clipped = np.clip(correlations, -_NEARLY_PERFECT, _NEARLY_PERFECT)
    return np.asarray(np.arctanh(clipped))


def rank_correlation(
    first: Floats, second: Floats, clusters: Ints
) -> tuple[float, float, float]:
    """Spearman's correlation, and its 95% interval.

    The interval is Fisher's, at the larger of the usual standard error and that of
    a bootstrap over clusters.
    """
    value = spearman(first, second)
    error = np.sqrt((1 + value**2 / 2) / (len(first) - 3))
    resampled = spearman_of_samples(first, second, _cluster_samples(clusters))
    if resampled:
        error = max(error, _fisher(resampled).std())
    centre = _fisher(value)
    low = float(np.tanh(centre - Z * error))
    high = float(np.tanh(centre + Z * error))
    return value, min(value, low), max(value, high)


def jensen_shannon(first: Floats, second: Floats) -> float:
    """The distance in bits between two distributions, each given as weights.

    It is 0 where a side has no weight at all, and is never NaN.
    """
    from scipy.spatial.distance import jensenshannon

    if not first.sum() or not second.sum():
        return 0.0
    # Between equal distributions, rounding can leave SciPy a negative number to root.
    with np.errstate(invalid="ignore"):
        distance = float(jensenshannon(first, second, base=2))
    return 0.0 if math.isnan(distance) else distance
