"""OpenAI's batch API."""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from markscheme.models.base import Parts
from markscheme.models.batching import Batches, Results
from markscheme.schema.calls import Batch, Request

if TYPE_CHECKING:
    from markscheme.models.openai import OpenAI


class OpenAIBatches(Batches):
    model: "OpenAI"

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
