"""OpenAI's batch API."""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from markscheme.models.base import Parts
from markscheme.models.batching import LISTED_PER_PAGE, Batches, BatchReader, Results
from markscheme.schema.calls import Batch, Request

if TYPE_CHECKING:
    from markscheme.models.openai import OpenAI

_ENDED = ("completed", "expired", "cancelled", "failed")


class OpenAIBatches(Batches):
    """Batches that go up and come back as files, with a line of JSON for each call."""

    model: "OpenAI"

    def _path(self, request: Request) -> str:
        return f"/v1{self.model.path(request)}"

    def line(self, name: str, request: Request, parts: Parts) -> tuple[Any, int]:
        entry = {
            "custom_id": name,
            "method": "POST",
            "url": self._path(request),
            "body": self.model.body(request, parts),
        }
        line = json.dumps(entry).encode()
        return line, len(line) + len(b"\n")

    async def _submit(self, lines: list[Any], batch: Batch) -> str:
        client = self.model.client
        content = b"\n".join([*lines, b""])
        upload = await client.files.create(
            file=("requests.jsonl", content), purpose="batch"
        )
        first_request = next(iter(batch.requests.values()))
        path: Any = self._path(first_request)
        remote = await client.batches.create(
            input_file_id=upload.id,
            endpoint=path,
            completion_window="24h",
            metadata={"markscheme": batch.token},
        )
        return remote.id

    async def _find(self, batch: Batch, taken: Collection[str]) -> str | None:
        async for remote in self.model.client.batches.list(limit=LISTED_PER_PAGE):
            metadata = remote.metadata or {}
            if metadata.get("markscheme") == batch.token:
                return remote.id
        return None

    async def _results(self, batch: Batch) -> Results | None:
        import openai

        client = self.model.client
        remote = await client.batches.retrieve(str(batch.remote))
        if remote.status not in _ENDED:
            return None
        reader = BatchReader(self.model, batch)
        if remote.errors and remote.errors.data:
            # The whole file was turned down. Only a full queue is worth another try.
            fault = remote.errors.data[0]
            status = 429 if fault.code == "token_limit_exceeded" else 400
            for name in batch.requests:
                reader.read(name, status, {"error": fault.model_dump()})
        for file_id in (remote.output_file_id, remote.error_file_id):
            if not file_id:
                continue
            try:
                file = await client.files.content(file_id)
            except openai.NotFoundError:
                # The replies are needed, but the list of errors can be done without.
                if file_id == remote.output_file_id:
                    raise
                continue
            self._read_file(file.content, reader)
        return reader.results

    def _read_file(self, content: bytes, reader: BatchReader) -> None:
        for line in content.splitlines():
            if not line.strip():
                continue
            entry = self.model.decoded(line)
            response = entry.get("response")
            if response:
                status = response["status_code"]
                reader.read(entry["custom_id"], status, response["body"])
            else:
                # It was never run, as when the batch expired, and may go again.
                reader.read(entry["custom_id"], 500, entry)
