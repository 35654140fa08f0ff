from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import markscheme
from markscheme.api import arguments
from markscheme.cli import exit_codes, options, parsing, printing
from markscheme.errors import log


def command(
    exam: options.ExamName,
    judge: options.Judges = None,
    labelled: Annotated[
        Path | None,
        Option(
            "--labelled",
            "--answers",
            metavar="FILE",
            help=(
                "More answers, with id, reply and correct. "
                "Those that the key doubts are referred to the judge."
            ),
        ),
    ] = None,
    out: options.Out = Path(arguments.RESULTS),
    data: options.Data = None,
    subset: options.Subset = None,
    only: options.Only = None,
    limit: Annotated[
        int, Option(metavar="N", help="How many items to make answers for.")
    ] = arguments.AUDIT_ITEMS,
    repeats: Annotated[
        int, Option(metavar="N", help="How often each answer is judged.")
    ] = arguments.AUDIT_REPEATS,
    as_released: options.AsReleased = False,
    column: options.Columns = None,
    judge_option: options.JudgeOptions = None,
    concurrency: options.Concurrency = arguments.CONCURRENCY,
    timeout: options.Timeout = None,
    max_cost: options.MaxCost = None,
    batch: options.Batch = False,
    dry_run: options.DryRun = False,
    ray: options.Ray = None,
    replicas: options.Replicas = None,
    gpus: options.Gpus = None,
    as_json: options.AsJson = False,
) -> None:
    """Test judges on answers whose marks are known, and rank them.

    \b
    Example:
      markscheme audit genexam --judge openai/JUDGE --judge google/MODEL --max-cost 10
    """
    from markscheme.report.tables.trust import audit_tables

    found = markscheme.audit(
        exam,
        judge=judge or (),
        labelled=labelled,
        out=out,
        data=data,
        subset=subset,
        only=parsing.filters(only),
        limit=limit,
        repeats=repeats,
        as_released=as_released,
        columns=parsing.filters(column, "--column"),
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
    if found.needed is not None:
        printing.print_needed(found.needed, as_json)
    elif as_json:
        printing.print_json(found)
    else:
        printing.print_tables(audit_tables(found.judges))
        log.info(
            "For each answer with its verdicts: "
            f'markscheme report {out} --run "{found.run}"'
        )
    if not found.finished:
        raise Exit(exit_codes.UNFINISHED)
