"""How judges did on answers whose marks are known."""

from collections.abc import Collection, Iterator, Sequence
from statistics import fmean

import numpy as np

from markscheme.analysis.markers import Markers
from markscheme.analysis.measures import cluster_codes, values_of
from markscheme.schema.marks import NO_VERDICT, JudgeInfo, Mark
from markscheme.schema.results import Metric
from markscheme.schema.trust import JudgeAudit, ProbeKind
from markscheme.stats.intervals import Cells
from markscheme.store.folder import AttemptKey, Sitting, Store

PASS = 0.5
"""A drawing passes with this share of its scoring points' weight."""


def _credit(sitting: Sitting, mark: Mark | None) -> float | None:
    values = values_of(sitting.item, mark)
    return values.get("semantic", values.get("accuracy"))


def _rate(events: Sequence[tuple[Sitting, bool]]) -> Metric:
    if not events:
        return Metric(None, None, None, 0)
    index, clusters = np.arange(len(events)), cluster_codes([sitting.item for sitting, _ in events])
    found = Cells(index, index * 0, clusters).estimate(np.array([float(event) for _, event in events]))
    return Metric(float(found.value[0]), float(found.low[0]), float(found.high[0]), len(events))


def judge_audit(store: Store, markers: Markers, name: str, keys: Collection[AttemptKey]) -> JudgeAudit:
    known = next(markers.marks[other] for other, marker in markers.stored.items() if marker.info.mode == "known")
    marks, sittings = markers.marks[name], [sitting for sitting in markers.sittings if sitting.key in keys]
    credits = {s.key: credit for s in sittings if (credit := _credit(s, marks.get(s.key))) is not None}
    wrong = {key: (credit >= PASS) != known[key].correct for key, credit in credits.items()}
    silent = {s.key for s in sittings if (marks.get(s.key, Mark()).error or "").startswith(NO_VERDICT)}
    rates, errors = [], []
    for should_pass in (False, True):
        side = [sitting for sitting in sittings if known[sitting.key].correct == should_pass]
        rates.append(_rate([(sitting, wrong[sitting.key]) for sitting in side if sitting.key in wrong]))
        if tried := [wrong.get(s.key, True) for s in side if s.key in wrong or s.key in silent]:
            errors.append(fmean(tried))
    kinds: dict[tuple[str, bool], list[AttemptKey]] = {}
    repeats: dict[str, list[Sitting]] = {}
    for sitting in (sitting for sitting in sittings if sitting.key in wrong):
        kinds.setdefault((sitting.source, bool(known[sitting.key].correct)), []).append(sitting.key)
        repeats.setdefault(sitting.item.id, []).append(sitting)
    return JudgeAudit(
        judge=name,
        error=fmean(errors) if len(errors) == 2 else None,
        false_passes=rates[0],
        false_fails=rates[1],
        invalid=sum(marks[sitting.key].invalid for sitting in sittings if sitting.key in marks),
        no_verdict=len(silent),
        unfinished=len(sittings) - len(wrong) - len(silent),
        consistency=_rate([(each[0], len({wrong[s.key] for s in each}) == 1) for each in repeats.values() if each[1:]]),
        kinds=[
            ProbeKind(*kind, len(each), sum(wrong[key] for key in each), fmean(credits[key] for key in each))
            for kind, each in kinds.items()
        ],
        spend=store.replies.spend(markers.run.id, markers.stored[name].id),
    )


def ranked(audits: Sequence[JudgeAudit]) -> list[JudgeAudit]:
    """A judge that has not finished comes after those that have."""
    return sorted(
        audits, key=lambda a: (a.unfinished > 0, 2 if a.error is None else a.error, a.invalid, a.spend.cost or 0)
    )


def stored_audits(store: Store, exam: str, judge: JudgeInfo) -> Iterator[JudgeAudit]:
    """The audits of this judge, with these very settings and prompt, on the answers of the latest audit."""
    for run in store.runs(audits=True):
        if run.info.exam.name == exam:
            markers = Markers(store, run, texts=False)
            for name in markers.judges:
                if markers.stored[name].info == judge and markers.marks[name]:
                    yield judge_audit(store, markers, name, {sitting.key for sitting in markers.sittings})
