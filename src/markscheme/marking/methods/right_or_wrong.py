"""The method of every item that earns one mark or none."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from markscheme.errors import InputError, some
from markscheme.marking.judges import rubrics
from markscheme.marking.judges.inquiries import (
    TEXT,
    Inquiry,
    YesOrNo,
    fenced,
    json_object,
    judge_request,
    one_of,
    read_yes_or_no,
)
from markscheme.marking.judges.verdicts import read_written_verdict, written_mark
from markscheme.marking.methods.base import (
    WHY_ZERO,
    Method,
    MetricSpec,
    Worth,
    clear_median,
)
from markscheme.marking.methods.forms import Form, PersonInput
from markscheme.marking.reading.reasoning import as_shown_to_judge
from markscheme.schema.attempts import BASELINES, AttemptRecord, JudgeMode
from markscheme.schema.exam import ExamInfo, Figure
from markscheme.schema.marks import Answer, Outcome, RightOrWrongMark

ACCURACY = MetricSpec(
    name="accuracy",
    label="accuracy",
    noun="accuracy",
    headline=True,
    whole_numbers=True,
)
EXACT_MATCH = MetricSpec(name="exact_match", label="exact match", from_mark=False)
CHAR_F1 = MetricSpec(name="char_f1", label="character F1", from_mark=False)

_ROLE_OF_OUTCOME = {"blank": "blank", "unreadable": "other"}


class RightOrWrong(Method[RightOrWrongMark]):
    """Marks an answer right or wrong, and names its answer type if the item has any."""

    mark_type = RightOrWrongMark
    family = "questions"
    metrics = (ACCURACY, EXACT_MATCH, CHAR_F1)
    main_metric = ACCURACY
    content_metric = ACCURACY

    def zero(self, outcome: Outcome, reason: str = "") -> RightOrWrongMark:
        type_id = self.item.type_with_role(_ROLE_OF_OUTCOME.get(outcome, ""))
        reason = reason or WHY_ZERO[outcome]
        return RightOrWrongMark(correct=False, type_id=type_id, reason=reason)

    def worth(self, mark: RightOrWrongMark) -> Worth:
        earned = float(mark.correct)
        return Worth(earned, 1, {ACCURACY.name: earned})

    def answer_metrics(self, answer: Answer) -> dict[str, float]:
        values = {}
        if answer.exact is not None:
            values[EXACT_MATCH.name] = float(answer.exact)
        if answer.char_f1 is not None:
            values[CHAR_F1.name] = answer.char_f1
        return values

    def export_fields(self, mark: RightOrWrongMark) -> dict[str, Any]:
        return {"correct": mark.correct, "type_id": mark.type_id}

    @property
    def student_rate(self) -> float | None:
        return self.item.student_correct_rate

    def type_of(self, mark: RightOrWrongMark) -> int | None:
        return mark.type_id

    def can_judge(self, mode: JudgeMode) -> bool:
        return self.item.has_key and mode not in BASELINES

    def inquiry(
        self, attempt: AttemptRecord, exam: ExamInfo, mode: JudgeMode
    ) -> Inquiry[Any]:
        brief = self._brief(attempt.answer)

        def from_verdict(marks: Sequence[RightOrWrongMark]) -> RightOrWrongMark:
            return self._within_key(attempt.answer, marks[0])

        def from_yes_or_no(replies: Sequence[YesOrNo]) -> RightOrWrongMark:
            mark = RightOrWrongMark(correct=replies[0].yes, reason=replies[0].reason)
            return from_verdict([mark])

        if mode == "probability":
            request = judge_request(attempt, "yes_no", [*brief, rubrics.WRITTEN_YES_NO])
            return Inquiry([request], read_yes_or_no, from_yes_or_no)

        if self.item.types:
            task = rubrics.ASSIGN_TYPE
            type_ids = [kind.id for kind in self.item.types]
            schema = json_object(reasoning=TEXT, type_id=one_of(type_ids))
        else:
            task = rubrics.SAY_CORRECT
            schema = json_object(reasoning=TEXT, correct={"type": "boolean"})
        return Inquiry(
            [judge_request(attempt, "text", [*brief, task], schema)],
            lambda reply: read_written_verdict(reply.text, self.item),
            from_verdict,
        )

    def _brief(self, answer: Answer) -> list[str | Figure]:
        """All that a judge is shown, which leaves out how the students did."""
        parts = [rubrics.WRITTEN, "# Question", *self.item.prompt]
        parts += self._scheme_for_judge()
        if self.item.types:
            lines = [f"- {kind.line}" for kind in self.item.types]
            parts.append("# Answer types\n" + "\n".join(lines))
        text = as_shown_to_judge(answer.reply or "")
        parts.append(f"# The candidate's answer\n{fenced(text)}")
        return parts

    def _scheme_for_judge(self) -> list[str]:
        """The sections of a judge's brief that set out the scheme."""
        return []

    def _within_key(self, answer: Answer, mark: RightOrWrongMark) -> RightOrWrongMark:
        """The judge's mark, unless the scheme rules it out."""
        return mark

    def from_verdict(self, verdict: object) -> RightOrWrongMark:
        return written_mark(verdict, self.item)

    def form(self) -> Form:
        return Form()

    def from_person(self, given: PersonInput) -> RightOrWrongMark:
        if given.points or given.scales:
            raise InputError(
                f"{self.item.id} is not a drawing, so it has no points or scales. "
                "Clear them."
            )
        if given.type_id is None:
            if given.correct is None:
                raise InputError("Say whether the answer is correct, or give its type.")
            return RightOrWrongMark(correct=given.correct)

        types = {kind.id: kind for kind in self.item.types}
        if given.type_id not in types:
            known = some([str(type_id) for type_id in types], 30) or "none"
            raise InputError(
                f"{self.item.id} has no answer type {given.type_id}. It has: {known}."
            )
        kind = types[given.type_id]
        if given.correct not in (None, kind.correct):
            raise InputError(
                f"Type {kind.id} is {kind.correctness}. Change the type or the mark."
            )
        return RightOrWrongMark(correct=kind.correct, type_id=kind.id)

    def sheet_cells(self, mark: RightOrWrongMark | None) -> dict[str, int | None]:
        if mark is None:
            return {"correct": None, "type_id": None}
        return {"correct": int(mark.correct), "type_id": mark.type_id}

    def differ(self, marks: Sequence[RightOrWrongMark]) -> bool:
        # A mark that names no answer type has no quarrel with one that does.
        named_types = {mark.type_id for mark in marks} - {None}
        return len({mark.correct for mark in marks}) > 1 or len(named_types) > 1

    def _majority(self, marks: Sequence[RightOrWrongMark]) -> RightOrWrongMark | None:
        correct = clear_median([mark.correct for mark in marks])
        if correct is None:
            return None
        votes = Counter(mark.type_id for mark in marks if mark.correct == correct)
        del votes[None]
        most_votes = max(votes.values(), default=0)
        leaders = [type_id for type_id in votes if votes[type_id] == most_votes]
        type_id = leaders[0] if len(leaders) == 1 else None
        return RightOrWrongMark(correct=bool(correct), type_id=type_id)
