"""A drawing's scores, by GenExam's formulas."""

from collections.abc import Sequence

from markscheme.schema.exam import Point


def drawing_scores(
    points: Sequence[Point], met: Sequence[int], scales: Sequence[int]
) -> tuple[float, int, float]:
    """Semantic, strict and relaxed.

    The terms are added one by one in the release's order, since many totals fall exactly between two
    roundings and the last bit decides.
    """
    earned = 0.0
    for point, yes in zip(points, met, strict=True):
        earned += point.weight * yes
    semantic = round(earned, 4)
    relaxed = semantic * 0.7
    for scale in scales:
        relaxed += scale * 0.1 / 2
    return semantic, int(all(met) and min(scales) == 2), round(relaxed, 3)
