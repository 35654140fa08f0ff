"""The routes of an exam's folder: its drafts beside their sources."""

import threading
from typing import Any, Literal
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from markscheme.authoring import review
from markscheme.authoring.drafts import Fields
from markscheme.authoring.folder import ExamFolder, listed, pictures_of, status_of
from markscheme.errors import InputError
from markscheme.exams.figures import references
from markscheme.people.marks import person_named
from markscheme.report.markup import to_html
from markscheme.schema.base import Frozen
from markscheme.web import pages

_TEXTS = (
    "question",
    "model_answer",
    "conditions",
    "subject",
    "taxonomy",
    "difficulty",
    "image_type",
)


class ReviewRequest(Frozen):
    name: str
    id: str | None = None
    version: str | None = None
    """Of the item as it was shown. Without it, the item is only shown."""
    edit: review.Edit = review.Edit()
    figure: review.FigureChange | None = None
    status: Literal["draft", "accepted", "rejected"] | None = None
    then: str | None = None
    """The item to show afterwards."""


def _address(path: str, rotate: int = 0) -> str:
    return f"/figure/{rotate}?path={quote(path, safe='')}"


def _flags(item: Fields) -> list[str]:
    return (
        listed(item["review"].get("flags"))
        if isinstance(item.get("review"), dict)
        else []
    )


def _shown(folder: ExamFolder, raw: Fields, item: Fields) -> dict[str, Any]:
    notes = item["review"] if isinstance(item.get("review"), dict) else {}
    try:
        built, trouble = folder.built(raw, item), None
    except InputError as error:
        built, trouble = None, str(error)
    prompt = [
        {"html": to_html(p)}
        if isinstance(p, str)
        else {"image": _address(p.path, p.rotate)}
        for p in (built.prompt if built else ())
    ]
    pictures = [*references(review.passage_of(raw, item)), *pictures_of(item)]
    return {
        "id": item["id"],
        "version": review.version_of(raw, item),
        "status": status_of(item),
        "format": built and built.format,
        "trouble": trouble,
        "flags": _flags(item),
        "history": {
            name: ", ".join(listed(notes.get(name)))
            for name in ("drafted_by", "edited_by", "accepted_by", "rejected_by")
        },
        "source": {
            "place": notes.get("source"),
            "text": "\n\n".join(filter(None, map(notes.get, ("passage", "text")))),
            "crops": list(map(_address, listed(notes.get("crops")))),
        },
        "prompt": prompt,
        "types": [
            [kind.id, kind.text, kind.correct, kind.share]
            for kind in (built.types if built else ())
        ],
        "figures": [
            [path, _address(path), path == item.get("reference")] for path in pictures
        ],
        "fields": {
            "passage": raw.get("groups", {}).get(item.get("group")),
            **{name: item.get(name, "") for name in _TEXTS},
            "options": review.options_text(item),
            "answer": review.answer_text(item),
            "accept": "\n".join(listed(item.get("accept"))),
            "points": [
                {"question": p.get("question", ""), "weight": p.get("weight", "")}
                for p in listed(item.get("points"))
            ],
        },
    }


def _step(folder: ExamFolder, asked: ReviewRequest) -> dict[str, Any]:
    person = person_named(asked.name)
    if asked.id and asked.version:
        review.revise(
            folder,
            person,
            asked.id,
            asked.version,
            asked.edit,
            asked.figure,
            asked.status,
        )
    raw = folder.read()
    items = sorted(raw["items"], key=lambda item: not _flags(item))
    after = next((n + 1 for n, item in enumerate(items) if item["id"] == asked.id), 0)
    waiting = [
        item["id"]
        for item in (*items[after:], *items[:after])
        if status_of(item) == "draft"
    ]
    moves_on = asked.id is None or asked.status in ("accepted", "rejected")
    name = asked.then or (
        waiting[0] if moves_on and waiting else asked.id or items[0]["id"]
    )
    return {
        "items": [
            {"id": item["id"], "status": status_of(item), "flagged": bool(_flags(item))}
            for item in items
        ],
        "pictures": list(review.loose_pictures(folder)),
        "item": _shown(folder, raw, review.find(raw, name)),
    }


def routes(folder: ExamFolder) -> list[Route]:
    folder.read()

    def figure(request: Request) -> Response:
        return pages.picture(
            lambda: folder.picture(request.query_params.get("path", "")),
            request.path_params["rotate"],
        )

    return [
        pages.page("/", "Review drafts", "reviewing.js", [("/", "Review drafts")]),
        Route("/figure/{rotate:int}", figure),
        pages.action(
            "/api/review",
            ReviewRequest,
            lambda asked: _step(folder, asked),
            threading.Lock(),
        ),
    ]
