"""The result of comparing an answer with the key, and the answer type that it fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from markscheme.marking.reading.mentions import FOREIGN
from markscheme.schema.exam import AnswerType, Item
from markscheme.schema.marks import Doubt

Fits = Callable[[str], bool]
"""Whether the answer is the same as a form that the item lists."""

_WHY_DOUBT: dict[Doubt, str] = {
    "reading": "The reply may mean another answer.",
    "meaning": "The rules cannot be sure whether it means the same as the key.",
}


@dataclass(frozen=True, kw_only=True)
class KeyMatch:
    """How what a reply says stands to the key."""

    answer: str | None
    """What was compared, or None where the reply gives no single answer."""
    result: Literal["same", "different", "unsettled"]
    """An unsettled answer is left to a judge or a person."""
    type_id: int | None = None
    exact: bool = False
    """It is written as the key is, too."""
    reason: str = ""
    share: float = 0
    """The fraction of the marks that it earns, where it is right in part."""
    doubt: Doubt | None = None
    """Set where the result is only the best reading."""

    def doubted(self, doubt: Doubt) -> "KeyMatch":
        """The same match, as one that a judge or a person should check."""
        if self.doubt or self.result == "unsettled":
            return self
        return replace(self, doubt=doubt, reason=f"{self.reason} {_WHY_DOUBT[doubt]}")


def _fitting_type(item: Item, is_key: bool, fits: Fits) -> AnswerType | None:
    """The first answer type that lists the answer. The key's is always a right one."""
    fitting = [kind for kind in item.types if any(map(fits, kind.answers))]
    if not is_key:
        return fitting[0] if fitting else None
    for kind in (*fitting, *item.types):
        if kind.correct:
            return kind
    return None


def compared(
    item: Item, answer: str, *, is_key: bool, exact: bool, fits: Fits
) -> KeyMatch:
    """The match of one answer. An answer type may credit what the key does not."""
    kind = _fitting_type(item, is_key, fits)
    type_id = kind.id if kind else None
    if is_key or (kind and kind.correct):
        reason = f"Read as {answer}, which the key accepts."
        return KeyMatch(
            answer=answer, result="same", type_id=type_id, exact=exact, reason=reason
        )
    if kind is None:
        type_id = item.type_with_role("other")
    reason = f"Read as {answer}, which the key does not accept."
    return KeyMatch(answer=answer, result="different", type_id=type_id, reason=reason)


def no_answer(item: Item, reason: str = "") -> KeyMatch:
    """The match of a reply that gives no single answer."""
    type_id = item.type_with_role("other")
    return KeyMatch(
        answer=None, result="different", type_id=type_id, reason=reason, doubt="reading"
    )


def several_answers(item: Item, answers: Sequence[str]) -> KeyMatch:
    """The match of a reply that hedges."""
    listed = ", ".join(answers).replace(FOREIGN, "")
    return no_answer(item, f"The reply gives more than one answer: {listed}.")
