"""A results folder as rows: one for each attempt and marker."""

from collections.abc import Iterator, Sequence
from typing import Any

from markscheme.analysis.markings import Marking, markings
from markscheme.marking.methods import method_of
from markscheme.schema.attempts import JUDGING, KEY, AttemptRecord
from markscheme.schema.marks import BaselineMark, Mark
from markscheme.schema.results import Attempt
from markscheme.store.folder import Store


def _mark_fields(attempt: AttemptRecord, mark: Mark | None) -> dict[str, Any]:
    if mark is None or attempt.status(mark) != "marked":
        return {}
    if isinstance(mark, BaselineMark):
        return {"reason": mark.reason, "score": mark.score}
    return {"reason": mark.reason, **method_of(attempt.item).export_fields(mark)}


def _row(
    store: Store,
    marking: Marking,
    attempt: AttemptRecord,
    mark: Mark | None,
    marker: str | None,
) -> Attempt:
    exam = marking.run.info.exam
    answer = attempt.answer
    image = None
    if answer.image:
        image = store.pictures.path(answer.image).relative_to(store.folder).as_posix()
    return Attempt(
        run=marking.run.name,
        id=attempt.item.id,
        repeat=attempt.repeat,
        marker=marker,
        status=attempt.status(mark),
        outcome=answer.outcome,
        exam=exam.name,
        edition=exam.edition,
        subject=attempt.item.subject,
        format=attempt.item.format,
        reply=answer.reply,
        answer=answer.read,
        exact_match=answer.exact,
        char_f1=answer.char_f1,
        image=image,
        reasoning=answer.reasoning or None,
        by=mark.by if mark else None,
        error=attempt.error(mark),
        **_mark_fields(attempt, mark),
    )


def attempt_rows(
    store: Store, runs: Sequence[str] = (), markers: Sequence[str] = ()
) -> Iterator[Attempt]:
    """Every attempt under each marker.

    What needs no judge comes once, however many markers the run has. A judge has a row
    for every other attempt, and a person or a baseline only for those it has marked.
    """
    seen_runs = set()
    for marking in markings(store, runs, markers, texts=True, every=True):
        is_first = marking.run.id not in seen_runs
        seen_runs.add(marking.run.id)
        judge = marking.judge
        run_marks = marking.run_marks
        owes_every_mark = bool(markers) or judge is None or judge.info.mode in JUDGING
        for attempt, mark in marking.with_marks():
            if not attempt.needs_judge:
                if is_first:
                    marker = KEY if attempt.key_mark else None
                    yield _row(store, marking, attempt, mark, marker)
            elif mark is not None or owes_every_mark:
                yield _row(store, marking, attempt, mark, judge.name if judge else None)
            elif is_first and not (run_marks.judges or run_marks.opinions(attempt.key)):
                # No marker has a row for it, and it must not go unmentioned.
                yield _row(store, marking, attempt, None, None)
