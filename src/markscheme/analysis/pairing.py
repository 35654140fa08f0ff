"""One marker against another, on the stored answers that both have marked."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from markscheme.analysis.corrected import corrected_scores
from markscheme.analysis.dimensions import Sides, dimension
from markscheme.analysis.markers import RunMarks
from markscheme.analysis.markings import marking_by
from markscheme.analysis.measures import NAN, cluster_codes, metric_values
from markscheme.analysis.ranking import SHARE_OF_MARKS
from markscheme.marking.methods import FAMILIES, METRICS, method_of
from markscheme.marking.methods.base import MARKS, MetricSpec, clear_median
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.schema.attempts import PEOPLE, AttemptKey
from markscheme.schema.exam import Item, even_worth
from markscheme.schema.marks import BaselineMark, FailedMark, Mark
from markscheme.schema.papers import MARK_PLACES
from markscheme.schema.trust import Corrected, Dimension, Pairing, RunPoint, Statistic
from markscheme.stats import agreement as stats
from markscheme.store.folder import Store

Pair = tuple[float, float]

DOUBTFUL_MARKS = "doubtful marks"
"""The dimension of the answers whose marks the key was unsure of."""

_SHARE = replace(MARKS, label=SHARE_OF_MARKS, whole_numbers=True)
"""The marks as fractions, which as categories are whole hundredths."""


@dataclass(frozen=True)
class _MarkedAnswer:
    """An answer with each side's marks: none, one, or several for the people."""

    run: str
    item: Item
    human: list[Mark]
    judge: list[Mark]
    people: list[Mark]
    """Every person's own mark, from which the people's agreement is worked out."""
    is_doubtful: bool

    @property
    def has_baseline(self) -> bool:
        return any(isinstance(mark, BaselineMark) for mark in self.human + self.judge)

    def values(self, metric: MetricSpec) -> Pair | None:
        """The metric by each side, if both have it."""
        pair = self._value(self.human, metric), self._value(self.judge, metric)
        return None if math.isnan(sum(pair)) else pair

    def labels(self, metric: MetricSpec) -> Pair:
        """The metric by each side's vote, with NaN for a tie."""
        return self._label(self.human, metric), self._label(self.judge, metric)

    def each_value(self, marks: list[Mark], metric: MetricSpec) -> list[float]:
        """The metric under each of these marks. `MARKS` is in marks, not fractions."""
        values = metric_values(self.item, marks, metric.name)
        if metric != MARKS:
            return values
        return [round(value * self.item.marks, MARK_PLACES) for value in values]

    def _value(self, marks: list[Mark], metric: MetricSpec) -> float:
        if not (marks and isinstance(marks[0], BaselineMark)):
            values = self.each_value(marks, metric)
            return round(sum(values) / len(values), 12) if values else NAN
        # A baseline's one number stands for the answer's worth, or for its content.
        method = method_of(self.item)
        if metric in (method.main_metric, method.content_metric):
            return marks[0].score
        return NAN

    def _label(self, marks: list[Mark], metric: MetricSpec) -> float:
        median = clear_median(self.each_value(marks, metric))
        if median is None:
            return NAN
        return round(median, 2) if metric == _SHARE else median


def _answers(run_marks: RunMarks, human: str, judge: str) -> Iterator[_MarkedAnswer]:
    """The run's answers, less those that the key is sure of: no judge sees those."""
    marks_by_name = {}
    for name in (human, judge):
        if found := run_marks.find(name):
            marks_by_name[name] = found[1]
    other_people = [name for name in run_marks.people if name not in (human, judge)]

    def marks_of(name: str, key: AttemptKey) -> list[Mark]:
        if name != PEOPLE:
            mark = marks_by_name[name].get(key)
            return [] if mark is None or isinstance(mark, FailedMark) else [mark]
        if other_people == run_marks.people:
            return run_marks.opinions(key)
        # A person is set against the others, and never against a mean or a
        # settlement that they are part of.
        return run_marks.given_by(other_people, key)

    for attempt in run_marks.attempts:
        if attempt.needs_judge or attempt.is_doubtful:
            yield _MarkedAnswer(
                run=run_marks.run.name,
                item=attempt.item,
                human=marks_of(human, attempt.key),
                judge=marks_of(judge, attempt.key),
                people=run_marks.given_by(run_marks.people, attempt.key),
                is_doubtful=attempt.is_doubtful,
            )


