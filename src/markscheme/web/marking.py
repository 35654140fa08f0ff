"""The routes of a results folder: its report, and marking by hand."""

import io
import threading
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from markscheme import images
from markscheme.analysis.compare import compare_runs
from markscheme.errors import MarkschemeError
from markscheme.marking.methods.forms import PersonInput
from markscheme.people.assignments import AnswerToMark, HandMarking, NextUp
from markscheme.report.page import write_page
from markscheme.schema.base import Frozen
from markscheme.store.folder import Store
from markscheme.web import overruling, pages
from markscheme.web.shown import shown_answer, shown_change

_MARKING_PAGES = (
    ("/mark", "Mark a sample"),
    ("/pending", "Mark what is pending"),
    ("/settle", "Disagreements"),
)
_DOUBTFUL_PAGE = ("/doubtful", "Doubtful marks")
MENU = (("/", "Results"), _DOUBTFUL_PAGE, *_MARKING_PAGES)


class MarkingRequest(Frozen):
    """What a marking page sends at each step."""

    name: str
    queue: Literal["mark", "pending", "settle"] = "mark"
    size: int = Field(0, ge=0)
    """A larger sample than the server's, which the person has asked for."""
    more: bool = False
    """Hands out that larger sample now, so that it is still theirs on another visit."""
    token: str | None = None
    mark: PersonInput | None = None
    """The mark for the answer that `token` names. Without one, that answer is shown."""
    undo: int | None = None

    @property
    def settles(self) -> bool:
        return self.queue == "settle"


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
        if asked.more:
            hand_marking.assigned(person, asked.size)
        queue = hand_marking.next_in_sample(person, max(sample, asked.size))

    answer = chosen or queue.answer
    history = []
    if answer:
        people = hand_marking.store.people
        for change in people.history(answer.place, answer.attempt.basis):
            # Other people's marks are shown only where they are being settled.
            if asked.settles or change.marker == person:
                history.append(shown_change(answer.attempt.item, change))
    last_mark = hand_marking.last_mark(person, asked.settles)
    return {
        "name": person,
        "done": queue.done,
        "size": queue.size,
        "tied": queue.tied,
        "more": asked.queue == "mark" and queue.size < len(hand_marking.answers),
        "undo": last_mark[0] if last_mark else None,
        "script": shown_answer(answer) if answer else None,
        "history": history,
        "disputes": [
            {"token": each.token, "id": each.attempt.item.id, "settled": is_settled}
            for each, is_settled in disputes
        ],
    }


def routes(hand_marking: HandMarking, runs: Sequence[str], sample: int) -> list[Route]:
    """The report, the stored pictures, the marking pages and their actions."""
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

    def check(asked: overruling.CheckRequest) -> dict[str, Any]:
        return overruling.step(hand_marking, asked)

    # Both actions use the one connection.
    lock = threading.Lock()
    return [
        Route("/", report),
        Route("/picture/{rotate:int}/{name}", picture),
        *(
            pages.page(path, title, "marking.js", MENU)
            for path, title in _MARKING_PAGES
        ),
        pages.page(*_DOUBTFUL_PAGE, "doubtful.js", MENU),
        pages.action("/api/mark", MarkingRequest, step, lock),
        pages.action("/api/doubtful", overruling.CheckRequest, check, lock),
    ]
