"""The batch APIs of the three hosted services, behind one face."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import Any, ClassVar

from markscheme.limits import MEGABYTE
from markscheme.models.anthropic import Anthropic
from markscheme.models.base import CallError, Model, Parts, Response
from markscheme.models.google import Google
from markscheme.models.hosted import REFUSAL, Hosted, Refused
from markscheme.models.openai import OpenAI
from markscheme.schema.calls import Batch, Blob, Request

Results = dict[str, Response | CallError]

_CLOCK_SKEW = 600
_ANTHROPIC_STATUS = {
    "invalid_request_error": 400, "authentication_error": 401, "billing_error": 402, "permission_error": 403,
    "not_found_error": 404, "request_too_large": 413, "rate_limit_error": 429,
}  # fmt: skip
_GRPC_STATUS = {3: 400, 5: 404, 7: 403, 8: 429, 9: 400, 16: 401}


class Batches(ABC):
    # Well under the services' own limits, since a batch and its results are held in memory.
    most_bytes: ClassVar[int] = 48 * MEGABYTE
    finds_by_guess: ClassVar[bool] = False
    model: Hosted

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


class OpenAIBatches(Batches):
    model: OpenAI

    def _path(self, request: Request) -> str:
        return f"/v1{self.model.path(request)}"

    def line(self, name: str, request: Request, parts: Parts) -> tuple[Any, int]:
        line = json.dumps(
            {
                "custom_id": name,
                "method": "POST",
                "url": self._path(request),
                "body": self.model.body(request, parts),
            }
        )
        return line.encode(), len(line) + 1

    async def _submit(self, lines: list[Any], batch: Batch) -> str:
        client = self.model.client
        upload = await client.files.create(
            file=("requests.jsonl", b"\n".join([*lines, b""])), purpose="batch"
        )
        path: Any = self._path(next(iter(batch.requests.values())))
        made = await client.batches.create(
            input_file_id=upload.id,
            endpoint=path,
            completion_window="24h",
            metadata={"markscheme": batch.token},
        )
        return made.id

    async def _find(self, batch: Batch, taken: Collection[str]) -> str | None:
        async for found in self.model.client.batches.list(limit=100):
            if (found.metadata or {}).get("markscheme") == batch.token:
                return found.id
        return None

    async def _results(self, batch: Batch) -> Results | None:
        import openai

        found = await self.model.client.batches.retrieve(str(batch.remote))
        if found.status not in ("completed", "expired", "cancelled", "failed"):
            return None
        results: Results = {}
        read = self._reader(batch, results)
        for fault in ((found.errors and found.errors.data) or [])[:1]:
            # The whole file was turned down. Only a full queue is worth another try.
            for name in batch.requests:
                read(
                    name,
                    429 if fault.code == "token_limit_exceeded" else 400,
                    {"error": fault.model_dump()},
                )
        for file in filter(None, (found.output_file_id, found.error_file_id)):
            try:
                content = (await self.model.client.files.content(file)).content
            except openai.NotFoundError:
                if file == found.output_file_id:
                    raise
                continue
            for line in content.splitlines():
                if line.strip():
                    entry = self.model.decoded(line)
                    response = entry.get("response") or {
                        "status_code": 500,
                        "body": entry,
                    }
                    read(entry["custom_id"], response["status_code"], response["body"])
        return results


class AnthropicBatches(Batches):
    model: Anthropic
    finds_by_guess = True

    def line(self, name: str, request: Request, parts: Parts) -> tuple[Any, int]:
        line = {"custom_id": name, "params": self.model.body(request, parts)}
        return line, len(json.dumps(line))

    async def _submit(self, lines: list[Any], batch: Batch) -> str:
        text = await self.model.client.post(
            "/v1/messages/batches", body={"requests": lines}, cast_to=str
        )
        return str(self.model.decoded(text)["id"])

    async def _find(self, batch: Batch, taken: Collection[str]) -> str | None:
        """These batches carry no label, so size and time point to one, and its results confirm it."""
        async for found in self.model.client.messages.batches.list(limit=100):
            if found.created_at.timestamp() < batch.created - _CLOCK_SKEW:
                break
            if found.id not in taken and sum(
                found.request_counts.model_dump().values()
            ) == len(batch.requests):
                return found.id
        return None

    async def _results(self, batch: Batch) -> Results | None:
        batches = self.model.client.messages.batches
        if (await batches.retrieve(str(batch.remote))).processing_status != "ended":
            return None
        results: Results = {}
        read = self._reader(batch, results)
        async for entry in await batches.results(str(batch.remote)):
            result = entry.result.model_dump(mode="json", warnings=False)
            if result["type"] == "succeeded":
                read(entry.custom_id, 200, result["message"])
            else:
                body = result.get("error") or {
                    "error": {
                        "message": f"the request was {result['type']} in its batch"
                    }
                }
                read(
                    entry.custom_id,
                    _ANTHROPIC_STATUS.get(
                        (body.get("error") or body).get("type", ""), 500
                    ),
                    body,
                )
        return results


class GoogleBatches(Batches):
    model: Google
    most_bytes = 18 * MEGABYTE

    def line(self, name: str, request: Request, parts: Parts) -> tuple[Any, int]:
        sizes = (
            len(part.data) * 4 // 3 if isinstance(part, Blob) else len(json.dumps(part))
            for part in parts
        )
        size = (
            sum(sizes) + len(json.dumps(request.json_schema)) + 200 * (len(parts) + 5)
        )
        return {**self.model.body(request, parts), "metadata": {"key": name}}, size

    async def _submit(self, lines: list[Any], batch: Batch) -> str:
        made = await self.model.client.batches.create(
            model=self.model.name, src=lines, config={"display_name": batch.token}
        )
        return str(made.name)

    async def _find(self, batch: Batch, taken: Collection[str]) -> str | None:
        async for found in await self.model.client.batches.list(
            config={"page_size": 100}
        ):
            if found.display_name == batch.token:
                return found.name
        return None

    async def _results(self, batch: Batch) -> Results | None:
        found = await self.model.client.batches.get(name=str(batch.remote))
        if not (
            found.state
            and found.state.name.endswith(
                ("SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")
            )
        ):
            return None
        results: Results = {}
        read = self._reader(batch, results)
        entries = (found.dest and found.dest.inlined_responses) or []
        for position, entry in zip(batch.requests, entries, strict=False):
            # Order stands in for a missing key only where nothing has dropped out.
            name = (entry.metadata or {}).get("key") or (
                position if len(entries) == len(batch.requests) else ""
            )
            if entry.error:
                code = entry.error.code or 500
                read(
                    name,
                    code if code >= 400 else _GRPC_STATUS.get(code, 500),
                    {"error": entry.error.model_dump()},
                )
            else:
                read(name, 200, entry.response)
        return results


def batches_of(model: Model) -> Batches | None:
    kinds: dict[type[Model], Callable[[], Batches]] = {
        OpenAI: OpenAIBatches,
        Anthropic: AnthropicBatches,
        Google: GoogleBatches,
    }
    if not isinstance(model, Hosted):
        return None
    service = kinds[type(model)]()
    service.model = model
    return service
