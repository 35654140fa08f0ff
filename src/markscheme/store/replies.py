"""Every reply that was paid for, under the digest of its request."""

from collections.abc import Callable
from dataclasses import astuple, dataclass

from markscheme.schema.calls import PromptSize, Reply, Request, Usage
from markscheme.schema.results import Spend
from markscheme.store.columns import loaded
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


@dataclass(frozen=True)
class StoredReply:
    """A reply, with who paid for it and when."""

    reply: Reply
    row: int
    payer: str
    """The run's name."""
    created: str
    """In UTC, as "2026-12-25 09:30:00"."""


_UNANSWERED = "unanswered"
"""The digest of a row that holds no reply, for a call that may have been billed."""

# The replies that a run paid for as candidate or judge, and then those of other runs
# that its answers are.
_BEHIND_A_RUN = """
    SELECT id FROM replies WHERE run = ?1 AND marker IS ?2
    UNION ALL
    SELECT (
        SELECT min(id) FROM replies WHERE digest = source HAVING NOT max(run = ?1))
    FROM attempts WHERE run = ?1 AND ?2 IS NULL AND answer IS NOT NULL"""


class Replies:
    """The folder's replies. None is deleted unless the user says so."""

    def __init__(self, query: Query) -> None:
        self._query = query

    def look_up(self, digest: str, run: int | None, own: bool) -> StoredReply | None:
        """The reply to the request with this digest. With `own`, only this run's.

        Several runs may have paid for one request. Each then keeps to its own reply,
        and any other run gets the first.
        """
        rows = self._query(
            """SELECT reply, replies.id, coalesce(name, '(deleted)'), replies.created
            FROM replies LEFT JOIN runs ON runs.id = run
            WHERE digest = ?1 AND (run = ?2 OR NOT ?3)
            ORDER BY run = ?2 DESC, replies.id LIMIT 1""",
            digest,
            run,
            own,
        )
        if not rows:
            return None
        reply, row, payer, created = rows[0]
        return StoredReply(loaded(Reply, reply), row, payer, created)

    def find(self, digest: str, run: int | None, own: bool = False) -> Reply | None:
        """The same as `look_up`, for the reply alone."""
        stored = self.look_up(digest, run, own)
        return stored.reply if stored else None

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
        if request.task != "image":
            sql = "INSERT INTO prompt_sizes VALUES (last_insert_rowid(), ?, ?, ?)"
            self._query(sql, *PromptSize.of(request))

    def add_unanswered(self, request: Request, bill: Bill) -> None:
        """Notes a call that may have been billed. It counts against a cap, only."""
        self.add(_UNANSWERED, request, Reply(), bill)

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
            cost = price(loaded(Reply, reply).usage, bool(batch))
            if cost not in (None, before):
                self._query("UPDATE replies SET cost = ? WHERE id = ?", cost, row)

    def spend(self, run: int, marker: int | None) -> Spend:
        calls, priced, read, written, cost = self._query(
            """SELECT count(*), count(cost),
                total(input_tokens), total(output_tokens), total(cost)
            FROM replies WHERE run = ? AND marker IS ? AND digest != ?""",
            run,
            marker,
            _UNANSWERED,
        )[0]
        whole_cost = cost if priced == calls else None
        return Spend(calls, int(read), int(written), whole_cost, cost)

    def charged(self, run: int, marker: int | None) -> float:
        """What counts against a cap: each reply's cost, or else what was reserved."""
        sql = """SELECT total(coalesce(cost, held)) FROM replies
            WHERE run = ? AND marker IS ?"""
        return float(self._query(sql, run, marker)[0][0])

    def served_by(self, run: int, marker: int | None) -> list[str]:
        """The names that the service gave to the model, in the replies behind a run."""
        sql = f"""SELECT DISTINCT served_by FROM replies
            WHERE id IN ({_BEHIND_A_RUN}) AND served_by IS NOT NULL"""
        return sorted(name for (name,) in self._query(sql, run, marker))

    def tokens_read(self, run: int, marker: int | None) -> list[tuple[PromptSize, int]]:
        """For each reply behind a run, what was sent and how many tokens were read."""
        sql = f"""SELECT words, other_bytes, pictures, input_tokens
            FROM replies JOIN prompt_sizes ON prompt_sizes.reply = id
            WHERE id IN ({_BEHIND_A_RUN}) AND input_tokens > 0"""
        rows = self._query(sql, run, marker)
        return [(PromptSize(*size), tokens) for *size, tokens in rows]

    def borrowed(self, run: int) -> list[tuple[str, int, str]]:
        """Each other run that paid for this one's answers: its name, how many, when."""
        sql = f"""SELECT name, count(*), max(replies.created)
            FROM replies JOIN runs ON runs.id = run
            WHERE replies.id IN ({_BEHIND_A_RUN}) AND run != ?1 GROUP BY run"""
        return self._query(sql, run, None)
