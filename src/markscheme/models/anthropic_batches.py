"""Anthropic's batch API."""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from markscheme.models.base import Parts
from markscheme.models.batching import Batches, Results
from markscheme.schema.calls import Batch, Request

if TYPE_CHECKING:
    from markscheme.models.anthropic import Anthropic

_CLOCK_SKEW = 600
_ANTHROPIC_STATUS = {
    "invalid_request_error": 400, "authentication_error": 401, "billing_error": 402, "permission_error": 403,
    "not_found_error": 404, "request_too_large": 413, "rate_limit_error": 429,
}  # fmt: skip


class AnthropicBatches(Batches):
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
