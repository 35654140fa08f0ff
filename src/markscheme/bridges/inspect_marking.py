"""Inspect scorers that mark as `markscheme run` does."""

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
from inspect_ai.scorer import Score, Scorer, Target, accuracy, mean, scorer, stderr
from inspect_ai.solver import TaskState
from inspect_ai.util import JSONSchema

from markscheme import images
from markscheme.marking.judges.asking import Fetched, ask_judge
from markscheme.marking.judges.inquiries import describe_judge
from markscheme.marking.methods import FAMILIES, method_of, worth_of
from markscheme.marking.methods.base import Method
from markscheme.marking.precedence import mark_that_counts
from markscheme.models.base import CallError, first_line
from markscheme.runner.inspect_samples import attempt_of, reply_of
from markscheme.runner.judging import inquiry_about, is_for_judge
from markscheme.schema.attempts import AttemptRecord, ModelConfig
from markscheme.schema.calls import Request
from markscheme.schema.exam import Exam, Item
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
                files[figure.image] = exam.root / figure.path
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

    def scorer_for(self, family: type[Method[Any]], *, all_metrics: bool) -> Scorer:
        """Scores the items of one family of methods, and passes over the rest."""

        async def score(state: TaskState, target: Target) -> Score | None:
            item = self._items[str(state.sample_id)]
            if not isinstance(method_of(item), family):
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
    """A scorer for each family of methods among the items.

    Whatever has no mark is unscored, and never wrong.
    """
    marker = _SampleMarker(exam, drawings, judge, refer)
    found = []
    for family in FAMILIES:
        if any(isinstance(method_of(item), family) for item in items):
            found.append(_named_scorer(marker, family))
    return found


def _named_scorer(marker: _SampleMarker, family: type[Method[Any]]) -> Scorer:
    """A family's scorer. It gives one number, or several where a mark has several."""
    names = [metric.name for metric in family.metrics if metric.from_mark]
    has_several = len(names) > 1
    metrics: Any = [accuracy(), stderr(cluster="group")]
    if has_several:
        metrics = {name: [mean(), stderr()] for name in names}

    @scorer(metrics=metrics, name=family.family)
    def make_scorer() -> Scorer:
        return marker.scorer_for(family, all_metrics=has_several)

    return make_scorer()
