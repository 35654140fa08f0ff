"""How well two sets of marks agree, each figure with a 95% interval from a jackknife over clusters."""

import math
from collections.abc import Callable

import numpy as np

from markscheme.schema.trust import Confusion, Statistic
from markscheme.stats.arrays import Floats, Ints
from markscheme.stats.correlations import kendall, pearson, spearman
from markscheme.stats.intervals import Z, t_quantile

FEWEST = 3
_MOST_GROUPS = 100
_MOST_LABELS = 12
_NO_VARIANCE = Statistic(why="no variance: one side gave every answer the same mark")

Figure = Callable[[Ints], float]
"""A statistic of the rows with these indexes."""


def _too_few(n: int) -> Statistic | None:
    return (
        Statistic(why=f"too few marks ({n}, and it needs {FEWEST})")
        if n < FEWEST
        else None
    )


def _jackknife_half_width(figure: Figure, clusters: Ints) -> float:
    """Half the interval's width. Many clusters are dealt into fewer groups, which bounds the work."""
    groups = np.unique(clusters, return_inverse=True)[1] % _MOST_GROUPS
    size = int(groups.max()) + 1
    without = np.array(
        [
            figure(np.flatnonzero(groups != group))
            for group in range(size if size > 1 else 0)
        ]
    )
    if size < 2 or np.isnan(without).any():
        return math.inf
    return t_quantile(size - 1) * math.sqrt((size - 1) * without.var())


def correlation(kind: str, one: Floats, other: Floats, clusters: Ints) -> Statistic:
    """On Fisher's scale, and never narrower than the usual interval for independent marks."""
    n, measure = (
        len(one),
        {
            "pearson": pearson,
            "spearman": spearman,
            "kendall": kendall,
        }[kind],
    )
    if few := _too_few(n):
        return few
    if math.isnan(value := measure(one, other)):
        return _NO_VARIANCE

    def fisher(r: float) -> float:
        return float(np.arctanh(np.clip(r, -0.999999, 0.999999)))

    variance, lost = {
        "pearson": (1.0, 3),
        "spearman": (1.06, 3),
        "kendall": (0.437, 4),
    }[kind]
    usual = Z * math.sqrt(variance / (n - lost)) if n > lost else math.inf
    reach = max(
        usual,
        _jackknife_half_width(
            lambda rows: fisher(measure(one[rows], other[rows])), clusters
        ),
    )
    # A perfect figure from a few marks would otherwise have no interval at all.
    centre = fisher(value if abs(value) < 1 - 1e-9 else value * (1 - 1 / n))
    return Statistic(
        value,
        min(value, math.tanh(centre - reach)),
        max(value, math.tanh(centre + reach)),
    )


def mean_absolute_error(one: Floats, other: Floats, clusters: Ints) -> Statistic:
    if few := _too_few(len(one)):
        return few
    gaps, span = np.abs(one - other), float(np.ptp([one, other])) or 1.0
    value = float(gaps.mean())
    reach = _jackknife_half_width(lambda rows: float(gaps[rows].mean()), clusters)
    # A gap that no marks here show can still occur in 3 of n.
    return Statistic(
        value, max(0, value - reach), min(span, max(value + reach, 3 * span / len(one)))
    )


def _beyond_chance(figure: Figure, clusters: Ints, by_chance: float) -> Statistic:
    """`by_chance` is the share of answers on which chance alone would give a disagreement."""
    n = len(clusters)
    if few := _too_few(n):
        return few
    if math.isnan(value := figure(np.arange(n))):
        return Statistic(why="no variance: every answer got the same mark")
    reach = _jackknife_half_width(figure, clusters)
    # Disagreement in 3 of n cannot be ruled out, even where none is seen.
    return Statistic(
        value,
        max(-1, min(value - reach, value, 1 - 3 / n / by_chance)),
        min(1, value + reach),
    )


def kappa(
    one: Floats, other: Floats, clusters: Ints
) -> tuple[Statistic, Confusion | None]:
    """Cohen's, unweighted."""
    labels, codes = np.unique([one, other], return_inverse=True)
    if len(labels) > _MOST_LABELS or (labels % 1).any():
        return Statistic(why="the marks are not categories"), None
    size = len(labels)
    cells = codes.reshape(2, -1)[0] * size + codes.reshape(2, -1)[1]

    def table(rows: Ints) -> Ints:
        return np.bincount(cells[rows], minlength=size * size).reshape(size, size)

    def figure(rows: Ints) -> float:
        shares = table(rows) / len(rows)
        chance = float(shares.sum(0) @ shares.sum(1))
        return (
            (float(shares.trace()) - chance) / (1 - chance)
            if chance < 1 - 1e-12
            else math.nan
        )

    confusion = (
        Confusion([int(label) for label in labels], table(np.arange(len(one))).tolist())
        if size
        else None
    )
    if len(one) >= FEWEST and not (np.ptp(one) and np.ptp(other)):
        return _NO_VARIANCE, confusion
    shares = table(np.arange(len(one))) / max(1, len(one))
    return _beyond_chance(
        figure, clusters, 1 - float(shares.sum(0) @ shares.sum(1))
    ), confusion


def alpha(ratings: Floats, clusters: Ints) -> Statistic:
    """Krippendorff's, for interval data. Rows are answers, columns are people, and NaN is no mark."""
    shared = (~np.isnan(ratings)).sum(1) > 1
    ratings, clusters = ratings[shared], clusters[shared]
    if len(ratings) < FEWEST:
        return Statistic(
            why=f"too few answers marked by two people ({len(ratings)}, and it needs {FEWEST})"
        )
    given = (~np.isnan(ratings)).sum(1)
    within = given * np.nanvar(ratings, axis=1, ddof=1)

    def figure(rows: Ints) -> float:
        if np.nanmax(ratings[rows]) == np.nanmin(ratings[rows]):
            return math.nan
        return 1 - float(
            within[rows].sum() / given[rows].sum() / np.nanvar(ratings[rows], ddof=1)
        )

    shares = np.unique(ratings[~np.isnan(ratings)], return_counts=True)[1] / given.sum()
    return _beyond_chance(figure, clusters, 1 - float(shares @ shares))
