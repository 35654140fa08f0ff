"""Paired differences and rank correlations over clustered items."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from markscheme.stats.arrays import Floats, Ints
from markscheme.stats.correlations import spearman, spearman_of_samples
from markscheme.stats.intervals import Cells, Z

_MOST_TO_ENUMERATE = 14
_TIE_DECIMALS = 10
"""Totals that agree to this many decimals are equal."""
_RESAMPLES = 2000


def mean_difference(differences: Floats, clusters: Ints) -> tuple[float, float, float]:
    """The mean of differences from -1 to 1, and its 95% interval."""
    index = np.arange(len(differences))
    found = Cells(index, index * 0, clusters).estimate((differences + 1) / 2)
    return (
        float(differences.mean()),
        float(found.low[0] * 2 - 1),
        float(found.high[0] * 2 - 1),
    )


def sign_flip_p(differences: Floats, clusters: Ints) -> float:
    """Two-sided. If two runs were alike, each cluster's difference would be as likely to have the other sign."""
    sums = np.bincount(clusters, differences).astype(np.float64)
    sums = sums[np.abs(sums) > 1e-12]
    if len(sums) < 2:
        return 1.0
    if len(sums) <= _MOST_TO_ENUMERATE:
        return _exact_sign_flip_p(sums)
    # Half the smallest step is the correction for continuity.
    z = max(0, abs(sums.sum()) - np.abs(sums).min()) / np.sqrt((sums**2).sum())
    return float(2 * ndtr(-z))


def _exact_sign_flip_p(sums: Floats) -> float:
    """The share of all choices of signs whose total is as far from 0 as this one."""
    from scipy.stats import permutation_test

    def distance_from_zero(flipped: Floats, axis: int) -> Floats:
        # Rounded, so that totals which differ only by the order of addition are tied.
        return np.asarray(np.abs(flipped.sum(axis)).round(_TIE_DECIMALS))

    result = permutation_test(
        (sums,),
        distance_from_zero,
        permutation_type="samples",
        vectorized=True,
        n_resamples=np.inf,
        alternative="greater",
    )
    return float(result.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them stays under the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(
        np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    )
    return [min(1.0, float(value)) for value in adjusted]


def rank_correlation(
    one: Floats, other: Floats, clusters: Ints
) -> tuple[float, float, float]:
    """Spearman's, with Fisher's interval at the larger of its usual and its cluster-bootstrap standard error."""
    value = spearman(one, other)
    members = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    dice, samples = np.random.default_rng(0), []
    for _ in range(
        _RESAMPLES * 44 // max(44, len(one)) + 100 if len(members) < len(one) else 0
    ):
        drawn = np.concatenate(
            [members[index] for index in dice.integers(0, len(members), len(members))]
        )
        samples.append(drawn)
    resampled = spearman_of_samples(one, other, samples)
    error = max(
        np.sqrt((1 + value**2 / 2) / (len(one) - 3)),
        np.arctanh(np.clip(resampled or [0], -0.99, 0.99)).std(),
    )
    low, high = np.tanh(
        np.arctanh(np.clip(value, -0.99, 0.99)) + np.array([-Z, Z]) * error
    )
    return value, min(value, float(low)), max(value, float(high))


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
