"""Whose mark counts, when several markers have marked one answer."""

from collections.abc import Sequence

from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.marks import FailedMark, Mark


def mark_that_counts(
    attempt: AttemptRecord, *, judge: Mark | None = None, people: Mark | None = None
) -> Mark | None:
    """The mark by which an attempt is scored, or None while it is pending.

    The key comes first, then the judge whose score this is. People fill in only
    where that judge has given no mark, so that a score is never part corrected.
    """
    if attempt.key_mark is not None:
        return attempt.key_mark
    if judge is not None and not isinstance(judge, FailedMark):
        return judge
    return people or judge


def people_who_count(marks: Sequence[Mark], settlement: Mark | None) -> list[Mark]:
    """The people's marks that go into their vote. A settlement replaces them all."""
    return [settlement] if settlement else list(marks)
