"""A run's attempts as one marker marked them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from markscheme.errors import InputError, some
from markscheme.marking.formulas import drawing_scores
from markscheme.schema.exam import Drawing
from markscheme.schema.marks import KEY, SCALES, Mark, Status
from markscheme.schema.results import Attempt
from markscheme.store.folder import AttemptKey, Marker, Run, Sitting, Store


@dataclass(frozen=True)
class Marking:
    """The key's marks, with one judge's for the rest."""

    run: Run
    judge: Marker | None
    sittings: Sequence[Sitting]
    marks: Sequence[Mark | None]


def status_of(sitting: Sitting, mark: Mark | None) -> Status:
    if sitting.answer.outcome is None:
        return "failed" if sitting.answer.error else "missing"
    return "pending" if mark is None else "failed" if mark.error else "marked"


def markings(
    store: Store, names: Sequence[str] = (), judges: Sequence[str] = (), texts: bool = False
) -> Iterator[Marking]:
    """One for each run and judge, each read at a single moment."""
    runs = store.runs(names)
    known = list(dict.fromkeys(marker.name for run in runs for marker in store.markers(run)))
    for name in judges:
        if name not in known:
            raise InputError(f"No run here has the marker '{name}'. They have: {some(known, 10) or 'none'}.")
    for run in runs:
        with store.together(write=False):
            sittings = store.sittings(run, texts)
            markers = [marker for marker in store.markers(run) if marker.name in (judges or known)]
            given: list[tuple[Marker | None, dict[AttemptKey, Mark]]] = [
                (marker, store.marks(run, marker, texts)) for marker in markers
            ]
        if not sittings or (judges and not markers):
            continue
        for marker, marks in given or [(None, {})]:
            yield Marking(run, marker, sittings, [s.key_mark or marks.get(s.key) for s in sittings])


def _marked_fields(sitting: Sitting, mark: Mark) -> dict[str, Any]:
    scheme = sitting.item.scheme
    if not isinstance(scheme, Drawing) or mark.points is None or mark.scales is None:
        return {"correct": mark.correct, "type_id": mark.type_id, "reason": mark.reason}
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


def attempts(store: Store, names: Sequence[str] = (), judges: Sequence[str] = ()) -> Iterator[Attempt]:
    """What needs no judge comes once, however many judges the run has."""
    seen = set()
    for marking in markings(store, names, judges, texts=True):
        run, first = marking.run, marking.run.id not in seen
        seen.add(run.id)
        for sitting, mark in zip(marking.sittings, marking.marks, strict=True):
            if not (first or sitting.needs_judge):
                continue
            status, answer = status_of(sitting, mark), sitting.answer
            judge = marking.judge.name if marking.judge and sitting.needs_judge else None
            yield Attempt(
                run=run.name,
                id=sitting.item.id,
                repeat=sitting.repeat,
                marker=KEY if sitting.key_mark else judge,
                status=status,
                outcome=answer.outcome,
                exam=run.info.exam.name,
                edition=run.info.exam.edition,
                subject=sitting.item.subject,
                format=sitting.item.format,
                reply=answer.reply,
                answer=answer.read,
                exact_match=answer.exact,
                char_f1=answer.char_f1,
                image=answer.image and store.pictures.path(answer.image).relative_to(store.folder).as_posix(),
                reasoning=answer.reasoning or None,
                error=answer.error or (mark.error if mark else None),
                **(_marked_fields(sitting, mark) if mark and status == "marked" else {}),
            )
