from pathlib import Path
from typing import Annotated

from typer import Option

import markscheme
from markscheme.api import given
from markscheme.cli import shared


def command(
    exam: shared.ExamName,
    model: Annotated[
        list[str] | None, Option(metavar="SPEC", help="A candidate, as provider/name. Repeatable.")
    ] = None,
    answers: Annotated[
        Path | None,
        Option(metavar="PATH", help="A JSONL or CSV file of id and reply, or a folder of <id>.png drawings."),
    ] = None,
    judge: shared.Judges = None,
    out: shared.Out = Path(given.RESULTS),
    name: shared.Name = None,
    data: shared.Data = None,
    subset: shared.Subset = None,
    only: shared.Only = None,
    limit: Annotated[int | None, Option(metavar="N", help="Only the first N items.")] = None,
    repeats: Annotated[int | None, Option(metavar="N", help="Independent attempts at each item.")] = None,
    no_images: Annotated[bool, Option("--no-images", help="Hide the figures from the candidate.")] = False,
    as_released: shared.AsReleased = False,
    model_option: shared.ModelOptions = None,
    judge_option: shared.JudgeOptions = None,
    concurrency: shared.Concurrency = given.CONCURRENCY,
    timeout: shared.Timeout = None,
    max_cost: shared.MaxCost = None,
    batch: shared.Batch = False,
    dry_run: shared.DryRun = False,
    ray: shared.Ray = None,
    replicas: shared.Replicas = None,
    gpus: shared.Gpus = None,
    as_json: shared.AsJson = False,
) -> None:
    """Sit and mark an exam. The same command again resumes.

    \b
    Example:
      markscheme run gakucho --model openai/MODEL --judge openai/JUDGE
    """
    scores = markscheme.run(
        exam,
        model=model or (),
        answers=answers,
        judge=judge or (),
        out=out,
        name=name,
        data=data,
        subset=subset,
        only=shared.filters(only),
        limit=limit,
        repeats=repeats,
        images=not no_images,
        as_released=as_released,
        model_options=shared.options(model_option, "--model-option"),
        judge_options=shared.options(judge_option, "--judge-option"),
        concurrency=concurrency,
        timeout=timeout,
        max_cost=max_cost,
        batch=batch,
        dry_run=dry_run,
        ray=ray,
        replicas=replicas,
        gpus=gpus,
    )
    shared.finish(scores, as_json)
