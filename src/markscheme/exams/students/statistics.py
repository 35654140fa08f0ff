"""Item analysis: a paper's reliability, and each item's discrimination and options."""

from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr, stdtr

from markscheme.exams.students.column import Responses, right_labels
from markscheme.schema.students import ItemStatistics, OptionStatistics, PaperStatistics
from markscheme.stats.arrays import Floats
from markscheme.stats.cohort import correlation, cronbach_alpha
from markscheme.stats.differences import LEVEL

_GROUP = 0.27
"""The share of students in the best group and in the weakest, after Kelley (1939)."""


def paper_statistics(name: str, columns: Sequence[Responses]) -> PaperStatistics:
    """The statistics of one paper's items, among the students who sat them all."""
    matrix = np.array([column.marks for column in columns], dtype=np.float64)
    sat = np.flatnonzero(~np.isnan(matrix).any(axis=0))
    matrix = matrix[:, sat]
    totals = matrix.sum(axis=0)
    items = []
    for column, marks in zip(columns, matrix, strict=True):
        rests = (totals - marks).round(6)
        options = _options(column, sat.tolist(), rests)
        discrimination = correlation(marks, rests)
        doubt = _key_avoided(options, rests) or _goes_backwards(
            discrimination, len(sat)
        )
        items.append(
            ItemStatistics(
                id=column.item.id,
                students=len(sat),
                facility=float(marks.mean() / column.item.marks),
                discrimination=discrimination,
                with_total=correlation(marks, totals),
                options=options,
                doubt=doubt,
            )
        )
    alpha = cronbach_alpha(matrix)
    sd = float(totals.std(ddof=1))
    return PaperStatistics(
        name=name,
        students=len(sat),
        mean=float(totals.mean()),
        sd=sd,
        reliability=alpha,
        standard_error=None if alpha is None else sd * max(0, 1 - alpha) ** 0.5,
        items=tuple(items),
    )


def _best(rests: Floats) -> Floats:
    """1 for each student in the best group, with all who are level with its last."""
    return np.asarray(rests >= np.quantile(rests, 1 - _GROUP), dtype=np.float64)


def _options(
    column: Responses, sat: list[int], rests: Floats
) -> tuple[OptionStatistics, ...]:
    if column.picks is None:
        return ()
    picks = [column.picks[student] or () for student in sat]
    right = right_labels(column.item)
    best, weakest = _best(rests), _best(-rests)
    found = []
    for option in column.item.options:
        chose = np.array([option.label in each for each in picks], dtype=np.float64)
        found.append(
            OptionStatistics(
                label=option.label,
                correct=option.label in right,
                share=float(chose.mean()),
                of_best=float(np.average(chose, weights=best)),
                of_weakest=float(np.average(chose, weights=weakest)),
                discrimination=correlation(chose, rests),
            )
        )
    return tuple(found)


def _key_avoided(options: Sequence[OptionStatistics], rests: Floats) -> str | None:
    """Finds a wrong option that the best students clearly prefer to the key.

    On a hard item they may fall for one too, but then less than the weakest do.
    """
    keys = [option for option in options if option.correct]
    rivals = [
        each for each in options if not each.correct and each.of_best > each.of_weakest
    ]
    if not (keys and rivals):
        return None
    key = max(keys, key=lambda option: option.of_best)
    rival = max(rivals, key=lambda option: option.of_best)
    size = _best(rests).sum()
    for_key, for_rival = round(key.of_best * size), round(rival.of_best * size)
    # A sign test, so that a small class does not raise a flag by chance.
    if bdtr(for_key, for_key + for_rival, 0.5) >= LEVEL:
        return None
    return (
        f"The best students avoid the key: {rival.of_best:.0%} of them chose "
        f"{rival.label}, and {key.of_best:.0%} chose {key.label}. Check the key."
    )


def _goes_backwards(discrimination: float | None, students: int) -> str | None:
    """Finds an item on which the better students do clearly worse."""
    if discrimination is None or discrimination >= 0 or students < 3:
        return None
    unexplained = max(1 - discrimination**2, 1e-12)
    t = discrimination * ((students - 2) / unexplained) ** 0.5
    if stdtr(students - 2, t) >= LEVEL:
        return None
    return (
        "The better students do worse on it "
        f"(discrimination {discrimination:.2f}). Check the key."
    )
