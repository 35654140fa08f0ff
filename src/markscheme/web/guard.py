"""Who may talk to the server."""

import hmac
import ipaddress
from collections.abc import Awaitable, Callable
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
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.casefold() == "localhost"


class Guard:
    """With no token, only a page that was itself loaded from loopback gets in."""

    def __init__(self, token: str | None, port: int, loopback: bool) -> None:
        self._token, self._loopback, self._cookie = (
            token,
            loopback,
            f"markscheme-{port}",
        )

    def _matches(self, given: str | None) -> bool:
        return bool(self._token and given) and hmac.compare_digest(
            str(given).encode(), str(self._token).encode()
        )

    def _objection(self, request: Request) -> tuple[int, str] | None:
        headers = request.headers
        try:
            host = urlsplit(f"//{headers.get('host', '')}")
            foreign = "@" in host.netloc or not is_loopback(host.hostname or "")
        except ValueError:
            foreign = True
        # A site can point its own name at 127.0.0.1, and the browser then sends that name.
        if self._loopback and foreign:
            return 403, "This server answers only to localhost."
        if headers.get("origin") not in (
            None,
            *(f"{scheme}://{headers.get('host')}" for scheme in ("http", "https")),
        ):
            return 403, "Requests from other sites are refused."
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        offered = (
            request.query_params.get("token"),
            request.cookies.get(self._cookie),
            bearer,
        )
        if self._token and not any(map(self._matches, offered)):
            return (
                401,
                "Open the address with the token that 'markscheme serve' printed.",
            )
        if request.method == "POST":
            if (
                headers.get("content-type", "").partition(";")[0].strip()
                != "application/json"
            ):
                return 415, "Send JSON."
            length = headers.get("content-length", "")
            if not length.isdecimal() or int(length) > limits.REQUEST_BYTES:
                return (
                    413,
                    f"A request must state its length, of at most {limits.REQUEST_BYTES // limits.MEGABYTE} MB.",
                )
        return None

    async def __call__(
        self, request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if objection := self._objection(request):
            return PlainTextResponse(objection[1], objection[0], _HEADERS)
        if request.method == "GET" and self._matches(request.query_params.get("token")):
            # The token leaves the address bar, and with it the browser's history.
            response: Response = RedirectResponse(
                "/" + request.url.path.lstrip("/\\"), 303
            )
            response.set_cookie(
                self._cookie, str(self._token), httponly=True, samesite="lax"
            )
        else:
            response = await proceed(request)
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response
