"""Paired tests between runs, and one candidate's results under two conditions."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from markscheme.analysis.compared_run import ComparedRun, Differences
from markscheme.errors import count
from markscheme.marking.methods import METRICS
from markscheme.schema.attempts import RunInfo
from markscheme.schema.findings import Change, Contrast, ContrastKind, Pair
from markscheme.stats.differences import LEVEL, HolmFamily, holm

_CONTRAST_OF_FIGURES: dict[tuple[str, str], ContrastKind] = {
    ("images", "nothing"): "images",
    ("descriptions", "nothing"): "descriptions",
    ("images", "descriptions"): "images-over-descriptions",
}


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


def _same_candidate(first: RunInfo, second: RunInfo, supplied_runs: int) -> bool:
    if first.candidate == second.candidate:
        return True
    # Two files of answers have no model to match by, so they pair only where there
    # are no others.
    both_supplied = bool(first.answers_path and second.answers_path)
    return both_supplied and supplied_runs == 2 and _figures(first) != _figures(second)


def _figures(info: RunInfo) -> str:
    """What the candidate had of the figures."""
    if info.exam.described:
        return "descriptions"
    return "images" if info.images else "nothing"


def _what_differs(first: RunInfo, second: RunInfo) -> ContrastKind | None:
    """The one condition in which the first run had more than the second, if any."""
    editions = (first.exam.edition, second.exam.edition)
    figures = (_figures(first), _figures(second))
    if editions[0] == editions[1]:
        return _CONTRAST_OF_FIGURES.get(figures)
    if figures[0] == figures[1] and editions == ("corrected", "as-released"):
        return "edition"
    return None


def _changes(
    first: ComparedRun, second: ComparedRun, metric: str, differences: Differences
) -> list[Change]:
    """The items whose value changed, the first run's greatest lead first."""
    changes = []
    for item in differences.items:
        change = Change(
            item.id, first.values[metric][item.id], second.values[metric][item.id]
        )
        if change.first != change.second:
            changes.append(change)
    return sorted(changes, key=lambda change: change.second - change.first)


def contrasts(runs: Sequence[ComparedRun], metric: str) -> Iterator[Contrast]:
    """Each candidate with more of the figures against less, and by edition."""
    supplied_runs = sum(bool(run.marking.run.info.answers_path) for run in runs)
    for first, second in permutations(runs, 2):
        infos = first.marking.run.info, second.marking.run.info
        kind = _what_differs(*infos)
        judges = {first.entry.score.judge, second.entry.score.judge} - {None}
        if (
            kind is None
            or len(judges) > 1
            or not _same_candidate(*infos, supplied_runs)
        ):
            continue
        differences = Differences.between(first, second, metric)
        if differences is None:
            continue
        by_subject = {}
        for item in differences.items:
            if item.subject and item.subject not in by_subject:
                by_subject[item.subject] = differences.in_subject(item.subject).mean()
        yield Contrast(
            kind=kind,
            first=first.entry.label,
            second=second.entry.label,
            metric=metric,
            difference=differences.mean(),
            by_subject=by_subject,
            changed=_changes(first, second, metric, differences),
        )
