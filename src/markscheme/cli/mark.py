from pathlib import Path

import markscheme
from markscheme.api import given
from markscheme.cli import shared


def command(
    folder: shared.Folder = Path(given.RESULTS),
    judge: shared.Judges = None,
    run: shared.Runs = None,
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
    """Mark stored answers with a further judge.

    \b
    Example:
      markscheme mark results --judge openai/JUDGE
    """
    scores = markscheme.mark(
        folder,
        judge=judge or (),
        run=run or (),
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
