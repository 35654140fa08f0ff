"""Answers, and the marks that they get."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal, get_args

from markscheme.schema.base import Frozen, digest

Status = Literal["marked", "pending", "failed", "missing"]
Outcome = Literal["answered", "blank", "unreadable", "refused", "truncated"]
Doubt = Literal["reading", "meaning", "quotation"]
"""What is unsure: what was answered, whether that means the same as the key, or
whether a judge marked the answer that was given, since it quotes other words.
"""

STATUSES: tuple[Status, ...] = get_args(Status)
DOUBTS: tuple[Doubt, ...] = get_args(Doubt)
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

SCALE_NAMES = ("Spelling", "Clarity and Readability", "Logical Consistency")
"""A drawing's three scales, as a verdict names them."""


class Answer(Frozen):
    """What a candidate gave for one attempt, and what was read from it."""

    outcome: Outcome | None = None
    """None while there is no answer: `error` says why, or else it is missing."""
    error: str | None = None
    reply: str | None = None
    reasoning: str = ""
    image: str | None = None
    """The picture's name by content, where the answer is a picture."""
    read: str | None = None
    exact: bool | None = None
    char_f1: float | None = None


class Mark(Frozen):
    """One marker's word on one answer. Every mark is of one of the kinds below.

    What a mark is worth is for its item's method to say: see `marking/methods/`.
    """

    reason: str = ""
    invalid: int = 0
    """How many of the judge's replies were no verdict."""
    by: str | None = None
    """The person who gave it."""
    out_of: float | None = None
    """What the item was worth then, where the person gave a number of its marks."""
    doubt: Doubt | None = None
    """Set where the mark is only a best reading, which someone should check."""
    rules: int | None = None
    """The version of the rules, in a mark that the key gave to a reply in text."""
    settles: str | None = None
    """In a referral, the fingerprint of the key's mark. It counts while that stands."""
    read: str | None = None
    """In a referral, what the judge says was answered, if it was asked that."""

    @property
    def fingerprint(self) -> str:
        """A digest of as much of a key's mark as its referral depends on."""
        # What a judge has read is marked by the key, and so by the rules of the day.
        rules = self.rules if self.doubt == "reading" else None
        return digest(self.verdict, self.doubt, rules)[:12]

    @property
    def verdict(self) -> Hashable:
        """What was decided, without the reasons. Equal marks have equal verdicts."""
        return None


class RightOrWrongMark(Mark):
    """The mark of an answer that is right or wrong as a whole."""

    correct: bool
    type_id: int | None = None
    """The exam's answer type that the answer falls under."""
    share: float = 0
    """The fraction of the item's marks that it earns, though it is not right."""
    penalised: bool = False
    """It loses the item's penalty, which a reply with no answer does not."""

    @property
    def verdict(self) -> Hashable:
        # Stored referrals are found by the shorter form.
        if not (self.share or self.penalised):
            return self.correct, self.type_id
        return self.correct, self.type_id, self.share, self.penalised


class RubricMark(Mark):
    """The mark of an answer by levels or criteria.

    It has a line for each criterion and for each set of levels, in the scheme's order.
    """

    awarded: tuple[float | None, ...] = ()
    """Each line's marks. None where an alternative scheme was not used."""
    total: float | None = None
    """In place of `awarded`, where only the answer's total was given."""
    unsure: tuple[int, ...] = ()
    """The lines that make it doubtful."""
    unquoted: int = 0
    """On how many lines a judge gave marks, and quoted nothing."""
    point_reasons: tuple[str, ...] = ()
    quotes: tuple[str, ...] = ()
    """For each line, the words of the answer that its marks rest on."""

    @property
    def verdict(self) -> Hashable:
        return self.awarded, self.total


class PointsMark(Mark):
    """The mark of an answer that is checked point by point, and on its scales."""

    points: tuple[int, ...]
    """For each scoring point, 1 if it is met and 0 if not."""
    scales: tuple[int, ...] = ()
    """Its rating on each scale. The usual ones are spelling, readability and logic."""
    point_reasons: tuple[str, ...] = ()
    scale_reasons: tuple[str, ...] = ()

    @property
    def verdict(self) -> Hashable:
        return self.points, self.scales


class BaselineMark(Mark):
    """A baseline's one number for how well a picture fits its prompt."""

    score: float


class FailedMark(Mark):
    """The record of a judgement that failed. The attempt is left out of the score."""

    error: str
    no_verdict: bool = False
    """The judge replied, but never with a valid verdict. Otherwise a call failed."""


_KIND_BY_FIELD: dict[str, type[Mark]] = {
    "error": FailedMark,
    "points": PointsMark,
    "score": BaselineMark,
    "correct": RightOrWrongMark,
    "awarded": RubricMark,
    "total": RubricMark,
}


def mark_from_fields(stored: Mapping[str, Any]) -> Mark:
    """A mark from its stored fields, which tell its kind."""
    # An Inspect log may also hold the other kinds' fields, left empty.
    fields = {name: value for name, value in stored.items() if value not in (None, [])}
    for name, kind in _KIND_BY_FIELD.items():
        if name in fields:
            return kind.model_validate(fields)
    raise ValueError(f"no kind of mark has the fields {sorted(fields)}")
