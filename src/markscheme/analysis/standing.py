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

_WHAT_WOULD_DO = (
    ". One cohort's totals on these items, or its responses, would give an exact one "
    "(students.totals or students.responses in an exam file)"
)
_UNEVEN = (
    "the share of students who were right does not tell their marks, "
    f"where items differ in worth or give part marks{_WHAT_WOULD_DO}"
)
_TOO_LONG = (
    "the estimate from item rates has been checked only on short school papers, "
    f"and is not made past {LONGEST_ESTIMATED} items{_WHAT_WOULD_DO}"
)
_PART_SAT = "the students' totals are of all its items, and the run has marks for fewer"
_UNLIKE_ITEMS = "the students' totals include items whose images only they saw"
_SAT_APART = "most of its students did not sit all of its items"


class _NoStanding(Exception):
    """Why the students' figures give a run no percentile."""


@dataclass(frozen=True)
class Standings:
    """The percentile in each group that has one, and why others have none."""

    percentiles: dict[Group, Metric]
    reasons: dict[Group, str]

    def warnings(self, subjects: int) -> Iterator[str]:
        """`subjects` is how many the run has, since a reason for all names none."""
        names_by_reason: dict[str, list[str]] = {}
        for (_, name), reason in self.reasons.items():
            names_by_reason.setdefault(reason, []).append(name or "the exam")
        for reason, names in names_by_reason.items():
            where = "" if len(names) >= subjects > 1 else f" for {some(names)}"
            yield f"No percentile{where}: {reason}."


def _groups(items: Sequence[Item]) -> dict[Group, list[int]]:
    """The places of the items in the whole run, and in each subject and paper."""
    groups: dict[Group, list[int]] = {WHOLE: list(range(len(items)))}
    for place, item in enumerate(items):
        for field, value in (("subject", item.subject), ("paper", item.paper)):
            if value:
                groups.setdefault((field, value), []).append(place)
    return groups


def _percentile(
    at: Callable[[float], tuple[float, float]],
    measure: Measure,
    places: list[int],
    weights: Floats,
) -> Metric:
    """The standing of the total over these items, with no band yet.

    `at` gives the percentages of students below a total and level with it.
    """
    below, ties = at(float(measure.mean[places] @ weights))
    percentile = Metric(below, below, below, len(places), ties=ties)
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
        self._has_subjects = any(item.subject for item in items)
        self._histograms = {
            (each.field, each.name) if each.field else WHOLE: each
            for each in students.histograms
        }

    def standing(self, group: Group, places: list[int]) -> Metric | None:
        """By the best figures that the exam has, if any. Raises _NoStanding."""
        if counted := self._from_responses(places):
            return counted
        field, name = group
        # Other students may have sat each subject, so no estimate spans them.
        is_subject = field == "subject" or (group == WHOLE and not self._has_subjects)
        estimate = partial(self._from_rates, places, name or "all")
        if group not in self._histograms:
            return estimate() if is_subject else None
        if counted := self._from_histogram(places, self._histograms[group]):
            return counted
        if is_subject and (estimated := estimate()):
            return estimated
        raise _NoStanding(_PART_SAT)

    def _counted(self, totals: Floats, students: Floats, places: list[int]) -> Metric:
        at = partial(counted_standing, totals, students)
        worths = np.array([self._items[place].marks for place in places])
        percentile = _percentile(at, self._found[MARKS.name], places, worths)
        return replace(percentile, counted=True)

    def _from_responses(self, places: list[int]) -> Metric | None:
        """The count of students, by their totals on just the items that are marked."""
        columns = {}
        for place in places:
            column = self._items[place].comparable_marks
            if column and self._is_marked[place]:
                columns[place] = column
        if not columns:
            return None
        totals = marks_matrix(columns.values()).sum(axis=0)
        if 2 * len(totals) <= max(column.students for column in columns.values()):
            raise _NoStanding(_SAT_APART)
        counted = self._counted(totals, np.ones_like(totals), list(columns))
        return replace(counted, students=len(totals))

    def _from_histogram(self, places: list[int], histogram: Histogram) -> Metric | None:
        """The count of students, if the run has a mark for all that they sat."""
        if any(self._items[place].images_absent for place in places):
            raise _NoStanding(_UNLIKE_ITEMS)
        worth_marks = [place for place in places if self._items[place].marks]
        if len(worth_marks) < histogram.items or not self._is_marked[worth_marks].all():
            return None
        totals, students = np.array(histogram.students).T
        return self._counted(totals, students, worth_marks)

    def _from_rates(self, places: list[int], subject: str) -> Metric | None:
        """The estimate, where any marked item has a rate."""
        rates = {}
        for place in places:
            rate = method_of(self._items[place]).student_rate
            if rate is not None and self._is_marked[place]:
                rates[place] = rate
        students = self._students
        if not rates:
            return None
        if students.no_estimate:
            raise _NoStanding(students.no_estimate.rstrip(".") + _WHAT_WOULD_DO)
        if not even_worth(self._items[place] for place in rates):
            raise _NoStanding(_UNEVEN)
        if subject in students.long_subjects or len(rates) > LONGEST_ESTIMATED:
            raise _NoStanding(_TOO_LONG)
        sd, band = standing.USUAL_SD, standing.BAND
        if subject in students.ability_sd:
            sd, band = students.ability_sd[subject], standing.TUNED_BAND
        at = partial(standing.standing, list(rates.values()), sd=sd)
        accuracy = self._found[ACCURACY.name]
        percentile = _percentile(at, accuracy, list(rates), np.ones(len(rates)))
        below = percentile.value or 0
        return replace(
            percentile, low=max(0, below - band), high=min(100, below + band)
        )


def standings(
    items: Sequence[Item], found: Mapping[str, Measure], students: Students
) -> Standings:
    """The run's standing as a whole, and in each subject and paper."""
    finder = _Finder(items, found, students)
    groups = _groups(items)
    percentiles = {}
    reasons = {}
    for group, places in groups.items():
        try:
            if percentile := finder.standing(group, places):
                percentiles[group] = percentile
        except _NoStanding as why:
            reasons[group] = str(why)

    # A subject or a paper that is the whole run gives the run its standing.
    of_all = [
        percentiles[each] for each in percentiles if groups[each] == groups[WHOLE]
    ]
    if of_all:
        percentiles[WHOLE] = max(of_all, key=lambda percentile: percentile.counted)
        reasons = {
            each: reasons[each] for each in reasons if groups[each] != groups[WHOLE]
        }
    return Standings(percentiles, reasons)
