"""Paired tests between runs."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from markscheme.analysis.compared_run import ComparedRun, Differences
from markscheme.errors import count
from markscheme.marking.methods import METRICS
from markscheme.schema.findings import Pair
from markscheme.stats.differences import LEVEL, HolmFamily, holm


def _statement(
    first: str, second: str, metric: str, differences: Differences, distinct: bool
) -> str:
    gap = differences.average(differences.values)
    detail = (
        f"{abs(gap) * 100:.1f} points of {METRICS[metric].noun} "
        f"on {count(len(differences.values), 'common item')}"
    )
    if not distinct:
        return (
            f"The data cannot tell {first} and {second} apart: they differ by {detail}."
        )
    if gap >= 0:
        return f"{first} is ahead of {second} by {detail}."
    return f"{second} is ahead of {first} by {detail}."


def _could_change(differences: Differences, family: HolmFamily, p: float) -> bool:
    """Whether settling doubtful marks could change two runs' order or their verdict.

    `p` is this pair's p-value, which is one of the family's.
    """
    if not differences.has_doubts:
        return False
    least = differences.average(differences.least)
    most = differences.average(differences.most)
    if round(least, 12) <= 0 <= round(most, 12):
        return True
    verdicts = set()
    for values in (differences.least, differences.values, differences.most):
        settled = differences.p_value(values)
        verdicts.add(family.adjusted(settled, in_place_of=p) < LEVEL)
    return len(verdicts) > 1


def _pairs(
    runs: Sequence[ComparedRun], metric: str
) -> Iterator[tuple[str, str, Differences]]:
    """The labels and differences of every two runs that have items in common."""
    for first, second in combinations(runs, 2):
        if differences := Differences.between(first, second, metric):
            yield first.entry.label, second.entry.label, differences


def paired_tests(runs: Sequence[ComparedRun], metric: str) -> Iterator[Pair]:
    """Every two runs that have items in common, as one family of tests."""
    # The differences are worked out twice, since those of all pairs would fill memory.
    p_values = []
    for _, _, differences in _pairs(runs, metric):
        p_values.append(differences.p_value(differences.values))
    family = HolmFamily(p_values)
    tests = zip(_pairs(runs, metric), p_values, holm(p_values), strict=True)
    for (first_label, second_label, differences), p, p_adjusted in tests:
        distinct = p_adjusted < LEVEL
        in_doubt = _could_change(differences, family, p)
        statement = _statement(first_label, second_label, metric, differences, distinct)
        if in_doubt:
            statement += (
                f" Doubtful marks could put the lead of {first_label} anywhere from "
                f"{differences.average(differences.least) * 100:+.1f} "
                f"to {differences.average(differences.most) * 100:+.1f} points."
            )
        yield Pair(
            first=first_label,
            second=second_label,
            metric=metric,
            difference=differences.mean(),
            p=p,
            p_adjusted=p_adjusted,
            distinct=distinct,
            statement=statement,
            in_doubt=in_doubt,
        )
