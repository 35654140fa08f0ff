"""Asking a judge about each of an item's levels or criteria."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from markscheme.marking.judges import rubrics
from markscheme.marking.judges.briefs import Brief, written_brief
from markscheme.marking.judges.inquiries import (
    Inquiry,
    YesOrNo,
    judge_request,
    read_yes_or_no,
)
from markscheme.marking.judges.quotations import Quotable, is_no_quotation
from markscheme.marking.judges.rubric_verdicts import (
    Award,
    Awards,
    read_awards,
    verdict_schema,
    verdict_shape,
)
from markscheme.marking.reading.reasoning import as_shown_to_judge
from markscheme.marking.rubric_lines import Line, step_text
from markscheme.schema.attempts import AttemptRecord, JudgeMode
from markscheme.schema.marks import RubricMark
from markscheme.schema.papers import marks_text

NOT_QUOTED = "The judge quotes words that are not in the answer."


def _line_text(line: Line) -> str:
    if line.is_levels:
        levels = [f"- [{marks_text(level.marks)}] {level.text}" for level in line.steps]
        return "\n".join([f"{line.name}: {rubrics.PICK_LEVEL}", *levels])
    text = f"{line.name} [{marks_text(line.top)}]: {step_text(line.steps[0])}"
    return f"{text}\n{rubrics.IN_PART}" if line.is_partial else text


def _scheme_sections(lines: Sequence[Line]) -> list[str]:
    """The lines under a heading for each rubric."""
    by_rubric = [list(group) for _, group in groupby(lines, lambda line: line.rubric)]
    sections = [rubrics.ALTERNATIVES] if len(by_rubric) > 1 else []
    for number, members in enumerate(by_rubric, 1):
        heading = f"# Mark scheme {number}" if len(by_rubric) > 1 else "# Mark scheme"
        sections.append("\n".join([heading, *map(_line_text, members)]))
    if any(line.key for line in lines):
        sections.append(rubrics.FINAL_ANSWERS)
    return sections


class RubricJudging:
    """The questions that give one answer its mark by levels or criteria.

    `settled` has the key's awards by the index of their line, which no judge is asked
    about. `guide` has the scheme's other sections, and `template` the exam's prompt.
    """

    def __init__(
        self,
        attempt: AttemptRecord,
        lines: Sequence[Line],
        settled: Mapping[int, Award],
        guide: Sequence[str],
        template: str | None,
    ) -> None:
        self._attempt = attempt
        self._lines = lines
        self._settled = settled
        self._open = [line for line in lines if line.index not in settled]
        self._guide = guide
        self._template = template

    def inquiry(self, mode: JudgeMode) -> Inquiry[Any]:
        if not self._open:
            return Inquiry([], read_yes_or_no, lambda _: self._mark([]))
        if mode == "probability":
            return self._one_question_at_a_time()
        brief = self._brief(_scheme_sections(self._open))
        task = f"{rubrics.DECIDE_EACH}\n{verdict_shape(self._open)}"
        schema = verdict_schema(self._open)
        return Inquiry(
            [judge_request(self._attempt, "text", [*brief, task], schema)],
            lambda reply: read_awards(reply.text, self._open),
            self._with_quotations_checked,
        )

    def _brief(self, scheme: Sequence[str]) -> Brief:
        attempt = self._attempt
        sections = [*self._guide, *scheme]
        return written_brief(
            rubrics.BY_RUBRIC, attempt.item, sections, attempt.answer, self._template
        )

    def _mark(self, decided: Sequence[Award]) -> RubricMark:
        """The mark from the key's awards, and the judge's for the other lines."""
        by_index = dict(self._settled)
        for line, award in zip(self._open, decided, strict=True):
            by_index[line.index] = award
        awards = [by_index[line.index] for line in self._lines]
        return RubricMark(
            awarded=tuple(award.marks for award in awards),
            point_reasons=tuple(award.reason for award in awards),
            quotes=tuple(award.quote for award in awards),
        )

    def _with_quotations_checked(self, replies: Sequence[Awards]) -> RubricMark:
        (reply,) = replies
        mark = self._mark(reply.awards)
        answer = self._attempt.answer
        if answer.image:
            return mark  # a picture has no text to look for them in
        text = Quotable(as_shown_to_judge(answer.reply or ""))
        unsure = []
        unquoted = 0
        for line, award in zip(self._open, reply.awards, strict=True):
            if is_no_quotation(award.quote):
                unquoted += award.marks > 0
            elif not text.holds(award.quote):
                unsure.append(line.index)
        changes: dict[str, Any] = {"unquoted": unquoted}
        if unsure:
            changes.update(unsure=tuple(unsure), doubt="quotation", reason=NOT_QUOTED)
        return mark.model_copy(update=changes)

    def _one_question_at_a_time(self) -> Inquiry[YesOrNo]:
        """Asks whether each criterion is met, and whether each level fits."""
        asked = []
        requests = []
        brief = self._brief([])
        for line in self._open:
            question = rubrics.FITS_LEVEL if line.is_levels else rubrics.MEETS_CRITERION
            for step in line.steps:
                if step.marks:
                    parts = [*brief, question.format(step_text(step))]
                    requests.append(judge_request(self._attempt, "yes_no", parts))
                    asked.append((line, step))

        def combine(replies: Sequence[YesOrNo]) -> RubricMark:
            awards = {line.index: Award(0) for line in self._open}
            for (line, step), reply in zip(asked, replies, strict=True):
                # Levels come from the best down, so the first that fits counts.
                if not awards[line.index].marks:
                    awards[line.index] = Award(step.marks * reply.yes, reply.reason)
            return self._mark(list(awards.values()))

        return Inquiry(requests, read_yes_or_no, combine)
