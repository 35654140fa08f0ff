"""Batches that have been, or were about to be, submitted and are not yet collected."""

import json
import time
import uuid

from markscheme.schema.calls import Batch, Request
from markscheme.store.database import Query


class OpenBatches:
    def __init__(self, query: Query) -> None:
        self._query = query

    def add(
        self, run: int, marker: int | None, service: str, requests: dict[str, Request]
    ) -> Batch:
        batch = Batch(f"markscheme-{uuid.uuid4().hex}", service, time.time(), requests)
        stored = json.dumps(
            {
                name: request.model_dump(exclude_defaults=True)
                for name, request in requests.items()
            }
        )
        self._query(
            "INSERT INTO batches VALUES (?, ?, ?, ?, ?, NULL, 0, ?)",
            batch.token,
            run,
            marker,
            service,
            batch.created,
            stored,
        )
        return batch

    def save_remote(self, batch: Batch) -> None:
        self._query(
            "UPDATE batches SET remote = ? WHERE token = ?", batch.remote, batch.token
        )

    def remove(self, batch: Batch) -> None:
        """The row stays, emptied, so that its remote id is never taken for another batch's."""
        self._query("UPDATE batches SET requests = NULL WHERE token = ?", batch.token)

    def note_missed(self, batch: Batch) -> None:
        self._query("UPDATE batches SET missed = 1 WHERE token = ?", batch.token)

    def waiting(self) -> dict[str, str]:
        """The digests in every open batch, each with its run's name."""
        rows = self._query(
            "SELECT name, requests FROM batches JOIN runs ON runs.id = run WHERE requests IS NOT NULL"
        )
        return {
            digest: name for name, requests in rows for digest in json.loads(requests)
        }

    def remotes(self) -> set[str]:
        return {
            remote
            for (remote,) in self._query(
                "SELECT remote FROM batches WHERE remote IS NOT NULL"
            )
        }

    def open(self, run: int, marker: int | None) -> list[Batch]:
        rows = self._query(
            """SELECT token, service, created, requests, remote, missed FROM batches
            WHERE run = ? AND marker IS ? AND requests IS NOT NULL ORDER BY created""",
            run,
            marker,
        )
        return [
            Batch(
                token,
                service,
                created,
                {name: Request(**r) for name, r in json.loads(requests).items()},
                remote,
                bool(missed),
            )
            for token, service, created, requests, remote, missed in rows
        ]
