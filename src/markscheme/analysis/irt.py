"""A sitting's scale score under its paper's item-response model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from markscheme.schema.papers import ResponseModel
from markscheme.stats.irt import MISFIT, ability, person_fit


@dataclass(frozen=True)
class ModelScore:
    """The bounds on a scale score and, once those meet, how far it can be trusted."""

    least: float
    most: float
    standard_error: float | None = None
    person_fit: float | None = None

    @property
    def fits_students(self) -> bool | None:
        return None if self.person_fit is None else self.person_fit >= MISFIT


def model_score(model: ResponseModel, is_right: Mapping[str, bool]) -> ModelScore:
    """The score, given by id whether each item with a sure mark was right.

    A right answer never lowers it, so the others bound it by all being wrong or right.
    """
    parameters = np.array(list(model.items.values()))
    worst = np.array([is_right.get(each, False) for each in model.items], np.float64)
    best = np.array([is_right.get(each, True) for each in model.items], np.float64)
    low, high = ability(parameters, worst), ability(parameters, best)
    least = model.slope * low.mean + model.intercept
    if (worst != best).any():
        return ModelScore(least, model.slope * high.mean + model.intercept)
    fit = person_fit(parameters, worst, low.mean)
    return ModelScore(least, least, model.slope * low.sd, fit)
