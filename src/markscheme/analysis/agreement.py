"""One marker against another, on the answers in a results folder that both have marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from markscheme.analysis.attempts import marking_by, no_such_marker
from markscheme.analysis.corrected import corrected_scores
from markscheme.analysis.markers import RunMarks
from markscheme.analysis.measures import (
    DRAWING,
    NAN,
    cluster_codes,
    mean_values,
    values_of,
)
from markscheme.errors import InputError
from markscheme.marking.voting import middle
from markscheme.schema.base import digest
from markscheme.schema.exam import Item
from markscheme.schema.marks import PEOPLE, SCALES, Mark
from markscheme.schema.trust import Agreement, Dimension, Pairing, Statistic
from markscheme.stats import agreement as stats
from markscheme.stats.arrays import Floats, Ints
from markscheme.store.folder import Store

_ORDER = ("relaxed", "accuracy", *(name for name in DRAWING if name != "relaxed"))
_CATEGORIES = ("accuracy", "strict", *SCALES)


def dimension(
    name: str,
    unit: str,
    marks: tuple[Floats, Floats],
    clusters: Ints,
    labels: tuple[Floats, Floats] | None,
    alpha: Statistic,
    same_scale: bool = True,
) -> Dimension:
    """`labels` are the marks as categories, with NaN where people's votes are tied."""
    kappa, confusion = Statistic(why="the marks are not categories"), None
    if labels is not None:
        clear = ~np.isnan(labels[0] + labels[1])
        kappa, confusion = stats.kappa(
            labels[0][clear], labels[1][clear], clusters[clear]
        )
    pearson, spearman, kendall = (
        stats.correlation(kind, *marks, clusters)
        for kind in ("pearson", "spearman", "kendall")
    )
    mae = (
        stats.mean_absolute_error(*marks, clusters)
        if same_scale
        else Statistic(why="the two are on different scales")
    )
    return Dimension(
        name,
        unit,
        len(clusters),
        pearson,
        spearman,
        kendall,
        mae,
        kappa,
        confusion,
        alpha,
    )


def agreement_of(
    pairs: list[Pairing],
    warnings: list[str],
    blank_cells: int = 0,
    rows_left_out: int = 0,
) -> Agreement:
    first = vars(pairs[0].dimensions[0])
    return Agreement(
        **first,
        pairs=pairs,
        blank_cells=blank_cells,
        rows_left_out=rows_left_out,
        warnings=warnings,
    )


@dataclass(frozen=True)
class _Answer:
    run: str
    item: Item
    sides: tuple[list[Mark], list[Mark]]
    """Each side's marks: one, or for the people together, several."""
    people: dict[str, Mark]


def _answers(run_marks: RunMarks, human: str, judge: str) -> Iterator[_Answer]:
    """What the key marks is left out, since every marker would agree on it."""
    found = [(run_marks.find(name) or (None, {}))[1] for name in (human, judge)]
    for attempt in run_marks.attempts:
        key = attempt.key
        # A person is set against the others, and not against a mean or a settlement that they are part of.
        rest = [
            run_marks.marks[name][key]
            for name in run_marks.people
            if name not in (human, judge) and key in run_marks.marks[name]
        ]
        together = (
            rest if {human, judge} & set(run_marks.people) else run_marks.opinions(key)
        )
        one, other = (
            together
            if name == PEOPLE
            else [marks[key]]
            if key in marks and not marks[key].error
            else []
            for name, marks in zip((human, judge), found, strict=True)
        )
        people = {
            name: run_marks.marks[name][key]
            for name in run_marks.people
            if key in run_marks.marks[name]
        }
        if attempt.needs_judge:
            yield _Answer(run_marks.run.name, attempt.item, (one, other), people)


def _value(answer: _Answer, side: int, metric: str) -> float:
    marks = answer.sides[side]
    if marks and marks[0].score is not None:
        return marks[0].score if metric in ("relaxed", "semantic") else NAN
    return mean_values(answer.item, marks).get(metric, NAN)


def _label(answer: _Answer, side: int, metric: str) -> float:
    found = middle(
        [int(values_of(answer.item, mark)[metric]) for mark in answer.sides[side]]
    )
    return NAN if found is None else found


def _alpha(rows: Sequence[Sequence[float]], items: Sequence[Item]) -> Statistic:
    ratings = np.full((len(rows), max(map(len, rows), default=0)), NAN)
    for row, given in zip(ratings, rows, strict=True):
        row[: len(given)] = given
    return stats.alpha(ratings, cluster_codes(items))


def _arrays(pairs: Sequence[tuple[float, float]]) -> tuple[Floats, Floats]:
    table = np.array(pairs, dtype=np.float64).reshape(-1, 2)
    return table[:, 0], table[:, 1]


def _by_metric(answers: Sequence[_Answer], metric: str) -> Dimension:
    both = [
        a for a in answers if not np.isnan(_value(a, 0, metric) + _value(a, 1, metric))
    ]
    marks = _arrays([(_value(a, 0, metric), _value(a, 1, metric)) for a in both])
    labels = (
        _arrays([(_label(a, 0, metric), _label(a, 1, metric)) for a in both])
        if metric in _CATEGORIES
        else None
    )
    rated = [
        a
        for a in answers
        if a.people and (a.item.format == "drawing") == (metric != "accuracy")
    ]
    alpha = _alpha(
        [[values_of(a.item, m)[metric] for m in a.people.values()] for a in rated],
        [a.item for a in rated],
    )
    same_scale = not any(side[0].score is not None for a in both for side in a.sides)
    name = "right or wrong" if metric == "accuracy" else metric
    return dimension(
        name,
        "answer",
        marks,
        cluster_codes([a.item for a in both]),
        labels,
        alpha,
        same_scale,
    )


