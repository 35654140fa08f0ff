"""A marking as arrays: each metric's value for each item, and the items' cells."""

from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from markscheme.analysis.markings import Marking
from markscheme.marking.methods import HEADLINES, METRICS, method_of, worth_of
from markscheme.marking.methods.base import MARKS
from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.exam import Item
from markscheme.schema.marks import BaselineMark, Mark
from markscheme.schema.results import Metric
from markscheme.stats.arrays import Floats, Ints
from markscheme.stats.intervals import Cells, Repeats

NAN = float("nan")
NO_VALUE = Metric(None, None, None, 0)


def codes(labels: Sequence[Hashable]) -> Ints:
    """Each label as a number from 0, in the order of first appearance."""
    seen: dict[Hashable, int] = {}
    numbers = [seen.setdefault(label, len(seen)) for label in labels]
    return np.array(numbers, dtype=np.intp)


def cluster_codes(items: Sequence[Item]) -> Ints:
    """A number for each item, which items that share material have in common."""
    # A group is put in a tuple, so that it is never taken for an id of the same name.
    return codes([(item.group,) if item.group else item.id for item in items])


def overall(
    items: Sequence[Item], values: Floats, repeats: Repeats | None = None
) -> Metric:
    """The mean of one value from 0 to 1 for each item, with its interval."""
    if not items:
        return NO_VALUE
    members = np.arange(len(items))
    whole = Cells(members, np.zeros_like(members), cluster_codes(items))
    found = whole.estimate(values, repeats=repeats)
    return Metric(
        float(found.value[0]), float(found.low[0]), float(found.high[0]), len(items)
    )


def item_indexes(marking: Marking) -> Ints:
    """For each attempt, the index of its item among the marking's items."""
    return codes([attempt.item.id for attempt in marking.attempts])


def tags_of(item: Item) -> Iterator[tuple[str, str | None]]:
    """The fields by which scores are broken down, with the item's value of each."""
    yield "subject", item.subject
    yield "paper", item.paper
    yield "difficulty", item.difficulty
    yield "image_type", item.image_type
    yield "format", item.format
    for depth in range(1, len(item.taxonomy) + 1):
        yield f"taxonomy_{depth}", "/".join(item.taxonomy[:depth])


class Breakdown:
    """The cells that a run's items fall into, such as one for each subject.

    Cell 0 is the whole run.
    """

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items
        members = list(range(len(items)))
        cell_names = [("", "")] * len(items)
        for index, item in enumerate(items):
            for field, value in tags_of(item):
                if value:
                    members.append(index)
                    cell_names.append((field, value))
        self.names = list(dict.fromkeys(cell_names))
        """Each cell's field and value."""
        self.cells = Cells(
            np.array(members, dtype=np.intp), codes(cell_names), cluster_codes(items)
        )
        self.subjects = codes([item.subject for item in items])
        rates = [method_of(item).student_rate for item in items]
        self.student_rates = np.array(rates, dtype=np.float64)


@dataclass(frozen=True)
class Measure:
    """One metric by item, on a scale of 0 to 1, with NaN where it does not apply."""

    mean: Floats
    """Over the attempts that have a value, or NaN where none has."""
    least: Floats
    most: Floats
    """With `least`, the bounds on the mean once every attempt has a sure value."""
    if_all_wrong: Floats
    if_all_right: Floats
    """With `if_all_wrong`, the mean if every doubtful mark were settled that way."""
    repeats: Repeats
    weights: Floats | None = None
    """How much each item weighs in a mean, where they differ."""
    lowest: float = 0
    """The scale's lower end, which penalties take below 0."""

    @classmethod
    def fixed(cls, values: Floats) -> "Measure":
        """The measure of values that no further marking can change."""
        once = Repeats(np.ones(len(values)), np.zeros(len(values)))
        return cls(values, values, values, values, values, once)

    def only(self, applies: Sequence[bool]) -> "Measure":
        """The same measure, with NaN for the items to which it does not apply."""
        arrays = (
            self.mean,
            self.least,
            self.most,
            self.if_all_wrong,
            self.if_all_right,
        )
        mean, least, most, wrong, right = (np.where(applies, x, NAN) for x in arrays)
        return Measure(
            mean, least, most, wrong, right, self.repeats, self.weights, self.lowest
        )


def _measure(
    by_attempt: Floats | Sequence[float | None],
    indexes: Ints,
    doubts: Sequence[bool] | bool = False,
) -> Measure:
    """The measure of values that doubt, or the lack of a mark, leaves wholly open."""
    values = np.array(by_attempt, dtype=np.float64)
    is_open = np.array(doubts) | np.isnan(values)
    least = np.where(is_open, 0, values)
    most = np.where(is_open, 1, values)
    return _bounded_measure(values, least, most, indexes)


