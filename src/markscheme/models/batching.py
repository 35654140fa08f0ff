"""What the batch APIs of hosted services have in common."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import Any, ClassVar

from markscheme.limits import MEGABYTE
from markscheme.models.base import CallError, Model, Parts, Response
from markscheme.models.hosted import REFUSAL, Hosted, Refused
from markscheme.schema.calls import Batch, Request

Results = dict[str, Response | CallError]


class Batches(ABC):
    # Well under the services' own limits, since a batch and its results are held in memory.
    most_bytes: ClassVar[int] = 48 * MEGABYTE
    finds_by_guess: ClassVar[bool] = False

    def __init__(self, model: Hosted) -> None:
        self.model = model

    def most_requests(self, drawn: bool) -> int:
        return 40 if drawn else 5000

    @abstractmethod
    def line(self, name: str, request: Request, parts: Parts) -> tuple[Any, int]:
        """One request of a batch, and its size in bytes."""

    @abstractmethod
    async def _submit(self, lines: list[Any], batch: Batch) -> str: ...

    @abstractmethod
    async def _find(self, batch: Batch, taken: Collection[str]) -> str | None: ...

    @abstractmethod
    async def _results(self, batch: Batch) -> Results | None: ...

    async def submit(self, lines: list[Any], batch: Batch) -> str:
        with self.model.errors():
            return await self._submit(lines, batch)

    async def find(self, batch: Batch, taken: Collection[str]) -> str | None:
        """The service's id for a batch whose submission was never confirmed, if it arrived."""
        with self.model.errors():
            return await self._find(batch, taken)

    async def results(self, batch: Batch) -> Results | None:
        """None while it runs."""
        with self.model.errors():
            return await self._results(batch)

    def _reader(
        self, batch: Batch, results: Results
    ) -> Callable[[str, int, Any], None]:
        """A function that takes one request's status and body into the results."""
        first = next(iter(batch.requests.values()))
        sent = self.model.body(first, [])
        with_schema = self.model.sends_schema

        def read(name: str, status: int, body: Any) -> None:
            if (request := batch.requests.get(name)) is None:
                return
            try:
                if status != 200:
                    raise self.model.failure(status, json.dumps(body), {})
                results[name] = self.model.read(request, body)
            except Refused:
                results[name] = REFUSAL
            except CallError as error:
                mended = self.model.adapt(
                    sent, with_schema and bool(request.json_schema), error
                )
                results[name] = CallError("transient", str(error)) if mended else error

        return read


def batches_of(model: Model) -> Batches | None:
    """The batch API that the model's adapter names, or None where it has none."""
    if isinstance(model, Hosted) and model.batch_api is not None:
        return model.batch_api(model)
    return None
