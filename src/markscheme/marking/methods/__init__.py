"""One method for each kind of mark scheme. `method_of` is the only switch."""

from typing import Any

from markscheme.marking.methods.base import Method, MetricSpec, Worth
from markscheme.marking.methods.by_key import ChoiceMethod, ShortMethod, SlotsMethod
from markscheme.marking.methods.right_or_wrong import RightOrWrong
from markscheme.marking.methods.scoring_points import ScoringPoints
from markscheme.marking.methods.written import WrittenMethod
from markscheme.schema.exam import Choice, Drawing, Item, Short, Slots, Written
from markscheme.schema.marks import Mark

FAMILIES: tuple[type[Method[Any]], ...] = (RightOrWrong, ScoringPoints)
"""The methods that have metrics of their own, in the order that tables show them."""


def _all_metrics() -> dict[str, MetricSpec]:
    found = {}
    for family in FAMILIES:
        for metric in family.metrics:
            found[metric.name] = metric
    return found


METRICS = _all_metrics()
"""Every method's metrics, by name."""

HEADLINES = tuple(name for name, metric in METRICS.items() if metric.headline)


def method_of(item: Item) -> Method[Any]:
    """The method by which this item is asked, marked and scored."""
    match item.scheme:
        case Choice() as scheme:
            return ChoiceMethod(item, scheme)
        case Slots() as scheme:
            return SlotsMethod(item, scheme)
        case Short() as scheme:
            return ShortMethod(item, scheme)
        case Written() as scheme:
            return WrittenMethod(item, scheme)
        case Drawing() as scheme:
            return ScoringPoints(item, scheme)


def worth_of(item: Item, mark: Mark | None) -> Worth | None:
    """What a mark is worth. None for no mark, a failed one or a baseline's number."""
    method = method_of(item)
    if isinstance(mark, method.mark_type):
        return method.worth(mark)
    return None


def top_of(metric: str) -> int:
    """The best value of the metric with this name. Most are fractions of 1."""
    return METRICS[metric].top if metric in METRICS else 1