def _bounded_measure(
    values: Floats, least: Floats, most: Floats, indexes: Ints
) -> Measure:
    """The measure of each attempt's value, given the least and most it could be."""
    is_known = ~np.isnan(values)
    attempts = np.bincount(indexes)
    known = np.bincount(indexes, is_known)

    def mean_of_known(by_attempt: Floats) -> Floats:
        total = np.bincount(indexes, np.where(is_known, by_attempt, 0))
        return total / np.where(known > 0, known, NAN)

    mean = mean_of_known(values)
    variance = mean_of_known((values - mean[indexes]) ** 2)
    return Measure(
        mean=mean,
        least=np.bincount(indexes, least) / attempts,
        most=np.bincount(indexes, most) / attempts,
        if_all_wrong=mean_of_known(least),
        if_all_right=mean_of_known(most),
        repeats=Repeats(known.astype(np.float64), np.nan_to_num(variance)),
    )


def _marks_measure(marking: Marking, lowest: Floats, indexes: Ints) -> Measure:
    """The fraction of its marks that each item earned. `lowest` is by item."""
    fractions = [worth.fraction if worth else None for worth in marking.worths]
    values = np.array(fractions, dtype=np.float64)
    least = np.where(np.isnan(values), lowest[indexes], values)
    most = np.where(np.isnan(values), 1, values)
    for place, reach in enumerate(marking.reaches):
        if reach:
            least[place], most[place] = reach
    return replace(
        _bounded_measure(values, least, most, indexes),
        weights=np.array([item.marks for item in marking.items], dtype=np.float64),
        lowest=float(lowest.min()),
    )


def measures(marking: Marking) -> dict[str, Measure]:
    """Each metric that the methods of the run's items have, by name."""
    methods = {item.id: method_of(item) for item in marking.items}
    rows = []
    for attempt, worth in marking.with_worths():
        row = methods[attempt.item.id].answer_metrics(attempt.answer)
        if worth:
            row.update(worth.metrics)
        rows.append(row)

    reported = {}
    for method in methods.values():
        for metric in method.metrics:
            reported[metric.name] = metric
    indexes = item_indexes(marking)
    found = {}
    # The usual metrics keep their order, and an exam's own follow.
    for name, metric in (METRICS | reported).items():
        if name not in reported:
            continue
        values = np.array([row.get(name) for row in rows], dtype=np.float64)
        # What comes from the answer alone stays the key's, whoever settles a doubt.
        doubts = marking.doubts if metric.from_mark else False
        measure = _measure(values / metric.top, indexes, doubts)
        applies = [method.applies(metric) for method in methods.values()]
        found[name] = measure.only(applies)
    lowest = np.array([method.lowest for method in methods.values()], dtype=np.float64)
    found[MARKS.name] = _marks_measure(marking, lowest, indexes)
    return found


def headlines_of(marking: Marking, found: Container[str]) -> list[str]:
    """The metrics by which a run is ranked, among those that it has."""
    if marking.goes_by_marks:
        return [MARKS.name]
    return [name for name in HEADLINES if name in found]


def fractions_earned(marking: Marking) -> Floats:
    """By item, the mean fraction of its marks that the run earned, or NaN."""
    fractions = [worth.fraction if worth else None for worth in marking.worths]
    return _measure(fractions, item_indexes(marking)).mean


def _baseline_score(attempt: AttemptRecord, mark: Mark | None) -> float | None:
    if isinstance(mark, BaselineMark):
        return mark.score
    gave_nothing = attempt.answer.outcome not in (None, "answered")
    return 0 if attempt.item.wants_picture and gave_nothing else None


def baselines(marking: Marking) -> dict[str, Measure]:
    """Each baseline's mean score, by its name. An attempt with no picture scores 0."""
    found = {}
    for name in marking.run_marks.baselines:
        marks = marking.run_marks.marks[name]
        scores = [
            _baseline_score(each, marks.get(each.key)) for each in marking.attempts
        ]
        mean = _measure(scores, item_indexes(marking)).mean
        found[name] = Measure.fixed(mean)
    return found


def metric_values(item: Item, marks: Sequence[Mark], metric: str) -> list[float]:
    """The metric's value under each of these marks of one answer that has one."""
    values = []
    for mark in marks:
        worth = worth_of(item, mark)
        if worth and (value := worth.value(metric)) is not None:
            values.append(value)
    return values


def mean_value(item: Item, marks: Sequence[Mark], metric: str) -> float:
    """The metric's mean over several marks of one answer, or NaN."""
    values = metric_values(item, marks, metric)
    return round(sum(values) / len(values), 12) if values else NAN
