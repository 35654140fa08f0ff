"""The mean that people would have given, had they marked every answer.

It is estimated from a judge's marks on everything and people's on a random sample.
This is prediction-powered inference with a tuned weight on the judge, which for a
mean is the regression estimator of survey sampling. A useless judge gets no weight,
and costs almost nothing.
"""

import math
from dataclasses import dataclass

import numpy as np

from markscheme.stats.arrays import Floats
from markscheme.stats.intervals import t_quantile

FEWEST = 10
"""The smallest sample that an estimate is made from."""

# Imagined disagreements keep the interval honest where the sample happens to show
# few. They are counted in squares of a mark's whole range.
_IMAGINED_FOR_YES_OR_NO = 2
_IMAGINED_FOR_A_SCALE = 0.25


@dataclass(frozen=True)
class Estimate:
    """A corrected mean, and how sure it is."""

    value: float
    reach: float
    """Half the width of the 95% interval."""
    more: int
    """How many more marks would halve it."""


def corrected_mean(
    judge: Floats, people: Floats, span: float, yes_or_no: bool
) -> Estimate | None:
    """Estimates people's mean, or returns None where their sample is too small.

    `people` is NaN outside the sample, and `span` is the range of one mark.
    """
    sampled = ~np.isnan(people)
    judge_sample = judge[sampled]
    people_sample = people[sampled]
    size = len(people_sample)
    population = len(judge)
    if size and size == population:
        return Estimate(float(people_sample.mean()), 0, 0)
    if size < FEWEST:
        return None

    # Fit people's marks to the judge's, with a slope that is never negative.
    deviations = judge_sample - judge_sample.mean()
    spread = float((deviations**2).sum()) if np.ptp(judge_sample) else 0.0
    slope = 0.0
    if spread:
        slope = max(0.0, float(deviations @ people_sample) / spread)
    gap = float(judge.mean() - judge_sample.mean())
    value = float(people_sample.mean()) + slope * gap

    residuals = people_sample - people_sample.mean() - slope * deviations
    imagined = _IMAGINED_FOR_YES_OR_NO if yes_or_no else _IMAGINED_FOR_A_SCALE
    squares = float((residuals**2).sum()) + span**2 * imagined
    from_sampling = 1 / size - 1 / population
    from_slope = gap**2 / spread if slope else 0
    variance = squares / (size - 2) * (from_sampling + from_slope)
    half_width = t_quantile(size - 2) * math.sqrt(variance)

    # Half the width takes a quarter of the variance.
    size_to_halve = math.ceil(1 / (from_sampling / 4 + 1 / population))
    return Estimate(value, half_width, size_to_halve - size)
