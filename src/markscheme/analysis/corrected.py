"""A judge's scores, corrected by people's marks of a random sample of the answers."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from markscheme.analysis.markers import RunMarks
from markscheme.analysis.markings import Marking, marking_by
from markscheme.analysis.measures import NAN, mean_value
from markscheme.errors import count
from markscheme.marking.methods import METRICS
from markscheme.marking.methods.base import MARKS, MetricSpec
from markscheme.schema.attempts import AttemptKey
from markscheme.schema.trust import Corrected
from markscheme.stats.corrected import corrected_mean
from markscheme.store.folder import Store


def _corrected(
    marking: Marking, sample: dict[AttemptKey, list[str]], metric: MetricSpec
) -> Corrected | None:
    """One metric's corrected score. `sample` says whose marks count for an answer."""
    votes = marking.run_marks.by_people
    attempts = []
    judge_values = []
    people_values = []
    for attempt, worth in marking.with_worths():
        value = worth.value(metric.name) if worth else None
        if value is None:
            continue
        attempts.append(attempt)
        judge_values.append(value)
        if attempt.key in sample:
            opinions = marking.run_marks.opinions(attempt.key, sample[attempt.key])
            people_values.append(mean_value(attempt.item, opinions, metric.name))
        elif attempt.key_mark and (vote := votes.get(attempt.key)):
            people_values.append(mean_value(attempt.item, [vote], metric.name))
        else:
            people_values.append(NAN)
    judged = np.array([attempt.needs_judge for attempt in attempts], dtype=bool)
    if not judged.any():
        return None

    # An item weighs no more for having more repeats.
    repeats = Counter(attempt.item.id for attempt in attempts)
    weights = np.array([1 / repeats[each.item.id] for each in attempts])
    if metric == MARKS:
        weights *= [attempt.item.marks for attempt in attempts]
    if not weights[judged].any():
        return None
    weights /= weights.sum()
    by_judge = np.array(judge_values) * weights
    by_people = np.array(people_values) * weights
    span = float(weights[judged].mean())
    is_yes_or_no = metric.whole_numbers
    if metric == MARKS:
        # A disagreement that the sample missed is likelier to matter on a heavy item.
        span = float(np.sqrt((weights[judged] ** 2).mean()))
        is_yes_or_no = True
    estimate = corrected_mean(
        by_judge[judged], by_people[judged], span, yes_or_no=is_yes_or_no
    )
    if estimate is None:
        return None

    size = int(judged.sum())
    # People choose which of the key's marks to check, so each stands for itself alone.
    by_key = np.where(np.isnan(by_people), by_judge, by_people)[~judged].sum()
    total = by_key + estimate.value * size
    reach = estimate.reach * size
    # Whatever people would give the rest, the key's marks and the sample's stand.
    unsampled = judged & np.isnan(by_people)
    least = by_key + np.nansum(by_people[judged])
    most = least + weights[unsampled].sum()
    bounded = np.clip([total, total - reach, total + reach], least, most)
    value, low, high = np.round(bounded, 14).tolist()
    return Corrected(
        run=marking.run.name,
        metric=metric.name,
        judged=float(by_judge.sum()),
        value=value,
        low=low,
        high=high,
        n=size - int(unsampled.sum()),
        more=estimate.more,
    )


def corrected_scores(store: Store, marking: Marking) -> Iterator[Corrected]:
    """The corrected score on each metric that is a fraction and rests on the judge.

    It covers the attempts that the key or the judge marked. The key's marks are no
    part of the sample: each counts as it stands, or as people overruled it.
    """
    run_marks = marking.run_marks
    judge = marking.judge
    if not run_marks.people or judge is None or judge.info.mode == "person":
        return
    answers = {attempt.key for attempt in marking.attempts if attempt.needs_judge}
    marked = {person: run_marks.marks[person] for person in run_marks.people}
    sample = store.people.random_sample(marking.run, answers, marked)
    judge_alone = marking_by(run_marks, judge.name) or marking
    for metric in METRICS.values():
        if metric == MARKS and not judge_alone.goes_by_marks:
            continue
        if metric.from_mark and metric.top == 1:
            if corrected := _corrected(judge_alone, sample, metric):
                yield corrected


def unchecked_doubts(runs: Sequence[RunMarks]) -> Iterator[str]:
    """The warning that these runs' corrected scores need, if any."""
    unchecked = 0
    for run_marks in runs:
        for attempt in run_marks.attempts:
            if attempt.is_doubtful and attempt.key not in run_marks.by_people:
                unchecked += 1
    if unchecked:
        yield (
            f"No person has checked {count(unchecked, 'doubtful mark')}. The corrected "
            "score takes the judge's or the key's word there, and its interval does "
            "not allow for that."
        )
