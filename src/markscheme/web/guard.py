"""Who may talk to the server."""

import hmac
import ipaddress
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from markscheme import limits

_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only be this machine's own."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.casefold() == "localhost"


def _names_loopback(request: Request) -> bool:
    """Whether the request's Host header is a loopback name or address."""
    try:
        host = urlsplit(f"//{request.headers.get('host', '')}")
        return "@" not in host.netloc and is_loopback(host.hostname or "")
    except ValueError:
        return False


def _is_from_another_site(request: Request) -> bool:
    origin = request.headers.get("origin")
    host = request.headers.get("host")
    return origin not in (None, f"http://{host}", f"https://{host}")


def _is_json(request: Request) -> bool:
    media_type = request.headers.get("content-type", "").partition(";")[0]
    return media_type.strip() == "application/json"


def _has_allowed_length(request: Request) -> bool:
    length = request.headers.get("content-length", "")
    return length.isdecimal() and int(length) <= limits.REQUEST_BYTES


def _refuse(status: HTTPStatus, reason: str) -> Response:
    return PlainTextResponse(reason, status, _HEADERS)


class Guard:
    """The middleware that every request has to pass.

    With no token, only a page that was itself loaded from loopback gets in.
    """

    def __init__(self, token: str | None, port: int, loopback: bool) -> None:
        self._token = token
        self._loopback = loopback
        # A browser shares cookies between ports, and each server has its own token.
        self._cookie = f"markscheme-{port}"

    def _is_token(self, given: str | None) -> bool:
        if not self._token or not given:
            return False
        return hmac.compare_digest(given.encode(), self._token.encode())

    def _has_token(self, request: Request) -> bool:
        offered = (
            request.query_params.get("token"),
            request.cookies.get(self._cookie),
            request.headers.get("authorization", "").removeprefix("Bearer "),
        )
        return any(map(self._is_token, offered))

    def _refusal(self, request: Request) -> Response | None:
        """The response that turns the request away, or None if it may go on."""
        # A site can point its own name at 127.0.0.1. The browser then sends that name.
        if self._loopback and not _names_loopback(request):
            return _refuse(
                HTTPStatus.FORBIDDEN, "This server answers only to localhost."
            )
        if _is_from_another_site(request):
            return _refuse(
                HTTPStatus.FORBIDDEN, "Requests from other sites are refused."
            )
        if self._token and not self._has_token(request):
            return _refuse(
                HTTPStatus.UNAUTHORIZED,
                "Open the address with the token that 'markscheme serve' printed.",
            )
        if request.method != "POST":
            return None
        if not _is_json(request):
            return _refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send JSON.")
        if not _has_allowed_length(request):
            megabytes = limits.REQUEST_BYTES // limits.MEGABYTE
            return _refuse(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"A request must state its length, of at most {megabytes} MB.",
            )
        return None

    def _move_token_to_cookie(self, request: Request) -> Response:
        """A redirect that takes the token out of the address bar and the history."""
        # A path that starts with two slashes would lead to another site.
        path = "/" + request.url.path.lstrip("/\\")
        response = RedirectResponse(path, HTTPStatus.SEE_OTHER)
        response.set_cookie(
            self._cookie, str(self._token), httponly=True, samesite="lax"
        )
        return response

    async def __call__(
        self, request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if refusal := self._refusal(request):
            return refusal
        token_in_address = self._is_token(request.query_params.get("token"))
        if request.method == "GET" and token_in_address:
            response = self._move_token_to_cookie(request)
        else:
            response = await proceed(request)
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response
