"""The methods of items that the key marks: choices, labels for blanks, short answers.

Each reads the reply without the key, and then compares what was read with it.
"""

from abc import abstractmethod
from collections.abc import Sequence

from markscheme.marking.comparing.labels import compare_choice, compare_slots
from markscheme.marking.comparing.matches import KeyMatch
from markscheme.marking.comparing.overlap import char_f1
from markscheme.marking.comparing.short import compare_short
from markscheme.marking.judges import rubrics
from markscheme.marking.methods.base import WHY_ZERO, MetricSpec
from markscheme.marking.methods.forms import Form
from markscheme.marking.methods.right_or_wrong import (
    ACCURACY,
    CHAR_F1,
    EXACT_MATCH,
    RightOrWrong,
)
from markscheme.marking.reading.blanks import own_part
from markscheme.marking.reading.choice import read_choice
from markscheme.marking.reading.outcomes import screen
from markscheme.marking.reading.reply_text import ReplyText
from markscheme.marking.reading.shapes import ShortShape, SlotsShape
from markscheme.marking.reading.short import read_short
from markscheme.marking.reading.slots import read_slots
from markscheme.marking.wording import Wording, label_list
from markscheme.notation import values
from markscheme.notation.plain import plain
from markscheme.schema.calls import Ending
from markscheme.schema.exam import AnswerType, Choice, Item, Short, Slots
from markscheme.schema.marks import Answer, Outcome, RightOrWrongMark


class MarkedByKey(RightOrWrong):
    """Asks for a last line in a set form, and marks that with no judge."""

    @abstractmethod
    def _answer_form(self, wording: Wording) -> str:
        """What follows "Answer:" in the instruction."""

    @abstractmethod
    def _match(self, reply: ReplyText) -> KeyMatch:
        """Reads the reply, then compares what was read with the key."""

    def _own_part(self, text: str) -> str:
        """As much of the reply as is about this item."""
        return text

    def _overlap(self, read: str | None) -> float | None:
        """The character F1 of what was read, where the item has that metric."""
        return None

    def instruction(self, wording: Wording) -> str:
        return f"{wording.finish}\n{wording.answer}{self._answer_form(wording)}"

    def applies(self, metric: MetricSpec) -> bool:
        return metric == ACCURACY or (metric == EXACT_MATCH and self.item.has_key)

    def _mark_text(
        self, reply: str, ending: Ending
    ) -> tuple[Answer, RightOrWrongMark | None]:
        def answer(
            outcome: Outcome, read: str | None = None, exact: bool = False
        ) -> Answer:
            overlap = self._overlap(read)
            return Answer(
                outcome=outcome, reply=reply, read=read, exact=exact, char_f1=overlap
            )

        outcome, text = screen(reply, ending)
        if outcome != "answered":
            return answer(outcome), self.zero(outcome)
        if not self.item.has_key:
            return answer("answered"), None

        reply_text = ReplyText(self._own_part(text))
        match = self._match(reply_text)
        if match.answer is None and reply_text.refuses:
            return answer("refused"), self.zero("refused")
        if match.result == "unsettled":
            return answer("answered", match.answer), None
        mark = RightOrWrongMark(
            correct=match.result == "same",
            type_id=match.type_id,
            reason=match.reason or WHY_ZERO["unreadable"],
            doubt=match.doubt,
        )
        if match.answer is None:
            return answer("unreadable"), mark
        return answer("answered", match.answer, match.exact), mark


class ChoiceMethod(MarkedByKey):
    """One label from a list of options."""

    def __init__(self, item: Item, scheme: Choice) -> None:
        super().__init__(item)
        self.scheme = scheme

    def _answer_form(self, wording: Wording) -> str:
        return wording.label.format(label_list(self.scheme.options))

    def _match(self, reply: ReplyText) -> KeyMatch:
        labels = read_choice(reply, self.scheme.options)
        return compare_choice(labels, self.item, self.scheme)

    def describe_type(self, kind: AnswerType) -> str:
        text = super().describe_type(kind)
        for option in self.scheme.options:
            if option.text and kind.answers == (option.label,):
                return f"{text}: {option.text}"
        return text

    def ways_to_guess(self, kind: AnswerType) -> int:
        # Two options may share a type.
        return len(kind.answers) or 1


class SlotsMethod(MarkedByKey):
    """Several labels: one for each blank, or all that apply."""

    def __init__(self, item: Item, scheme: Slots) -> None:
        super().__init__(item)
        self.scheme = scheme

    def _answer_form(self, wording: Wording) -> str:
        slots = self.scheme.slots
        offered = [label_list(slot.options) for slot in slots]
        if self.scheme.pick_any:
            return wording.all_labels.format(offered[0])
        if not self.scheme.ordered and len(set(offered)) == 1:
            return wording.labels.format(count=len(offered), labels=offered[0])
        blanks = []
        for slot, labels in zip(slots, offered, strict=True):
            blanks.append(f"{slot.name}: {wording.label.format(labels)}")
        return ", ".join(blanks)

    def _match(self, reply: ReplyText) -> KeyMatch:
        scheme = self.scheme
        shape = SlotsShape(
            slots=scheme.slots, ordered=scheme.ordered, pick_any=scheme.pick_any
        )
        return compare_slots(read_slots(reply, shape), self.item, scheme)


class ShortMethod(MarkedByKey):
    """A word, a phrase, a number or a short expression."""

    def __init__(self, item: Item, scheme: Short) -> None:
        super().__init__(item)
        self.scheme = scheme

    def _unknowns(self) -> Sequence[str]:
        """The names of the values that are asked for, which the candidate is told."""
        if self.scheme.kind not in ("tuple", "values"):
            return ()
        return tuple(values.values(plain(self.scheme.key)) or ())

    def _answer_form(self, wording: Wording) -> str:
        unknowns = self._unknowns()
        if not unknowns:
            return wording.short
        if self.scheme.kind == "values":
            return ", ".join(f"{name} = …" for name in unknowns)
        return "(" + ", ".join("…" for _ in unknowns) + ")"

    def _own_part(self, text: str) -> str:
        return own_part(text, self.scheme.blank, self.scheme.blanks)

    def _match(self, reply: ReplyText) -> KeyMatch:
        question = plain(self.item.text)
        shape = ShortShape(
            kind=self.scheme.kind,
            question=question,
            unknowns=self._unknowns(),
            blank=self.scheme.blank,
        )
        reading = read_short(reply, shape)
        return compare_short(reading, self.item, self.scheme, question)

    def _overlap(self, read: str | None) -> float:
        return max(char_f1(read or "", form) for form in self.scheme.accepted)

    def applies(self, metric: MetricSpec) -> bool:
        return metric == CHAR_F1 or super().applies(metric)

    def _scheme_for_judge(self) -> list[str]:
        accepted = "\n".join(self.scheme.accepted)
        return [f"# Accepted answers\n{accepted}", rubrics.SAME_MEANING]

    def form(self) -> Form:
        return Form(guide=[("Accepted answers", "\n".join(self.scheme.accepted))])
