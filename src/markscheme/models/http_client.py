"""The HTTP client under every SDK: its proxies, its sockets and its limits."""

import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from urllib.request import getproxies

from markscheme import limits
from markscheme.models.address import Address
from markscheme.models.base import CallError

CONNECT_SECONDS = 5.0
"""How long a service has to accept a connection."""
_IDLE_SECONDS = 60
"""After this long a silent connection is probed, so that no router forgets it."""
_KEY_HEADERS = ("api-key", "x-api-key", "x-goog-api-key")


@dataclass
class Received:
    """What has arrived of a call's successful response, whatever the SDK made of it."""

    headers: Any = None
    """None unless the status was 200."""
    chunks: list[bytes] = field(default_factory=list)

    @property
    def text(self) -> str:
        import httpx2

        content = b"".join(self.chunks)
        # The chunks are as they came, and so perhaps compressed.
        with suppress(httpx2.DecodingError):
            return httpx2.Response(200, headers=self.headers, content=content).text
        return ""


_received: ContextVar[Received | None] = ContextVar("received", default=None)


@contextmanager
def receiving() -> Iterator[Received]:
    """Keeps what arrives for the call that is made inside the block."""
    received = Received()
    token = _received.set(received)
    try:
        yield received
    finally:
        _received.reset(token)


def capped_client(kind: Any, method: str = "POST", **settings: Any) -> Any:
    """Makes a client of this kind that gives up on a response that is over the limit.

    Only responses to `method` are limited.
    """
    import httpx2

    class CappedStream(httpx2.AsyncByteStream):
        """A response's body, which raises CallError once too much has been read."""

        def __init__(self, inner: Any, chunks: list[bytes]) -> None:
            self.inner = inner
            self.chunks = chunks

        async def __aiter__(self) -> AsyncIterator[bytes]:
            size = 0
            async for chunk in self.inner:
                size += len(chunk)
                if size > limits.RESPONSE_BYTES:
                    megabytes = limits.RESPONSE_BYTES // limits.MEGABYTE
                    raise CallError(
                        "rejected", f"The response is over the limit of {megabytes} MB."
                    )
                self.chunks.append(chunk)
                yield chunk

        async def aclose(self) -> None:
            await self.inner.aclose()

    async def cap(response: httpx2.Response) -> None:
        # A batch's results, which are fetched with GET, hold many replies.
        if response.request.method != method:
            return
        received = _received.get()
        if received is None or response.status_code != 200 or method != "POST":
            received = Received()
        received.headers = response.headers
        response.stream = CappedStream(response.stream, received.chunks)

    try:
        return kind(event_hooks={"response": [cap]}, **settings)
    except OSError as error:
        raise CallError(
            "fatal",
            f"The certificates cannot be loaded ({error.strerror or error}). "
            "Set SSL_CERT_FILE to a PEM file, or unset it.",
        ) from None
    except (ValueError, httpx2.InvalidURL):
        # The error is not quoted, since it shows the proxy's password.
        raise CallError(
            "fatal",
            "A proxy variable cannot be used. HTTPS_PROXY, HTTP_PROXY and ALL_PROXY "
            "take an http://, https://, socks5:// or socks5h:// address, and NO_PROXY "
            "a list of hosts. Correct or unset them.",
        ) from None


def proxies() -> list[str]:
    """The addresses of the proxies that the environment names."""
    found = getproxies()
    return [found[scheme] for scheme in ("https", "http", "all") if scheme in found]


def _keep_alive_options() -> list[tuple[int, int, int]]:
    options = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)]
    # Each system has only some of these.
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):
        if hasattr(socket, name):
            options.append((socket.IPPROTO_TCP, getattr(socket, name), _IDLE_SECONDS))
    return options


def _kept_alive_socket(address: Any) -> socket.socket:
    family, kind, protocol, *_ = address
    made = socket.socket(family, kind, protocol)
    for option in _keep_alive_options():
        made.setsockopt(*option)
    return made


def _client_class(aiohttp_client: Any) -> Any:
    """A client class whose connections have TCP keep-alive.

    No client takes socket options, and one that is handed a transport ignores the
    proxy variables. So this replaces the two methods that make its transports, as the
    SDKs' own aiohttp client does.
    """
    import httpx2

    def plain(_client: Any, transport: Any = None, **settings: Any) -> Any:
        options = _keep_alive_options()
        return httpx2.AsyncHTTPTransport(socket_options=options, **settings)

    def through_aiohttp(client: Any, proxy: Any = None, **settings: Any) -> Any:
        import aiohttp

        transport = aiohttp_client._init_proxy_transport(client, proxy, **settings)

        def session() -> aiohttp.ClientSession:
            connector = aiohttp.TCPConnector(
                limit=0,
                ssl=transport.ssl_context,
                keepalive_timeout=transport.limits.keepalive_expiry,
                socket_factory=_kept_alive_socket,
            )
            return aiohttp.ClientSession(connector=connector)

        transport.client = session
        return transport

    # aiohttp is the faster, but cannot use a SOCKS proxy.
    use_aiohttp = aiohttp_client and not any(
        proxy.startswith("socks") for proxy in proxies()
    )
    make = through_aiohttp if use_aiohttp else plain

    class Client(httpx2.AsyncClient):
        def _init_transport(self, **settings: Any) -> Any:  # type: ignore[override]
            return make(self, **settings)

        def _init_proxy_transport(self, proxy: Any, **settings: Any) -> Any:  # type: ignore[override]
            return make(self, proxy=proxy, **settings)

    return Client


def client_for(address: Address, aiohttp_client: Any = None) -> Any:
    """The client for a service. `aiohttp_client` is its SDK's class of that name."""
    import httpx2

    own_server = httpx2.URL(address.base).netloc

    async def complete(request: httpx2.Request) -> None:
        # A call's time is limited by its caller, so only connecting is limited here.
        timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
        request.extensions["timeout"] = timeout.as_dict()
        # No key may follow a redirect to another server. The client sees to it only
        # for the header Authorization.
        if request.url.netloc != own_server:
            for header in _KEY_HEADERS:
                request.headers.pop(header, None)
        elif address.query:
            request.url = request.url.copy_merge_params(tuple(address.query))

    client = capped_client(
        _client_class(aiohttp_client),
        auth=address.login,
        follow_redirects=True,
        limits=httpx2.Limits(max_connections=None),
    )
    client.event_hooks["request"] = [complete]
    return client
