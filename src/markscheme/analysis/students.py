"""A run beside the students: does it find hard what they do, and err as they err?"""

from collections import Counter
from statistics import fmean

import numpy as np

from markscheme.analysis.attempts import Marking
from markscheme.analysis.measures import cluster_codes, items_of, measures
from markscheme.schema.exam import AnswerType, Choice, Item
from markscheme.schema.findings import (
    AgainstStudents,
    Band,
    ItemResult,
    Likeness,
    TypeShare,
    WrongAnswer,
)
from markscheme.schema.results import Metric
from markscheme.stats.arrays import Floats
from markscheme.stats.differences import jensen_shannon, rank_correlation
from markscheme.stats.intervals import Cells, t_quantile

FEWEST_ITEMS = 5
POPULAR, RARE = 0.20, 0.02
BANDS = (
    ("hard: under 40% of students", 0, 0.4),
    ("middling: 40% to 70%", 0.4, 0.7),
    ("easy: 70% and over", 0.7, 2),
)
_NOTHING = Metric(None, None, None, 0)


def _is_catch_all(kind: AnswerType) -> bool:
    return kind.role in ("broad", "other")


def _distance(item: Item, given: Counter[int | None]) -> float | None:
    """Two answers in a catch-all type may have nothing in common, so those types are left out of both sides."""
    kinds = [kind for kind in item.types if not _is_catch_all(kind)]
    ours, theirs = (
        [given[kind.id] for kind in kinds],
        [kind.share or 0 for kind in kinds],
    )
    if (
        item.shares_unreliable
        or sum(ours) < 2
        or not any(kind.share for kind in kinds if not kind.correct)
    ):
        return None
    return jensen_shannon(np.array(ours, float), np.array(theirs, float))


def _errors(item: Item, given: Counter[int | None]) -> list[WrongAnswer]:
    named = [
        kind
        for kind in item.types
        if kind.role == "named" and not kind.correct and kind.share is not None
    ]
    erring = max(
        1 - (item.student_correct_rate or 0), sum(kind.share or 0 for kind in named)
    )
    if (
        item.shares_unreliable
        or item.student_correct_rate is None
        or not named
        or erring <= 0
    ):
        return []
    # At random means among the wrong options of a choice, two of which may share a type, or else among the named errors.
    picks = [
        len(kind.answers) if isinstance(item.scheme, Choice) and kind.answers else 1
        for kind in named
    ]
    chance = fmean([(kind.share or 0) / erring for kind in named], picks)
    return [
        WrongAnswer(
            item.id,
            kind.id,
            _text(item, kind),
            given[kind.id],
            kind.share or 0,
            (kind.share or 0) / erring,
            chance,
        )
        for kind in named
        if given[kind.id]
    ]


def _text(item: Item, kind: AnswerType) -> str:
    options = (
        {option.label: option.text for option in item.scheme.options}
        if isinstance(item.scheme, Choice)
        else {}
    )
    text = kind.text or " / ".join(kind.answers) or f"type {kind.id}"
    return (
        f"{text}: {options[kind.answers[0]]}"
        if len(kind.answers) == 1 and options.get(kind.answers[0])
        else text
    )


def _likeness(errors: list[WrongAnswer]) -> Likeness:
    """Each item counts once, however many repeats erred on it."""
    by_item: dict[str, list[WrongAnswer]] = {}
    for error in errors:
        by_item.setdefault(error.id, []).append(error)
    if not by_item:
        return Likeness(None, None, _NOTHING, "too few errors")
    shares = np.array(
        [
            fmean([e.of_erring for e in found], [e.attempts for e in found])
            for found in by_item.values()
        ]
    )
    chances = np.array([found[0].chance for found in by_item.values()])
    excess, means = shares - chances, (float(shares.mean()), float(chances.mean()))
    if len(excess) < FEWEST_ITEMS:
        return Likeness(
            *means,
            Metric(float(excess.mean()), None, None, len(excess)),
            "too few errors",
        )
    reach = t_quantile(len(excess) - 1) * max(
        float(excess.std(ddof=1) / np.sqrt(len(excess))), 1e-6
    )
    low, high = excess.mean() - reach, excess.mean() + reach
    found = Metric(float(excess.mean()), float(low), float(high), len(excess))
    return Likeness(
        *means,
        found,
        "like students"
        if low > 0
        else "unlike students"
        if high < 0
        else "not told from chance",
    )


def _correlation(
    items: list[Item], ours: Floats, theirs: Floats
) -> tuple[Metric, str | None]:
    why = None
    if len(items) < FEWEST_ITEMS:
        why = f"fewer than {FEWEST_ITEMS} items have both a mark and a student rate"
    elif not np.ptp(ours):
        why = "the run did equally well on every item"
    elif not np.ptp(theirs):
        why = "the students did equally well on every item"
    if why:
        return Metric(None, None, None, len(items)), why
    return Metric(
        *rank_correlation(ours, theirs, cluster_codes(items)), len(items)
    ), None


def _band(name: str, items: list[Item], ours: Floats, theirs: Floats) -> Band:
    if not items:
        return Band(name, _NOTHING, None)
    index = np.arange(len(items))
    found = Cells(index, index * 0, cluster_codes(items)).estimate(ours)
    return Band(
        name,
        Metric(
            float(found.value[0]), float(found.low[0]), float(found.high[0]), len(items)
        ),
        float(theirs.mean()),
    )


def against_students(marking: Marking) -> AgainstStudents | None:
    items, _ = items_of(marking)
    if not any(
        item.student_correct_rate is not None and item.format != "drawing"
        for item in items
    ):
        return None
    given: dict[str, Counter[int | None]] = {item.id: Counter() for item in items}
    for attempt, mark in zip(marking.attempts, marking.marks, strict=True):
        if mark and mark.correct is not None:
            given[attempt.item.id][mark.type_id] += 1
    results = [
        ItemResult(
            id=item.id,
            subject=item.subject,
            model=None if np.isnan(rate) else rate,
            students=item.student_correct_rate,
            types=[
                TypeShare(
                    k.id,
                    _text(item, k),
                    k.correct,
                    _is_catch_all(k),
                    k.role == "blank",
                    k.share,
                    given[item.id][k.id],
                )
                for k in item.types
            ],
            shares_unreliable=item.shares_unreliable,
            distance=_distance(item, given[item.id]),
        )
        for item, rate in zip(
            items, measures(marking)["accuracy"].mean.tolist(), strict=True
        )
    ]
    both = [
        (item, r.model, r.students)
        for item, r in zip(items, results, strict=True)
        if r.model is not None and r.students is not None
    ]

    def columns(least: float, under: float) -> tuple[list[Item], Floats, Floats]:
        rows = [row for row in both if least <= row[2] < under]
        return (
            [row[0] for row in rows],
            np.array([row[1] for row in rows]),
            np.array([row[2] for row in rows]),
        )

    errors = [error for item in items for error in _errors(item, given[item.id])]
    distances = [result.distance for result in results if result.distance is not None]
    return AgainstStudents(
        *_correlation(*columns(0, 2)),
        bands=[_band(name, *columns(least, under)) for name, least, under in BANDS],
        likeness=_likeness(errors),
        errors=errors,
        misconceptions=sorted(
            (e for e in errors if e.students >= POPULAR),
            key=lambda error: -error.students,
        ),
        rare_errors=sorted(
            (e for e in errors if e.students < RARE), key=lambda error: error.students
        ),
        distance=fmean(distances) if distances else None,
        unreliable=[item.id for item in items if item.shares_unreliable],
        items=results,
    )
