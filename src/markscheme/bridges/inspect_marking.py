"""Inspect scorers that mark as `markscheme run` does."""

from collections.abc import Mapping
from pathlib import Path

from inspect_ai.model import (
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
    GenerateConfig,
    Model,
    ResponseSchema,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, accuracy, mean, scorer, stderr
from inspect_ai.solver import TaskState
from inspect_ai.util import JSONSchema

from markscheme import images
from markscheme.analysis.measures import DRAWING, values_of
from markscheme.marking.judges.inquiries import can_mark, describe_judge, inquiry
from markscheme.marking.judges.verdicts import InvalidVerdict
from markscheme.models.base import first_line
from markscheme.runner.inspect_samples import reply_of, sat
from markscheme.runner.work import VERDICT_TRIES, read_verdict
from markscheme.schema.calls import Request
from markscheme.schema.exam import Exam
from markscheme.schema.marks import NO_VERDICT, Mark, ModelConfig
from markscheme.store.folder import AttemptRecord


def message(request: Request, files: Mapping[str, Path]) -> ChatMessageUser:
    """`files` has each picture's path, by its name."""
    content: list[Content] = []
    for part in request.parts:
        if isinstance(part, str):
            content.append(ContentText(text=part))
        else:
            blob = images.prepare(images.read_file(files[part.image]), part)
            content.append(
                ContentImage(
                    image=blob.data_url,
                    detail="auto" if part.recipe == "figure" else "high",
                )
            )
    return ChatMessageUser(content=content)


def files_of(exam: Exam) -> dict[str, Path]:
    return {
        figure.image: exam.root / figure.path
        for item in exam.items
        for figure in item.all_figures
        if figure.image
    }


async def _judged(
    judge: Model, exam: Exam, attempt: AttemptRecord, files: Mapping[str, Path]
) -> Mark:
    asked = inquiry(attempt.item, attempt.repeat, attempt.answer, exam.info, "verdict")
    (request,) = asked.requests
    schema = ResponseSchema(
        name="verdict",
        json_schema=JSONSchema.model_validate(request.json_schema),
        strict=True,
    )
    for invalid in range(VERDICT_TRIES):
        try:
            output = await judge.generate(
                [message(request, files)], config=GenerateConfig(response_schema=schema)
            )
        except Exception as error:  # each provider has its own, and the candidate's reply must not be lost to one
            return Mark(
                error=f"The judge's call failed: {first_line(error)}", invalid=invalid
            )
        try:
            return asked.combine([read_verdict(asked, reply_of(output))]).model_copy(
                update={"invalid": invalid}
            )
        except InvalidVerdict as error:
            last = error
    return Mark(
        error=f"{NO_VERDICT} in {VERDICT_TRIES} tries. The last: {last}.",
        invalid=VERDICT_TRIES,
    )


def scorers(
    exam: Exam, drawings: Mapping[str, Path], judge: str | None
) -> dict[bool, Scorer]:
    """By whether they are for drawings. Whatever has no mark is unscored, and never wrong."""
    items, figures = {item.id: item for item in exam.items}, files_of(exam)

    def marking(drawn: bool) -> Scorer:
        async def score(state: TaskState, target: Target) -> Score | None:
            item = items[str(state.sample_id)]
            if (item.format == "drawing") != drawn:
                return None
            attempt = sat(item, state.epoch - 1, state.output, drawings.get(item.id))
            mark, notes = attempt.key_mark, {}
            if judge and attempt.needs_judge and can_mark("verdict", item):
                files = figures | (
                    {attempt.answer.image: drawings[item.id]}
                    if attempt.answer.image
                    else {}
                )
                mark = await _judged(get_model(judge), exam, attempt, files)
                info = describe_judge(
                    ModelConfig(spec=f"inspect/{judge}"), "verdict", exam.info
                )
                notes = {
                    "judge": info.model_dump(mode="json"),
                    "mark": mark.model_dump(mode="json"),
                    "basis": attempt.basis,
                }
            if not (values := values_of(item, mark)):
                waiting = (
                    "It awaits a judge. Name one with -T judge=MODEL."
                    if attempt.needs_judge
                    else "No answer was supplied."
                )
                why = attempt.answer.error or (mark.error if mark else None) or waiting
                return Score.unscored(explanation=why, metadata=notes)
            value = values if drawn else values["accuracy"]
            return Score(
                value=value,
                answer=attempt.answer.read,
                explanation=mark.reason if mark else None,
                metadata=notes,
            )

        return score

    @scorer(metrics=[accuracy(), stderr(cluster="group")])
    def questions() -> Scorer:
        return marking(False)

    @scorer(metrics={name: [mean(), stderr()] for name in DRAWING})
    def drawing() -> Scorer:
        return marking(True)

    return {False: questions(), True: drawing()}
