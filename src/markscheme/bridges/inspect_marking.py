"""Inspect scorers that mark as `markscheme run` does."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from inspect_ai.model import (
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
    GenerateConfig,
    ResponseSchema,
    get_model,
)
from inspect_ai.scorer import (
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    accuracy,
    mean,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import TaskState
from inspect_ai.util import JSONSchema

from markscheme import images
from markscheme.marking.judges.asking import Fetched, ask_judge
from markscheme.marking.judges.inquiries import describe_judge
from markscheme.marking.methods import FAMILIES, method_of, worth_of
from markscheme.marking.methods.base import MARKS, Method
from markscheme.marking.precedence import mark_that_counts
from markscheme.models.base import CallError, first_line
from markscheme.runner.inspect_samples import attempt_of, reply_of
from markscheme.runner.judging import inquiry_about, is_for_judge
from markscheme.schema.attempts import AttemptRecord, ModelConfig
from markscheme.schema.calls import Request
from markscheme.schema.exam import Exam, Item, even_worth
from markscheme.schema.marks import FailedMark, Mark


def message(request: Request, files: Mapping[str, Path]) -> ChatMessageUser:
    """A request as Inspect's message. `files` has each picture's path, by its name."""
    content: list[Content] = []
    for part in request.parts:
        if isinstance(part, str):
            content.append(ContentText(text=part))
            continue
        url = images.prepare(images.read_file(files[part.image]), part).data_url
        is_figure = part.recipe == "figure"
        content.append(ContentImage(image=url, detail="auto" if is_figure else "high"))
    return ChatMessageUser(content=content)


def files_of(exam: Exam) -> dict[str, Path]:
    """The path of each of the exam's pictures, by its name."""
    files = {}
    for item in exam.items:
        for figure in item.all_figures:
            if figure.image:
                files[figure.image] = exam.file_of(figure)
    return files


def _why_unscored(attempt: AttemptRecord, mark: Mark | None) -> str:
    if error := attempt.error(mark):
        return error
    if attempt.needs_judge:
        return "It awaits a judge. Name one with -T judge=MODEL."
    return "No answer was supplied."


class _SampleMarker:
    """Marks an exam's samples by the key, and by the judge if one is named."""

    def __init__(
        self, exam: Exam, drawings: Mapping[str, Path], judge: str | None, refer: bool
    ) -> None:
        self._exam = exam
        self._items = {item.id: item for item in exam.items}
        self._figures = files_of(exam)
        self._drawings = drawings
        self._judge = judge
        self._refer = refer

    def scorer_for(
        self, family: type[Method[Any]] | None, *, all_metrics: bool
    ) -> Scorer:
        """Scores the items of one family of methods, or with None every item."""

        async def score(state: TaskState, target: Target) -> Score | None:
            item = self._items[str(state.sample_id)]
            if family and not isinstance(method_of(item), family):
                return None
            if item.withdrawn == "annulled":
                return None
            drawing = self._drawings.get(item.id)
            attempt = attempt_of(item, state.epoch - 1, state.output, drawing)
            return await self._score(attempt, all_metrics)

        return score

    async def _score(self, attempt: AttemptRecord, all_metrics: bool) -> Score:
        verdict = None
        notes: dict[str, Any] = {}
        if self._judge and is_for_judge(attempt, "verdict", self._refer):
            verdict = await self._judged(self._judge, attempt)
            notes = self._notes(attempt, verdict)
        mark = mark_that_counts(attempt, judge=verdict)
        worth = worth_of(attempt.item, mark)
        if mark is None or worth is None:
            why = _why_unscored(attempt, mark)
            return Score.unscored(explanation=why, metadata=notes)
        explanation = mark.reason
        if mark.doubt:
            notes["doubtful"] = True
        notes.update(marks=worth.earned, out_of=worth.available)
        if isinstance(verdict, FailedMark):
            explanation += (
                f" The referral of this doubtful mark failed: {verdict.error}"
            )
        return Score(
            value=dict(worth.metrics) if all_metrics else worth.fraction,
            answer=mark.read or attempt.answer.read,
            explanation=explanation,
            metadata=notes,
        )

    async def _judged(self, judge: str, attempt: AttemptRecord) -> Mark:
        model = get_model(judge)
        files = dict(self._figures)
        if attempt.answer.image:
            files[attempt.answer.image] = self._drawings[attempt.item.id]

        async def fetch(request: Request) -> Fetched:
            fields = JSONSchema.model_validate(request.json_schema)
            schema = ResponseSchema(name="verdict", json_schema=fields, strict=True)
            config = GenerateConfig(response_schema=schema)
            try:
                output = await model.generate([message(request, files)], config=config)
            except Exception as error:
                # Each provider has its own errors, and the candidate's reply must
                # not be lost to one.
                why = f"The judge's call failed: {first_line(error)}"
                raise CallError("rejected", why) from None
            return Fetched(reply_of(output), is_new=True)

        inquiry = inquiry_about(attempt, self._exam.info, "verdict")
        return await ask_judge(fetch, inquiry)

    def _notes(self, attempt: AttemptRecord, verdict: Mark) -> dict[str, Any]:
        """What `import` needs in order to take the verdict from the log."""
        model = ModelConfig(spec=f"inspect/{self._judge}")
        judge = describe_judge(model, "verdict", self._exam.info)
        return {
            "judge": judge.model_dump(mode="json"),
            # Version 1 of the note has no such field, and only an audit needs it.
            "mark": verdict.model_dump(mode="json", exclude={"no_verdict"}),
            "basis": attempt.basis,
        }


