"""Scores, with their intervals and their coverage."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from markscheme.analysis.corrected import corrected_scores
from markscheme.analysis.criteria import lost_criteria
from markscheme.analysis.difficulty import in_natural_order
from markscheme.analysis.markings import Marking, outcome_under
from markscheme.analysis.measures import (
    NAN,
    Breakdown,
    Measure,
    baselines,
    headlines_of,
    item_indexes,
    measures,
)
from markscheme.analysis.options import options_only, shuffling
from markscheme.analysis.papers import paper_results, paper_warnings
from markscheme.analysis.score_warnings import payers, score_warnings
from markscheme.analysis.standing import standings
from markscheme.errors import InputError
from markscheme.marking.methods import HEADLINES, METRICS, top_of
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.schema.attempts import BASELINES, JUDGING
from markscheme.schema.marks import OUTCOMES, STATUSES
from markscheme.schema.results import (
    COMPARED_ACCURACY,
    CORRECTED,
    PERCENTILE,
    STUDENT_ACCURACY,
    Cell,
    Metric,
    RunScore,
)
from markscheme.stats.arrays import Floats, Ints
from markscheme.store.folder import Store


def _scaled(values: Floats, top: int) -> list[float | None]:
    """Fractions as plain numbers on the metric's own scale, with None for NaN."""
    scaled = (np.round(values, 14) * top).tolist()
    return [None if math.isnan(value) else value for value in scaled]


def cell_metrics(
    breakdown: Breakdown, measure: Measure, top: int = 1, macro: bool = False
) -> list[Metric]:
    """The metric in each cell. With `macro`, every subject weighs the same."""

    def weights(values: Floats) -> Floats | None:
        if not macro:
            return measure.weights
        sizes = np.bincount(breakdown.subjects, ~np.isnan(values))
        return 1 / np.maximum(sizes, 1)[breakdown.subjects]

    found = breakdown.cells.estimate(
        measure.mean, weights(measure.mean), measure.lowest, measure.repeats
    )
    least = breakdown.cells.means(measure.least, weights(measure.least))
    most = breakdown.cells.means(measure.most, weights(measure.most))
    is_open = most > least + 1e-12
    columns = (
        _scaled(found.value, top),
        _scaled(found.low, top),
        _scaled(found.high, top),
        found.n.tolist(),
        _scaled(np.where(is_open, least, NAN), top),
        _scaled(np.where(is_open, most, NAN), top),
    )
    return [Metric(*row) for row in zip(*columns, strict=True)]


def _counts(
    breakdown: Breakdown, indexes: Ints, chosen: NDArray[np.bool_]
) -> list[int]:
    """For each cell, how many of its attempts are chosen."""
    cells = breakdown.cells
    by_item = np.bincount(indexes, chosen).astype(np.float64)
    counts: list[int] = cells.sums(by_item[cells.items]).astype(int).tolist()
    return counts


