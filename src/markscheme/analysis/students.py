"""A run beside the students: does it find hard what they do, and err as they err?"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from markscheme.analysis.markings import Marking, type_under
from markscheme.analysis.measures import NO_VALUE, cluster_codes, measures, overall
from markscheme.analysis.peers import peer_gaps
from markscheme.marking.methods import method_of
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.schema.exam import AnswerType, Item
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
from markscheme.stats.intervals import Repeats, t_quantile

FEWEST_ITEMS = 5
POPULAR = 0.20
"""A wrong answer that this share of the students gave is a popular misconception."""
RARE = 0.02
"""One that fewer than this share gave is an error that almost no student makes."""
BANDS = (
    ("hard: under 40% of students", 0, 0.4),
    ("middling: 40% to 70%", 0.4, 0.7),
    ("easy: 70% and over", 0.7, math.inf),
)

TypeCounts = Counter[int | None]
"""How many of a run's attempts at one item fell under each answer type."""


def _is_catch_all(kind: AnswerType) -> bool:
    return kind.role in ("broad", "other")


def _distance(item: Item, given: TypeCounts) -> float | None:
    """How far the run's answers are from the students', where it gave two or more."""
    # Two answers in a catch-all type may have nothing in common, so those types are
    # left out of both sides.
    kinds = [kind for kind in item.types if not _is_catch_all(kind)]
    by_run = np.array([given[kind.id] for kind in kinds], float)
    by_students = np.array([kind.share or 0 for kind in kinds], float)
    has_wrong_shares = any(kind.share for kind in kinds if not kind.correct)
    if item.shares_unreliable or item.comparable_rate is None:
        return None
    if by_run.sum() < 2 or not has_wrong_shares:
        return None
    return jensen_shannon(by_run, by_students)


def _errors(item: Item, given: TypeCounts) -> list[WrongAnswer]:
    """The named wrong answers that the run gave, beside how many students did."""
    if item.shares_unreliable or item.comparable_rate is None:
        return []
    shares = {}
    for kind in item.types:
        if kind.role == "named" and not kind.correct and kind.share is not None:
            shares[kind] = kind.share
    erring = max(1 - item.comparable_rate, sum(shares.values()))
    if not shares or erring <= 0:
        return []
    # A guess is among the wrong options of a choice, or else among the named errors.
    method = method_of(item)
    guesses = [method.ways_to_guess(kind) for kind in shares]
    chance = fmean([share / erring for share in shares.values()], guesses)
    return [
        WrongAnswer(
            id=item.id,
            type_id=kind.id,
            text=method.describe_type(kind),
            attempts=given[kind.id],
            students=share,
            of_erring=share / erring,
            chance=chance,
        )
        for kind, share in shares.items()
        if given[kind.id]
    ]


def _likeness(errors: Sequence[WrongAnswer]) -> Likeness:
    """Whether the run's errors are the students' more often than chance would have it.

    Each item counts once, however many repeats erred on it.
    """
    by_item: dict[str, list[WrongAnswer]] = {}
    for error in errors:
        by_item.setdefault(error.id, []).append(error)
    if not by_item:
        return Likeness(None, None, NO_VALUE, "too few errors")
    shares = []
    chances = []
    for of_item in by_item.values():
        attempts = [error.attempts for error in of_item]
        shares.append(fmean([error.of_erring for error in of_item], attempts))
        chances.append(of_item[0].chance)
    share = float(np.mean(shares))
    chance = float(np.mean(chances))
    excess = np.array(shares) - np.array(chances)
    mean = float(excess.mean())
    size = len(excess)
    if size < FEWEST_ITEMS:
        return Likeness(share, chance, Metric(mean, None, None, size), "too few errors")

    standard_error = max(float(excess.std(ddof=1) / np.sqrt(size)), 1e-6)
    reach = float(t_quantile(size - 1)) * standard_error
    interval = Metric(mean, mean - reach, mean + reach, size)
    if mean - reach > 0:
        return Likeness(share, chance, interval, "like students")
    if mean + reach < 0:
        return Likeness(share, chance, interval, "unlike students")
    return Likeness(share, chance, interval, "not told from chance")


