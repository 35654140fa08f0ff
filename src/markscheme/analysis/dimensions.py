"""The statistics of agreement between two sets of marks, wherever those come from."""

import numpy as np

from markscheme.analysis.ranking import ranking
from markscheme.schema.trust import Agreement, Dimension, Pairing, Statistic
from markscheme.stats import agreement as stats
from markscheme.stats.arrays import Floats, Ints

Sides = tuple[Floats, Floats]
"""Two markers' marks of the same things."""


def dimension(
    *,
    name: str,
    unit: str,
    marks: Sides,
    clusters: Ints,
    alpha: Statistic,
    labels: Sides | None = None,
    same_scale: bool = True,
) -> Dimension:
    """Every statistic of one pair of columns.

    `labels` are the marks as categories, with NaN where people's votes are tied.
    """
    kappa = Statistic(why="the marks are not categories")
    exact = weighted_kappa = kappa
    confusion = None
    if labels is not None:
        first, second = labels
        clear = ~np.isnan(first + second)
        decided = first[clear], second[clear], clusters[clear]
        kappa, confusion = stats.kappa(*decided)
        exact = stats.exact_agreement(*decided)
        weighted_kappa = stats.weighted_kappa(*decided)
    mae = Statistic(why="the two are on different scales")
    if same_scale:
        mae = stats.mean_absolute_error(*marks, clusters)
    return Dimension(
        name=name,
        unit=unit,
        n=len(clusters),
        pearson=stats.correlation("pearson", *marks, clusters),
        spearman=stats.correlation("spearman", *marks, clusters),
        kendall=stats.correlation("kendall", *marks, clusters),
        mae=mae,
        kappa=kappa,
        confusion=confusion,
        alpha=alpha,
        exact=exact,
        weighted_kappa=weighted_kappa,
    )


def agreement_of(
    pairs: list[Pairing],
    warnings: list[str],
    blank_cells: int = 0,
    rows_left_out: int = 0,
) -> Agreement:
    """The whole result, headed by the first pair's first dimension."""
    return Agreement(
        **vars(pairs[0].dimensions[0]),
        pairs=pairs,
        blank_cells=blank_cells,
        rows_left_out=rows_left_out,
        warnings=warnings,
        ranking=ranking(pairs),
    )
