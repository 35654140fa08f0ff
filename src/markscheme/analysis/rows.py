"""A results folder as rows: one for each attempt and marker."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from markscheme.analysis.markings import Marking, is_doubtful, markings, outcome_under
from markscheme.marking.methods import method_of
from markscheme.schema.attempts import JUDGING, KEY, SETTLED, AttemptRecord
from markscheme.schema.marks import BaselineMark, Mark
from markscheme.schema.results import Attempt
from markscheme.store.folder import Store


def _mark_fields(attempt: AttemptRecord, mark: Mark | None) -> dict[str, Any]:
    if mark is None or attempt.status(mark) != "marked":
        return {}
    if isinstance(mark, BaselineMark):
        return {"reason": mark.reason, "score": mark.score}
    method = method_of(attempt.item)
    earned = method.worth(mark).earned
    return {"reason": mark.reason, "marks": earned, **method.export_fields(mark)}


def _row(
    store: Store,
    marking: Marking,
    attempt: AttemptRecord,
    mark: Mark | None,
    marker: str | None,
) -> Attempt:
    exam = marking.run.info.exam
    answer = attempt.answer
    read = mark.read if mark and mark.read else answer.read
    image = None
    if answer.image:
        image = store.pictures.path(answer.image).relative_to(store.folder).as_posix()
    return Attempt(
        run=marking.run.name,
        id=attempt.item.id,
        repeat=attempt.repeat,
        marker=marker,
        status=attempt.status(mark),
        outcome=outcome_under(attempt, mark),
        exam=exam.name,
        edition=exam.edition,
        subject=attempt.item.subject,
        format=attempt.item.format,
        reply=answer.reply,
        answer=read,
        exact_match=answer.exact,
        char_f1=answer.char_f1,
        image=image,
        reasoning=answer.reasoning or None,
        by=mark.by if mark else None,
        error=attempt.error(mark),
        doubtful=is_doubtful(mark),
        out_of=attempt.item.marks,
        **_mark_fields(attempt, mark),
    )


def _authority(marking: Marking) -> int:
    """Where a marker's word on a key's mark stands: the higher, the more it counts."""
    judge = marking.judge
    if judge is None or judge.info.mode != "person":
        return 0
    return 2 if judge.name == SETTLED else 1


def _rows_of_key_mark(
    store: Store, of_run: Sequence[Marking], index: int, named: bool
) -> Iterator[Attempt]:
    """The key's row for one attempt, then a row for each marker who checked that."""
    attempt = of_run[0].attempts[index]
    checkers = [each for each in of_run if each.marks[index] is not attempt.key_mark]
    # A marker that is named has exactly one row for each attempt: the one that counts.
    if not named or len(checkers) < len(of_run):
        yield _row(store, of_run[0], attempt, attempt.key_mark, KEY)
    for marking in sorted(checkers, key=_authority):
        name = marking.judge.name if marking.judge else None
        yield _row(store, marking, attempt, marking.marks[index], name)


def _rows_of_run(
    store: Store, of_run: Sequence[Marking], named: bool
) -> Iterator[Attempt]:
    for marking in of_run:
        is_first = marking is of_run[0]
        judge = marking.judge
        run_marks = marking.run_marks
        owes_every_mark = named or judge is None or judge.info.mode in JUDGING
        for index, (attempt, mark) in enumerate(marking.with_marks()):
            if attempt.key_mark:
                if is_first:
                    yield from _rows_of_key_mark(store, of_run, index, named)
            elif not attempt.needs_judge:
                if is_first:
                    yield _row(store, marking, attempt, mark, None)
            elif mark is not None or owes_every_mark:
                yield _row(store, marking, attempt, mark, judge.name if judge else None)
            elif is_first and not (run_marks.judges or run_marks.opinions(attempt.key)):
                # No marker has a row for it, and it must not go unmentioned.
                yield _row(store, marking, attempt, None, None)


def attempt_rows(
    store: Store, runs: Sequence[str] = (), markers: Sequence[str] = ()
) -> Iterator[Attempt]:
    """Every attempt under each marker.

    The key's mark comes once, however many markers the run has, and is followed by the
    marks of those who checked it. A judge has a row for every other attempt, and a
    person or a baseline only for those it has marked.
    """
    found = markings(store, runs, markers, texts=True, every=True)
    for _, of_run in groupby(found, key=lambda marking: marking.run.id):
        yield from _rows_of_run(store, list(of_run), named=bool(markers))
