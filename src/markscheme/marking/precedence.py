"""Whose mark counts, when several markers have marked one answer."""

from collections.abc import Sequence

from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.marks import FailedMark, Mark


def mark_that_counts(
    attempt: AttemptRecord, *, judge: Mark | None = None, people: Mark | None = None
) -> Mark | None:
    """The mark by which an attempt is scored, or None while it is pending.

    People can overrule any mark of the key's, and the judge whose score this is can
    settle a doubtful one. Where the key gives no mark, that judge's counts. People
    then only fill in for it or settle its doubts, so that a judge's score is never
    part corrected.
    """
    verdict = None if isinstance(judge, FailedMark) else judge
    if attempt.key_mark is None:
        if verdict and verdict.doubt:
            return people or verdict
        return verdict or people or judge
    if attempt.is_doubtful:
        return people or verdict or attempt.key_mark
    return people or attempt.key_mark


def people_who_count(marks: Sequence[Mark], settlement: Mark | None) -> list[Mark]:
    """The people's marks that go into their vote. A settlement replaces them all."""
    return [settlement] if settlement else list(marks)
