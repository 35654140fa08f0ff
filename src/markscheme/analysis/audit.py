"""How judges did on answers whose marks are known."""

from collections.abc import Collection, Iterator, Sequence
from statistics import fmean

import numpy as np

from markscheme.analysis.markers import RunMarks
from markscheme.analysis.measures import cluster_codes, values_of
from markscheme.schema.marks import NO_VERDICT, JudgeInfo, Mark
from markscheme.schema.results import Metric
from markscheme.schema.trust import JudgeAudit, ProbeKind
from markscheme.stats.intervals import Cells
from markscheme.store.folder import AttemptKey, AttemptRecord, Store

PASS = 0.5
"""A drawing passes with this share of its scoring points' weight."""


def _credit(attempt: AttemptRecord, mark: Mark | None) -> float | None:
    values = values_of(attempt.item, mark)
    return values.get("semantic", values.get("accuracy"))


def _rate(events: Sequence[tuple[AttemptRecord, bool]]) -> Metric:
    if not events:
        return Metric(None, None, None, 0)
    index, clusters = (
        np.arange(len(events)),
        cluster_codes([attempt.item for attempt, _ in events]),
    )
    found = Cells(index, index * 0, clusters).estimate(
        np.array([float(event) for _, event in events])
    )
    return Metric(
        float(found.value[0]), float(found.low[0]), float(found.high[0]), len(events)
    )


def judge_audit(
    store: Store, run_marks: RunMarks, name: str, keys: Collection[AttemptKey]
) -> JudgeAudit:
    known = next(
        run_marks.marks[other]
        for other, marker in run_marks.stored.items()
        if marker.info.mode == "known"
    )
    marks, attempts = (
        run_marks.marks[name],
        [attempt for attempt in run_marks.attempts if attempt.key in keys],
    )
    credits = {
        s.key: credit
        for s in attempts
        if (credit := _credit(s, marks.get(s.key))) is not None
    }
    wrong = {
        key: (credit >= PASS) != known[key].correct for key, credit in credits.items()
    }
    silent = {
        s.key
        for s in attempts
        if (marks.get(s.key, Mark()).error or "").startswith(NO_VERDICT)
    }
    rates, errors = [], []
    for should_pass in (False, True):
        side = [
            attempt for attempt in attempts if known[attempt.key].correct == should_pass
        ]
        rates.append(
            _rate(
                [
                    (attempt, wrong[attempt.key])
                    for attempt in side
                    if attempt.key in wrong
                ]
            )
        )
        if tried := [
            wrong.get(s.key, True) for s in side if s.key in wrong or s.key in silent
        ]:
            errors.append(fmean(tried))
    kinds: dict[tuple[str, bool], list[AttemptKey]] = {}
    repeats: dict[str, list[AttemptRecord]] = {}
    for attempt in (attempt for attempt in attempts if attempt.key in wrong):
        kinds.setdefault((attempt.source, bool(known[attempt.key].correct)), []).append(
            attempt.key
        )
        repeats.setdefault(attempt.item.id, []).append(attempt)
    return JudgeAudit(
        judge=name,
        error=fmean(errors) if len(errors) == 2 else None,
        false_passes=rates[0],
        false_fails=rates[1],
        invalid=sum(
            marks[attempt.key].invalid for attempt in attempts if attempt.key in marks
        ),
        no_verdict=len(silent),
        unfinished=len(attempts) - len(wrong) - len(silent),
        consistency=_rate(
            [
                (each[0], len({wrong[s.key] for s in each}) == 1)
                for each in repeats.values()
                if each[1:]
            ]
        ),
        kinds=[
            ProbeKind(
                *kind,
                len(each),
                sum(wrong[key] for key in each),
                fmean(credits[key] for key in each),
            )
            for kind, each in kinds.items()
        ],
        spend=store.replies.spend(run_marks.run.id, run_marks.stored[name].id),
    )


def ranked(audits: Sequence[JudgeAudit]) -> list[JudgeAudit]:
    """A judge that has not finished comes after those that have."""
    return sorted(
        audits,
        key=lambda a: (
            a.unfinished > 0,
            2 if a.error is None else a.error,
            a.invalid,
            a.spend.cost or 0,
        ),
    )


def stored_audits(store: Store, exam: str, judge: JudgeInfo) -> Iterator[JudgeAudit]:
    """The audits of this judge, with these very settings and prompt, on the answers of the latest audit."""
    for run in store.runs(audits=True):
        if run.info.exam.name == exam:
            run_marks = RunMarks(store, run, texts=False)
            for name in run_marks.judges:
                if run_marks.stored[name].info == judge and run_marks.marks[name]:
                    yield judge_audit(
                        store,
                        run_marks,
                        name,
                        {attempt.key for attempt in run_marks.attempts},
                    )
