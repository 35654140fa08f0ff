"""The mean that people would have given, from a judge's marks on everything and theirs on a random sample.

This is prediction-powered inference with a tuned weight on the judge, which for a mean is the regression estimator
of survey sampling. A useless judge gets no weight, and costs almost nothing.
"""

import math
from dataclasses import dataclass

import numpy as np

from markscheme.stats.arrays import Floats
from markscheme.stats.intervals import t_quantile

FEWEST = 10


@dataclass(frozen=True)
class Estimate:
    value: float
    reach: float
    """Half the width of the 95% interval."""
    more: int
    """How many more marks would halve it."""


def corrected_mean(
    judge: Floats, people: Floats, span: float, yes_or_no: bool
) -> Estimate | None:
    """`people` is NaN outside the sample, and `span` is the range of one mark. None where the sample is too small."""
    sampled = ~np.isnan(people)
    f, y, n, whole = judge[sampled], people[sampled], int(sampled.sum()), len(judge)
    if n and n == whole:
        return Estimate(float(y.mean()), 0, 0)
    if n < FEWEST:
        return None
    spread, gap = (
        float(((f - f.mean()) ** 2).sum()) if np.ptp(f) else 0.0,
        float(judge.mean() - f.mean()),
    )
    slope = max(0.0, float((f - f.mean()) @ y) / spread) if spread else 0.0
    # Imagined disagreements keep the interval honest where the sample happens to show few.
    squares = float(((y - y.mean() - slope * (f - f.mean())) ** 2).sum()) + span**2 * (
        2 if yes_or_no else 0.25
    )
    unsampled = 1 / n - 1 / whole
    variance = squares / (n - 2) * (unsampled + (gap**2 / spread if slope else 0))
    more = math.ceil(1 / (unsampled / 4 + 1 / whole)) - n
    return Estimate(
        float(y.mean()) + slope * gap, t_quantile(n - 2) * math.sqrt(variance), more
    )
