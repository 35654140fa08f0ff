"""Whether a candidate does on each item as students of the same standing do."""

import numpy as np

from markscheme.stats.arrays import Floats

_FEWEST_PEERS = 30
_SHARE_OF_PEERS = 0.1
_MOST_ALIKE = 0.999
"""Repeats that always agree are one attempt, which is the beta-binomial's limit."""


def peers_right(rests: Floats, right: Floats, rest: float) -> tuple[float, int]:
    """The share right among the students nearest to a total, and their number.

    `rests` and `rest` are the students' and the candidate's totals on the other items.
    """
    wanted = min(len(rests), max(_FEWEST_PEERS, int(len(rests) * _SHARE_OF_PEERS)))
    distances = np.abs(rests - rest).round(6)
    are_peers = distances <= np.partition(distances, wanted - 1)[wanted - 1]
    return float(right[are_peers].mean()), int(are_peers.sum())


def _likeness_of_repeats(right: Floats, attempts: Floats, chance: Floats) -> float:
    """The correlation between two attempts at an item: 1 if they always agree."""
    pairs = attempts * (attempts - 1)
    if not pairs.any():
        return 0
    disagreeing = (right * (attempts - right)).sum()
    if_independent = (pairs * chance * (1 - chance)).sum()
    return float(np.clip(1 - disagreeing / if_independent, 0, _MOST_ALIKE))


def gap_p_values(
    right: Floats, attempts: Floats, shares: Floats, peers: Floats
) -> Floats:
    """By item, the two-sided p-value of so many right attempts, given the peers' share.

    It is beta-binomial, to allow for few peers, and for repeats that are no fresh
    tries: a model at temperature 0 gives the same answer however often it is asked.
    """
    from scipy.stats import betabinom

    # Half a student on each side keeps the chance from 0 and 1.
    chance = (shares * peers + 0.5) / (peers + 1)
    likeness = _likeness_of_repeats(right, attempts, chance)
    spread = likeness + (1 - likeness) / (peers + 2)
    weight = 1 / spread - 1
    expected = betabinom(attempts, chance * weight, (1 - chance) * weight)
    smaller_tail = np.minimum(expected.cdf(right), expected.sf(right - 1))
    return np.asarray(np.clip(2 * smaller_tail, 0, 1))
