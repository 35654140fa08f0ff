from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import markscheme
from markscheme.api import given
from markscheme.cli import shared
from markscheme.errors import log


def command(
    exam: shared.ExamName,
    judge: shared.Judges = None,
    labelled: Annotated[
        Path | None, Option("--labelled", "--answers", metavar="FILE", help="More answers, with id, reply and correct.")
    ] = None,
    out: shared.Out = Path(given.RESULTS),
    data: shared.Data = None,
    subset: shared.Subset = None,
    only: shared.Only = None,
    limit: Annotated[int, Option(metavar="N", help="How many items to make answers for.")] = given.AUDIT_ITEMS,
    repeats: Annotated[int, Option(metavar="N", help="How often each answer is judged.")] = given.AUDIT_REPEATS,
    as_released: shared.AsReleased = False,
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
    """Test judges on answers whose marks are known, and rank them.

    \b
    Example:
      markscheme audit genexam --judge openai/JUDGE --judge google/MODEL --max-cost 10
    """
    from markscheme.report.trust import audit_tables

    found = markscheme.audit(
        exam,
        judge=judge or (),
        labelled=labelled,
        out=out,
        data=data,
        subset=subset,
        only=shared.filters(only),
        limit=limit,
        repeats=repeats,
        as_released=as_released,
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
    if found.needed is not None:
        shared.print_needed(found.needed, as_json)
    elif as_json:
        shared.print_json(found)
    else:
        shared.print_tables(audit_tables(found.judges))
        log.info(f'For each answer with its verdicts: markscheme report {out} --run "{found.run}"')
    if not found.finished:
        raise Exit(3)
