"""A results folder as rows: one for each attempt and marker."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from markscheme.analysis.markings import (
    Marking,
    is_doubtful,
    markings,
    outcome_under,
    read_under,
)
from markscheme.errors import InputError, some
from markscheme.marking.methods import method_of
from markscheme.schema.attempts import JUDGING, KEY, PEOPLE, SETTLED, AttemptRecord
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
    item = attempt.item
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
        answer=item.in_exams_labels(read_under(attempt, mark)),
        exact_match=answer.exact,
        char_f1=answer.char_f1,
        image=image,
        reasoning=answer.reasoning or None,
        by=mark.by if mark else None,
        error=attempt.error(mark),
        doubtful=is_doubtful(mark),
        out_of=item.marks,
        difficulty=item.difficulty,
        taxonomy="/".join(item.taxonomy) or None,
        student_correct_rate=item.student_correct_rate,
        labels=marking.run.info.labels,
        order=list(item.order) or None,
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


def counted_rows(
    store: Store, runs: Sequence[str] = (), markers: Sequence[str] = ()
) -> Iterator[Attempt]:
    """One row for each attempt, with the mark that counts in its run's score."""
    found = markings(store, runs, markers, texts=True)
    for _, grouped in groupby(found, key=lambda marking: marking.run.id):
        marking, *others = grouped
        if others:
            judges = [each.judge.name for each in (marking, *others) if each.judge]
            raise InputError(
                f"{marking.run.name} has a score under each of {some(judges)}. "
                "Say whose marks count, with one --marker."
            )
        for attempt, mark in marking.with_marks():
            yield _row(store, marking, attempt, mark, _giver(marking, attempt, mark))


def _giver(marking: Marking, attempt: AttemptRecord, mark: Mark | None) -> str | None:
    """The name of the marker whose mark this is."""
    if mark is None:
        return None
    if mark is attempt.key_mark:
        return KEY
    if marking.judge and mark is marking.by_judge.get(attempt.key):
        return marking.judge.name
    return PEOPLE
