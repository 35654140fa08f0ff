"""A run's attempts as one marker marked them."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from markscheme.analysis.markers import RunMarks
from markscheme.errors import InputError, some
from markscheme.marking.formulas import drawing_scores
from markscheme.schema.exam import Drawing
from markscheme.schema.marks import JUDGING, KEY, PEOPLE, SCALES, Mark, Status
from markscheme.schema.results import Attempt
from markscheme.store.folder import AttemptRecord, Marker, Run, Store


@dataclass(frozen=True)
class Marking:
    """The key's marks, with one marker's for the rest."""

    run_marks: RunMarks
    judge: Marker | None
    marks: Sequence[Mark | None]
    filled: int = 0
    """How many of the marks are people's, in place of ones that the judge has not given."""

    @property
    def run(self) -> Run:
        return self.run_marks.run

    @property
    def attempts(self) -> Sequence[AttemptRecord]:
        return self.run_marks.attempts


def status_of(attempt: AttemptRecord, mark: Mark | None) -> Status:
    if attempt.answer.outcome is None:
        return "failed" if attempt.answer.error else "missing"
    return "pending" if mark is None else "failed" if mark.error else "marked"


def no_such_marker(name: str, everyone: Sequence[RunMarks]) -> InputError:
    known = list(
        dict.fromkeys(name for run_marks in everyone for name in run_marks.names)
    )
    return InputError(
        f"No run here has the marker '{name}'. They have: {some(known, 10) or 'none'}."
    )


def marking_by(run_marks: RunMarks, name: str | None) -> Marking | None:
    found = run_marks.find(name) if name else (None, {})
    if found is None or not run_marks.attempts:
        return None
    return Marking(
        run_marks,
        found[0],
        [s.key_mark or found[1].get(s.key) for s in run_marks.attempts],
    )


def _with_people(marking: Marking) -> Marking:
    people = marking_by(marking.run_marks, PEOPLE)
    if people is None or marking.judge is None:
        return people or marking
    pairs = zip(marking.marks, people.marks, strict=True)
    marks = [
        theirs if theirs and (ours is None or ours.error) else ours
        for ours, theirs in pairs
    ]
    return replace(
        marking, marks=marks, filled=sum(map(operator.is_not, marks, marking.marks))
    )


def markings(
    store: Store,
    names: Sequence[str] = (),
    judges: Sequence[str] = (),
    texts: bool = False,
    every: bool = False,
) -> Iterator[Marking]:
    """One for each run and judge, with people's marks where the judge has none.

    A judge or person that is named stands alone, as do all the stored ones with `every`.
    """
    unmatched, everyone = list(judges), []
    for run in store.runs(names):
        run_marks = RunMarks(store, run, texts)
        usual = (
            [
                name
                for name in run_marks.stored
                if run_marks.marks[name] or name in run_marks.judges
            ]
            if every
            else run_marks.judges
        )
        chosen: Sequence[str | None] = judges or usual or [None]
        for name in chosen:
            if marking := marking_by(run_marks, name):
                unmatched = [other for other in unmatched if other != name]
                # People break a panel's ties.
                is_panel = (
                    marking.judge is not None and marking.judge.info.mode == "panel"
                )
                yield (
                    marking
                    if (judges or every) and not is_panel
                    else _with_people(marking)
                )
        everyone += [run_marks] if unmatched else []
    if unmatched:
        raise no_such_marker(unmatched[0], everyone)


def _marked_fields(attempt: AttemptRecord, mark: Mark) -> dict[str, Any]:
    scheme = attempt.item.scheme
    if not isinstance(scheme, Drawing) or mark.points is None or mark.scales is None:
        return {
            "correct": mark.correct,
            "type_id": mark.type_id,
            "score": mark.score,
            "reason": mark.reason,
        }
    semantic, strict, relaxed = drawing_scores(scheme.points, mark.points, mark.scales)
    return {
        "points": list(mark.points),
        **dict(zip(SCALES, mark.scales, strict=True)),
        "semantic": semantic,
        "strict": strict,
        "relaxed": relaxed,
        "reason": mark.reason,
        "point_reasons": list(mark.point_reasons),
    }


def attempt_rows(
    store: Store, names: Sequence[str] = (), judges: Sequence[str] = ()
) -> Iterator[Attempt]:
    """What needs no judge comes once, however many markers the run has. People have rows for what they marked."""
    seen = set()
    for marking in markings(store, names, judges, texts=True, every=True):
        run, run_marks, first = (
            marking.run,
            marking.run_marks,
            marking.run.id not in seen,
        )
        seen.add(run.id)
        owes_marks = (
            bool(judges) or marking.judge is None or marking.judge.info.mode in JUDGING
        )
        for attempt, mark in zip(marking.attempts, marking.marks, strict=True):
            if not (first or attempt.needs_judge):
                continue
            unowed = attempt.needs_judge and mark is None and not owes_marks
            if unowed and (
                not first or run_marks.judges or run_marks.opinions(attempt.key)
            ):
                continue
            status, answer = status_of(attempt, mark), attempt.answer
            judge = (
                marking.judge.name
                if marking.judge and attempt.needs_judge and not unowed
                else None
            )
            yield Attempt(
                run=run.name,
                id=attempt.item.id,
                repeat=attempt.repeat,
                marker=KEY if attempt.key_mark else judge,
                status=status,
                outcome=answer.outcome,
                exam=run.info.exam.name,
                edition=run.info.exam.edition,
                subject=attempt.item.subject,
                format=attempt.item.format,
                reply=answer.reply,
                answer=answer.read,
                exact_match=answer.exact,
                char_f1=answer.char_f1,
                image=answer.image
                and store.pictures.path(answer.image)
                .relative_to(store.folder)
                .as_posix(),
                reasoning=answer.reasoning or None,
                by=mark.by if mark else None,
                error=answer.error or (mark.error if mark else None),
                **(
                    _marked_fields(attempt, mark) if mark and status == "marked" else {}
                ),
            )
