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
"""A shorter token could be guessed."""
_TOKEN_BYTES = 24
_EVERY_INTERFACE = ("0.0.0.0", "::", "")
_SECONDS_TO_FINISH = 5
"""How long the requests in hand are given when the server stops."""
_SECONDS_BETWEEN_CHECKS = 0.5
"""On some systems Ctrl-C cannot interrupt a wait that has no end."""


def _token_for(host: str) -> str | None:
    """The user's token, or else a new one if other machines can reach this host."""
    token = os.environ.get("MARKSCHEME_TOKEN")
    if not token:
        return None if is_loopback(host) else secrets.token_urlsafe(_TOKEN_BYTES)
    if len(token) < _SHORTEST_TOKEN or not token.isascii():
        raise InputError(
            f"MARKSCHEME_TOKEN must be at least {_SHORTEST_TOKEN} ASCII characters. "
            "Lengthen it, or unset it."
        )
    return token


def _is_ipv6(host: str) -> bool:
    return ":" in host


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if _is_ipv6(host) else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        why = str(error)
        # A name that cannot be looked up has a negative number, and no system message.
        if isinstance(error, OSError) and error.errno and error.errno > 0:
            why = os.strerror(error.errno)
        raise InputError(
            f"Cannot listen on {host}, port {port} ({why}). "
            "Choose another --port or --host."
        ) from None


def _url(host: str, port: int, token: str | None) -> str:
    if host in _EVERY_INTERFACE:
        host = socket.gethostname()
    elif _is_ipv6(host):
        host = f"[{host}]"
    url = f"http://{host}:{port}/"
    if token:
        url += f"?token={quote(token)}"
    return url


class Server:
    """A running web app. `stop` ends it, as does the end of a `with` block."""

    url: str
    """Its address, with the token if it needs one."""

    def __init__(
        self, routes: Sequence[Route], host: str, port: int, close: Callable[[], None]
    ) -> None:
        self._close = close
        token = _token_for(host)
        listener = _listen(host, port)
        # With port 0, the system has chosen one.
        port = listener.getsockname()[1]
        self.url = _url(host, port, token)

        guard = Guard(token, port, is_loopback(host))
        app = Starlette(
            routes=[*routes, *pages.static_files()],
            middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)],
        )
        settings = uvicorn.Config(
            app,
            log_config=None,
            # An access log would hold the token.
            access_log=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        self._server = uvicorn.Server(settings)
        self._ended = threading.Event()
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
        while not self._ended.wait(_SECONDS_BETWEEN_CHECKS):
            pass

    def stop(self) -> None:
        """Ends it, and waits until it has ended."""
        self._server.should_exit = True
        self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
