"""Runs beside one another, exam by exam."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from markscheme.analysis.between_runs import paired_tests
from markscheme.analysis.compared_run import ComparedRun
from markscheme.analysis.contrasts import contrasts
from markscheme.analysis.key_warnings import rules_used
from markscheme.analysis.markings import markings
from markscheme.analysis.scores import score_markings
from markscheme.analysis.students import against_students
from markscheme.analysis.trends import trends
from markscheme.errors import InputError, count, some
from markscheme.exams.catalog import benchmark_of
from markscheme.marking.methods import HEADLINES, method_of
from markscheme.marking.methods.base import MARKS
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.marking.versions import content_of, differ_in, instruction_of
from markscheme.schema.exam import ExamInfo, Item
from markscheme.schema.findings import Board, Entry, Pair, Published
from markscheme.store.folder import Store


@dataclass(frozen=True)
class Leaderboard:
    """One exam's board, with the marks behind each of its entries."""

    board: Board
    runs: list[ComparedRun]

    @property
    def questions(self) -> list[Item]:
        """The items that have an accuracy, by subject, the students' easiest first."""
        items = {}
        # Where runs sat different versions of an item, the best run's stands.
        for run in reversed(self.runs):
            for item in run.items.values():
                if method_of(item).applies(ACCURACY):
                    items[item.id] = item

        def order(item: Item) -> tuple[str, float]:
            return item.subject or "", -(item.comparable_rate or 0)

        return sorted(items.values(), key=order)


def _judge_of(run: ComparedRun) -> str | None:
    score = run.entry.score
    if score.judge is None:
        # A run that needs no judge can be compared with a run under any.
        return "none" if score.counts["pending"] or score.doubtful else None
    options = [f"{name}={value}" for name, value in score.judge_options.items()]
    return " ".join([score.judge.partition("#")[0], *options])


def _prompt_of(run: ComparedRun) -> str | None:
    judge = run.marking.judge
    if judge is None or not judge.info.prompt_digest:
        return None
    info = judge.info
    return f"{info.prompt} {info.prompt_digest[:6]} in {info.mode} mode"


def _edition_of(run: ComparedRun) -> str:
    score = run.entry.score
    return f"{score.edition}, a copy that differs" if score.differs else score.edition


def _rules_of(run: ComparedRun) -> str | None:
    versions = sorted(rules_used(run.marking))
    return " and ".join(f"version {version}" for version in versions) or None


def _differences_in(
    what: str,
    describe: Callable[[ComparedRun], str | None],
    runs: Sequence[ComparedRun],
) -> Iterator[str]:
    labels: dict[str, list[str]] = {}
    for run in runs:
        if (value := describe(run)) is not None:
            labels.setdefault(value, []).append(run.entry.label)
    if len(labels) > 1:
        groups = [f"{value} ({some(names, 3)})" for value, names in labels.items()]
        yield f"These runs differ in {what}: {'; '.join(groups)}."


def _changed_items(runs: Sequence[ComparedRun]) -> Iterator[str]:
    """Warnings of the items that differ between runs of the same edition."""
    versions: dict[tuple[str, bool, str], list[Item]] = {}
    for run in runs:
        score = run.entry.score
        for item in run.items.values():
            key = score.edition, score.described, item.id
            versions.setdefault(key, []).append(item)
    for what, aspect in (
        ("prompt or key", content_of),
        ("instruction", instruction_of),
        ("marks", lambda item: str(float(item.marks))),
    ):
        ids = []
        for (*_, item_id), found in versions.items():
            if differ_in(aspect, found):
                ids.append(item_id)
        if ids:
            yield (
                f"These runs differ in the {what} of "
                f"{count(len(ids), 'item')}: {some(ids)}."
            )


def _of_doubts(pairs: Sequence[Pair]) -> Iterator[str]:
    in_doubt = [f"{pair.first} and {pair.second}" for pair in pairs if pair.in_doubt]
    if in_doubt:
        yield (
            "Doubtful marks could change the order or the verdict of "
            f"{count(len(in_doubt), 'pair')} of runs: {some(in_doubt, 3)}. "
            "Settle them before you rank these runs."
        )


def _warnings(runs: Sequence[ComparedRun], metric: str) -> Iterator[str]:
    """Whatever makes the runs' scores unlike in more than their candidates."""
    yield from _differences_in("judge", _judge_of, runs)
    yield from _differences_in("the judge's prompt", _prompt_of, runs)
    yield from _differences_in("edition", _edition_of, runs)
    yield from _differences_in("the key's rules", _rules_of, runs)
    marked = {run.entry.label: frozenset(run.values.get(metric, ())) for run in runs}
    if len(set(marked.values())) > 1:
        sizes = some([f"{label} {len(ids)}" for label, ids in marked.items()])
        yield (
            f"These runs differ in coverage, with marks for different items ({sizes}). "
            "Go by the paired differences."
        )
    yield from _changed_items(runs)


def _published_scores(exam: ExamInfo) -> Published | None:
    benchmark = benchmark_of(exam)
    return benchmark.published if benchmark else None


def _leaderboard(
    runs: list[ComparedRun], published: bool, trend: str | None
) -> Leaderboard:
    metrics = []
    for name in HEADLINES:
        if any(name in run.values for run in runs):
            metrics.append(name)
    if any(run.marking.goes_by_marks for run in runs):
        metrics = [MARKS.name]

    def best_first(run: ComparedRun) -> list[float]:
        ranks = []
        for name in metrics:
            metric = run.entry.score.metrics.get(name)
            value = metric.value if metric else None
            ranks.append(math.inf if value is None else -value)
        return ranks

    runs = sorted(runs, key=best_first)
    pairs: list[Pair] = []
    for name in metrics:
        pairs += paired_tests(runs, name)
    exam = runs[0].marking.run.info.exam
    board = Board(
        exam=exam.name,
        title=exam.title or exam.name,
        credit=exam.credit,
        metrics=metrics,
        entries=[run.entry for run in runs],
        pairs=pairs,
        contrasts=list(contrasts(runs, metrics[-1])),
        warnings=[*_of_doubts(pairs), *_warnings(runs, metrics[0])],
        published=_published_scores(exam) if published else None,
        trends=list(trends([run.entry for run in runs], pairs, metrics[-1], trend)),
    )
    return Leaderboard(board, runs)


def compare_runs(
    store: Store,
    names: Sequence[str],
    markers: Sequence[str],
    *,
    published: bool = False,
    texts: bool = False,
    trend: str | None = None,
) -> list[Leaderboard]:
    """A leaderboard for each exam among the named runs, or among all.

    `trend` is the label that trends are drawn over, in place of the likeliest.
    """
    found = list(markings(store, names, markers, texts=texts))
    if not found:
        raise InputError(
            f"{store.folder} holds no runs yet. Make one with 'markscheme run'."
        )
    known = sorted({name for marking in found for name in marking.run.info.labels})
    if trend is not None and trend not in known:
        hint = f"They have: {some(known)}." if known else "Give runs one with --label."
        raise InputError(f"No run has the label '{trend}'. {hint}")
    judges_of_run = Counter(marking.run.id for marking in found)
    by_exam: dict[str, list[ComparedRun]] = {}
    for marking, score in zip(found, score_markings(store, found), strict=True):
        label = score.name
        if judges_of_run[marking.run.id] > 1:
            label += f" by {score.judge}"
        entry = Entry(label, score, against_students(marking))
        by_exam.setdefault(score.exam, []).append(ComparedRun(entry, marking))
    return [_leaderboard(runs, published, trend) for runs in by_exam.values()]
