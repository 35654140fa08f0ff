"""How well two sets of marks agree.

Each figure has a 95% interval from a jackknife over clusters.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from markscheme.schema.trust import Confusion, Statistic
from markscheme.stats.arrays import Floats, Ints
from markscheme.stats.correlations import kendall, pearson, spearman
from markscheme.stats.intervals import Cells, Z, t_quantile

FEWEST = 3
"""The fewest marks that a figure is given for."""

_MOST_GROUPS = 100
"""The jackknife deals the clusters into at most this many groups, to bound its work."""
_MOST_LABELS = 12
"""Marks with more distinct values than this are not categories."""
_MOST_STEPS = 101
"""Marks with more distinct values than this are on no scale of steps."""
_NOT_STEPS = Statistic(why="the marks are not categories")
_UNSEEN = 3
"""The rule of three: what none of n marks shows can still occur in 3 of n."""
_NEARLY_PERFECT = 0.999999
"""Correlations are clipped to this, since 1 is infinite on Fisher's scale."""
_NO_VARIANCE = Statistic(why="no variance: one side gave every answer the same mark")

_OfRows = Callable[[Ints], float]
"""A statistic of the rows with these indexes."""


class _CorrelationKind(NamedTuple):
    """A correlation, and its usual variance on Fisher's scale: scale / (n - lost)."""

    measure: Callable[[Floats, Floats], float]
    scale: float
    lost: int


_CORRELATIONS = {
    "pearson": _CorrelationKind(pearson, scale=1.0, lost=3),
    "spearman": _CorrelationKind(spearman, scale=1.06, lost=3),
    "kendall": _CorrelationKind(kendall, scale=0.437, lost=4),
}


def _too_few(size: int) -> Statistic:
    return Statistic(why=f"too few marks ({size}, and it needs {FEWEST})")


def _jackknife_half_width(statistic: _OfRows, clusters: Ints) -> float:
    """Half the interval's width, from leaving out each group of clusters in turn."""
    _, cluster_numbers = np.unique(clusters, return_inverse=True)
    groups = cluster_numbers % _MOST_GROUPS
    group_count = int(groups.max()) + 1
    if group_count < 2:
        return math.inf
    without = np.empty(group_count)
    for group in range(group_count):
        without[group] = statistic(np.flatnonzero(groups != group))
    if np.isnan(without).any():
        return math.inf
    freedom = group_count - 1
    return t_quantile(freedom) * math.sqrt(freedom * without.var())


def _fisher(value: float) -> float:
    """A correlation on Fisher's scale, where its errors are close to normal."""
    return float(np.arctanh(np.clip(value, -_NEARLY_PERFECT, _NEARLY_PERFECT)))


def correlation(kind: str, first: Floats, second: Floats, clusters: Ints) -> Statistic:
    """The "pearson", "spearman" or "kendall" correlation of two sets of marks.

    The interval is found on Fisher's scale, and is never narrower than the usual
    one for independent marks.
    """
    measure, scale, lost = _CORRELATIONS[kind]
    size = len(first)
    if size < FEWEST:
        return _too_few(size)
    value = measure(first, second)
    if math.isnan(value):
        return _NO_VARIANCE

    def of_rows(rows: Ints) -> float:
        return _fisher(measure(first[rows], second[rows]))

    usual = Z * math.sqrt(scale / (size - lost)) if size > lost else math.inf
    half_width = max(usual, _jackknife_half_width(of_rows, clusters))
    centre = _fisher(value)
    if abs(value) >= 1 - 1e-9:
        # A perfect figure from a few marks would otherwise have no interval at all.
        centre = _fisher(value * (1 - 1 / size))
    low = min(value, math.tanh(centre - half_width))
    high = max(value, math.tanh(centre + half_width))
    return Statistic(value, low, high)


def mean_absolute_error(first: Floats, second: Floats, clusters: Ints) -> Statistic:
    """The mean gap between two sets of marks on one scale."""
    size = len(first)
    if size < FEWEST:
        return _too_few(size)
    gaps = np.abs(first - second)
    span = float(np.ptp([first, second])) or 1.0
    value = float(gaps.mean())
    half_width = _jackknife_half_width(lambda rows: float(gaps[rows].mean()), clusters)
    # A gap of the whole span can still occur, though no marks here show one.
    high = max(value + half_width, _UNSEEN * span / size)
    return Statistic(value, max(0, value - half_width), min(span, high))


def _beyond_chance(statistic: _OfRows, clusters: Ints, by_chance: float) -> Statistic:
    """A measure of agreement beyond chance, from -1 to 1, with its interval.

    `by_chance` is the share of answers on which chance alone would disagree.
    """
    size = len(clusters)
    if size < FEWEST:
        return _too_few(size)
    value = statistic(np.arange(size))
    if math.isnan(value):
        return Statistic(why="no variance: every answer got the same mark")
    half_width = _jackknife_half_width(statistic, clusters)
    # Some disagreement cannot be ruled out, even where none is seen.
    low = min(value - half_width, value, 1 - _UNSEEN / size / by_chance)
    return Statistic(value, max(-1, low), min(1, value + half_width))


