"""Anthropic's batch API."""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from markscheme.models.anthropic_messages import status_of
from markscheme.models.base import Parts
from markscheme.models.batching import LISTED_PER_PAGE, Batches, BatchReader, Results
from markscheme.schema.calls import Batch, Request

if TYPE_CHECKING:
    from markscheme.models.anthropic import Anthropic

_CLOCK_SKEW = 600
"""Seconds by which the service's clock may be behind this machine's."""


class AnthropicBatches(Batches):
    """Batches of messages, which carry no label of ours."""

    model: "Anthropic"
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
        """Guesses by size and time. The batch's results confirm the guess later."""
        newest_first = self.model.client.messages.batches.list(limit=LISTED_PER_PAGE)
        async for remote in newest_first:
            if remote.created_at.timestamp() < batch.created - _CLOCK_SKEW:
                break
            if remote.id in taken:
                continue
            size = sum(remote.request_counts.model_dump().values())
            if size == len(batch.requests):
                return remote.id
        return None

    async def _results(self, batch: Batch) -> Results | None:
        batches = self.model.client.messages.batches
        remote = await batches.retrieve(str(batch.remote))
        if remote.processing_status != "ended":
            return None
        reader = BatchReader(self.model, batch)
        async for entry in await batches.results(str(batch.remote)):
            result = entry.result.model_dump(mode="json", warnings=False)
            status, body = _status_and_body(result)
            reader.read(entry.custom_id, status, body)
        return reader.results


def _status_and_body(result: dict[str, Any]) -> tuple[int, Any]:
    """One request's result, as a direct call would have been answered."""
    if result["type"] == "succeeded":
        return 200, result["message"]
    body = result.get("error")
    if not body:
        message = f"the request was {result['type']} in its batch"
        return 500, {"error": {"message": message}}
    error = body.get("error") or body
    return status_of(error), body
