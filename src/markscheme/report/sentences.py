"""The few findings that matter, in sentences made from the data."""

from collections.abc import Iterator, Sequence

from markscheme.errors import count
from markscheme.marking.methods.scoring_points import SCALES as _SCALES
from markscheme.schema.findings import (
    AgainstStudents,
    Board,
    Contrast,
    Entry,
    ItemResult,
)
from markscheme.schema.results import Metric

SCALES = [scale.name for scale in _SCALES]

THIN = 10
"""A cell with fewer items than this is flagged, and no finding rests on it."""


def percent(value: float | None) -> str:
    return "-" if value is None else f"{value * 100:.1f}%"


def points(metric: Metric) -> str:
    if metric.value is None:
        return "-"
    bounds = (
        ""
        if metric.low is None or metric.high is None
        else f" ({metric.low * 100:+.1f} to {metric.high * 100:+.1f})"
    )
    return f"{metric.value * 100:+.1f}{bounds}"


def difficulty(found: AgainstStudents) -> str:
    rho = found.correlation
    if rho.value is None or rho.low is None or rho.high is None:
        return f"Its sense of difficulty cannot be compared with the students', since {found.no_correlation}."
    figure = f"rank correlation {rho.value:.2f}, from {rho.low:.2f} to {rho.high:.2f}"
    if rho.low > 0:
        return f"It finds hard what students find hard ({figure})."
    return (
        f"It finds easy what students find hard ({figure})."
        if rho.high < 0
        else f"The data do not show that it finds hard what students do ({figure})."
    )


def errors(found: AgainstStudents) -> str:
    like = found.likeness
    if like.verdict == "too few errors":
        return f"It made a named error on {count(like.excess.n, 'item')}, too few to say whether it errs as students do."
    figure = f"{percent(like.of_erring)} of erring students made the same error, against {percent(like.chance)} by chance"
    opening = {
        "like students": "It errs as students do",
        "unlike students": "Its errors are not the students'",
        "not told from chance": "Its errors cannot be told from random ones",
    }
    return f"{opening[like.verdict]}: {figure}, over {count(like.excess.n, 'item')}."


def contrast(found: Contrast) -> str:
    what = (
        "Showing the images"
        if found.kind == "images"
        else "Using the corrected edition"
    )
    gap = found.difference
    sure = (
        ""
        if gap.low is None or gap.high is None or gap.low > 0 or gap.high < 0
        else ", which could be chance"
    )
    return f"{what} changes the {found.metric} of {found.first} by {points(gap)} points{sure}."


def _against_students(entry: Entry) -> Iterator[str]:
    ours, theirs = (
        entry.score.metrics["accuracy"],
        entry.score.metrics.get("student_accuracy"),
    )
    if (
        entry.against_students is None
        or theirs is None
        or theirs.value is None
        or ours.low is None
        or ours.high is None
    ):
        return
    side = (
        "above"
        if ours.low > theirs.value
        else "below"
        if ours.high < theirs.value
        else "not clearly above or below"
    )
    made_up = " (made-up figures)" if "made-up" in (entry.score.students or "") else ""
    if theirs.n == ours.n:
        students = f"the students' {percent(theirs.value)}{made_up}"
        yield f"{entry.label} scores {percent(ours.value)}, {side} {students} on the same {count(ours.n, 'item')}."
    else:
        yield f"{entry.label} has student figures{made_up} for {theirs.n} of its {ours.n} marked items."
    yield f"{difficulty(entry.against_students)} {errors(entry.against_students)}"


def _drawings(entry: Entry) -> Iterator[str]:
    metrics = entry.score.metrics
    if (semantic := metrics["semantic"].value) is None:
        return
    scales = {name: metrics[name].value or 0 for name in SCALES}
    weakest = min(scales, key=scales.__getitem__)
    weak = (
        f" Its weakest scale is {weakest}, at {scales[weakest]:.2f} of 2."
        if len(set(scales.values())) > 1
        else ""
    )
    faultless = f"{percent(metrics['strict'].value)} of its drawings are faultless"
    yield f"{entry.label} earns {percent(semantic)} of the scoring points' weight, and {faultless}.{weak}"
    subjects = {
        name: m.value or 0
        for name, cell in entry.score.by["subject"].items()
        if (m := cell.metrics["relaxed"]).n >= THIN
    }
    if len(set(subjects.values())) > 1:
        best, worst = (
            max(subjects, key=subjects.__getitem__),
            min(subjects, key=subjects.__getitem__),
        )
        yield f"By subject, its relaxed score runs from {percent(subjects[worst])} in {worst} to {percent(subjects[best])} in {best}."


def findings(board: Board) -> list[str]:
    best = board.entries[0]
    found = []
    if len(board.entries) > 1:
        top = [
            p
            for p in board.pairs
            if (p.first, p.second) == (best.label, board.entries[1].label)
        ]
        found += [
            pair.statement
            for pair in ([pair for pair in top if pair.distinct] or top)[:1]
        ]
    if "accuracy" in best.score.metrics:
        found += _against_students(best)
    if "relaxed" in best.score.metrics:
        found += _drawings(best)
    if not found and (metric := best.score.metrics.get(board.metrics[0])):
        found.append(
            f"{best.label} scores {percent(metric.value)} on {count(metric.n, 'item')}."
            if metric.n
            else "Nothing is marked yet."
        )
    return found + [contrast(each) for each in board.contrasts[:2]]


def widest_splits(
    compared: Sequence[Entry],
) -> list[tuple[ItemResult, dict[int, list[int]]]]:
    """The items on which one wrong answer drew the most students, with the runs (from 1) that gave each type."""
    results = [
        {item.id: item for item in entry.against_students.items}
        for entry in compared
        if entry.against_students
    ]

    def lure(item: ItemResult) -> float:
        wrong = [
            kind.students or 0
            for kind in item.types
            if not (kind.correct or kind.catch_all or kind.blank)
        ]
        return 0 if item.shares_unreliable else max(wrong, default=0)

    shown = []
    for item in sorted(filter(lure, results[0].values()), key=lure, reverse=True)[:6]:
        givers: dict[int, list[int]] = {}
        for number, result in enumerate(results, 1):
            for kind in result[item.id].types if item.id in result else ():
                givers.setdefault(kind.id, []).extend([number] * bool(kind.attempts))
        shown.append((item, givers))
    return shown
