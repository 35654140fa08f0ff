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
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.people.assignments import AnswerToMark, HandMarking
from markscheme.people.marks import PersonInput, guide
from markscheme.report.items import picture_address
from markscheme.report.markup import to_html
from markscheme.report.page import write_page
from markscheme.schema.base import Frozen
from markscheme.schema.exam import Drawing, Figure
from markscheme.schema.marks import SETTLED, Mark
from markscheme.store.folder import Store
from markscheme.web import pages

MENU = (
    ("/", "Results"),
    ("/mark", "Mark a sample"),
    ("/pending", "Mark what is pending"),
    ("/settle", "Disagreements"),
)


class MarkingRequest(Frozen):
    name: str
    queue: Literal["mark", "pending", "settle"] = "mark"
    size: int = Field(0, ge=0)
    """A larger sample than the server's, which the person has asked for."""
    token: str | None = None
    mark: PersonInput | None = None
    """The mark for the answer that `token` names. Without one, that answer is shown."""
    undo: int | None = None


def _address(figure: Figure | None) -> str | None:
    return (
        picture_address(figure.image, figure.rotate)
        if figure and figure.image
        else None
    )


def _given(mark: Mark) -> dict[str, Any]:
    return mark.model_dump(include={"correct", "type_id", "points", "scales", "by"}) | {
        "note": mark.reason
    }


def _shown(script: AnswerToMark) -> dict[str, Any]:
    """Blind: nothing here tells the run, the candidate, a judge's verdict or how students did."""
    item, answer, scheme = (
        script.attempt.item,
        script.attempt.answer,
        script.attempt.item.scheme,
    )
    shown: dict[str, Any] = {
        "token": script.token,
        "id": item.id,
        "prompt": [
            {"html": to_html(part)}
            if isinstance(part, str)
            else {"image": _address(part)}
            for part in item.prompt
        ],
        "types": [
            {"id": kind.id, "html": to_html(kind.text), "correct": kind.correct}
            for kind in item.types
        ],
    }
    if isinstance(scheme, Drawing):
        points = [
            {"question": point.question, "weight": point.weight}
            for point in scheme.points
        ]
        return shown | {
            "drawing": picture_address(answer.image or ""),
            "reference": _address(scheme.reference),
            "points": points,
        }
    titled = [(title, to_html(text)) for title, text in guide(item)]
    return shown | {
        "reply": without_reasoning(answer.reply or "").text,
        "guide": titled,
    }


def _step(
    hand_marking: HandMarking, sample: int, asked: MarkingRequest
) -> dict[str, Any]:
    """Stores or undoes a mark if asked to, and says what to show next."""
    hand_marking.refresh()
    person, settles = hand_marking.person(asked.name), asked.queue == "settle"
    chosen = hand_marking.script(asked.token) if asked.token else None
    if chosen and asked.mark:
        hand_marking.save(person, chosen, asked.mark, settles)
        chosen = None
    elif asked.undo is not None:
        chosen = hand_marking.undo(person, asked.undo, settles)
    disputes = hand_marking.disagreements() if settles else []
    if settles:
        unsettled = [script for script, marks in disputes if SETTLED not in marks]
        script, done, size = (
            next(iter(unsettled), None),
            len(disputes) - len(unsettled),
            len(disputes),
        )
    elif asked.queue == "pending":
        script, done, size = hand_marking.next_pending(person)
    else:
        script, done, size = hand_marking.next_in_sample(
            person, max(sample, asked.size)
        )
    script, last = chosen or script, hand_marking.last_mark(person, settles)
    history = (
        hand_marking.store.people.history(script.place, script.attempt.basis)
        if script
        else []
    )
    return {
        "name": person,
        "done": done,
        "size": size,
        "more": asked.queue == "mark" and size < len(hand_marking.scripts),
        "undo": last and last[0],
        "script": script and _shown(script),
        # Other people's marks are shown only where their disagreement is being settled.
        "history": [
            {
                "settles": change.marker == SETTLED,
                "when": change.when,
                "undone": change.undone,
                **_given(change.mark),
            }
            for change in history
            if settles or change.marker == person
        ],
        "disputes": [
            {"token": s.token, "id": s.attempt.item.id, "settled": SETTLED in marks}
            for s, marks in disputes
        ],
    }


def routes(hand_marking: HandMarking, runs: Sequence[str], sample: int) -> list[Route]:
    folder, lock = hand_marking.store.folder, threading.Lock()

    def report(_: Request) -> Response:
        try:
            # A connection of its own, so that nobody's mark waits for a report.
            with Store(folder) as store:
                write_page(
                    store,
                    compare_runs(store, runs, (), False, texts=True),
                    out := io.StringIO(),
                    MENU,
                )
        except MarkschemeError as error:
            return PlainTextResponse(str(error))
        return HTMLResponse(out.getvalue())

    def picture(request: Request) -> Response:
        def read() -> bytes:
            path = hand_marking.store.pictures.path(request.path_params["name"])
            if not path.resolve().is_relative_to(folder.resolve()):
                raise images.BadImage("is outside the folder")
            return images.read_file(path)

        return pages.picture(read, request.path_params["rotate"], lasting=True)

    return [
        Route("/", report),
        Route("/picture/{rotate:int}/{name}", picture),
        *(pages.page(path, title, "marking.js", MENU) for path, title in MENU[1:]),
        pages.action(
            "/api/mark",
            MarkingRequest,
            lambda asked: _step(hand_marking, sample, asked),
            lock,
        ),
    ]
