"""Scores with their intervals, coverage and warnings."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from markscheme.analysis.attempts import Marking, status_of
from markscheme.analysis.corrected import corrected_scores
from markscheme.analysis.measures import (
    NAN,
    Layout,
    Measure,
    baselines,
    items_of,
    measures,
)
from markscheme.errors import InputError, count, some
from markscheme.schema.exam import Students
from markscheme.schema.marks import BASELINES, JUDGING, OUTCOMES, SCALES, STATUSES
from markscheme.schema.results import Cell, Metric, RunScore
from markscheme.stats import standing
from markscheme.stats.arrays import Floats, Ints
from markscheme.store.folder import Store

_MACRO = ("accuracy", "strict", "relaxed")


def _plain(values: Floats, scale: int) -> list[float | None]:
    return [None if value != value else value for value in (values * scale).tolist()]


def _metrics(
    layout: Layout, measure: Measure, scale: int = 1, macro: bool = False
) -> list[Metric]:
    """One for each cell."""

    def weights(values: Floats) -> Floats | None:
        sizes = np.bincount(layout.subjects, ~np.isnan(values))
        return 1 / np.maximum(sizes, 1)[layout.subjects] if macro else None

    found = layout.cells.estimate(measure.mean, weights(measure.mean))
    least = layout.cells.means(measure.least, weights(measure.least))
    most = layout.cells.means(measure.most, weights(measure.most))
    open_ended = most > least + 1e-12
    columns = (
        found.value,
        found.low,
        found.high,
        np.where(open_ended, least, NAN),
        np.where(open_ended, most, NAN),
    )
    value, low, high, floor, ceiling = (
        _plain(np.round(column, 14), scale) for column in columns
    )
    return list(map(Metric, value, low, high, found.n.tolist(), floor, ceiling))


def _tallies(
    layout: Layout, owner: Ints, labels: Sequence[str | None], names: Sequence[str]
) -> list[dict[str, int]]:
    given = np.array(labels)
    by_item = [np.bincount(owner, given == name).astype(np.float64) for name in names]
    columns = [
        layout.cells.sums(counts[layout.cells.items]).astype(int).tolist()
        for counts in by_item
    ]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _warnings(marking: Marking, whole: Cell) -> Iterator[str]:
    info, counts, metrics = marking.run.info, whole.counts, whole.metrics
    if info.exam.differs:
        yield f"The copy of {info.exam.name} differs from the pinned release."
    if cut := whole.outcomes["truncated"]:
        mend = (
            "Raise max_tokens where they were made."
            if info.answers_path
            else "Raise --model-option max_tokens."
        )
        yield f"{count(cut, 'reply')} cut off and worth 0. {mend}"
    if counts["pending"]:
        mend = "Mark them with --judge, or by hand with 'markscheme serve'."
        if (judge := marking.judge) and judge.info.mode in JUDGING:
            mend = f"Finish with --judge {judge.info.agent.spec}."
        elif judge:
            mend = "They are not marked yet, or the vote on them is tied."
        yield f"{count(counts['pending'], 'attempt')} pending, and left out of the score. {mend}"
    drafts = {
        attempt.item.id: attempt.item.has_key
        for attempt in marking.attempts
        if attempt.item.draft
    }
    if drafts:
        keyless = sum(not has_key for has_key in drafts.values())
        more = f" With no key, {keyless} can be marked only by hand." * bool(keyless)
        yield f"It uses {count(len(drafts), 'draft')} that no person has accepted.{more}"
    if marking.filled:
        yield f"People marked {count(marking.filled, 'attempt')} that the judge has not. --marker scores one marker alone."
    for status in ("failed", "missing"):
        if counts[status]:
            yield f"{count(counts[status], 'attempt')} {status}, and left out of the score."
    if (
        "student_accuracy" in metrics
        and (known := metrics["student_accuracy"].n) < metrics["accuracy"].n
    ):
        yield f"Only {known} of the {metrics['accuracy'].n} scored items have student figures."


def _payers(marking: Marking) -> dict[str, int | None]:
    return {"candidate": None, **({"judge": marking.judge.id} if marking.judge else {})}


def _drift(store: Store, marking: Marking) -> Iterator[str]:
    for role, marker in _payers(marking).items():
        if len(names := store.replies.served_by(marking.run.id, marker)) > 1:
            yield f"The {role}'s replies came from several models: {some(names)}. Name a fixed snapshot."


def _percentiles(
    layout: Layout, accuracy: Floats, students: Students
) -> Iterator[tuple[str | None, Metric]]:
    """Each subject is a paper of its own, sat perhaps by other students, so there is no standing across them."""
    for subject in dict.fromkeys(item.subject for item in layout.items):
        chosen = np.array(
            [item.subject == subject for item in layout.items]
        ) & ~np.isnan(accuracy + layout.student_rates)
        if chosen.any():
            tuned = students.ability_sd.get(subject or "all")
            sd, band = (
                (standing.USUAL_SD, standing.BAND)
                if tuned is None
                else (tuned, standing.TUNED_BAND)
            )
            below, ties = standing.standing(
                layout.student_rates[chosen].tolist(), float(accuracy[chosen].sum()), sd
            )
            yield (
                subject,
                Metric(
                    below,
                    max(0, below - band),
                    min(100, below + band),
                    int(chosen.sum()),
                    ties=ties,
                ),
            )


def _score(store: Store, marking: Marking, layout: Layout) -> RunScore:
    _, owner = items_of(marking)
    if marking.judge and marking.judge.info.mode in BASELINES:
        raise InputError(
            f"{marking.judge.name} gives no marks. Leave out --marker, and its mean is shown with the scores."
        )
    found = measures(marking) | baselines(marking)
    columns = {
        name: _metrics(layout, measure, 2 if name in SCALES else 1)
        for name, measure in found.items()
    }
    has_students = not np.isnan(layout.student_rates).all()
    if has_students:
        rates = np.where(np.isnan(found["accuracy"].mean), NAN, layout.student_rates)
        columns["student_accuracy"] = _metrics(layout, Measure(rates, rates, rates))
    statuses = list(map(status_of, marking.attempts, marking.marks))
    cells = list(
        map(
            Cell,
            _tallies(layout, owner, statuses, STATUSES),
            _tallies(
                layout,
                owner,
                [attempt.answer.outcome or "" for attempt in marking.attempts],
                OUTCOMES,
            ),
            (
                dict(zip(columns, row, strict=True))
                for row in zip(*columns.values(), strict=True)
            ),
        )
    )
    whole = cells[0]
    for name in _MACRO:
        if name in found:
            whole.metrics[f"{name}_macro"] = _metrics(layout, found[name], macro=True)[
                0
            ]
    for fixed in corrected_scores(store, marking):
        whole.metrics[f"{fixed.metric}_corrected"] = Metric(
            fixed.value, fixed.low, fixed.high, fixed.n, more=fixed.more
        )
    by: dict[str, dict[str, Cell]] = {"subject": {}}
    for (field, value), cell in zip(layout.names[1:], cells[1:], strict=True):
        by.setdefault(field, {})[value] = cell

    info, judge = marking.run.info, marking.judge
    students = info.exam.students
    for subject, percentile in (
        _percentiles(layout, found["accuracy"].mean, students) if has_students else ()
    ):
        if subject:
            by["subject"][subject].metrics["percentile"] = percentile
        if not layout.subjects.any():
            whole.metrics["percentile"] = percentile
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
        students=students.label if has_students else None,
        items=len(layout.items),
        exam_items=info.exam.size,
        complete=whole.counts["marked"] == len(statuses),
        counts=whole.counts,
        outcomes=whole.outcomes,
        metrics=whole.metrics,
        by=by,
        usage={
            role: store.replies.spend(marking.run.id, marker)
            for role, marker in _payers(marking).items()
        },
        warnings=[*_warnings(marking, whole), *_drift(store, marking)],
    )


def score_markings(store: Store, found: Iterable[Marking]) -> list[RunScore]:
    scores = []
    layout = None
    for marking in found:
        items, _ = items_of(marking)
        # Runs of one exam share their items, and so their layout.
        if layout is None or layout.items != items:
            layout = Layout(items)
        scores.append(_score(store, marking, layout))
    return scores
