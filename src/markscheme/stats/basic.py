"""The few textbook functions that the rest needs. The tests check each against SciPy, which would add 140 MB."""

import math
from collections.abc import Callable
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

Z = NormalDist().inv_cdf(0.975)


def root(rising: Callable[[float], float], low: float, high: float) -> float:
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return (low + high) / 2


@cache
def t_quantile(freedom: int) -> float:
    """The 97.5% point of Student's t (Abramowitz and Stegun, 26.7.3 to 26.7.5)."""
    if freedom > 60:
        terms = (
            (Z**3 + Z) / 4,
            (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
            (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        )
        return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))

    def within(angle: float) -> float:
        total, term = 0.0, math.cos(angle) ** (freedom % 2)
        for power in range(freedom % 2, freedom - 1, 2):
            total, term = (
                total + term,
                term * math.cos(angle) ** 2 * (power + 1) / (power + 2),
            )
        return (
            (angle + math.sin(angle) * total) * 2 / math.pi
            if freedom % 2
            else math.sin(angle) * total
        )

    return math.sqrt(freedom) * math.tan(
        root(lambda angle: within(angle) - 0.95, 0, math.pi / 2)
    )


def ranks(values: Floats) -> Floats:
    """From 1, with tied values sharing their mean."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[place])


def pearson(one: Floats, other: Floats) -> float:
    """NaN where either does not vary, as for the two below."""
    return (
        float(np.corrcoef(one, other)[0, 1])
        if len(one) and np.ptp(one) and np.ptp(other)
        else math.nan
    )


def spearman(one: Floats, other: Floats) -> float:
    return pearson(ranks(one), ranks(other))


def _inversions(values: Ints) -> int:
    """A pair is out of order at the highest bit in which its two values differ."""
    total = 0
    for bit in range(int(values.max()).bit_length()):
        grouped = values[np.argsort(values >> (bit + 1), kind="stable")]
        high, group = grouped >> bit & 1, grouped >> (bit + 1)
        before = np.cumsum(high) - high
        total += int((before - before[np.searchsorted(group, group)])[high == 0].sum())
    return total


def kendall(one: Floats, other: Floats) -> float:
    """Tau-b."""

    def tied(values: Ints) -> int:
        counts = np.unique(values, return_counts=True)[1]
        return int((counts * (counts - 1) // 2).sum())

    x, y = (np.unique(values, return_inverse=True)[1] for values in (one, other))
    pairs, both = len(x) * (len(x) - 1) // 2, x * len(x) + y
    if not (untied := (pairs - tied(x)) * (pairs - tied(y))):
        return math.nan
    return (
        pairs - tied(x) - tied(y) + tied(both) - 2 * _inversions(y[np.argsort(both)])
    ) / math.sqrt(untied)


def jensen_shannon(one: Floats, other: Floats) -> float:
    """The distance in bits between two distributions, each given as weights."""
    if not (one.sum() and other.sum()):
        return 0.0
    p, q = one / one.sum(), other / other.sum()
    divergence = sum(
        float(side[side > 0] @ np.log2(2 * side[side > 0] / (p + q)[side > 0]))
        for side in (p, q)
    )
    return math.sqrt(max(divergence / 2, 0))
