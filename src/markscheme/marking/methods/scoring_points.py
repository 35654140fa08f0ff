"""GenExam's method: weighted scoring points, and three scales of presentation."""

from collections.abc import Sequence
from typing import Any

from markscheme.errors import InputError, count
from markscheme.marking.judges import rubrics
from markscheme.marking.judges.baselines import baseline_inquiry
from markscheme.marking.judges.inquiries import (
    TEXT,
    Inquiry,
    YesOrNo,
    json_object,
    judge_request,
    one_of,
    only_reply,
    read_yes_or_no,
)
from markscheme.marking.judges.verdicts import drawing_mark, read_drawing_verdict
from markscheme.marking.methods.base import (
    WHY_ZERO,
    Criterion,
    Method,
    MetricSpec,
    Worth,
    clear_median,
)
from markscheme.marking.methods.forms import Form, PersonInput, Scale
from markscheme.schema.attempts import BASELINES, AttemptRecord, JudgeMode
from markscheme.schema.calls import Picture, Recipe
from markscheme.schema.exam import Drawing, ExamInfo, Figure, Item
from markscheme.schema.marks import SCALE_NAMES, Outcome, PointsMark

_TOP = 2
_LEVELS = (0, 1, 2)


def _scale_metric(name: str) -> MetricSpec:
    label = f"{name} (0 to {_TOP})"
    return MetricSpec(name=name, label=label, top=_TOP, whole_numbers=True, share=0.1)


STRICT = MetricSpec(
    name="strict",
    label="strict",
    noun="strict score",
    clause="{} of its drawings are faultless",
    headline=True,
    macro_on_leaderboard=True,
    whole_numbers=True,
)
RELAXED = MetricSpec(
    name="relaxed",
    label="relaxed",
    noun="relaxed score",
    headline=True,
    macro_on_leaderboard=True,
)
SEMANTIC = MetricSpec(
    name="semantic",
    label="semantic",
    clause="earns {} of the scoring points' weight",
    share=0.7,
)
SCALES = (
    _scale_metric("spelling"),
    _scale_metric("readability"),
    _scale_metric("logic"),
)

_SCALES_ON_FORM = (
    Scale("Spelling", "Words, symbols and notation are written correctly."),
    Scale("Readability", "Labels and parts can be made out, and do not overlap."),
    Scale("Logic", "Marks, labels and values agree with one another."),
)

_POINT_VERDICT = json_object(reasoning=TEXT, answer=one_of([0, 1]))
_SCALE_VERDICT = json_object(reasoning=TEXT, score=one_of(_LEVELS))
_VERDICT = json_object(
    description=TEXT,
    answers={"type": "array", "items": _POINT_VERDICT},
    global_evaluation=json_object(**dict.fromkeys(SCALE_NAMES, _SCALE_VERDICT)),
)


