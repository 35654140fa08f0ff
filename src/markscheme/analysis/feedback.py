"""Where a run loses its marks."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from markscheme.analysis.compare import ComparedRun
from markscheme.schema.exam import Drawing
from markscheme.schema.marks import SCALES

_MOST = 5


@dataclass(frozen=True)
class Loss:
    what: str
    marks: float
    """Each item is worth one mark."""
    out_of: float
    item: str | None = None


@dataclass(frozen=True)
class Feedback:
    topics: list[Loss]
    parts: list[Loss]
    """For drawings, the relaxed score's four terms."""
    points: list[Loss]
    """The heaviest scoring points missed, or the missed questions that students found easiest."""


def _worst(losses: list[Loss]) -> list[Loss]:
    return sorted(
        (loss for loss in losses if loss.marks > 1e-9), key=lambda loss: -loss.marks
    )[:_MOST]


def feedback(contender: ComparedRun) -> Feedback:
    values = contender.values
    earned = values.get("accuracy", {}) | values.get("relaxed", {})
    topics: defaultdict[str, list[float]] = defaultdict(list)
    for name, value in earned.items():
        item = contender.items[name]
        topics[
            " / ".join(item.taxonomy[:2]) or item.group or item.subject or name
        ].append(1 - value)
    parts = [
        Loss(
            name,
            share * sum(1 - value for value in values[name].values()),
            share * len(values[name]),
        )
        for name, share in (("semantic", 0.7), *((scale, 0.1) for scale in SCALES))
        if name in values
    ]

    missed: Counter[tuple[str, int]] = Counter()
    tries: Counter[str] = Counter()
    for attempt, mark in zip(
        contender.marking.attempts, contender.marking.marks, strict=True
    ):
        if mark and mark.points is not None:
            tries[attempt.item.id] += 1
            missed.update(
                (attempt.item.id, n)
                for n, met in enumerate(mark.points)
                if not met and not attempt.key_mark
            )
    points = []
    for (name, number), times in missed.items():
        scheme = contender.items[name].scheme
        assert isinstance(scheme, Drawing)
        point = scheme.points[number]
        points.append(
            Loss(
                point.question,
                0.7 * point.weight * times / tries[name],
                0.7 * point.weight,
                name,
            )
        )
    rates = {
        name: contender.items[name].student_correct_rate
        for name, value in values.get("accuracy", {}).items()
        if value < 1
    }
    easiest = sorted(
        rates, key=lambda name: -(1 - earned[name]) * (rates[name] or 0.01)
    )[:_MOST]
    questions = [
        Loss(
            ""
            if (rate := rates[n]) is None
            else f"{rate:.0%} of students got it right",
            1 - earned[n],
            1,
            n,
        )
        for n in easiest
    ]
    return Feedback(
        _worst([Loss(name, sum(lost), len(lost)) for name, lost in topics.items()]),
        _worst(parts),
        _worst(points) + questions,
    )
