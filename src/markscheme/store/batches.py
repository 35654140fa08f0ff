"""Batches that were submitted, or about to be, and are not yet collected."""

import json
import time
import uuid

from markscheme.schema.calls import Batch, Request
from markscheme.store.columns import reading_rows
from markscheme.store.database import Query


class OpenBatches:
    """The folder's record of batches, by which a later command collects them."""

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
        """Closes a batch. Its row stays, so its id is never taken for another's."""
        self._query("UPDATE batches SET requests = NULL WHERE token = ?", batch.token)

    def note_missed(self, batch: Batch) -> None:
        self._query("UPDATE batches SET missed = 1 WHERE token = ?", batch.token)

    def waiting(self) -> dict[str, str]:
        """The digests in every open batch, each with its run's name."""
        rows = self._query(
            """SELECT name, requests FROM batches JOIN runs ON runs.id = run
            WHERE requests IS NOT NULL"""
        )
        runs = {}
        for name, requests in rows:
            with reading_rows():
                runs.update(dict.fromkeys(json.loads(requests), name))
        return runs

    def payer_of(self, digest: str) -> str | None:
        """The name of a run whose open batch holds this request, if there is one."""
        rows = self._query(
            """SELECT name FROM batches JOIN runs ON runs.id = run
            WHERE instr(requests, ?)""",
            json.dumps(digest),
        )
        return rows[0][0] if rows else None

    def remotes(self) -> set[str]:
        """The services' ids of every batch that this folder has made."""
        rows = self._query("SELECT remote FROM batches WHERE remote IS NOT NULL")
        return {remote for (remote,) in rows}

    def open(self, run: int, marker: int | None) -> list[Batch]:
        rows = self._query(
            """SELECT token, service, created, requests, remote, missed FROM batches
            WHERE run = ? AND marker IS ? AND requests IS NOT NULL ORDER BY created""",
            run,
            marker,
        )
        batches = []
        for token, service, created, stored, remote, missed in rows:
            with reading_rows():
                fields = json.loads(stored)
                requests = {name: Request(**each) for name, each in fields.items()}
            batches.append(
                Batch(token, service, created, requests, remote, bool(missed))
            )
        return batches
