"""Correlations as plain numbers: NaN, with no warning, where a side does not vary.

`scipy.stats` takes half a second to import, so it is imported where it is used.
"""

import math
from collections.abc import Iterable

import numpy as np

from markscheme.stats.arrays import Floats, Ints


def _both_vary(first: Floats, second: Floats) -> bool:
    return len(first) > 0 and bool(np.ptp(first)) and bool(np.ptp(second))


def pearson(first: Floats, second: Floats) -> float:
    """Pearson's r."""
    if not _both_vary(first, second):
        return math.nan
    # SciPy's is five times slower, and warns of marks that differ only by rounding.
    return float(np.corrcoef(first, second)[0, 1])


def spearman(first: Floats, second: Floats) -> float:
    """Spearman's rho."""
    from scipy.stats import spearmanr

    if not _both_vary(first, second):
        return math.nan
    return float(spearmanr(first, second).statistic)


def kendall(first: Floats, second: Floats) -> float:
    """Kendall's tau-b."""
    from scipy.stats import kendalltau

    if not _both_vary(first, second):
        return math.nan
    return float(kendalltau(first, second).statistic)


def spearman_of_samples(
    first: Floats, second: Floats, samples: Iterable[Ints]
) -> list[float]:
    """Spearman's rho for each sample of rows in which both sides vary, in any order.

    Samples of one size go to SciPy together, since a call costs more than its sums.
    """
    from scipy.stats import pearsonr, rankdata

    by_size: dict[int, list[Ints]] = {}
    for rows in samples:
        if _both_vary(first[rows], second[rows]):
            by_size.setdefault(len(rows), []).append(rows)

    values: list[float] = []
    for same_size in by_size.values():
        rows = np.array(same_size)
        first_ranks = rankdata(first[rows], axis=1)
        second_ranks = rankdata(second[rows], axis=1)
        values.extend(pearsonr(first_ranks, second_ranks, axis=1).statistic.tolist())
    return values