def scorers(
    exam: Exam,
    items: Sequence[Item],
    drawings: Mapping[str, Path],
    judge: str | None,
    refer: bool,
) -> list[Scorer]:
    """A scorer for each family of methods, or one of marks where those are uneven.

    Whatever has no mark is unscored, and never wrong.
    """
    marker = _SampleMarker(exam, drawings, judge, refer)
    if even_worth(items) is None:
        return [_marks_scorer(marker)]
    found = []
    for family in FAMILIES:
        methods = [each for each in map(method_of, items) if isinstance(each, family)]
        if methods:
            found.append(_named_scorer(marker, family, methods))
    return found


@metric(name="share_of_marks")
def _share_of_marks() -> Metric:
    """The marks earned as a fraction of those available, over the scored samples."""

    def compute(scores: list[SampleScore]) -> float:
        earned = 0.0
        available = 0.0
        for sample in scores:
            marks = (sample.sample_metadata or {})["marks"]
            earned += sample.score.as_float() * marks
            available += marks
        return earned / available if available else math.nan

    return compute


def _marks_scorer(marker: _SampleMarker) -> Scorer:
    """The scorer that gives each sample the fraction of its marks that it earned."""

    @scorer(metrics=[_share_of_marks()], name=MARKS.name)
    def make_scorer() -> Scorer:
        return marker.scorer_for(None, all_metrics=False)

    return make_scorer()


def _named_scorer(
    marker: _SampleMarker, family: type[Method[Any]], methods: Sequence[Method[Any]]
) -> Scorer:
    """A family's scorer. It gives one number, or several where a mark has several."""
    # Inspect needs each name in every score, and items may differ in their scales.
    names = []
    for spec in methods[0].metrics:
        if spec.from_mark and all(spec in method.metrics for method in methods):
            names.append(spec.name)
    has_several = len(names) > 1
    metrics: Any = [accuracy(), stderr(cluster="group")]
    if has_several:
        metrics = {name: [mean(), stderr()] for name in names}

    @scorer(metrics=metrics, name=family.family)
    def make_scorer() -> Scorer:
        return marker.scorer_for(family, all_metrics=has_several)

    return make_scorer()
