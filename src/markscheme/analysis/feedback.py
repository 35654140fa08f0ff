"""Where a run loses its marks."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from markscheme.analysis.compared_run import ComparedRun
from markscheme.marking.methods import METRICS, method_of

_MOST = 5
"""How many losses of each kind are listed."""
_UNKNOWN_RATE = 0.01
"""Stands for a missing student rate, so that such questions come last."""


@dataclass(frozen=True)
class Loss:
    """Marks lost on one topic, term, criterion or question. An item is worth one."""

    what: str
    marks: float
    out_of: float
    item: str | None = None


@dataclass(frozen=True)
class Feedback:
    """A run's greatest losses."""

    topics: list[Loss]
    parts: list[Loss]
    """On each term, where an item's worth is a sum of terms."""
    points: list[Loss]
    """The heaviest criteria missed, and the missed questions that were easiest."""


def _worst(losses: list[Loss]) -> list[Loss]:
    real = [loss for loss in losses if loss.marks > 1e-9]
    return sorted(real, key=lambda loss: -loss.marks)[:_MOST]


def _by_topic(run: ComparedRun) -> list[Loss]:
    lost: defaultdict[str, list[float]] = defaultdict(list)
    for item_id, earned in run.earned.items():
        item = run.items[item_id]
        topic = " / ".join(item.taxonomy[:2]) or item.group or item.subject or item_id
        lost[topic].append(1 - earned)
    return [Loss(topic, sum(marks), len(marks)) for topic, marks in lost.items()]


def _by_term(run: ComparedRun) -> list[Loss]:
    losses = []
    for name, by_item in run.values.items():
        if share := METRICS[name].share:
            lost = sum(1 - value for value in by_item.values())
            losses.append(Loss(name, share * lost, share * len(by_item)))
    return losses


def _by_criterion(run: ComparedRun) -> list[Loss]:
    marked: Counter[str] = Counter()
    missed: Counter[tuple[str, int]] = Counter()
    for attempt, mark in run.marking.with_marks():
        if attempt.status(mark) != "marked":
            continue
        marked[attempt.item.id] += 1
        # An attempt that gave no answer misses no criterion in particular.
        if attempt.answer.outcome == "answered":
            for index, met in enumerate(method_of(attempt.item).criteria_met(mark)):
                if not met:
                    missed[attempt.item.id, index] += 1
    losses = []
    for (item_id, index), times in missed.items():
        criterion = method_of(run.items[item_id]).criteria()[index]
        lost = criterion.worth * times / marked[item_id]
        losses.append(Loss(criterion.text, lost, criterion.worth, item_id))
    return losses


def _easiest_questions(run: ComparedRun) -> list[Loss]:
    """Among the items with no criteria, the missed ones that students found easiest."""
    ranked = []
    for item_id, earned in run.earned.items():
        method = method_of(run.items[item_id])
        if earned >= 1 or method.criteria():
            continue
        rate = method.student_rate
        what = "" if rate is None else f"{rate:.0%} of students got it right"
        loss = Loss(what, 1 - earned, 1, item_id)
        ranked.append((loss.marks * (rate or _UNKNOWN_RATE), loss))
    ranked.sort(key=lambda pair: -pair[0])
    return [loss for _, loss in ranked[:_MOST]]


def feedback(run: ComparedRun) -> Feedback:
    return Feedback(
        topics=_worst(_by_topic(run)),
        parts=_worst(_by_term(run)),
        points=_worst(_by_criterion(run)) + _easiest_questions(run),
    )
