"""The criteria on which a run loses marks."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from markscheme.analysis.markings import Marking
from markscheme.marking.methods import method_of
from markscheme.marking.methods.base import Criterion
from markscheme.schema.exam import Item
from markscheme.schema.papers import sum_marks
from markscheme.schema.results import LostCriterion

_MOST_LISTED = 10


@dataclass(frozen=True)
class CriterionLoss:
    """The marks lost on one criterion of one item, as a mean over its repeats."""

    item: Item
    criterion: Criterion
    lost: float


def criterion_losses(marking: Marking) -> list[CriterionLoss]:
    """The loss on each criterion that went into any mark, which may be none."""
    marked: Counter[str] = Counter()
    missed: dict[str, defaultdict[int, float]] = {}
    for attempt, mark in marking.with_marks():
        if attempt.status(mark) != "marked":
            continue
        item = attempt.item
        marked[item.id] += 1
        # An attempt that gave no answer misses no criterion in particular.
        if attempt.answer.outcome != "answered":
            continue
        for index, met in enumerate(method_of(item).criteria_counted(mark)):
            if met is not None:
                missed.setdefault(item.id, defaultdict(float))[index] += 1 - met
    losses = []
    for item in marking.items:
        if item.id in missed:
            criteria = method_of(item).criteria()
            for index, times in missed[item.id].items():
                lost = criteria[index].worth * times / marked[item.id]
                losses.append(CriterionLoss(item, criteria[index], lost))
    return losses


def lost_criteria(marking: Marking) -> list[LostCriterion]:
    """The criteria of written answers that lose the most marks, the worst first.

    One that several items have in the same words is counted over them all.
    """
    if not any(item.gives_partial_credit for item in marking.items):
        return []
    by_text: dict[str, list[CriterionLoss]] = {}
    for loss in criterion_losses(marking):
        if not loss.item.wants_picture:
            by_text.setdefault(loss.criterion.text, []).append(loss)
    found = []
    for text, losses in by_text.items():
        lost = sum_marks(loss.lost for loss in losses)
        out_of = sum_marks(loss.criterion.worth for loss in losses)
        ids = list(dict.fromkeys(loss.item.id for loss in losses if loss.lost))
        if lost:
            found.append(LostCriterion(text, lost, out_of, ids))
    return sorted(found, key=lambda each: -each.lost)[:_MOST_LISTED]
