"""Statistics of real students' marks: counts, reliability and discrimination."""

from collections.abc import Iterable

import numpy as np

from markscheme.schema.students import FIRST_CODE, StudentMarks
from markscheme.stats.arrays import Floats
from markscheme.stats.correlations import pearson

_SAME_TOTAL = 1e-6
"""Totals this close are equal, since sums of thirds are not exact."""


def marks_matrix(columns: Iterable[StudentMarks]) -> Floats:
    """Marks by item and student, for the students who sat every one of these items."""
    rows = []
    for column in columns:
        codes = np.frombuffer(column.codes.encode("utf-32-le"), dtype="<u4")
        rows.append(np.array(column.values, dtype=np.float64)[codes - FIRST_CODE])
    matrix = np.array(rows)
    return np.asarray(matrix[:, ~np.isnan(matrix).any(axis=0)])


def counted_standing(
    totals: Floats, students: Floats, total: float
) -> tuple[float, float]:
    """The percentages of students strictly below this total, and level with it.

    `students` says how many had each of `totals`.
    """
    below = students[totals < total - _SAME_TOTAL].sum()
    level = students[np.abs(totals - total) <= _SAME_TOTAL].sum()
    return float(100 * below / students.sum()), float(100 * level / students.sum())


def correlation(first: Floats, second: Floats) -> float | None:
    """Pearson's correlation, or None where either side does not vary."""
    if np.ptp(first) <= _SAME_TOTAL or np.ptp(second) <= _SAME_TOTAL:
        return None
    return pearson(first, second)


def cronbach_alpha(matrix: Floats) -> float | None:
    """The reliability of the totals, given marks by item and student."""
    items = len(matrix)
    totals = matrix.sum(axis=0)
    if items < 2 or np.ptp(totals) <= _SAME_TOTAL:
        return None
    return float(items / (items - 1) * (1 - matrix.var(axis=1).sum() / totals.var()))
