"""Listening, in a thread of its own, so that a notebook can go on meanwhile."""

import os
import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from typing import Self
from urllib.parse import quote

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.routing import Route

from markscheme.errors import InputError
from markscheme.web import pages
from markscheme.web.guard import Guard, is_loopback

_SHORTEST_TOKEN = 12


class Server:
    """A running web app. `stop` ends it, as does the end of a `with` block."""

    url: str
    """Its address, with the token if it needs one."""

    def __init__(
        self, routes: Sequence[Route], host: str, port: int, close: Callable[[], None]
    ) -> None:
        self._close = close
        token = os.environ.get("MARKSCHEME_TOKEN") or (
            None if is_loopback(host) else secrets.token_urlsafe(24)
        )
        if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii()):
            raise InputError(
                f"MARKSCHEME_TOKEN must be at least {_SHORTEST_TOKEN} ASCII characters. Lengthen it, or unset it."
            )
        try:
            listener = socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except (OSError, OverflowError) as error:
            why = (
                os.strerror(error.errno or 0)
                if isinstance(error, OSError) and (error.errno or 0) > 0
                else error
            )
            raise InputError(
                f"Cannot listen on {host}, port {port} ({why}). Choose another --port or --host."
            ) from None
        port = listener.getsockname()[1]
        name = (
            socket.gethostname()
            if host in ("0.0.0.0", "::", "")
            else f"[{host}]"
            if ":" in host
            else host
        )
        self.url = f"http://{name}:{port}/" + (
            f"?token={quote(token)}" if token else ""
        )
        guard = Middleware(
            BaseHTTPMiddleware, dispatch=Guard(token, port, is_loopback(host))
        )
        app = Starlette(routes=[*routes, *pages.static_files()], middleware=[guard])
        # An access log would hold the token.
        settings = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=5,
        )
        self._server, self._ended = uvicorn.Server(settings), threading.Event()
        threading.Thread(target=self._run, args=(listener,), daemon=True).start()

    def _run(self, listener: socket.socket) -> None:
        try:
            self._server.run([listener])
        finally:
            listener.close()
            self._close()
            self._ended.set()

    def wait(self) -> None:
        """Blocks until it is stopped."""
        while not self._ended.wait(0.5):
            pass

    def stop(self) -> None:
        self._server.should_exit = True
        self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
