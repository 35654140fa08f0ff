"""The action behind the page of doubtful marks, where people overrule the key."""

from typing import Any

from markscheme.errors import InputError
from markscheme.marking.methods.forms import PersonInput
from markscheme.people.assignments import AnswerToMark, HandMarking
from markscheme.people.overruling import Doubts, doubts_in, withdraw
from markscheme.report.items import marks_fields
from markscheme.schema.base import Frozen
from markscheme.schema.exam import Item
from markscheme.schema.marks import Mark
from markscheme.web.shown import shown_answer, shown_change


class AttemptName(Frozen):
    """An attempt, as a link in the report names it."""

    run: str
    id: str
    repeat: int = 0


class CheckRequest(Frozen):
    """What the page sends at each step."""

    name: str
    token: str | None = None
    attempt: AttemptName | None = None
    """Names the answer in place of `token`."""
    mark: PersonInput | None = None
    """The mark for the answer that is named. Without one, that answer is shown."""
    withdraw: bool = False
    """Takes back the person's marks of the answer that is named."""
    undo: int | None = None


def _named(hand_marking: HandMarking, asked: CheckRequest) -> AnswerToMark | None:
    name = asked.attempt
    if not (asked.token or name):
        return None
    wanted = (name.run, name.id, name.repeat) if name else None
    for answer in hand_marking.marked_by_key.values():
        if answer.token == asked.token:
            return answer
        if (answer.run.name, *answer.attempt.key) == wanted:
            return answer
    raise InputError(
        "The key has no mark for this answer, or the answer has changed. "
        "Open it again from the results."
    )


def _act(
    hand_marking: HandMarking, person: str, asked: CheckRequest
) -> AnswerToMark | None:
    """Stores or takes back a mark. Returns the answer that the request is about."""
    if asked.undo is not None:
        return hand_marking.undo(person, asked.undo, of_key=True)
    answer = _named(hand_marking, asked)
    if answer and asked.mark:
        hand_marking.save(person, answer, asked.mark)
    elif answer and asked.withdraw:
        withdraw(hand_marking, person, answer)
    return answer


def _shown_mark(item: Item, mark: Mark) -> dict[str, Any]:
    fields = mark.model_dump(include={"correct", "reason", "doubt", "error"})
    return fields | marks_fields(item, mark)


def _shown_check(
    hand_marking: HandMarking, doubts: Doubts, answer: AnswerToMark
) -> dict[str, Any]:
    """An answer with all that has been said of it. This page is not blind."""
    attempt = answer.attempt
    item = attempt.item
    words = doubts.judged.get(answer.place, {})
    history = hand_marking.store.people.history(answer.place, attempt.basis)
    return {
        **shown_answer(answer),
        "run": answer.run.name,
        "repeat": attempt.repeat,
        "read": attempt.answer.read,
        "key": _shown_mark(item, attempt.key_mark) if attempt.key_mark else None,
        "judges": [{"name": name, **_shown_mark(item, words[name])} for name in words],
        "history": [shown_change(attempt.item, change) for change in history],
    }


def _neighbours(doubts: Doubts, answer: AnswerToMark | None) -> dict[str, Any]:
    """The answer's number among the doubtful ones, and the tokens on either side."""
    tokens = [each.token for each in doubts.answers]
    if not tokens:
        return {}
    position = doubts.position_of(answer)
    if position is None:
        return {"before": tokens[-1], "after": tokens[0]}
    return {
        "number": position + 1,
        "before": tokens[position - 1],
        "after": tokens[(position + 1) % len(tokens)],
    }


def step(hand_marking: HandMarking, asked: CheckRequest) -> dict[str, Any]:
    """Does what the page asks, and says what it is to show next."""
    hand_marking.refresh()
    person = hand_marking.person(asked.name)
    answer = _act(hand_marking, person, asked)
    doubts = doubts_in(hand_marking)
    # A sure mark stays in view once it is changed, since it is in no queue.
    if answer is None or (asked.mark and answer.attempt.is_doubtful):
        answer = doubts.next_after(answer)
    last_mark = hand_marking.last_mark(person, of_key=True)
    return {
        "name": person,
        "done": len(doubts.checked),
        "size": len(doubts.answers),
        "open": sum(map(doubts.is_open, doubts.answers)),
        "misquoted": len(hand_marking.misquoted()),
        "undo": last_mark[0] if last_mark else None,
        "script": _shown_check(hand_marking, doubts, answer) if answer else None,
        **_neighbours(doubts, answer),
    }
