"""Where a run loses its marks."""

from collections import defaultdict
from dataclasses import dataclass

from markscheme.analysis.compared_run import ComparedRun
from markscheme.analysis.criteria import criterion_losses
from markscheme.marking.methods import method_of
from markscheme.marking.methods.own_scales import SCALE_PREFIX
from markscheme.schema.exam import Item

_MOST = 5
"""How many losses of each kind are listed."""
_UNKNOWN_RATE = 0.01
"""Stands for a missing student rate, so that such questions come last."""


@dataclass(frozen=True)
class Loss:
    """Marks lost on one topic, term, criterion or question."""

    what: str
    marks: float
    out_of: float
    item: str | None = None
    filter: tuple[str, str] | None = None
    """For a topic, the field and the value that its items have."""


@dataclass(frozen=True)
class Feedback:
    """A run's greatest losses."""

    topics: list[Loss]
    parts: list[Loss]
    """On each term, where an item's worth is a sum of terms."""
    points: list[Loss]
    """The heaviest scoring points missed, and the easiest questions missed."""


def _worst(losses: list[Loss]) -> list[Loss]:
    real = [loss for loss in losses if loss.marks > 1e-9]
    return sorted(real, key=lambda loss: -loss.marks)[:_MOST]


def _topic_of(item: Item) -> tuple[str, str]:
    if topic := "/".join(item.taxonomy[:2]) or item.group:
        return "topic", topic
    return ("subject", item.subject) if item.subject else ("item", item.id)


def _by_topic(run: ComparedRun) -> list[Loss]:
    lost: defaultdict[tuple[str, str], float] = defaultdict(float)
    available: defaultdict[tuple[str, str], float] = defaultdict(float)
    for item_id, earned in run.earned.items():
        item = run.items[item_id]
        lost[_topic_of(item)] += (1 - earned) * item.marks
        available[_topic_of(item)] += item.marks
    return [
        Loss(topic[1].replace("/", " / "), lost[topic], available[topic], filter=topic)
        for topic in lost
    ]


def _by_term(run: ComparedRun) -> list[Loss]:
    lost: defaultdict[str, float] = defaultdict(float)
    available: defaultdict[str, float] = defaultdict(float)
    for item_id in run.earned:
        item = run.items[item_id]
        for name, share in method_of(item).terms().items():
            lost[name] += share * item.marks * (1 - run.values[name][item_id])
            available[name] += share * item.marks
    return [
        Loss(name.removeprefix(SCALE_PREFIX), lost[name], available[name])
        for name in lost
    ]


def _by_scoring_point(run: ComparedRun) -> list[Loss]:
    return [
        Loss(loss.criterion.text, loss.lost, loss.criterion.worth, loss.item.id)
        for loss in criterion_losses(run.marking)
        if loss.item.wants_picture
    ]


def _easiest_questions(run: ComparedRun) -> list[Loss]:
    """Among the items with no criteria, the missed ones that students found easiest."""
    ranked = []
    for item_id, earned in run.earned.items():
        method = method_of(run.items[item_id])
        if earned >= 1 or not method.item.marks or method.criteria():
            continue
        rate = method.student_rate
        what = "" if rate is None else f"{rate:.0%} of students got it right"
        marks = method.item.marks
        loss = Loss(what, (1 - earned) * marks, marks, item_id)
        ranked.append((loss.marks * (rate or _UNKNOWN_RATE), loss))
    ranked.sort(key=lambda pair: -pair[0])
    return [loss for _, loss in ranked[:_MOST]]


def feedback(run: ComparedRun) -> Feedback:
    return Feedback(
        topics=_worst(_by_topic(run)),
        parts=_worst(_by_term(run)),
        points=_worst(_by_scoring_point(run)) + _easiest_questions(run),
    )
