"""Google's batch API."""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from markscheme.limits import MEGABYTE
from markscheme.models.base import Parts
from markscheme.models.batching import LISTED_PER_PAGE, Batches, BatchReader, Results
from markscheme.schema.calls import Batch, Blob, Request

if TYPE_CHECKING:
    from markscheme.models.google import Google

_ENDED = ("SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")
_STATUS_OF_GRPC_CODE = {3: 400, 5: 404, 7: 403, 8: 429, 9: 400, 16: 401}

# The SDK writes the JSON, so a line's size is estimated with these allowances.
_BYTES_AROUND_A_PART = 200
_BYTES_AROUND_A_REQUEST = 1000


class GoogleBatches(Batches):
    """Batches whose requests and replies travel inline, and not as files."""

    model: "Google"
    most_bytes = 18 * MEGABYTE

    def line(self, name: str, request: Request, parts: Parts) -> tuple[Any, int]:
        size = _BYTES_AROUND_A_REQUEST + len(
            json.dumps([request.json_schema, request.system])
        )
        for part in parts:
            size += _BYTES_AROUND_A_PART
            if isinstance(part, Blob):
                # Base64 takes four bytes for every three.
                size += len(part.data) * 4 // 3
            else:
                size += len(json.dumps(part))
        line = {**self.model.body(request, parts), "metadata": {"key": name}}
        if request.json_schema:
            # A report to crmne/ruby_llm says that batches garble replies that have a
            # schema, and not those with none. Every verdict is validated here.
            line["config"].response_json_schema = None
        return line, size

    async def _submit(self, lines: list[Any], batch: Batch) -> str:
        remote = await self.model.client.batches.create(
            model=self.model.name, src=lines, config={"display_name": batch.token}
        )
        return str(remote.name)

    async def _find(self, batch: Batch, taken: Collection[str]) -> str | None:
        batches = self.model.client.batches
        async for remote in await batches.list(config={"page_size": LISTED_PER_PAGE}):
            if remote.display_name == batch.token:
                return remote.name
        return None

    async def _results(self, batch: Batch) -> Results | None:
        remote = await self.model.client.batches.get(name=str(batch.remote))
        if not remote.state or not remote.state.name.endswith(_ENDED):
            return None
        reader = BatchReader(self.model, batch)
        entries = []
        if remote.dest and remote.dest.inlined_responses:
            entries = remote.dest.inlined_responses
        is_complete = len(entries) == len(batch.requests)
        for name_by_order, entry in zip(batch.requests, entries, strict=False):
            metadata = entry.metadata or {}
            name = metadata.get("key")
            # Order stands in for a missing key only where nothing has dropped out.
            if not name and is_complete:
                name = name_by_order
            if not name:
                continue
            if entry.error:
                status = _http_status(entry.error.code or 500)
                reader.read(name, status, {"error": entry.error.model_dump()})
            elif entry.response:
                as_sent = entry.response.model_dump(mode="json", by_alias=True)
                reader.read(name, 200, as_sent)
        return reader.results


def _http_status(code: int) -> int:
    """The HTTP status for an error's code, which may be gRPC's or already HTTP's."""
    if code >= 400:
        return code
    return _STATUS_OF_GRPC_CODE.get(code, 500)
