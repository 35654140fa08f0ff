"""Runs beside one another, exam by exam."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markscheme.analysis.between_runs import paired_tests
from markscheme.analysis.board_warnings import pairs_in_doubt, unlike_runs
from markscheme.analysis.compared_run import ComparedRun
from markscheme.analysis.contrasts import contrasts, unpaired
from markscheme.analysis.coverage import in_rank_order
from markscheme.analysis.markings import markings
from markscheme.analysis.scores import score_markings
from markscheme.analysis.students import against_students
from markscheme.analysis.trends import trends
from markscheme.errors import InputError, some
from markscheme.exams.catalog import benchmark_of
from markscheme.marking.methods import HEADLINES, method_of
from markscheme.marking.methods.base import MARKS
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.schema.attempts import KEY
from markscheme.schema.exam import ExamInfo, Item
from markscheme.schema.findings import Board, Entry, Pair, Published
from markscheme.schema.results import RunScore
from markscheme.store.folder import Store

_MOST_TESTED_UNASKED = 30
"""Pairs grow as the square of the runs, so more than this are left to `compare`."""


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


def _published_scores(exam: ExamInfo) -> Published | None:
    benchmark = benchmark_of(exam)
    return benchmark.published() if benchmark and benchmark.published else None


def _entries(scores: Sequence[RunScore]) -> list[Entry]:
    """An entry for each score. A run with several judges names each in its label."""
    judges_of_run = Counter(score.name for score in scores)
    entries = []
    for score in scores:
        label = score.name
        if judges_of_run[score.name] > 1:
            label += f" by {score.judge}"
        entries.append(Entry(label, score, None))
    return entries


def _ranked(entries: Sequence[Entry]) -> Board:
    """The board of one exam's entries, with nothing tested."""
    names = {name for entry in entries for name in entry.score.headlines}
    metrics = [name for name in HEADLINES if name in names]
    if MARKS.name in names:
        metrics = [MARKS.name]
    exam = entries[0].score.exam
    return Board(
        exam=exam,
        title=exam,
        credit="",
        metrics=metrics,
        entries=in_rank_order(entries, metrics),
        pairs=[],
        contrasts=[],
        warnings=[],
        published=None,
    )


def _leaderboard(
    runs: Sequence[ComparedRun], published: bool = False, trend: str | None = None
) -> Leaderboard:
    board = _ranked([run.entry for run in runs])
    by_label = {run.entry.label: run for run in runs}
    runs = [by_label[entry.label] for entry in board.entries]
    pairs: list[Pair] = []
    for name in board.metrics:
        pairs += paired_tests(runs, name)
    effects = list(contrasts(runs, pairs, board.metrics[-1]))
    exam = runs[0].marking.run.info.exam
    board = replace(
        board,
        title=exam.title or exam.name,
        credit=exam.credit,
        pairs=pairs,
        contrasts=effects,
        warnings=[
            *pairs_in_doubt(pairs),
            *unlike_runs(runs, board.metrics[0]),
            *unpaired(runs, effects),
        ],
        published=_published_scores(exam) if published else None,
        trends=list(trends(board.entries, pairs, board.metrics[-1], trend)),
    )
    return Leaderboard(board, runs)


def _compared(store: Store, entry: Entry, markers: Sequence[str]) -> ComparedRun | None:
    """The entry with the marks behind its score, unless those have changed since."""
    score = entry.score
    marker = score.judge or KEY
    for marking in markings(store, [score.name], [marker] if marker in markers else []):
        if (marking.judge.name if marking.judge else None) == score.judge:
            return ComparedRun(entry, marking)
    return None


def boards_of(
    store: Store, scores: Sequence[RunScore], markers: Sequence[str] = ()
) -> list[Board]:
    """A board for each exam among the scores. `markers` are those scored alone."""
    by_exam: dict[str, list[Entry]] = {}
    for entry in _entries(scores):
        by_exam.setdefault(entry.score.exam, []).append(entry)
    boards = []
    for entries in by_exam.values():
        runs = []
        if 1 < len(entries) <= _MOST_TESTED_UNASKED:
            found = [_compared(store, entry, markers) for entry in entries]
            runs = [run for run in found if run]
        are_all_there = len(runs) == len(entries)
        boards.append(_leaderboard(runs).board if are_all_there else _ranked(entries))
    return boards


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
    by_exam: dict[str, list[ComparedRun]] = {}
    entries = _entries(score_markings(store, found))
    for marking, entry in zip(found, entries, strict=True):
        entry = replace(entry, against_students=against_students(marking))
        by_exam.setdefault(entry.score.exam, []).append(ComparedRun(entry, marking))
    return [_leaderboard(runs, published, trend) for runs in by_exam.values()]