def _rates(
    items: Sequence[Item],
    results: Sequence[ItemResult],
    least: float = 0,
    under: float = math.inf,
) -> tuple[list[Item], Floats, Floats]:
    """The marked items with a student rate in this range, with both rates of each."""
    chosen = []
    by_run = []
    by_students = []
    for item, result in zip(items, results, strict=True):
        if result.model is None or result.students is None:
            continue
        if least <= result.students < under:
            chosen.append(item)
            by_run.append(result.model)
            by_students.append(result.students)
    return chosen, np.array(by_run), np.array(by_students)


def _correlation(
    items: list[Item], by_run: Floats, by_students: Floats
) -> tuple[Metric, str | None]:
    """The rank correlation of the two sets of rates, or why there is none."""
    if len(items) < FEWEST_ITEMS:
        why = f"fewer than {FEWEST_ITEMS} items have both a mark and a student rate"
    elif not np.ptp(by_run):
        why = "the run did equally well on every item"
    elif not np.ptp(by_students):
        why = "the students did equally well on every item"
    else:
        value, low, high = rank_correlation(by_run, by_students, cluster_codes(items))
        return Metric(value, low, high, len(items)), None
    return Metric(None, None, None, len(items)), why


def _bands(
    items: Sequence[Item], results: Sequence[ItemResult], repeats: Repeats
) -> Iterator[Band]:
    place_of = {item.id: place for place, item in enumerate(items)}
    for name, least, under in BANDS:
        chosen, by_run, by_students = _rates(items, results, least, under)
        places = np.array([place_of[item.id] for item in chosen], dtype=np.intp)
        students = float(by_students.mean()) if chosen else None
        yield Band(name, overall(chosen, by_run, repeats.of(places)), students)


def _item_result(item: Item, accuracy: float, given: TypeCounts) -> ItemResult:
    method = method_of(item)
    types = [
        TypeShare(
            id=kind.id,
            text=method.describe_type(kind),
            correct=kind.correct,
            catch_all=_is_catch_all(kind),
            blank=kind.role == "blank",
            students=None if item.images_absent else kind.share,
            attempts=given[kind.id],
        )
        for kind in item.types
    ]
    return ItemResult(
        id=item.id,
        subject=item.subject,
        model=None if math.isnan(accuracy) else accuracy,
        students=item.comparable_rate,
        types=types,
        shares_unreliable=item.shares_unreliable,
        distance=_distance(item, given),
    )


def against_students(marking: Marking) -> AgainstStudents | None:
    """The run beside the students, or None where its exam has no student figures."""
    items = marking.items
    if all(method_of(item).student_rate is None for item in items):
        return None
    given = {item.id: TypeCounts() for item in items}
    for attempt, mark in marking.with_marks():
        given[attempt.item.id][type_under(attempt, mark)] += 1

    results = []
    errors = []
    accuracies = measures(marking)[ACCURACY.name]
    for item, accuracy in zip(items, accuracies.mean.tolist(), strict=True):
        results.append(_item_result(item, accuracy, given[item.id]))
        errors += _errors(item, given[item.id])
    popular = [error for error in errors if error.students >= POPULAR]
    rare = [error for error in errors if error.students < RARE]
    distances = [each.distance for each in results if each.distance is not None]
    correlation, no_correlation = _correlation(*_rates(items, results))
    return AgainstStudents(
        correlation=correlation,
        no_correlation=no_correlation,
        bands=list(_bands(items, results, accuracies.repeats)),
        likeness=_likeness(errors),
        errors=errors,
        misconceptions=sorted(popular, key=lambda error: -error.students),
        rare_errors=sorted(rare, key=lambda error: error.students),
        distance=fmean(distances) if distances else None,
        unreliable=[item.id for item in items if item.shares_unreliable],
        items=results,
        peer_gaps=peer_gaps(marking),
    )
