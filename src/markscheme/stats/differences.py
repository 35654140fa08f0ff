"""Paired differences and rank correlations over clustered items."""

import math
from collections.abc import Sequence

import numpy as np

from markscheme.stats.basic import Floats, Ints, Z, spearman
from markscheme.stats.intervals import Cells

_MOST_TO_ENUMERATE = 14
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
    sums = np.bincount(clusters, differences)
    sums = sums[np.abs(sums) > 1e-12]
    if len(sums) < 2:
        return 1.0
    if len(sums) <= _MOST_TO_ENUMERATE:
        signs = (np.arange(1 << len(sums))[:, None] >> np.arange(len(sums)) & 1) * 2 - 1
        return float((np.abs(signs @ sums) >= abs(sums.sum()) - 1e-12).mean())
    # Half the smallest step is the correction for continuity.
    z = max(0, abs(sums.sum()) - np.abs(sums).min()) / np.sqrt((sums**2).sum())
    return math.erfc(z / math.sqrt(2))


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
    dice, resampled = np.random.default_rng(0), []
    for _ in range(
        _RESAMPLES * 44 // max(44, len(one)) + 100 if len(members) < len(one) else 0
    ):
        drawn = np.concatenate(
            [members[index] for index in dice.integers(0, len(members), len(members))]
        )
        if np.ptp(one[drawn]) and np.ptp(other[drawn]):
            resampled.append(spearman(one[drawn], other[drawn]))
    error = max(
        np.sqrt((1 + value**2 / 2) / (len(one) - 3)),
        np.arctanh(np.clip(resampled or [0], -0.99, 0.99)).std(),
    )
    low, high = np.tanh(
        np.arctanh(np.clip(value, -0.99, 0.99)) + np.array([-Z, Z]) * error
    )
    return value, min(value, float(low)), max(value, float(high))
