"""Students' total scores, estimated from item rates alone.

A one-parameter logistic model with normal ability: each item's difficulty is set so that the cohort's
correct rate comes out as given. Treating items as independent would make totals far too alike.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from markscheme.stats.arrays import Floats

USUAL_SD = 1.0
WIDEST_SD = 6.0
BAND, TUNED_BAND = 9.0, 5.0
"""Percentile points either way, which cover the worst errors on real cohorts (docs/students.md)."""

_ABILITY = np.linspace(-5, 5, 161)
_WEIGHT = np.exp(-(_ABILITY**2) / 2) / np.exp(-(_ABILITY**2) / 2).sum()


def _chances(rates: Sequence[float], sd: float) -> Floats:
    """By item and ability. All the difficulties are found at once, by bisection."""
    # A rate of 0 or 1 has no root. SciPy's solvers refuse it, and this ends at a bound.
    low, high = np.full(len(rates), -60.0), np.full(len(rates), 60.0)
    for _ in range(50):
        middle = (low + high) / 2
        chances: Floats = expit(sd * _ABILITY - middle[:, None])
        too_easy = chances @ _WEIGHT > np.asarray(rates)
        low, high = np.where(too_easy, middle, low), np.where(too_easy, high, middle)
    return chances


def totals(rates: Sequence[float], sd: float = USUAL_SD) -> Floats:
    """The share of students with each total from 0 up, by Lord and Wingersky's recursion."""
    shares = np.zeros((len(rates) + 1, len(_ABILITY)))
    shares[0] = 1
    for done, chance in enumerate(_chances(rates, sd), 1):
        right = shares[:done] * chance
        shares[:done] -= right
        shares[1 : done + 1] += right
    return np.asarray(shares @ _WEIGHT)


def ability_sd(rates: Sequence[float], total_sd: float) -> float | None:
    """The ability SD under which totals have this SD, or None where none does."""
    from scipy.optimize import brentq

    def excess(sd: float) -> float:
        chances = _chances(rates, sd)
        expected = chances.sum(0)
        variance = (
            (chances * (1 - chances)).sum(0) + (expected - expected @ _WEIGHT) ** 2
        ) @ _WEIGHT
        return float(np.sqrt(variance)) - total_sd

    return (
        round(brentq(excess, 0, WIDEST_SD), 6)
        if excess(0) <= 0 <= excess(WIDEST_SD)
        else None
    )


def standing(
    rates: Sequence[float], total: float, sd: float = USUAL_SD
) -> tuple[float, float]:
    """The percentages of students strictly below this total and level with it.

    A mean over repeats can fall between two totals, and gets the figures between theirs.
    """
    shares = totals(rates, sd)
    marks = np.arange(len(shares))
    return 100 * float(
        np.interp(total, marks, np.cumsum(shares) - shares)
    ), 100 * float(np.interp(total, marks, shares))
