"""What the batch APIs of hosted services have in common."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar

from markscheme.limits import MEGABYTE
from markscheme.models.base import CallError, Model, Parts, Response
from markscheme.models.hosted import Hosted
from markscheme.models.service import Refused
from markscheme.schema.calls import Batch, Request

Results = dict[str, Response | CallError]
"""What came of a batch's requests, by digest. Some may be missing."""

LISTED_PER_PAGE = 100
"""How many of a service's batches are listed at a time, in looking for one."""

# The limits on one batch are well under the services' own, since a batch and its
# results are held in memory.
_MOST_BYTES = 48 * MEGABYTE
_MOST_DRAWINGS = 40
_MOST_TEXTS = 5000


class Batches(ABC):
    """One model's way into its service's batch API.

    An adapter names its subclass of this as `batch_api`.
    """

    most_bytes: ClassVar[int] = _MOST_BYTES
    finds_by_guess: ClassVar[bool] = False
    """Its batches carry no label of ours, so `find` may return someone else's."""

    def __init__(self, model: Hosted) -> None:
        self.model = model

    @property
    def size_limit(self) -> int:
        """The most bytes in one batch, which goes to the service as one request."""
        return min(self.most_bytes, self.model.most_bytes or self.most_bytes)

    def most_requests(self, drawn: bool) -> int:
        """The most requests in one batch of drawings, or of text."""
        return _MOST_DRAWINGS if drawn else _MOST_TEXTS

    @abstractmethod
    def line(self, name: str, request: Request, parts: Parts) -> tuple[Any, int]:
        """One request of a batch, and its size in bytes."""

    async def submit(self, lines: list[Any], batch: Batch) -> str:
        """Sends a batch, and returns the service's id for it."""
        with self.model.errors():
            return await self._submit(lines, batch)

    async def find(self, batch: Batch, taken: Collection[str]) -> str | None:
        """The service's id for a batch whose submission was never confirmed.

        None if it did not arrive. The ids in `taken` are known to be other batches'.
        """
        with self.model.errors():
            return await self._find(batch, taken)

    async def results(self, batch: Batch) -> Results | None:
        """The batch's results, or None while it runs."""
        with self.model.errors():
            return await self._results(batch)

    # Each service's own part of the three methods above. They may raise SDK errors.

    @abstractmethod
    async def _submit(self, lines: list[Any], batch: Batch) -> str: ...

    @abstractmethod
    async def _find(self, batch: Batch, taken: Collection[str]) -> str | None: ...

    @abstractmethod
    async def _results(self, batch: Batch) -> Results | None: ...


class BatchReader:
    """Gathers a batch's results, reading each as the answer to a direct call is."""

    def __init__(self, model: Hosted, batch: Batch) -> None:
        self.results: Results = {}
        self._model = model
        self._requests = batch.requests
        # These are noted now, since reading an error may change what the model sends.
        first_request = next(iter(batch.requests.values()))
        self._sent_body = model.body(first_request, [])
        self._sent_schema = model.sends_schema

    def read(self, name: str, status: int, body: Any) -> None:
        """Takes in one request's HTTP status and body, if the request is ours."""
        request = self._requests.get(name)
        if request is None:
            return
        try:
            self.results[name] = self._response(request, status, body)
        except CallError as error:
            with_schema = self._sent_schema and bool(request.json_schema)
            if self._model.adapt(self._sent_body, with_schema, error):
                # The request would now differ, so it is worth another batch.
                error.fault = "transient"
            self.results[name] = error

    def _response(self, request: Request, status: int, body: Any) -> Response:
        try:
            if status != 200:
                raise self._model.failure(status, json.dumps(body), {})
            return self._model.read(request, body)
        except (CallError, Refused) as error:
            text = json.dumps(body) if status == 200 else None
            return self._model.salvaged(error, text)


def batches_of(model: Model) -> Batches | None:
    """The batch API that the model's adapter names, or None where it has none."""
    if isinstance(model, Hosted) and model.batch_api is not None:
        return model.batch_api(model)
    return None