def _chance_agreement(shares: Floats) -> float:
    """How often the two sides of a table of shares would agree by chance alone."""
    return float(shares.sum(0) @ shares.sum(1))


def kappa(
    first: Floats, second: Floats, clusters: Ints
) -> tuple[Statistic, Confusion | None]:
    """Cohen's kappa, unweighted, and the table of counts behind it."""
    labels, codes = np.unique([first, second], return_inverse=True)
    if len(labels) > _MOST_LABELS or (labels % 1).any():
        return _NOT_STEPS, None
    side = len(labels)
    first_codes, second_codes = codes.reshape(2, -1)
    cells = first_codes * side + second_codes

    def table(rows: Ints) -> Ints:
        return np.bincount(cells[rows], minlength=side * side).reshape(side, side)

    def of_rows(rows: Ints) -> float:
        shares = table(rows) / len(rows)
        chance = _chance_agreement(shares)
        if chance >= 1 - 1e-12:
            return math.nan
        return (float(shares.trace()) - chance) / (1 - chance)

    size = len(first)
    counts = table(np.arange(size))
    confusion = None
    if side:
        confusion = Confusion([int(label) for label in labels], counts.tolist())
    if size >= FEWEST and not (np.ptp(first) and np.ptp(second)):
        return _NO_VARIANCE, confusion
    by_chance = 1 - _chance_agreement(counts / max(1, size))
    return _beyond_chance(of_rows, clusters, by_chance), confusion


def _are_steps(first: Floats, second: Floats) -> bool:
    """Whether marks are on a scale of steps, unlike a metric's continuous values."""
    distinct = np.unique([first, second])
    if not (distinct % 1).any():
        return True
    is_short = np.array_equal(distinct, distinct.round(2))
    return len(distinct) <= (_MOST_STEPS if is_short else len(first) / 2)


def exact_agreement(first: Floats, second: Floats, clusters: Ints) -> Statistic:
    """The share of marks that are equal."""
    size = len(first)
    if size < FEWEST:
        return _too_few(size)
    if not _are_steps(first, second):
        return _NOT_STEPS
    rows = np.arange(size)
    is_equal = np.isclose(first, second, rtol=0, atol=1e-9).astype(np.float64)
    found = Cells(rows, np.zeros_like(rows), clusters).estimate(is_equal)
    return Statistic(float(found.value[0]), float(found.low[0]), float(found.high[0]))


def _gap_by_chance(first: Floats, second: Floats) -> float:
    """The mean squared gap between two sets of marks that are paired at random."""
    return float(first.var() + second.var() + (first.mean() - second.mean()) ** 2)


def weighted_kappa(first: Floats, second: Floats, clusters: Ints) -> Statistic:
    """Cohen's kappa, with the square of the gap between two marks as its weight.

    The gap is in marks, so a mark that nobody gave still counts as a step.
    """
    if len(first) < FEWEST:
        return _too_few(len(first))
    if not _are_steps(first, second):
        return _NOT_STEPS

    def of_rows(rows: Ints) -> float:
        one, other = first[rows], second[rows]
        if not np.ptp([one, other]):
            return math.nan
        return 1 - float(((one - other) ** 2).mean() / _gap_by_chance(one, other))

    # What chance would give, in the largest gaps that there could be.
    span = float(np.ptp([first, second])) or 1.0
    return _beyond_chance(of_rows, clusters, _gap_by_chance(first, second) / span**2)


def alpha(ratings: Floats, clusters: Ints) -> Statistic:
    """Krippendorff's alpha, for interval data.

    Rows are answers, columns are people, and NaN is no mark.
    """
    marked_twice = (~np.isnan(ratings)).sum(1) > 1
    ratings = ratings[marked_twice]
    clusters = clusters[marked_twice]
    if len(ratings) < FEWEST:
        return Statistic(
            why="too few answers marked by two people "
            f"({len(ratings)}, and it needs {FEWEST})"
        )
    is_marked = ~np.isnan(ratings)
    marks_per_answer = is_marked.sum(1)
    within = marks_per_answer * np.nanvar(ratings, axis=1, ddof=1)

    def of_rows(rows: Ints) -> float:
        chosen = ratings[rows]
        if np.nanmax(chosen) == np.nanmin(chosen):
            return math.nan
        observed = within[rows].sum() / marks_per_answer[rows].sum()
        expected = np.nanvar(chosen, ddof=1)
        return 1 - float(observed / expected)

    _, counts = np.unique(ratings[is_marked], return_counts=True)
    shares = counts / marks_per_answer.sum()
    return _beyond_chance(of_rows, clusters, 1 - float(shares @ shares))
