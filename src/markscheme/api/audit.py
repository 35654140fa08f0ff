"""The audit of judges."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markscheme.api.arguments import (
    AUDIT_ITEMS,
    AUDIT_REPEATS,
    CONCURRENCY,
    RESULTS,
    AnyPath,
    Names,
    exam_name,
    filters,
    mapped,
    names,
    optional,
    path_of,
)

if TYPE_CHECKING:
    from markscheme.runner.jobs import WorkResult
    from markscheme.schema.trust import Audit


def audit(
    exam: AnyPath,
    *,
    judge: Names,
    labelled: AnyPath | None = None,
    out: AnyPath = RESULTS,
    data: AnyPath | None = None,
    subset: str | None = None,
    only: Mapping[str, Names] | None = None,
    limit: int = AUDIT_ITEMS,
    repeats: int = AUDIT_REPEATS,
    as_released: bool = False,
    columns: Mapping[str, Names] | None = None,
    judge_options: Mapping[str, Any] | None = None,
    concurrency: int = CONCURRENCY,
    timeout: float | None = None,
    max_cost: float | None = None,
    batch: bool = False,
    dry_run: bool = False,
    ray: str | None = None,
    replicas: int | None = None,
    gpus: float | None = None,
    progress: bool = True,
) -> Audit:
    """Gives judges answers whose marks are known, and ranks them by their error.

    Args:
        exam: A benchmark's or a sample's name, or the path of your own exam.
        judge: The judges to audit, each as `provider/name`.
        labelled: A file of further answers, with `id`, `reply` and `correct`. Of those
            that the key marks, the doubtful ones are referred to the judges.
        limit: How many items to make answers for. The choice of them is seeded.
        repeats: How often each answer is judged.
        out, data, subset, only, as_released, columns, judge_options, concurrency,
            timeout, max_cost, batch, dry_run, ray, replicas, gpus, progress: As for
            `markscheme.run`.

    Example:
        >>> found = markscheme.audit("sample-drawings", judge="openai/JUDGE")
        >>> error = found.judges[0].error
    """
    from markscheme.exams.catalog import load_exam
    from markscheme.exams.selection import select, subset_to_sit
    from markscheme.runner.auditing import AuditOptions, AuditPlan
    from markscheme.runner.options import CallOptions
    from markscheme.schema.trust import Audit

    call_options = CallOptions(
        folder=path_of(out),
        judges=names(judge),
        judge_options=judge_options or {},
        concurrency=concurrency,
        timeout=timeout,
        max_cost=max_cost,
        batch=batch,
        dry_run=dry_run,
        progress=progress,
    )
    options = AuditOptions(limit=limit, repeats=repeats, labelled=optional(labelled))
    loaded = load_exam(exam_name(exam), optional(data), as_released, mapped(columns))
    items = select(loaded, subset_to_sit(loaded, subset), filters(only), None)
    with call_options.on_ray(ray, replicas, gpus) as call_options:
        plan = AuditPlan(loaded, items, options, call_options)
        if dry_run:
            return Audit(loaded.info.name, None, [], needed=plan.estimate(path_of(out)))
        result = plan.carry_out(path_of(out))
    return _audit_of(path_of(out), result)


def _audit_of(folder: Path, result: WorkResult) -> Audit:
    from markscheme.analysis.audit import judge_audit, ranked
    from markscheme.analysis.markers import RunMarks
    from markscheme.schema.trust import Audit
    from markscheme.store.folder import Store

    (job,) = result.jobs
    with Store(folder) as store:
        run_marks = RunMarks(store, job.run, texts=False)
        judges = [
            judge_audit(store, run_marks, each.name, job.keys) for each in job.markers
        ]
    return Audit(job.run.info.exam.name, job.run.name, ranked(judges), result.stopped)
