"""The method of a written answer, with or without a choice, which a judge marks."""

from markscheme.marking.comparing.overlap import char_f1
from markscheme.marking.methods.base import MetricSpec
from markscheme.marking.methods.forms import Form
from markscheme.marking.methods.right_or_wrong import ACCURACY, CHAR_F1, RightOrWrong
from markscheme.marking.reading.choice import read_choice
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.marking.reading.reply_text import ReplyText
from markscheme.marking.reading.short import final_text
from markscheme.marking.wording import Wording, label_list
from markscheme.notation.plain import bare
from markscheme.schema.calls import Ending
from markscheme.schema.exam import Example, Item, Written
from markscheme.schema.marks import Answer, RightOrWrongMark

_SHORTEST_WITHHELD = 8
"""A shorter answer turns up inside other words by chance, so it is left in them."""


class WrittenMethod(RightOrWrong):
    """An answer in the candidate's own words, marked by conditions and examples."""

    always_judged = True

    def __init__(self, item: Item, scheme: Written) -> None:
        super().__init__(item)
        self.scheme = scheme

    def instruction(self, wording: Wording) -> str:
        if self.scheme.options:
            return wording.choose_and_explain.format(label_list(self.scheme.options))
        return wording.write

    def _mark_text(
        self, reply: str, ending: Ending
    ) -> tuple[Answer, RightOrWrongMark | None]:
        answer, mark = super()._mark_text(reply, ending)
        # A reply that was cut off or refused gives nothing to read.
        text = without_reasoning(reply).text if answer.outcome == "answered" else ""
        read = {"read": self._choice_in(text), "char_f1": self._overlap(text)}
        return answer.model_copy(update=read), mark

    def _choice_in(self, text: str) -> str | None:
        """The one option that the reply picks, where the item asks for a choice too."""
        if not (self.scheme.options and self.item.has_key):
            return None
        labels = read_choice(ReplyText(text), self.scheme.options).values
        return labels[0] if len(labels) == 1 else None

    def _overlap(self, text: str) -> float | None:
        if not self.scheme.model_answer:
            return None
        return char_f1(final_text(text), self.scheme.model_answer)

    def applies(self, metric: MetricSpec) -> bool:
        has_model_answer = bool(self.scheme.model_answer)
        return metric == ACCURACY or (metric == CHAR_F1 and has_model_answer)

    def _sections(self) -> list[tuple[str, str]]:
        """The scheme's texts under their titles, apart from its examples."""
        return [
            ("Choices that can earn the mark", ", ".join(self.scheme.key)),
            ("Model answer", self.scheme.model_answer),
            ("Conditions", self.scheme.conditions),
        ]

    def _example_list(self, correct: bool, bullet: str) -> str:
        lines = []
        for example in self.scheme.examples:
            if example.correct != correct:
                continue
            line = f"{bullet} {example.text}"
            if example.type_id is not None:
                line += f" (type {example.type_id})"
            lines.append(line)
        return "\n".join(lines)

    def _scheme_for_judge(self) -> list[str]:
        sections = [
            *self._sections(),
            ("Examples of correct answers", self._example_list(True, "-")),
            ("Examples of incorrect answers", self._example_list(False, "-")),
        ]
        return [f"# {title}\n{text}" for title, text in sections if text]

    def form(self) -> Form:
        sections = [
            *self._sections(),
            ("Correct examples", self._example_list(True, "•")),
            ("Incorrect examples", self._example_list(False, "•")),
        ]
        guide = [(title, text) for title, text in sections if text]
        return Form(guide=guide, conditions=self.scheme.conditions)

    def _within_key(self, answer: Answer, mark: RightOrWrongMark) -> RightOrWrongMark:
        # No reason can earn the mark for a choice that the key rules out.
        key = self.scheme.key
        ruled_out = bool(key) and answer.read is not None and answer.read not in key
        if not (mark.correct and ruled_out):
            return mark
        reason = (
            f"The choice {answer.read} cannot earn the mark, "
            f"though the judge credited it: {mark.reason}"
        )
        return RightOrWrongMark(correct=False, reason=reason)

    def known_answers(self) -> list[Example]:
        known = list(self.scheme.examples)
        if self.scheme.model_answer and not any(example.correct for example in known):
            known.append(Example(text=self.scheme.model_answer, correct=True))
        return known

    def withholding(self, text: str) -> Item:
        scheme = self.scheme
        text = text.strip()
        if not bare(text):
            return self.item

        def without_it(words: str) -> str:
            if len(text) < _SHORTEST_WITHHELD:
                return words
            return words.replace(text, "…")

        examples = [each for each in scheme.examples if bare(each.text) != bare(text)]
        right_examples = [each.text for each in examples if each.correct]
        if bare(scheme.model_answer) != bare(text):
            model_answer = without_it(scheme.model_answer)
        elif right_examples:
            model_answer = right_examples[0]
        elif scheme.conditions or self.item.types:
            model_answer = ""
        else:
            # With nothing else to mark by, the model answer has to stay.
            model_answer = scheme.model_answer

        changes = {
            "examples": tuple(examples),
            "model_answer": model_answer,
            "conditions": without_it(scheme.conditions),
        }
        types = tuple(
            kind.model_copy(update={"text": without_it(kind.text)})
            for kind in self.item.types
        )
        return self.item.changed(scheme=scheme.model_copy(update=changes), types=types)
