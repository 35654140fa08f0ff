"""Google's batch API."""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from markscheme.limits import MEGABYTE
from markscheme.models.base import Parts
from markscheme.models.batching import Batches, Results
from markscheme.schema.calls import Batch, Blob, Request

if TYPE_CHECKING:
    from markscheme.models.google import Google

_GRPC_STATUS = {3: 400, 5: 404, 7: 403, 8: 429, 9: 400, 16: 401}


class GoogleBatches(Batches):
    model: "Google"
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