def _tallies(
    breakdown: Breakdown, indexes: Ints, labels: Sequence[str], names: Sequence[str]
) -> list[dict[str, int]]:
    """For each cell, how many of its attempts have each of these names as label."""
    given = np.array(labels)
    columns = [_counts(breakdown, indexes, given == name) for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _cells(
    marking: Marking, breakdown: Breakdown, found: dict[str, Measure]
) -> list[Cell]:
    """The counts and metrics of each of the breakdown's cells."""
    indexes = item_indexes(marking)
    statuses = [attempt.status(mark) for attempt, mark in marking.with_marks()]
    outcomes = [outcome_under(*marked) or "" for marked in marking.with_marks()]
    status_counts = _tallies(breakdown, indexes, statuses, STATUSES)
    outcome_counts = _tallies(breakdown, indexes, outcomes, OUTCOMES)
    doubt_counts = _counts(breakdown, indexes, np.array(marking.doubts))
    cells = []
    for by_status, by_outcome, doubtful in zip(
        status_counts, outcome_counts, doubt_counts, strict=True
    ):
        cells.append(Cell(by_status, by_outcome, {}, doubtful))
    for name, measure in found.items():
        metrics = cell_metrics(breakdown, measure, top_of(name))
        for cell, metric in zip(cells, metrics, strict=True):
            cell.metrics[name] = metric
    return cells


def _figures(
    store: Store, marking: Marking, breakdown: Breakdown
) -> tuple[Cell, dict[str, dict[str, Cell]], list[str]]:
    """The run's figures, its cells' by field and value, and why any are lacking."""
    found = measures(marking) | baselines(marking)
    has_students = not np.isnan(breakdown.student_rates).all()
    if has_students:
        is_unmarked = np.isnan(found[ACCURACY.name].mean)
        rates = np.where(is_unmarked, NAN, breakdown.student_rates)
        found[STUDENT_ACCURACY] = Measure.fixed(rates)
        has_rate = ~np.isnan(breakdown.student_rates)
        if not (has_rate | is_unmarked).all():
            found[COMPARED_ACCURACY] = found[ACCURACY.name].only(has_rate.tolist())

    whole, *parts = _cells(marking, breakdown, found)
    by: dict[str, dict[str, Cell]] = {"subject": {}}
    for (field, value), cell in zip(breakdown.names[1:], parts, strict=True):
        by.setdefault(field, {})[value] = cell
    if levels := by.get("difficulty"):
        by["difficulty"] = {name: levels[name] for name in in_natural_order(levels)}

    for name in HEADLINES:
        if name in found:
            macro = cell_metrics(breakdown, found[name], macro=True)[0]
            whole.metrics[METRICS[name].macro] = macro
    for corrected in corrected_scores(store, marking):
        whole.metrics[corrected.metric + CORRECTED] = corrected.as_metric()
    students = marking.run.info.exam.students
    if not (has_students or students.histograms):
        return whole, by, []
    found_standings = standings(breakdown.items, found, students)
    for (field, value), percentile in found_standings.percentiles.items():
        cell = by[field][value] if field else whole
        cell.metrics[PERCENTILE] = percentile
    return whole, by, list(found_standings.warnings(len(by["subject"])))


def _score(store: Store, marking: Marking, breakdown: Breakdown) -> RunScore:
    info = marking.run.info
    judge = marking.judge
    if judge and judge.info.mode in BASELINES:
        raise InputError(
            f"{judge.name} gives no marks. "
            "Leave out --marker, and its mean is shown with the scores."
        )
    whole, by, no_standing = _figures(store, marking, breakdown)
    usage = {}
    for role, marker in payers(marking).items():
        usage[role] = store.replies.spend(marking.run.id, marker)
    papers = paper_results(marking)
    has_students = STUDENT_ACCURACY in whole.metrics or bool(
        info.exam.students.histograms
    )
    warnings = [
        *score_warnings(store, marking, whole),
        *no_standing,
        *paper_warnings(marking, papers),
    ]
    return RunScore(
        name=marking.run.name,
        exam=info.exam.name,
        edition=info.exam.edition,
        differs=info.exam.differs,
        subset=info.subset,
        images=info.images,
        candidate=info.candidate.spec,
        candidate_options=info.candidate.options,
        drawn_by_code=info.candidate.draws_by_code,
        judge=judge.name if judge else None,
        judge_options=judge.info.agent.options if judge else {},
        judge_mode=judge.info.mode if judge else None,
        judge_prompt=judge.info.prompt
        if judge and judge.info.mode in JUDGING
        else None,
        students=info.exam.students.label if has_students else None,
        items=len(breakdown.items),
        exam_items=info.exam.size,
        complete=whole.counts["marked"] == len(marking.attempts),
        counts=whole.counts,
        outcomes=whole.outcomes,
        metrics=whole.metrics,
        by=by,
        usage=usage,
        warnings=warnings,
        doubtful=whole.doubtful,
        headlines=headlines_of(marking, whole.metrics),
        papers=papers,
        lost_criteria=lost_criteria(marking),
        described=info.exam.described,
        labels=info.labels,
        system=info.prompting.system,
        prompt=info.prompting.prompt,
        template=info.prompting.template,
        shots=info.prompting.shots,
        examples=[shot.id for shot in info.prompting.examples],
        shuffle_options=shuffling(marking),
        options_only=options_only(marking, whole.metrics.get(ACCURACY.name)),
        settings=info.settings,
        left_out=list(info.exam.left_out),
        subset_items=info.subset_size,
    )


def score_markings(store: Store, markings: Iterable[Marking]) -> list[RunScore]:
    """The score of each marking."""
    scores = []
    breakdown = None
    for marking in markings:
        # Runs of one exam share their items, and so their breakdown.
        if breakdown is None or breakdown.items != marking.items:
            breakdown = Breakdown(marking.items)
        scores.append(_score(store, marking, breakdown))
    return scores
