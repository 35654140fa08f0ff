"""The method of every item that is right or wrong as a whole."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from markscheme.errors import InputError, some
from markscheme.marking.judges import rubrics
from markscheme.marking.judges.briefs import Brief, written_brief
from markscheme.marking.judges.inquiries import (
    TEXT,
    Inquiry,
    YesOrNo,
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
from markscheme.marking.methods.forms import Form, PersonInput, total_within
from markscheme.marking.rubric_lines import same_marks
from markscheme.schema.attempts import BASELINES, AttemptRecord, JudgeMode
from markscheme.schema.exam import ExamInfo
from markscheme.schema.marks import Answer, Outcome, RightOrWrongMark
from markscheme.schema.papers import marks_text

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
    metrics: tuple[MetricSpec, ...] = (ACCURACY, EXACT_MATCH, CHAR_F1)
    main_metric = ACCURACY
    content_metric = ACCURACY

    def zero(self, outcome: Outcome, reason: str = "") -> RightOrWrongMark:
        type_id = self.item.type_with_role(_ROLE_OF_OUTCOME.get(outcome, ""))
        reason = reason or WHY_ZERO[outcome]
        return RightOrWrongMark(correct=False, type_id=type_id, reason=reason)

    def worth(self, mark: RightOrWrongMark) -> Worth:
        accuracy = float(mark.correct)
        fraction = self.lowest if mark.penalised else accuracy or mark.share
        return Worth(fraction, self.item.marks, {ACCURACY.name: accuracy})

    def mark_worth(
        self, share: float, type_id: int | None = None, reason: str = ""
    ) -> RightOrWrongMark:
        """The mark of an answer that was given, and earns this share of the marks."""
        return RightOrWrongMark(
            correct=share == 1,
            type_id=type_id,
            reason=reason,
            share=0 if share == 1 else share,
            penalised=share == 0 and self.item.penalty > 0,
        )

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
        return self.item.comparable_rate

    def type_of(self, mark: RightOrWrongMark) -> int | None:
        return mark.type_id

    def can_judge(self, mode: JudgeMode) -> bool:
        return self.item.has_key and mode not in BASELINES

    def inquiry(
        self, attempt: AttemptRecord, exam: ExamInfo, mode: JudgeMode
    ) -> Inquiry[Any]:
        brief = self._brief(attempt.answer, exam)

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

    def _brief(self, answer: Answer, exam: ExamInfo) -> Brief:
        scheme = self._scheme_for_judge()
        if self.item.types:
            lines = [f"- {kind.line}" for kind in self.item.types]
            scheme.append("# Answer types\n" + "\n".join(lines))
        template = exam.written_judge_prompt
        return written_brief(rubrics.WRITTEN, self.item, scheme, answer, template)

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
        if any(marks is not None for marks in given.awarded):
            raise InputError(f"{self.item.id} has no levels or criteria. Clear them.")
        if given.marks is None:
            return self._from_verdict_or_type(given)
        mark = self._from_total(given.marks)
        if given.correct is None and given.type_id is None:
            return mark
        stated = self._from_verdict_or_type(given)
        if stated.correct != mark.correct:
            raise InputError(
                f"Only full marks are correct, and {self.item.id} is given "
                f"{marks_text(given.marks)} of {marks_text(self.item.marks)}. "
                "Change the marks, or clear 'correct' and 'type_id'."
            )
        return mark.model_copy(update={"type_id": stated.type_id})

    def _from_total(self, marks: float) -> RightOrWrongMark:
        item = self.item
        if item.penalty and same_marks(marks, -item.penalty):
            return self.mark_worth(0)
        total = total_within(marks, item)
        if total == 0:
            return RightOrWrongMark(correct=False)
        return self.mark_worth(self._allowed_share(total / item.marks))

    def _allowed_share(self, share: float) -> float:
        """A share of the marks that a person gives. Raises InputError if it is unfit.

        An examiner may give part of the marks for words or working.
        """
        return share

    def _from_verdict_or_type(self, given: PersonInput) -> RightOrWrongMark:
        if given.type_id is None:
            if given.correct is None:
                raise InputError("Say whether the answer is correct, or give its type.")
            return self.mark_worth(given.correct)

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
        return self.mark_worth(kind.correct, kind.id)

    def sheet_cells(self, mark: RightOrWrongMark | None) -> dict[str, float | None]:
        if self.form().takes_total or (mark and mark.share):
            cells = {"marks": self.worth(mark).earned if mark else None}
        else:
            cells = {"correct": int(mark.correct) if mark else None}
        return cells | {"type_id": mark.type_id if mark else None}

    def differ(self, marks: Sequence[RightOrWrongMark]) -> bool:
        # A mark that names no answer type has no quarrel with one that does.
        named_types = {mark.type_id for mark in marks} - {None}
        fractions = {self.worth(mark).fraction for mark in marks}
        return len(fractions) > 1 or len(named_types) > 1

    def _majority(self, marks: Sequence[RightOrWrongMark]) -> RightOrWrongMark | None:
        fraction = clear_median([self.worth(mark).fraction for mark in marks])
        if fraction is None:
            return None
        winners = [mark for mark in marks if self.worth(mark).fraction == fraction]
        votes = Counter(mark.type_id for mark in winners)
        del votes[None]
        most_votes = max(votes.values(), default=0)
        leaders = [type_id for type_id in votes if votes[type_id] == most_votes]
        return RightOrWrongMark(
            correct=winners[0].correct,
            type_id=leaders[0] if len(leaders) == 1 else None,
            share=winners[0].share,
            penalised=winners[0].penalised,
        )
