"""A run's standing among the students: counted, estimated, or else not given."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from markscheme.analysis.measures import Measure
from markscheme.errors import some
from markscheme.marking.methods import method_of
from markscheme.marking.methods.base import MARKS
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.schema.exam import Item, even_worth
from markscheme.schema.results import Metric
from markscheme.schema.students import LONGEST_ESTIMATED, Histogram, Students
from markscheme.stats import standing
from markscheme.stats.arrays import Floats
from markscheme.stats.cohort import counted_standing, marks_matrix

Group = tuple[str, str]
"""A field and its value, such as ("subject", "math")."""
WHOLE: Group = ("", "")

_Standing = Callable[[float], tuple[float, float]]
"""Given a total, the percentages of students below it and level with it."""

_UNEVEN = (
    "the share of students who were right does not tell their marks, "
    "where items differ in worth or give part marks"
)
_TOO_LONG = (
    "the estimate from item rates has been checked only on short school papers, "
    f"and is not made past {LONGEST_ESTIMATED} items"
)
_PART_SAT = "the students' totals are of all its items, and the run has marks for fewer"
_WHAT_WOULD_DO = (
    "One cohort's totals on these items, or its responses, would give an exact one: "
    "see students.totals and students.responses in exam.yaml."
)


@dataclass(frozen=True)
class Standings:
    """The percentile in each group that has one, and why others have none."""

    percentiles: dict[Group, Metric]
    reasons: dict[str, list[str]]
    """By each reason, the names of the groups that it holds for."""

    def warnings(self, subjects: int) -> Iterator[str]:
        """`subjects` is how many the run has, since a reason for all names none."""
        for reason, names in self.reasons.items():
            where = f" for {some(names)}"
            if len(names) >= subjects > 1:
                where = ""
            mend = "" if reason == _PART_SAT else f" {_WHAT_WOULD_DO}"
            yield f"No percentile{where}: {reason}.{mend}"


def _groups(items: Sequence[Item]) -> dict[Group, list[int]]:
    """The places of the items in the whole run, and in each subject and paper."""
    groups: dict[Group, list[int]] = {WHOLE: list(range(len(items)))}
    for place, item in enumerate(items):
        for field, value in (("subject", item.subject), ("paper", item.paper)):
            if value:
                groups.setdefault((field, value), []).append(place)
    return groups


def _percentile(
    at: _Standing, measure: Measure, places: list[int], weights: Floats, band: float
) -> Metric:
    """The standing of the total over the items at these places."""
    below, ties = at(float(measure.mean[places] @ weights))
    low, high = max(0, below - band), min(100, below + band)
    percentile = Metric(below, low, high, len(places), ties=ties, counted=not band)
    fewest_marks = float(measure.if_all_wrong[places] @ weights)
    most_marks = float(measure.if_all_right[places] @ weights)
    if most_marks > fewest_marks:
        return replace(percentile, least=at(fewest_marks)[0], most=at(most_marks)[0])
    return percentile


class _Finder:
    """Works out one run's standing in any group of its items, given by their places."""

    def __init__(
        self, items: Sequence[Item], found: Mapping[str, Measure], students: Students
    ) -> None:
        self._items = items
        self._found = found
        self._students = students
        self._is_marked = ~np.isnan(found[MARKS.name].mean)

    def _counted(self, totals: Floats, students: Floats, places: list[int]) -> Metric:
        at = partial(counted_standing, totals, students)
        worths = np.array([self._items[place].marks for place in places])
        return _percentile(at, self._found[MARKS.name], places, worths, band=0)

    def from_responses(self, places: list[int]) -> Metric | None:
        """The count of students, by their totals on just the items that are marked."""
        columns = {}
        for place in places:
            item = self._items[place]
            if item.student_marks and self._is_marked[place] and not item.images_absent:
                columns[place] = item.student_marks
        totals = marks_matrix(columns.values()).sum(axis=0) if columns else np.array([])
        if not totals.size:
            return None
        return self._counted(totals, np.ones_like(totals), list(columns))

    def from_histogram(self, places: list[int], histogram: Histogram) -> Metric | None:
        """The count of students, if the run has a mark for all that they sat."""
        worth_marks = [place for place in places if self._items[place].marks]
        if len(worth_marks) < histogram.items or not self._is_marked[worth_marks].all():
            return None
        totals, students = np.array(histogram.students).T
        return self._counted(totals, students, worth_marks)

    def from_rates(self, places: list[int], subject: str) -> Metric | str | None:
        """The estimate, or else why there is none. None where no item has a rate."""
        rates = {}
        for place in places:
            rate = method_of(self._items[place]).student_rate
            if rate is not None and self._is_marked[place]:
                rates[place] = rate
        students = self._students
        if not rates:
            return None
        if students.no_estimate:
            return students.no_estimate.rstrip(".")
        if not even_worth(self._items[place] for place in rates):
            return _UNEVEN
        if subject in students.long_subjects or len(rates) > LONGEST_ESTIMATED:
            return _TOO_LONG
        sd, band = standing.USUAL_SD, standing.BAND
        if subject in students.ability_sd:
            sd, band = students.ability_sd[subject], standing.TUNED_BAND
        at = partial(standing.standing, list(rates.values()), sd=sd)
        accuracy = self._found[ACCURACY.name]
        return _percentile(at, accuracy, list(rates), np.ones(len(rates)), band)


def standings(
    items: Sequence[Item], found: Mapping[str, Measure], students: Students
) -> Standings:
    """The run's standing as a whole, and in each subject and paper.

    Only a count spans subjects: each may be a paper that other students sat.
    """
    finder = _Finder(items, found, students)
    histograms = {}
    for each in students.histograms:
        histograms[(each.field, each.name) if each.field else WHOLE] = each
    groups = _groups(items)
    has_subjects = any(item.subject for item in items)
    percentiles = {}
    reasons: dict[str, list[str]] = {}
    for group, places in groups.items():
        field, name = group
        result: Metric | str | None = finder.from_responses(places)
        if result is None and group in histograms:
            result = finder.from_histogram(places, histograms[group]) or _PART_SAT
        is_subject = field == "subject" or (group == WHOLE and not has_subjects)
        if is_subject and not isinstance(result, Metric):
            estimate = finder.from_rates(places, name or "all")
            result = estimate if isinstance(estimate, Metric) else result or estimate
        if isinstance(result, Metric):
            percentiles[group] = result
        elif result:
            reasons.setdefault(result, []).append(name or "the exam")
    # A subject or a paper that is the whole run gives the run its standing.
    for group, percentile in list(percentiles.items()):
        if groups[group] == groups[WHOLE]:
            known = percentiles.get(WHOLE)
            if known is None or percentile.counted > known.counted:
                percentiles[WHOLE] = percentile
    if WHOLE in percentiles and percentiles[WHOLE].counted:
        reasons = {}
    return Standings(percentiles, reasons)