def _sides(pairs: Sequence[Sequence[float]]) -> Sides:
    table = np.array(pairs, dtype=np.float64).reshape(-1, 2)
    return table[:, 0], table[:, 1]


def _alpha(rated: Sequence[tuple[Item, Sequence[float]]]) -> Statistic:
    """The people's agreement among themselves, from their ratings of each thing."""
    most_raters = max((len(values) for _, values in rated), default=0)
    ratings = np.full((len(rated), most_raters), NAN)
    for row, (_, values) in zip(ratings, rated, strict=True):
        row[: len(values)] = values
    return stats.alpha(ratings, cluster_codes([item for item, _ in rated]))


def _by_metric(answers: Sequence[_MarkedAnswer], metric: MetricSpec) -> Dimension:
    compared = []
    pairs = []
    rated = []
    for answer in answers:
        if pair := answer.values(metric):
            compared.append(answer)
            pairs.append(pair)
        if values := answer.each_value(answer.people, metric):
            rated.append((answer.item, values))
    labels = None
    if metric.whole_numbers or metric == MARKS:
        labels = _sides([answer.labels(metric) for answer in compared])
    names = {ACCURACY: "right or wrong", _SHARE: SHARE_OF_MARKS}
    return dimension(
        name=names.get(metric, metric.name),
        unit="answer",
        marks=_sides(pairs),
        clusters=cluster_codes([answer.item for answer in compared]),
        alpha=_alpha(rated),
        labels=labels,
        same_scale=not any(answer.has_baseline for answer in compared),
    )


def _votes_by_criterion(item: Item, marks: Sequence[Mark]) -> list[list[float]]:
    """For each of the item's criteria, how far each mark that decides it has it met."""
    method = method_of(item)
    rows = [method.criteria_met(m) for m in marks if isinstance(m, method.mark_type)]
    votes = []
    for column in zip(*rows, strict=True):
        votes.append([met for met in column if met is not None])
    return votes


def _by_criterion(answers: Sequence[_MarkedAnswer]) -> Dimension:
    items = []
    shares = []
    rated = []
    for answer in answers:
        by_human = _votes_by_criterion(answer.item, answer.human)
        by_judge = _votes_by_criterion(answer.item, answer.judge)
        # A side with no mark has no votes, which leaves the answer out.
        for human, judge in zip(by_human, by_judge, strict=False):
            if human and judge:
                items.append(answer.item)
                shares.append((float(np.mean(human)), float(np.mean(judge))))
        for votes in _votes_by_criterion(answer.item, answer.people):
            rated.append((answer.item, votes))
    table = np.array(shares)
    majorities = np.where(table == 0.5, NAN, np.round(table))
    are_drawn = all(item.wants_picture for item in items)
    return dimension(
        name="scoring points" if are_drawn else "criteria",
        unit="point" if are_drawn else "criterion",
        marks=_sides(shares),
        clusters=cluster_codes(items),
        alpha=_alpha(rated),
        labels=_sides(majorities.tolist()),
    )


def _go_by_marks(answers: Sequence[_MarkedAnswer]) -> bool:
    """Whether right and wrong do not tell all that the two sides gave."""
    if answers and even_worth(answer.item for answer in answers) is None:
        return True
    for answer in answers:
        if not answer.item.wants_picture:
            fractions = metric_values(
                answer.item, answer.human + answer.judge, MARKS.name
            )
            if set(fractions) - {0, 1}:
                return True
    return False


