"""Stored answers with their long texts, for a reader that cannot hold them all."""

from markscheme.schema.attempts import NO_ANSWER, AttemptKey, Run
from markscheme.schema.marks import Answer
from markscheme.store.columns import answer_in
from markscheme.store.folder import Store


def whole_answer(store: Store, run: Run, key: AttemptKey) -> Answer:
    """One attempt's answer, with its reply and its reasoning."""
    rows = store.query(
        """SELECT answer, texts FROM attempts
        WHERE run = ? AND item_id = ? AND repeat = ? AND answer IS NOT NULL""",
        run.id,
        *key,
    )
    return answer_in(*rows[0]) if rows else NO_ANSWER
