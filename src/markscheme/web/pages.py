"""What the server's pages and actions have in common."""

import threading
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import Environment, FileSystemLoader
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from markscheme import images
from markscheme.errors import InputError, MarkschemeError
from markscheme.report import page as report_page
from markscheme.schema.calls import Picture

Menu = Sequence[tuple[str, str]]
Body = TypeVar("Body", bound=BaseModel)

_STATIC = Path(__file__).with_name("static")
_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'"
)


def page(path: str, title: str, script: str, menu: Menu) -> Route:
    template = Environment(
        loader=FileSystemLoader(_STATIC), autoescape=True
    ).get_template("page.html")
    text = template.render(title=title, script=script, menu=menu, path=path)
    return Route(
        path, lambda _: HTMLResponse(text, headers={"Content-Security-Policy": _POLICY})
    )


def static_files() -> list[Route]:
    """Each has a route of its own, so no address is ever turned into a path."""

    def sender(path: Path) -> Callable[[Request], Response]:
        return lambda _: FileResponse(
            path, media_type=f"text/{'css' if path.suffix == '.css' else 'javascript'}"
        )

    files = [
        *_STATIC.glob("*.js"),
        *_STATIC.glob("*.css"),
        report_page.HERE / "elements.js",
        report_page.HERE / "report.css",
    ]
    return [
        Route("/favicon.ico", lambda _: Response(status_code=204)),
        *(Route(f"/static/{p.name}", sender(p)) for p in files),
    ]


def action(
    path: str, body: type[Body], work: Callable[[Body], Any], lock: threading.Lock
) -> Route:
    def locked(data: bytes) -> Response:
        try:
            with lock:
                return JSONResponse(work(body.model_validate_json(data)))
        except ValidationError as error:
            first = error.errors()[0]
            return JSONResponse(
                {"error": f"{'.'.join(map(str, first['loc']))}: {first['msg']}."}, 400
            )
        except MarkschemeError as error:
            # The page holds on to what could not be stored, and sends it again.
            return JSONResponse(
                {"error": str(error)}, 400 if isinstance(error, InputError) else 503
            )

    async def respond(request: Request) -> Response:
        return await run_in_threadpool(locked, await request.body())

    endpoint: Callable[[Request], Awaitable[Response]] = respond
    return Route(path, endpoint, methods=["POST"])


def picture(
    read: Callable[[], bytes], rotate: int = 0, lasting: bool = False
) -> Response:
    """Only what decodes as a picture is ever sent, and as a person should see it."""
    try:
        blob = images.prepare(read(), Picture(image="", rotate=rotate % 360 // 90 * 90))
    except images.BadImage:
        return Response("There is no such image.", 404)
    return Response(
        blob.data,
        media_type=blob.mime,
        headers={"Cache-Control": "private, max-age=86400"} if lasting else {},
    )