def _run_points(answers: Sequence[_MarkedAnswer]) -> list[RunPoint]:
    """Each run's score by each side, over all its answers and in each subject."""
    by_place: dict[tuple[str, str], list[tuple[float, float, float]]] = {}
    by_marks = _go_by_marks(answers)
    for answer in answers:
        metric = MARKS if by_marks else method_of(answer.item).main_metric
        if pair := answer.values(metric):
            available = answer.item.marks if by_marks else 1
            for subject in dict.fromkeys(("all", answer.item.subject or "all")):
                rows = by_place.setdefault((answer.run, subject), [])
                rows.append((*pair, available))
    # A lone subject would repeat the whole.
    has_subjects = len({subject for _, subject in by_place}) > 2
    points = []
    for (run, subject), rows in by_place.items():
        *earned, available = np.sum(rows, axis=0)
        human, judge = np.round(np.array(earned) / (available or 1), 12).tolist()
        if has_subjects or subject == "all":
            points.append(RunPoint(run, subject, human, judge, len(rows)))
    return points


def _over_runs(points: Sequence[RunPoint], same_scale: bool) -> Iterator[Dimension]:
    """The agreement of the runs' scores in each subject, if there are several runs."""
    if len({point.run for point in points}) < 2:
        return
    for subject in dict.fromkeys(point.subject for point in points):
        scores = [(p.human, p.judge) for p in points if p.subject == subject]
        yield dimension(
            name=subject,
            unit="run",
            marks=_sides(scores),
            clusters=np.arange(len(scores)),
            alpha=Statistic(why="it is given for answers"),
            same_scale=same_scale,
        )


def _dimensions(
    answers: Sequence[_MarkedAnswer], doubtful: Sequence[_MarkedAnswer]
) -> list[Dimension]:
    """The dimensions that have anything to compare, main metrics first.

    Doubtful marks are picked for being hard, so they are never pooled with the rest.
    """
    # In a mixed exam the finer metric leads, which is the later family's.
    mains = [family.main_metric for family in reversed(FAMILIES)]
    if _go_by_marks(answers):
        worths = {answer.item.marks for answer in answers if answer.values(MARKS)}
        mains[:0] = [MARKS, _SHARE] if len(worths) > 1 else [MARKS]
    metrics = dict(METRICS)
    for answer in answers:
        metrics.update({each.name: each for each in method_of(answer.item).metrics})
    rest = []
    for metric in metrics.values():
        if metric.from_mark and metric not in (*mains, MARKS):
            rest.append(metric)
    by_metric = {metric: _by_metric(answers, metric) for metric in (*mains, *rest)}
    found = [each for each in (*by_metric.values(), _by_criterion(answers)) if each.n]
    on_doubts = _by_metric(doubtful, MARKS if _go_by_marks(doubtful) else ACCURACY)
    if on_doubts.n:
        found.append(replace(on_doubts, name=DOUBTFUL_MARKS))
    if found:
        return found
    # An empty dimension still says why there is no number.
    in_use = {method_of(answer.item).main_metric for answer in answers}
    for metric in mains:
        if metric in in_use:
            return [by_metric[metric]]
    return [by_metric[ACCURACY]]


def pairing(
    store: Store, runs: Sequence[RunMarks], human: str, judge: str
) -> Pairing | None:
    """Two markers' agreement over runs of one exam. None where no run has both."""
    runs = [each for each in runs if each.find(human) and each.find(judge)]
    if not runs:
        return None
    answers: list[_MarkedAnswer] = []
    doubtful: list[_MarkedAnswer] = []
    corrected: list[Corrected] = []
    for run_marks in runs:
        for answer in _answers(run_marks, human, judge):
            if answer.is_doubtful:
                doubtful.append(answer)
            else:
                answers.append(answer)
        if human == PEOPLE and (marking := marking_by(run_marks, judge)):
            corrected += corrected_scores(store, marking)
    points = _run_points(answers)
    same_scale = not any(answer.has_baseline for answer in answers)
    return Pairing(
        exam=runs[0].run.info.exam.name,
        runs=[run_marks.run.name for run_marks in runs],
        human=human,
        judge=judge,
        dimensions=_dimensions(answers, doubtful),
        over_runs=list(_over_runs(points, same_scale)),
        corrected=corrected,
        points=points,
    )
