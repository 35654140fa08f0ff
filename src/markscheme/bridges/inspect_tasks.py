"""The tasks `markscheme/gakucho`, `markscheme/genexam` and `markscheme/exam`.

Inspect loads this whenever it starts, so what the tasks need is imported only when one is made.
"""

from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.solver import Generate, Solver, TaskState, solver

from markscheme.api.arguments import Names, names, optional
from markscheme.errors import InputError


@solver
def sit() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return state if state.metadata["format"] == "drawing" else await generate(state)

    return solve


def _task(
    name: str,
    subject: Names,
    judge: str | None,
    data: str | None = None,
    as_released: bool = False,
    subset: str | None = None,
    images: bool = True,
    drawings: str | None = None,
) -> Task:
    from markscheme.bridges.inspect_marking import files_of, message, scorers
    from markscheme.exams.catalog import load_exam, select
    from markscheme.marking.prompts import candidate_request
    from markscheme.runner.inspect_samples import drawings_in
    from markscheme.runner.plan import require_figures
    from markscheme.schema.manifest import Evaluation

    loaded = load_exam(name, optional(data), as_released)
    items = select(loaded, subset, {"subject": names(subject)} if subject else {}, None)
    if drawings is None and any(item.format == "drawing" for item in items):
        raise InputError(
            f"{loaded.info.name} asks for drawings. Give a folder of <id>.png files with -T drawings=DIR."
        )
    supplied, files = drawings_in(optional(drawings), loaded), files_of(loaded)
    require_figures(
        [i for i in items if i.format != "drawing" or i.id in supplied],
        images,
        judge is not None,
        loaded.root,
    )
    samples = [
        Sample(
            item.text
            if item.format == "drawing"
            else [message(candidate_request(item, 0, images), files)],
            id=item.id,
            metadata={
                "subject": item.subject,
                "group": item.group or item.id,
                "format": item.format,
                "digest": item.marking_digest,
            },
        )
        for item in items
    ]
    data, drawings = (
        given and str(Path(given).expanduser().resolve()) for given in (data, drawings)
    )
    place = (
        str(loaded.source)
        if loaded.source and Path(name).expanduser().exists()
        else name
    )
    note = Evaluation(
        version=1,
        exam=place,
        data=data,
        as_released=as_released,
        subset=subset,
        images=images,
        drawings=drawings,
    )
    by_kind = scorers(loaded, supplied, judge)
    kinds = sorted({item.format == "drawing" for item in items})
    return Task(
        samples,
        solver=sit(),
        scorer=[by_kind[kind] for kind in kinds],
        metadata={"markscheme": note.model_dump()},
    )


@task
def gakucho(
    data: str | None = None,
    subject: Names = (),
    judge: str | None = None,
    images: bool = True,
    as_released: bool = False,
) -> Task:
    """Japan's 2022 grade-9 assessment. With no judge, written answers are unscored."""
    return _task("gakucho", subject, judge, data, as_released, images=images)


@task
def genexam(
    drawings: str | None = None,
    judge: str | None = None,
    data: str | None = None,
    subset: str | None = None,
    subject: Names = (),
    as_released: bool = False,
) -> Task:
    """Marks a folder of drawings named `<id>.png`."""
    return _task(
        "genexam", subject, judge, data, as_released, subset, drawings=drawings
    )


@task
def exam(
    path: str = "sample-questions",
    judge: str | None = None,
    drawings: str | None = None,
    subset: str | None = None,
    subject: Names = (),
    images: bool = True,
) -> Task:
    """An exam of your own: its folder, its `exam.yaml` or its sheet."""
    return _task(path, subject, judge, subset=subset, images=images, drawings=drawings)
