from pathlib import Path

import markscheme
from markscheme.api import arguments
from markscheme.cli import options, parsing, printing


def command(
    folder: options.Folder = Path(arguments.RESULTS),
    judge: options.Judges = None,
    no_refer: options.NoRefer = False,
    run: options.Runs = None,
    judge_option: options.JudgeOptions = None,
    concurrency: options.Concurrency = arguments.CONCURRENCY,
    timeout: options.Timeout = None,
    max_cost: options.MaxCost = None,
    batch: options.Batch = False,
    dry_run: options.DryRun = False,
    ray: options.Ray = None,
    replicas: options.Replicas = None,
    gpus: options.Gpus = None,
    full: options.Full = False,
    as_json: options.AsJson = False,
) -> None:
    """Mark stored answers again by the key, and with any further judge.

    \b
    Example:
      markscheme mark results
      markscheme mark results --judge openai/JUDGE
    """
    scores = markscheme.mark(
        folder,
        judge=judge or (),
        refer=not no_refer,
        run=run or (),
        judge_options=parsing.key_values(judge_option, "--judge-option"),
        concurrency=concurrency,
        timeout=timeout,
        max_cost=max_cost,
        batch=batch,
        dry_run=dry_run,
        ray=ray,
        replicas=replicas,
        gpus=gpus,
    )
    printing.finish(scores, as_json, full)
