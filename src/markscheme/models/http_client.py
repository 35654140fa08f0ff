"""An HTTP client that no response can make fill the memory."""

from collections.abc import AsyncIterator, Callable
from typing import Any, TypeVar

from markscheme import limits
from markscheme.models.base import CallError

CONNECT_SECONDS = 5.0
"""How long a service has to accept a connection."""

T = TypeVar("T")


def capped_client(kind: Callable[..., T], method: str = "POST", **settings: Any) -> T:
    """Makes a client of this kind that gives up on a response that is over the limit.

    Only responses to `method` are limited.
    """
    import httpx2

    class CappedStream(httpx2.AsyncByteStream):
        """A response's body, which raises CallError once too much has been read."""

        def __init__(self, inner: Any) -> None:
            self.inner = inner

        async def __aiter__(self) -> AsyncIterator[bytes]:
            size = 0
            async for chunk in self.inner:
                size += len(chunk)
                if size > limits.RESPONSE_BYTES:
                    megabytes = limits.RESPONSE_BYTES // limits.MEGABYTE
                    raise CallError(
                        "rejected", f"The response is over the limit of {megabytes} MB."
                    )
                yield chunk

        async def aclose(self) -> None:
            await self.inner.aclose()

    async def cap(response: httpx2.Response) -> None:
        # A batch's results, which are fetched with GET, hold many replies.
        if response.request.method == method:
            response.stream = CappedStream(response.stream)

    return kind(event_hooks={"response": [cap]}, **settings)
