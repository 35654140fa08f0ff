"""A judge's scores, corrected by the marks that people gave a random sample of the same answers."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from markscheme.analysis.attempts import Marking, marking_by
from markscheme.analysis.measures import NAN, mean_values, values_of
from markscheme.schema.trust import Corrected
from markscheme.stats.corrected import corrected_mean
from markscheme.store.folder import Store

METRICS = ("accuracy", "strict", "relaxed", "semantic")


def corrected_scores(store: Store, marking: Marking) -> Iterator[Corrected]:
    """Over the attempts that the key and the judge marked. The key's marks need no correction."""
    run_marks, run, judge = marking.run_marks, marking.run, marking.judge
    if not run_marks.people or judge is None or judge.info.mode == "person":
        return
    marked = {
        (name, (run.id, *key))
        for name in run_marks.people
        for key in run_marks.marks[name]
    }
    sample = store.people.random_sample(
        run.id, run.name, {s.key for s in marking.attempts if s.needs_judge}, marked
    )
    alone = marking_by(run_marks, judge.name) or marking
    rows = [
        (
            s,
            values_of(s.item, mark),
            mean_values(s.item, run_marks.opinions(s.key, sample[s.key]))
            if s.key in sample
            else {},
        )
        for s, mark in zip(alone.attempts, alone.marks, strict=True)
    ]
    for metric in METRICS:
        scored = [
            (s, ours[metric], theirs.get(metric, NAN))
            for s, ours, theirs in rows
            if metric in ours
        ]
        if not any(s.needs_judge for s, _, _ in scored):
            continue
        repeats = Counter(s.item.id for s, _, _ in scored)
        weights = np.array(
            [1 / repeats[s.item.id] / len(repeats) for s, _, _ in scored]
        )
        ours, theirs = np.array([row[1:] for row in scored]).T * weights
        judged = np.array([s.needs_judge for s, _, _ in scored])
        span, size = float(weights[judged].mean()), int(judged.sum())
        if found := corrected_mean(
            ours[judged],
            theirs[judged],
            span,
            yes_or_no=metric in ("accuracy", "strict"),
        ):
            value, reach = (
                float(ours[~judged].sum()) + found.value * size,
                found.reach * size,
            )
            # Whatever people gave the rest, the key's marks and the sample's stand.
            unknown = judged & np.isnan(theirs)
            least = float(ours[~judged].sum() + np.nansum(theirs[judged]))
            bounded = np.clip(
                [value, value - reach, value + reach],
                least,
                least + weights[unknown].sum(),
            )
            value, low, high = np.round(bounded, 14).tolist()
            n = size - int(unknown.sum())
            yield Corrected(
                run.name, metric, float(ours.sum()), value, low, high, n, found.more
            )
