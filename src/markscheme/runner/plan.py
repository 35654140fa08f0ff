"""The attempts that a command asks for, checked before anything is paid for."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from markscheme import images
from markscheme.errors import InputError, count, log, some
from markscheme.marking.prompts import candidate_request, wording_for
from markscheme.models.base import Model
from markscheme.runner.answers import UnusableReply, failed, with_text
from markscheme.runner.supplied import Supplied
from markscheme.schema.base import digest
from markscheme.schema.calls import Reply
from markscheme.schema.exam import Exam, Figure, Item
from markscheme.schema.marks import Answer
from markscheme.store.folder import AttemptRecord, Run, Store
from markscheme.store.pictures import Pictures

T = TypeVar("T")
R = TypeVar("R")


def _in_threads(work: Callable[[T], R], things: Sequence[T]) -> list[R]:
    threads = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        return list(threads.map(work, things))
    finally:
        threads.shutdown(cancel_futures=True)


def require_figures(
    items: Sequence[Item], shown: bool, judged: bool, where: object
) -> None:
    """`shown` says that a candidate will see the figures, and `judged` that a judge will."""
    absent = [
        (item.id, figure.path)
        for item in items
        for figure in (item.all_figures if judged else item.figures if shown else ())
        if figure.image is None
    ]
    if absent:
        raise InputError(
            f"{where} lacks {count(len(absent), 'image')} that this needs: {some([path for _, path in absent], 3)}. "
            "Run with a whole copy of the exam, or leave those items out with --subset or --only."
        )


def keep_figures(pictures: Pictures | None, exam: Exam, items: Sequence[Item]) -> None:
    """Copies the items' pictures into the results folder. With no folder, only checks them."""

    def keep(figure: Figure) -> None:
        if figure.image is None or (pictures and pictures.has(figure.image)):
            return
        path = exam.root / figure.path
        try:
            data = images.read_file(path)
            images.verify(data)
            if images.content_name(data) != figure.image:
                raise images.BadImage("changed while it was being read")
        except images.BadImage as error:
            raise InputError(f"{path} {error}. Replace it.") from None
        if pictures:
            pictures.add(data, figure.image)

    _in_threads(
        keep,
        list(
            {
                figure.image: figure for item in items for figure in item.all_figures
            }.values()
        ),
    )


def markable(store: Store, run: Run) -> list[AttemptRecord]:
    """The run's answers that a judge can be shown."""
    waiting = [attempt for attempt in store.attempts(run) if attempt.needs_judge]
    ready: list[AttemptRecord] = []
    lacking: list[AttemptRecord] = []
    for attempt in waiting:
        names = [figure.image for figure in attempt.item.all_figures]
        names += [attempt.answer.image] * (attempt.item.format == "drawing")
        (
            ready
            if all(name and store.pictures.has(name) for name in names)
            else lacking
        ).append(attempt)
    if lacking:
        message = (
            f"The run '{run.name}' lacks the drawing or the exam's images for {some([s.item.id for s in lacking])}. "
            "Run or import it again with a whole copy of the exam and the drawings."
        )
        if not ready:
            raise InputError(message)
        log.warning(message)
    return ready


def for_model(
    model: Model, items: Sequence[Item], repeats: int, show_images: bool
) -> list[AttemptRecord]:
    if odd := sorted(
        {
            item.language
            for item in items
            if not wording_for(item) and item.instruction is None
        }
    ):
        log.warning(
            f"Prompts in '{odd[0]}' ask for their answer in English. Set 'instruction' to word that yourself."
        )
    attempts = []
    for item in items:
        for repeat in range(repeats):
            request = candidate_request(
                item, repeat, show_images, model.config.draws_by_code
            )
            if objection := model.objection(request):
                raise InputError(f"{item.id}: {objection}")
            attempts.append(AttemptRecord(item, repeat, model.digest(request)))
    return attempts


def for_supplied(
    supplied: Supplied,
    items: Sequence[Item],
    repeats: int | None,
    pictures: Pictures | None,
) -> list[AttemptRecord]:
    def sit(task: tuple[Item, int, str | Path | None]) -> AttemptRecord:
        item, repeat, given = task
        if not isinstance(given, Path):
            attempt = AttemptRecord(item, repeat, digest(given))
            try:
                return (
                    attempt if given is None else with_text(attempt, Reply(text=given))
                )
            except UnusableReply as error:
                return failed(attempt, error)
        try:
            data = images.read_file(given)
            name = images.content_name(data)
            if not (pictures and pictures.has(name, len(data))):
                images.verify(data)
                if pictures:
                    pictures.promise(name, given)
        except images.BadImage as error:
            return AttemptRecord(
                item, repeat, "", Answer(error=f"{given.name} {error}.")
            )
        return AttemptRecord(item, repeat, name, Answer(outcome="answered", image=name))

    tasks: list[tuple[Item, int, str | Path | None]] = []
    for item in items:
        given = supplied.get(item.id, [None])
        tasks += [
            (item, n, given[n] if n < len(given) else None)
            for n in range(repeats or len(given))
        ]
    if repeats and (
        more := [item.id for item in items if len(supplied.get(item.id, ())) > repeats]
    ):
        log.warning(
            f"Answers beyond --repeats {repeats} are left out for {some(more)}."
        )
    if others := len(supplied.keys() - {item.id for item in items}):
        log.info(
            f"The answers to {count(others, 'item')} outside the selection are not marked."
        )
    attempts = _in_threads(sit, tasks)
    if missing := [s.item.id for s in attempts if s.answer == Answer()]:
        log.warning(
            f"No answer was supplied for {count(len(missing), 'attempt')}: {some(missing)}."
        )
    if errors := [s.answer.error for s in attempts if s.answer.error]:
        log.warning(f"{count(len(errors), 'answer')} cannot be read: {some(errors, 3)}")
    return attempts


def merged(
    exam: Exam,
    wanted: Sequence[AttemptRecord],
    stored: Sequence[AttemptRecord],
    others: bool,
    supplied: bool,
) -> list[AttemptRecord]:
    """What the run holds from now on: the attempts asked for, and earlier ones that still stand."""
    before = {attempt.key: attempt for attempt in stored}
    result = {}
    for attempt in wanted:
        old = before.pop(attempt.key, None)
        unchanged = (
            old is not None
            and not supplied
            and (old.source, old.item) == (attempt.source, attempt.item)
        )
        result[attempt.key] = old if old and unchanged else attempt
    items = {item.id: item for item in exam.items}
    asked = {attempt.item.id for attempt in wanted}
    dropped = []
    for key, old in before.items():
        if (
            others
            and items.get(old.item.id) == old.item
            and not (supplied and old.item.id in asked)
        ):
            result[key] = old
        elif old.answer.outcome and old.item.id not in asked:
            dropped.append(old.item.id)
    if dropped:
        log.warning(
            f"{count(len(dropped), 'earlier attempt')} no longer fit this run and left it: {some(dropped)}."
        )
    if len(result) > len(wanted):
        log.info(
            f"The run also holds {count(len(result) - len(wanted), 'attempt')} from earlier commands."
        )
    order = {name: position for position, name in enumerate(items)}
    return sorted(
        result.values(), key=lambda attempt: (order[attempt.item.id], attempt.repeat)
    )
