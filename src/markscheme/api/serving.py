"""The web app."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markscheme.api.arguments import (
    PORT,
    RESULTS,
    SAMPLE,
    AnyPath,
    Names,
    names,
    path_of,
)
from markscheme.errors import InputError

if TYPE_CHECKING:
    from markscheme.web.server import Server


def serve(
    folder: AnyPath = RESULTS,
    *,
    run: Names = (),
    sample: int = SAMPLE,
    seed: int = 0,
    host: str = "127.0.0.1",
    port: int = PORT,
) -> Server:
    """Starts the web app in the background, and returns at once. Port 0 takes any that is free."""
    from contextlib import ExitStack

    from markscheme.authoring.folder import ExamFolder
    from markscheme.exams.catalog import exam_files
    from markscheme.people.assignments import HandMarking
    from markscheme.store.folder import Store
    from markscheme.web import marking, reviewing
    from markscheme.web.server import Server

    if sample < 1 or not 0 <= seed < 1 << 63:
        raise InputError(
            "--sample must be at least 1, and --seed a whole number from 0."
        )
    root = (
        path_of(folder).parent
        if path_of(folder).name.casefold() == "exam.yaml"
        else path_of(folder)
    )
    if exam_files(root) and not Store.exists(root):
        return Server(reviewing.routes(ExamFolder(root)), host, port, lambda: None)
    with ExitStack() as stack:
        store = stack.enter_context(Store(path_of(folder), write=True))
        server = Server(
            marking.routes(HandMarking(store, names(run), seed), names(run), sample),
            host,
            port,
            store.close,
        )
        stack.pop_all()
    return server
