"""Runs beside one another, exam by exam."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from markscheme.analysis.attempts import Marking, markings
from markscheme.analysis.measures import cluster_codes, items_of, measures
from markscheme.analysis.scores import score_markings
from markscheme.analysis.students import against_students
from markscheme.errors import InputError, count, some
from markscheme.exams.catalog import published_scores
from markscheme.schema.exam import Item
from markscheme.schema.findings import Board, Change, Contrast, Entry, Pair, Published
from markscheme.schema.results import Metric
from markscheme.stats.arrays import Floats
from markscheme.stats.differences import holm, mean_difference, sign_flip_p
from markscheme.store.folder import Store

LEVEL = 0.05
_HEADLINES = ("accuracy", "strict", "relaxed")


@dataclass(frozen=True)
class ComparedRun:
    entry: Entry
    marking: Marking
    items: dict[str, Item]
    values: dict[str, dict[str, float]]
    """By metric, the value of each item that has one."""


@dataclass(frozen=True)
class Leaderboard:
    """A board, with the marks behind it."""

    board: Board
    contenders: list[ComparedRun]

    @property
    def questions(self) -> list[Item]:
        """By subject, from the students' easiest to their hardest."""
        items = {
            item.id: item
            for each in reversed(self.contenders)
            for item in each.items.values()
            if item.format != "drawing"
        }
        return sorted(
            items.values(),
            key=lambda item: (item.subject or "", -(item.student_correct_rate or 0)),
        )


def _contender(entry: Entry, marking: Marking) -> ComparedRun:
    items, _ = items_of(marking)
    values = {
        name: {
            item.id: value
            for item, value in zip(items, measure.mean.tolist(), strict=True)
            if value == value
        }
        for name, measure in measures(marking).items()
    }
    return ComparedRun(entry, marking, {item.id: item for item in items}, values)


def _common(
    one: ComparedRun, other: ComparedRun, metric: str
) -> tuple[list[Item], Floats]:
    ours, theirs = one.values.get(metric, {}), other.values.get(metric, {})
    ids = [name for name in ours if name in theirs]
    return [one.items[name] for name in ids], np.array(
        [ours[name] - theirs[name] for name in ids]
    )


def _difference(items: Sequence[Item], differences: Floats) -> Metric:
    return Metric(*mean_difference(differences, cluster_codes(items)), len(items))


def _pairs(contenders: Sequence[ComparedRun], metric: str) -> Iterator[Pair]:
    """Each metric's pairs are one family of tests."""
    tested = [
        (a.entry.label, b.entry.label, *_common(a, b, metric))
        for a, b in combinations(contenders, 2)
    ]
    tested = [row for row in tested if row[2]]
    p_values = [
        sign_flip_p(differences, cluster_codes(items))
        for _, _, items, differences in tested
    ]
    for (first, second, items, differences), p, adjusted in zip(
        tested, p_values, holm(p_values), strict=True
    ):
        difference, gap = _difference(items, differences), float(differences.mean())
        ahead, behind = (first, second) if gap >= 0 else (second, first)
        detail = f"{abs(gap) * 100:.1f} points of {metric} score".replace(
            "accuracy score", "accuracy"
        )
        detail += f" on {count(len(items), 'common item')}"
        statement = (
            f"{ahead} is ahead of {behind} by {detail}."
            if adjusted < LEVEL
            else f"The data cannot tell {first} and {second} apart: they differ by {detail}."
        )
        yield Pair(
            first, second, metric, difference, p, adjusted, adjusted < LEVEL, statement
        )


def _contrasts(contenders: Sequence[ComparedRun], metric: str) -> Iterator[Contrast]:
    supplied = [c for c in contenders if c.marking.run.info.answers_path]
    for one, other in permutations(contenders, 2):
        a, b = one.marking.run.info, other.marking.run.info
        # Two files of answers have no model to match by, so they pair only where there are no others.
        same = a.candidate == b.candidate or (
            len(supplied) == 2
            and a.answers_path
            and b.answers_path
            and a.images != b.images
        )
        judges = {contender.entry.score.judge for contender in (one, other)} - {None}
        items, differences = _common(one, other, metric)
        if not same or len(judges) > 1 or not items:
            continue
        ablation = (a.images, b.images) == (
            True,
            False,
        ) and a.exam.edition == b.exam.edition
        if not ablation and (a.images, a.exam.edition, b.exam.edition) != (
            b.images,
            "corrected",
            "as-released",
        ):
            continue
        by_subject = {}
        for subject in dict.fromkeys(filter(None, (item.subject for item in items))):
            chosen = [
                index for index, item in enumerate(items) if item.subject == subject
            ]
            by_subject[subject] = _difference(
                [items[index] for index in chosen], differences[chosen]
            )
        changes = (
            Change(item.id, one.values[metric][item.id], other.values[metric][item.id])
            for item in items
        )
        changed = sorted(
            (change for change in changes if change.first != change.second),
            key=lambda c: c.second - c.first,
        )
        labels, whole = (
            (one.entry.label, other.entry.label),
            _difference(items, differences),
        )
        yield Contrast(
            "images" if ablation else "edition",
            *labels,
            metric,
            whole,
            by_subject,
            changed,
        )


