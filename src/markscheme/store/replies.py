"""Every reply that was paid for, under the digest of its request."""

from collections.abc import Callable
from dataclasses import astuple, dataclass

from markscheme.schema.calls import Reply, Request, Usage
from markscheme.schema.results import Spend
from markscheme.store.database import Query


@dataclass(frozen=True)
class Bill:
    """Whom a reply was for, and what it cost."""

    run: int
    marker: int | None
    model: str
    batch: bool
    cost: float | None
    held: float
    """What the cost cap reserved for the call."""


class Replies:
    """The folder's replies. None is ever deleted."""

    def __init__(self, query: Query) -> None:
        self._query = query

    def find(self, digest: str, run: int | None, own: bool = False) -> Reply | None:
        """The reply to the request with this digest. With `own`, only this run's.

        Two commands may have paid for one request at once. Each run then keeps to its
        own reply.
        """
        rows = self._query(
            """SELECT reply FROM replies WHERE digest = ?1 AND (run = ?2 OR NOT ?3)
            ORDER BY run = ?2 DESC, id LIMIT 1""",
            digest,
            run,
            own,
        )
        return Reply.model_validate_json(rows[0][0]) if rows else None

    def add(self, digest: str, request: Request, reply: Reply, bill: Bill) -> None:
        tokens = (
            (reply.usage.input, reply.usage.output) if reply.usage else (None, None)
        )
        self._query(
            """INSERT INTO replies (digest, item_id, repeat, served_by, input_tokens,
            output_tokens, run, marker, model, batch, cost, held, reply)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            *(
                digest,
                request.item,
                request.repeat,
                reply.served_by,
                *tokens,
                *astuple(bill),
            ),
            reply.model_dump_json(exclude_defaults=True),
        )

    def fill_costs(
        self,
        run: int,
        marker: int | None,
        price: Callable[[Usage | None, bool], float | None],
        again: bool,
    ) -> None:
        """Prices the replies whose cost was unknown or, with `again`, all of them.

        `price` is given a reply's usage, and whether it came in a batch.
        """
        sql = """SELECT id, batch, cost, reply FROM replies
            WHERE run = ? AND marker IS ? AND (cost IS NULL OR ?)"""
        for row, batch, before, reply in self._query(sql, run, marker, again):
            cost = price(Reply.model_validate_json(reply).usage, bool(batch))
            if cost not in (None, before):
                self._query("UPDATE replies SET cost = ? WHERE id = ?", cost, row)

    def spend(self, run: int, marker: int | None) -> Spend:
        calls, priced, read, written, cost = self._query(
            """SELECT count(*), count(cost),
                total(input_tokens), total(output_tokens), total(cost)
            FROM replies WHERE run = ? AND marker IS ?""",
            run,
            marker,
        )[0]
        return Spend(calls, int(read), int(written), cost if priced == calls else None)

    def charged(self, run: int, marker: int | None) -> float:
        """What counts against a cap: each reply's cost, or else what was reserved."""
        sql = """SELECT total(coalesce(cost, held)) FROM replies
            WHERE run = ? AND marker IS ?"""
        return float(self._query(sql, run, marker)[0][0])

    def served_by(self, run: int, marker: int | None) -> list[str]:
        sql = """SELECT DISTINCT served_by FROM replies
            WHERE run = ? AND marker IS ? AND served_by IS NOT NULL"""
        return [name for (name,) in self._query(sql, run, marker)]
