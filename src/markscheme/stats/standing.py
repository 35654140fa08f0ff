"""Students' total scores, estimated from item rates alone.

The model is one-parameter logistic with normal ability: each item's difficulty is set
so that the cohort's correct rate comes out as given. Treating items as independent
would make totals far too alike.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, softmax

from markscheme.stats.arrays import Floats

USUAL_SD = 1.0
"""The SD of ability, where the exam does not give the SD of its students' totals."""
WIDEST_SD = 6.0
"""The largest SD of ability that is tried."""

# Percentile points either way, with the usual SD and with one tuned to the exam. They
# cover the worst errors on real cohorts (docs/students.md).
BAND = 9.0
TUNED_BAND = 5.0

# A grid of abilities, in SDs from the mean, and the share of students at each.
_ABILITY = np.linspace(-5, 5, 161)
_WEIGHT: Floats = softmax(-(_ABILITY**2) / 2)

_HARDEST = 60.0
"""No student gets an item of this difficulty right, and all do at its negative."""
_BISECTIONS = 50
"""Enough halvings to fix a difficulty to about 13 decimals."""


def _chances(rates: Sequence[float], sd: float) -> Floats:
    """The chance of a right answer, by item and ability.

    All the difficulties are found at once, by bisection. A rate of 0 or 1 has no
    root: SciPy's solvers refuse it, where bisection ends at a bound.
    """
    low = np.full(len(rates), -_HARDEST)
    high = np.full(len(rates), _HARDEST)
    for _ in range(_BISECTIONS):
        difficulty = (low + high) / 2
        chances: Floats = expit(sd * _ABILITY - difficulty[:, None])
        too_easy = chances @ _WEIGHT > np.asarray(rates)
        low = np.where(too_easy, difficulty, low)
        high = np.where(too_easy, high, difficulty)
    return chances


def totals(rates: Sequence[float], sd: float = USUAL_SD) -> Floats:
    """The share of students with each total, from 0 up.

    This is Lord and Wingersky's recursion. SciPy's `poisson_binom` gives the same,
    but would make every `score` import `scipy.stats`.
    """
    shares = np.zeros((len(rates) + 1, len(_ABILITY)))
    shares[0] = 1
    for items_done, chance in enumerate(_chances(rates, sd), 1):
        # Those who get this item right move up by one mark.
        moving_up = shares[:items_done] * chance
        shares[:items_done] -= moving_up
        shares[1 : items_done + 1] += moving_up
    return np.asarray(shares @ _WEIGHT)


def ability_sd(rates: Sequence[float], total_sd: float) -> float | None:
    """The SD of ability under which totals have this SD, or None where none does."""
    from scipy.optimize import brentq

    def excess(sd: float) -> float:
        chances = _chances(rates, sd)
        expected = chances.sum(0)
        within_abilities = (chances * (1 - chances)).sum(0)
        between_abilities = (expected - expected @ _WEIGHT) ** 2
        variance = (within_abilities + between_abilities) @ _WEIGHT
        return float(np.sqrt(variance)) - total_sd

    if not excess(0) <= 0 <= excess(WIDEST_SD):
        return None
    return round(float(brentq(excess, 0, WIDEST_SD)), 6)


def standing(
    rates: Sequence[float], total: float, sd: float = USUAL_SD
) -> tuple[float, float]:
    """The percentages of students strictly below this total and level with it.

    A mean over repeats can fall between two totals, and gets the figures between
    theirs.
    """
    shares = totals(rates, sd)
    marks = np.arange(len(shares))
    below = float(np.interp(total, marks, np.cumsum(shares) - shares))
    level = float(np.interp(total, marks, shares))
    return 100 * below, 100 * level
