"""The routes of a results folder: its report, and marking by hand."""

import io
import threading
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Literal

from pydantic import Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from markscheme import images
from markscheme.analysis.compare import compare_runs
from markscheme.errors import MarkschemeError
from markscheme.marking.methods import method_of
from markscheme.marking.methods.forms import PersonInput
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.people.assignments import AnswerToMark, HandMarking, NextUp
from markscheme.report.items import picture_address
from markscheme.report.markup import to_html
from markscheme.report.page import write_page
from markscheme.schema.attempts import SETTLED
from markscheme.schema.base import Frozen
from markscheme.schema.exam import Figure
from markscheme.store.folder import Store
from markscheme.store.people import MarkChange
from markscheme.web import pages

MENU = (
    ("/", "Results"),
    ("/mark", "Mark a sample"),
    ("/pending", "Mark what is pending"),
    ("/settle", "Disagreements"),
)


class MarkingRequest(Frozen):
    """What a marking page sends at each step."""

    name: str
    queue: Literal["mark", "pending", "settle"] = "mark"
    size: int = Field(0, ge=0)
    """A larger sample than the server's, which the person has asked for."""
    token: str | None = None
    mark: PersonInput | None = None
    """The mark for the answer that `token` names. Without one, that answer is shown."""
    undo: int | None = None

    @property
    def settles(self) -> bool:
        return self.queue == "settle"


def _address(figure: Figure | None) -> str | None:
    if figure is None or figure.image is None:
        return None
    return picture_address(figure.image, figure.rotate)


def _prompt_part(part: str | Figure) -> dict[str, str | None]:
    if isinstance(part, str):
        return {"html": to_html(part)}
    return {"image": _address(part)}


def _shown(answer: AnswerToMark) -> dict[str, Any]:
    """An answer and its form, as the page shows them.

    Nothing here tells the run, the candidate, a judge's verdict or how students did.
    """
    item = answer.attempt.item
    form = method_of(item).form()
    shown: dict[str, Any] = {
        "token": answer.token,
        "id": item.id,
        "prompt": [_prompt_part(part) for part in item.prompt],
        "guide": [(title, to_html(text)) for title, text in form.guide],
        "types": [
            {"id": kind.id, "html": to_html(kind.text), "correct": kind.correct}
            for kind in item.types
        ],
    }
    if form.points:
        shown["points"] = [point.model_dump() for point in form.points]
        shown["scales"] = [asdict(scale) for scale in form.scales]
    given = answer.attempt.answer
    if given.image:
        shown["drawing"] = picture_address(given.image)
        shown["reference"] = _address(item.reference)
    else:
        shown["reply"] = without_reasoning(given.reply or "").text
    return shown


def _shown_change(change: MarkChange) -> dict[str, Any]:
    """An earlier mark, in the fields of the form that it was given on."""
    mark = change.mark.model_dump()
    return {
        **{name: mark.get(name) for name in PersonInput.model_fields},
        "note": change.mark.reason,
        "by": change.mark.by,
        "settles": change.marker == SETTLED,
        "when": change.when,
        "undone": change.undone,
    }


def _act(
    hand_marking: HandMarking, person: str, asked: MarkingRequest
) -> AnswerToMark | None:
    """Stores or undoes a mark. Returns the answer to show, if not the queue's next."""
    named = hand_marking.answer_named(asked.token) if asked.token else None
    if named and asked.mark:
        hand_marking.save(person, named, asked.mark, asked.settles)
        return None
    if asked.undo is not None:
        return hand_marking.undo(person, asked.undo, asked.settles)
    return named


def _next_to_settle(disputes: Sequence[tuple[AnswerToMark, bool]]) -> NextUp:
    waiting = [answer for answer, is_settled in disputes if not is_settled]
    done = len(disputes) - len(waiting)
    return NextUp(waiting[0] if waiting else None, done, len(disputes))


def _step(
    hand_marking: HandMarking, sample: int, asked: MarkingRequest
) -> dict[str, Any]:
    """Does what the page asks, and says what it is to show next."""
    hand_marking.refresh()
    person = hand_marking.person(asked.name)
    chosen = _act(hand_marking, person, asked)

    disputes = []
    if asked.settles:
        disputes = hand_marking.disagreements()
        queue = _next_to_settle(disputes)
    elif asked.queue == "pending":
        queue = hand_marking.next_pending(person)
    else:
        queue = hand_marking.next_in_sample(person, max(sample, asked.size))

    answer = chosen or queue.answer
    history = []
    if answer:
        people = hand_marking.store.people
        for change in people.history(answer.place, answer.attempt.basis):
            # Other people's marks are shown only where they are being settled.
            if asked.settles or change.marker == person:
                history.append(_shown_change(change))
    last_mark = hand_marking.last_mark(person, asked.settles)
    return {
        "name": person,
        "done": queue.done,
        "size": queue.size,
        "more": asked.queue == "mark" and queue.size < len(hand_marking.answers),
        "undo": last_mark[0] if last_mark else None,
        "script": _shown(answer) if answer else None,
        "history": history,
        "disputes": [
            {"token": each.token, "id": each.attempt.item.id, "settled": is_settled}
            for each, is_settled in disputes
        ],
    }


def routes(hand_marking: HandMarking, runs: Sequence[str], sample: int) -> list[Route]:
    """The report, the stored pictures, the three marking pages and their one action."""
    folder = hand_marking.store.folder

    def report(_: Request) -> Response:
        page = io.StringIO()
        try:
            # A connection of its own, so that nobody's mark waits for a report.
            with Store(folder) as store:
                leaderboards = compare_runs(store, runs, (), texts=True)
                write_page(store, leaderboards, page, MENU)
        except MarkschemeError as error:
            return PlainTextResponse(str(error))
        return HTMLResponse(page.getvalue())

    def picture(request: Request) -> Response:
        def read() -> bytes:
            path = hand_marking.store.pictures.path(request.path_params["name"])
            if not path.resolve().is_relative_to(folder.resolve()):
                raise images.BadImage("is outside the folder")
            return images.read_file(path)

        return pages.picture(read, request.path_params["rotate"], lasting=True)

    def step(asked: MarkingRequest) -> dict[str, Any]:
        return _step(hand_marking, sample, asked)

    return [
        Route("/", report),
        Route("/picture/{rotate:int}/{name}", picture),
        *(pages.page(path, title, "marking.js", MENU) for path, title in MENU[1:]),
        pages.action("/api/mark", MarkingRequest, step, threading.Lock()),
    ]
