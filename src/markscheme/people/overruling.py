"""People's checks of the key's marks: the doubtful ones in turn, or any other."""

from collections.abc import Sequence
from dataclasses import dataclass

from markscheme.exams.check import key_of, key_text
from markscheme.marking.methods import method_of
from markscheme.marking.rubric_lines import Line, step_text
from markscheme.people.assignments import PERSON, AnswerToMark, HandMarking
from markscheme.schema.attempts import JUDGING
from markscheme.schema.exam import Item
from markscheme.schema.marks import FailedMark, Mark
from markscheme.schema.papers import marks_text
from markscheme.store.people import Place

JudgesWords = dict[str, Mark]
"""By the judge's name, its verdict on one doubtful mark, or its failure."""


def lines_text(lines: Sequence[Line]) -> str:
    """An item's levels and criteria, each under the name of its column in a sheet."""
    has_alternatives = any(line.rubric for line in lines)
    texts = []
    for line in lines:
        name = (
            f"Scheme {line.rubric + 1}, {line.name}" if has_alternatives else line.name
        )
        for step in line.steps:
            marks = marks_text(step.marks)
            if step.partial:
                marks = f"up to {marks}"
            texts.append(f"{name} [{marks}]: {step_text(step)}")
    return "\n".join(texts)


def key_guide(item: Item) -> list[tuple[str, str]]:
    """What a person checks the key's mark against: texts, each under its title."""
    method = method_of(item)
    form = method.form()
    guide = list(form.guide)
    if form.lines:
        guide.append(("Mark scheme", lines_text(form.lines)))
    guide = guide or [("Key", key_text(key_of(item)))]
    credited = [method.describe_type(kind) for kind in item.types if kind.correct]
    if len(credited) > 1:
        guide.append(("Answer types that earn the mark", "\n".join(credited)))
    return guide


@dataclass(frozen=True)
class Doubts:
    """A folder's doubtful marks, and what has become of them."""

    answers: list[AnswerToMark]
    """In the order in which people are given them."""
    judged: dict[Place, JudgesWords]
    checked: dict[Place, dict[str, Mark]]
    """People's marks, by the marker's name."""

    def next_after(self, answer: AnswerToMark | None) -> AnswerToMark | None:
        """The first answer after this one that nobody has checked, going round."""
        position = self.position_of(answer)
        start = 0 if position is None else position + 1
        for each in self.answers[start:] + self.answers[:start]:
            if each.place not in self.checked:
                return each
        return None

    def position_of(self, answer: AnswerToMark | None) -> int | None:
        """Where an answer stands in the order, or None if it is not doubtful."""
        for position, each in enumerate(self.answers):
            if answer and each.place == answer.place:
                return position
        return None

    def is_open(self, answer: AnswerToMark) -> bool:
        """Whether neither a judge nor a person has given a mark."""
        words = self.judged.get(answer.place, {})
        return answer.place not in self.checked and not _has_verdict(words)


def _has_verdict(words: JudgesWords) -> bool:
    return any(
        not (isinstance(word, FailedMark) or word.doubt) for word in words.values()
    )


def _judges_words(
    hand_marking: HandMarking, answers: Sequence[AnswerToMark]
) -> dict[Place, JudgesWords]:
    store = hand_marking.store
    words: dict[Place, JudgesWords] = {}
    for run in {answer.run.id: answer.run for answer in answers}.values():
        for marker in store.markers(run, JUDGING):
            for key, mark in store.marks(run, marker).items():
                words.setdefault((run.id, *key), {})[marker.name] = mark
    return {each.place: words[each.place] for each in answers if each.place in words}


def doubts_in(hand_marking: HandMarking) -> Doubts:
    """The doubtful marks, with those that no judge has settled first.

    Every run's answers to one question stand together, so that it is read only once.
    """
    answers = []
    item_order: dict[tuple[str, str], int] = {}
    for answer in hand_marking.marked_by_key.values():
        item_order.setdefault(_item_of(answer), len(item_order))
        if answer.attempt.is_doubtful:
            answers.append(answer)
    judged = _judges_words(hand_marking, answers)

    def order(answer: AnswerToMark) -> tuple[bool, int]:
        is_settled = _has_verdict(judged.get(answer.place, {}))
        return is_settled, item_order[_item_of(answer)]

    checked: dict[Place, dict[str, Mark]] = {}
    places = {answer.place for answer in answers}
    for name, place, mark in hand_marking.marks(PERSON, places):
        checked.setdefault(place, {})[name] = mark
    return Doubts(sorted(answers, key=order), judged, checked)


def _item_of(answer: AnswerToMark) -> tuple[str, str]:
    return answer.run.info.exam.name, answer.attempt.item.id


def withdraw(hand_marking: HandMarking, person: str, answer: AnswerToMark) -> None:
    """Takes back all of a person's marks of one answer. They stay stored."""
    store = hand_marking.store
    with store.transaction():
        if hand_marking.history(person, answer):
            store.people.withdraw(person, answer.place)
            store.people.reopen(answer.place)
