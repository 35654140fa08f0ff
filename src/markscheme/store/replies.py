"""Every reply that was paid for, under the digest of its request. None is ever deleted."""

from collections.abc import Callable

from markscheme.schema.calls import Reply, Usage
from markscheme.schema.results import Spend
from markscheme.store.database import Query


class Replies:
    def __init__(self, query: Query) -> None:
        self._query = query

    def find(self, digest: str, run: int | None, own: bool = False) -> Reply | None:
        """Two commands may have paid for one request at once. Each run then keeps to its own reply."""
        rows = self._query(
            "SELECT reply FROM replies WHERE digest = ?1 AND (run = ?2 OR NOT ?3) ORDER BY run = ?2 DESC, id LIMIT 1",
            digest,
            run,
            own,
        )
        return Reply.model_validate_json(rows[0][0]) if rows else None

    def add(self, digest: str, run: int, marker: int | None, model: str, reply: Reply, cost: float | None) -> None:
        self._query(
            """INSERT INTO replies (digest, run, marker, model, input_tokens, output_tokens, cost, reply)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            digest,
            run,
            marker,
            model,
            reply.usage and reply.usage.input,
            reply.usage and reply.usage.output,
            cost,
            reply.model_dump_json(exclude_defaults=True),
        )

    def fill_costs(self, run: int, marker: int | None, price: Callable[[Usage | None], float | None]) -> None:
        """Prices the replies whose price was unknown when they were made."""
        rows = self._query("SELECT id, reply FROM replies WHERE run = ? AND marker IS ? AND cost IS NULL", run, marker)
        for row, reply in rows:
            if (cost := price(Reply.model_validate_json(reply).usage)) is not None:
                self._query("UPDATE replies SET cost = ? WHERE id = ?", cost, row)

    def spend(self, run: int, marker: int | None) -> tuple[Spend, float]:
        """What was spent, and the part of its cost that is known."""
        calls, priced, read, written, cost = self._query(
            """SELECT count(*), count(cost), total(input_tokens), total(output_tokens), total(cost)
            FROM replies WHERE run = ? AND marker IS ?""",
            run,
            marker,
        )[0]
        return Spend(calls, int(read), int(written), cost if priced == calls else None), cost