class ScoringPoints(Method[PointsMark]):
    """Marks each scoring point met or missed, and each scale 0, 1 or 2."""

    mark_type = PointsMark
    family = "drawing"
    metrics = (STRICT, RELAXED, SEMANTIC, *SCALES)
    main_metric = RELAXED
    content_metric = SEMANTIC
    always_judged = True

    def __init__(self, item: Item, scheme: Drawing) -> None:
        super().__init__(item)
        self.scheme = scheme

    def zero(self, outcome: Outcome, reason: str = "") -> PointsMark:
        return PointsMark(
            points=(0,) * len(self.scheme.points),
            scales=(0, 0, 0),
            reason=reason or WHY_ZERO[outcome],
        )

    def worth(self, mark: PointsMark) -> Worth:
        # The terms are added one by one, in the release's order. Many totals fall
        # exactly between two roundings, and the last bit decides.
        met_weight = 0.0
        for point, met in zip(self.scheme.points, mark.points, strict=True):
            met_weight += point.weight * met
        semantic = round(met_weight, 4)
        relaxed = semantic * SEMANTIC.share
        for scale, level in zip(SCALES, mark.scales, strict=True):
            relaxed += level * scale.share / scale.top
        relaxed = round(relaxed, 3)
        faultless = all(mark.points) and min(mark.scales) == _TOP

        metrics = {
            STRICT.name: int(faultless),
            RELAXED.name: relaxed,
            SEMANTIC.name: semantic,
        }
        for scale, level in zip(SCALES, mark.scales, strict=True):
            metrics[scale.name] = level
        return Worth(relaxed, 1, metrics)

    def criteria(self) -> list[Criterion]:
        return [
            Criterion(point.question, SEMANTIC.share * point.weight)
            for point in self.scheme.points
        ]

    def criteria_met(self, mark: PointsMark) -> tuple[int, ...]:
        return mark.points

    def export_fields(self, mark: PointsMark) -> dict[str, Any]:
        return {
            "points": list(mark.points),
            "point_reasons": list(mark.point_reasons),
            **self.worth(mark).metrics,
        }

    def can_judge(self, mode: JudgeMode) -> bool:
        return True

    def inquiry(
        self, attempt: AttemptRecord, exam: ExamInfo, mode: JudgeMode
    ) -> Inquiry[Any]:
        assert attempt.answer.image is not None
        recipe: Recipe = "judge-raw" if exam.raw_images else "judge"
        drawing = Picture(image=attempt.answer.image, recipe=recipe)
        if mode in BASELINES:
            return baseline_inquiry(attempt, drawing, mode)
        if mode == "probability":
            return self._one_question_at_a_time(attempt, drawing)
        return self._whole_verdict(attempt, drawing, exam)

    def _whole_verdict(
        self, attempt: AttemptRecord, drawing: Picture, exam: ExamInfo
    ) -> Inquiry[PointsMark]:
        reference = self.scheme.reference
        own_template = rubrics.DRAWING if reference else rubrics.DRAWING_ALONE
        template = exam.judge_prompt or own_template
        questions = [point.question for point in self.scheme.points]
        text = template.format(prompt=self.item.text, scoring_points=questions)

        parts: list[str | Figure | Picture] = [text, drawing]
        if reference and reference.image:
            changes = {"image": reference.image, "rotate": reference.rotate}
            parts.append(drawing.model_copy(update=changes))
        if self.item.figures:
            parts += [rubrics.GIVEN_FIGURES, *self.item.figures]
        return Inquiry(
            [judge_request(attempt, "text", parts, _VERDICT)],
            lambda reply: read_drawing_verdict(reply.text, len(questions)),
            only_reply,
        )

    def _one_question_at_a_time(
        self, attempt: AttemptRecord, drawing: Picture
    ) -> Inquiry[YesOrNo]:
        questions = [point.question for point in self.scheme.points]
        for pair in rubrics.SCALE_QUESTIONS:
            questions += pair
        # Small models judge better without the reference: they credit what it shows.
        requests = [
            judge_request(attempt, "yes_no", [drawing, f"{each} {rubrics.YES_OR_NO}"])
            for each in questions
        ]
        return Inquiry(requests, read_yes_or_no, self._from_yes_or_no)

    def _from_yes_or_no(self, replies: Sequence[YesOrNo]) -> PointsMark:
        """The mark from a reply on each point, followed by two on each scale."""
        on_points = replies[: len(self.scheme.points)]
        on_scales = replies[len(self.scheme.points) :]
        levels = []
        reasons = []
        for flawless, usable in zip(on_scales[::2], on_scales[1::2], strict=True):
            levels.append(_TOP if flawless.yes else int(usable.yes))
            reasons.append(f"Flawless? {flawless.reason} Usable? {usable.reason}")
        spelling, readability, logic = levels
        return PointsMark(
            points=tuple(int(reply.yes) for reply in on_points),
            scales=(spelling, readability, logic),
            point_reasons=tuple(reply.reason for reply in on_points),
            scale_reasons=tuple(reasons),
        )

    def from_verdict(self, verdict: object) -> PointsMark:
        return drawing_mark(verdict, len(self.scheme.points))

    def form(self) -> Form:
        return Form(points=self.scheme.points, scales=_SCALES_ON_FORM)

    def from_person(self, given: PersonInput) -> PointsMark:
        wanted = len(self.scheme.points)
        if len(given.points) != wanted or not set(given.points) <= {0, 1}:
            raise InputError(
                f"{self.item.id} has {count(wanted, 'scoring point')}. "
                "Give each 1 or 0."
            )
        if len(given.scales) != len(SCALES) or not set(given.scales) <= set(_LEVELS):
            raise InputError("Give each of spelling, readability and logic 0, 1 or 2.")
        spelling, readability, logic = given.scales
        return PointsMark(
            points=tuple(given.points), scales=(spelling, readability, logic)
        )

    def sheet_cells(self, mark: PointsMark | None) -> dict[str, int | None]:
        columns = [f"point_{index + 1}" for index in range(len(self.scheme.points))]
        columns += [scale.name for scale in SCALES]
        if mark is None:
            return dict.fromkeys(columns)
        return dict(zip(columns, (*mark.points, *mark.scales), strict=True))

    def _majority(self, marks: Sequence[PointsMark]) -> PointsMark | None:
        rows = [(*mark.points, *mark.scales) for mark in marks]
        medians = []
        for column in zip(*rows, strict=True):
            median = clear_median(column)
            if median is None:
                return None
            medians.append(median)
        *points, spelling, readability, logic = medians
        return PointsMark(points=tuple(points), scales=(spelling, readability, logic))
