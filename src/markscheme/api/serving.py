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
    """Starts the web app in the background, and returns its server at once.

    Args:
        folder: A results folder, to browse and mark by hand, or an exam's folder, to
            review its drafts.
        run: The names of the runs to show. By default, all.
        sample: How many answers each person is given to mark.
        seed: Fixes the random order in which answers are handed out.
        host: The address to listen on. Any but loopback needs a token.
        port: The port to listen on. 0 takes any that is free.

    Example:
        >>> with markscheme.serve("results", port=0) as server:
        ...     print(server.url)
    """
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
    folder = path_of(folder)
    root = folder.parent if folder.name.casefold() == "exam.yaml" else folder
    if exam_files(root) and not Store.exists(root):
        return Server(reviewing.routes(ExamFolder(root)), host, port, lambda: None)
    with ExitStack() as on_failure:
        store = on_failure.enter_context(Store(folder, write=True))
        routes = marking.routes(
            HandMarking(store, names(run), seed), names(run), sample
        )
        server = Server(routes, host, port, store.close)
        # From here on, the server closes the store when it stops.
        on_failure.pop_all()
    return server