def _by_point(answers: Sequence[_Answer]) -> Dimension:
    def columns(marks: Sequence[Mark]) -> list[tuple[int, ...]]:
        return list(zip(*(mark.points or () for mark in marks), strict=True))

    both = [
        (a.item, (float(np.mean(one)), float(np.mean(other))))
        for a in answers
        for one, other in zip(*map(columns, a.sides), strict=False)
    ]
    shares = _arrays([pair for _, pair in both])
    one, other = (np.where(side == 0.5, NAN, np.round(side)) for side in shares)
    rated = [
        (a.item, column) for a in answers for column in columns(list(a.people.values()))
    ]
    alpha = _alpha([column for _, column in rated], [item for item, _ in rated])
    return dimension(
        "scoring points",
        "point",
        shares,
        cluster_codes([item for item, _ in both]),
        (one, other),
        alpha,
    )


def _over_runs(answers: Sequence[_Answer]) -> Iterator[Dimension]:
    cells: dict[str, dict[str, list[tuple[float, float]]]] = {}
    for answer in answers:
        metric = "relaxed" if answer.item.format == "drawing" else "accuracy"
        pair = _value(answer, 0, metric), _value(answer, 1, metric)
        for subject in (
            dict.fromkeys(("all", answer.item.subject or "all"))
            if not np.isnan(sum(pair))
            else ()
        ):
            cells.setdefault(subject, {}).setdefault(answer.run, []).append(pair)
    same_scale = not any(
        mark.score is not None
        for answer in answers
        for side in answer.sides
        for mark in side
    )
    for subject, runs in cells.items():
        if len(cells["all"]) > 1 and (subject == "all" or len(cells) > 2):
            means = _arrays(
                [np.mean(pairs, axis=0).round(12) for pairs in runs.values()]
            )
            alpha = Statistic(why="it is given for answers")
            yield dimension(
                subject, "run", means, np.arange(len(runs)), None, alpha, same_scale
            )


def pairing(
    store: Store, runs: Sequence[RunMarks], human: str, judge: str
) -> Pairing | None:
    """For runs of one exam. None where none has both markers."""
    runs = [
        run_marks
        for run_marks in runs
        if run_marks.find(human) and run_marks.find(judge)
    ]
    if not runs:
        return None
    answers = [
        answer for run_marks in runs for answer in _answers(run_marks, human, judge)
    ]
    dimensions = [
        *(_by_metric(answers, metric) for metric in _ORDER),
        _by_point(answers),
    ]
    judged = filter(
        None, (marking_by(run_marks, judge) for run_marks in runs if human == PEOPLE)
    )
    return Pairing(
        runs[0].run.info.exam.name,
        [run_marks.run.name for run_marks in runs],
        human,
        judge,
        [found for found in dimensions if found.n]
        or [dimensions[not any(a.item.format == "drawing" for a in answers)]],
        list(_over_runs(answers)),
        [fixed for marking in judged for fixed in corrected_scores(store, marking)],
    )


def _usual_pairs(runs: Sequence[RunMarks], human: str | None) -> list[tuple[str, str]]:
    """People against each model. With no people, the first judge stands in; with no model, the people are paired."""
    models = list(
        dict.fromkeys(
            name
            for run_marks in runs
            for name in (*run_marks.judges, *run_marks.baselines)
        )
    )
    people = list(
        dict.fromkeys(name for run_marks in runs for name in run_marks.people)
    )
    human = human or (PEOPLE if people and models else next(iter(models or people), ""))
    return [(human, name) for name in models or people if name != human]


def _same_settings(
    runs: Sequence[RunMarks], names: Sequence[str]
) -> list[list[RunMarks]]:
    """One name can stand for a judge with other options in another run, and those are not pooled."""
    alike: dict[str, list[RunMarks]] = {}
    for run_marks in runs:
        alike.setdefault(
            digest(
                [
                    run_marks.stored[name].info
                    for name in names
                    if name in run_marks.stored
                ]
            ),
            [],
        ).append(run_marks)
    return list(alike.values())


def folder_agreement(
    store: Store, names: Sequence[str], human: str | None, judges: Sequence[str]
) -> Agreement:
    everyone = [RunMarks(store, run, texts=False) for run in store.runs(names)]
    for name in filter(None, (human, *judges)):
        if not any(run_marks.find(name) for run_marks in everyone):
            raise no_such_marker(name, everyone)
    pairs = []
    for exam in dict.fromkeys(run_marks.run.info.exam.name for run_marks in everyone):
        runs = [
            run_marks for run_marks in everyone if run_marks.run.info.exam.name == exam
        ]
        wanted = [(human or PEOPLE, judge) for judge in judges] or _usual_pairs(
            runs, human
        )
        pairs += [
            found
            for pair in wanted
            for alike in _same_settings(runs, pair)
            if (found := pairing(store, alike, *pair))
        ]
    if not pairs:
        raise InputError(
            f"No run in {store.folder} has two markers to compare. Mark some answers by hand with 'markscheme serve', "
            "add a judge with 'markscheme mark', or name two with --human and --judge."
        )
    warnings = [
        f"No corrected score for {pair.judge} on {pair.exam}: it needs a run with 10 marks from people's own samples, "
        "each sample marked in order with none passed over."
        for pair in pairs
        if pair.human == PEOPLE
        and not pair.corrected
        and pair.dimensions[0].mae.value is not None
    ]
    return agreement_of(
        sorted(pairs, key=lambda pair: not pair.dimensions[0].n), warnings
    )
