"""Ability, person fit and scale scores under the three-parameter logistic model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from markscheme.schema.papers import ResponseModel
from markscheme.stats.arrays import Floats

_ABILITIES = np.linspace(-4, 4, 40)
"""The grid with which ENEM's official scores are reproduced."""
_LEAST_CHANCE = 1e-12
"""Keeps logarithms finite where a steep item's chance rounds to 0 or 1."""

MISFIT = -1.645
"""An lz below this has a chance of 5% or less, for a student whom the model fits."""


@dataclass(frozen=True)
class Ability:
    """The mean and the standard deviation of a candidate's posterior ability."""

    mean: float
    sd: float


def chances(parameters: Floats, abilities: Floats) -> Floats:
    """The chance of a right answer, by item and ability. An item is a row a, b, c."""
    a, b, c = parameters.T[:, :, None]
    chance = c + (1 - c) * expit(a * (abilities - b))
    return np.asarray(np.clip(chance, _LEAST_CHANCE, 1 - _LEAST_CHANCE))


def ability(parameters: Floats, right: Floats) -> Ability:
    """The ability behind these answers, each 1 or 0, under a standard normal prior."""
    chance = chances(parameters, _ABILITIES)
    log_likelihood = right @ np.log(chance) + (1 - right) @ np.log1p(-chance)
    posterior = softmax(log_likelihood - _ABILITIES**2 / 2)
    mean = float(posterior @ _ABILITIES)
    return Ability(mean, float(np.sqrt(posterior @ (_ABILITIES - mean) ** 2)))


def person_fit(parameters: Floats, right: Floats, at: float) -> float | None:
    """The standardised log-likelihood lz (Drasgow, Levine and Williams, 1985)."""
    chance = chances(parameters, np.array([at]))[:, 0]
    log_odds = np.log(chance / (1 - chance))
    variance = (chance * (1 - chance)) @ log_odds**2
    if not variance:
        return None
    return float((right - chance) @ log_odds / np.sqrt(variance))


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
    low = ability(parameters, worst)
    least = model.slope * low.mean + model.intercept
    if (worst != best).any():
        high = ability(parameters, best)
        return ModelScore(least, model.slope * high.mean + model.intercept)
    fit = person_fit(parameters, worst, low.mean)
    return ModelScore(least, least, model.slope * low.sd, fit)