def _warnings(contenders: Sequence[ComparedRun], metric: str) -> Iterator[str]:
    def differ(what: str, describe: Callable[[ComparedRun], object]) -> Iterator[str]:
        groups: dict[object, list[str]] = {}
        for contender in contenders:
            if (value := describe(contender)) is not None:
                groups.setdefault(value, []).append(contender.entry.label)
        if len(groups) > 1:
            yield (
                f"These runs differ in {what}: "
                + "; ".join(f"{v} ({some(names, 3)})" for v, names in groups.items())
                + "."
            )

    def judge(contender: ComparedRun) -> str | None:
        score = contender.entry.score
        if score.judge is None:
            return "none" if score.counts["pending"] else None
        return " ".join(
            [
                score.judge.partition("#")[0],
                *(f"{k}={v}" for k, v in score.judge_options.items()),
            ]
        )

    def prompt(contender: ComparedRun) -> str | None:
        info = contender.marking.judge and contender.marking.judge.info
        return (
            f"{info.prompt} {info.prompt_digest[:6]} in {info.mode} mode"
            if info and info.prompt_digest
            else None
        )

    yield from differ("judge", judge)
    yield from differ("the judge's prompt", prompt)
    yield from differ(
        "edition",
        lambda c: (
            c.entry.score.edition + ", a copy that differs" * c.entry.score.differs
        ),
    )
    if (
        len({frozenset(contender.values.get(metric, ())) for contender in contenders})
        > 1
    ):
        sizes = some(
            [f"{c.entry.label} {len(c.values.get(metric, ()))}" for c in contenders]
        )
        yield f"These runs differ in coverage, with marks for different items ({sizes}). Go by the paired differences."
    versions: dict[tuple[str, str], set[str]] = {}
    for contender in contenders:
        for item in contender.items.values():
            versions.setdefault((contender.entry.score.edition, item.id), set()).add(
                item.marking_digest
            )
    if reworded := [
        name for (_, name), digests in versions.items() if len(digests) > 1
    ]:
        yield f"These runs differ in the prompt or key of {count(len(reworded), 'item')}: {some(reworded)}."


def _field(contenders: list[ComparedRun], published: bool) -> Leaderboard:
    metrics = [
        name
        for name in _HEADLINES
        if any(name in contender.values for contender in contenders)
    ]

    def rank(contender: ComparedRun) -> list[float]:
        found = [contender.entry.score.metrics.get(name) for name in metrics]
        return [
            -metric.value if metric and metric.value is not None else 1
            for metric in found
        ]

    contenders = sorted(contenders, key=rank)
    exam = contenders[0].marking.run.info.exam
    known = (
        published_scores(exam.name)
        if published and exam.edition != "original"
        else None
    )
    board = Board(
        exam=exam.name,
        title=exam.title or exam.name,
        credit=exam.credit,
        metrics=metrics,
        entries=[contender.entry for contender in contenders],
        pairs=[pair for metric in metrics for pair in _pairs(contenders, metric)],
        contrasts=list(_contrasts(contenders, metrics[-1])),
        warnings=list(_warnings(contenders, metrics[0])),
        published=Published(*known) if known else None,
    )
    return Leaderboard(board, contenders)


def compare_runs(
    store: Store,
    names: Sequence[str],
    judges: Sequence[str],
    published: bool,
    texts: bool = False,
) -> list[Leaderboard]:
    found = list(markings(store, names, judges, texts))
    if not found:
        raise InputError(
            f"{store.folder} holds no runs yet. Make one with 'markscheme run'."
        )
    judged_by = Counter(marking.run.id for marking in found)
    exams: dict[str, list[ComparedRun]] = {}
    for marking, score in zip(found, score_markings(store, found), strict=True):
        label = (
            f"{score.name} by {score.judge}"
            if judged_by[marking.run.id] > 1
            else score.name
        )
        exams.setdefault(score.exam, []).append(
            _contender(Entry(label, score, against_students(marking)), marking)
        )
    return [_field(contenders, published) for contenders in exams.values()]
