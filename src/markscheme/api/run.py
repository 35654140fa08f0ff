"""The commands that sit and mark with models."""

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
    names,
    optional,
    path_of,
)
from markscheme.api.results import score, write_report
from markscheme.errors import InputError

if TYPE_CHECKING:
    from markscheme.runner.commands import WorkResult
    from markscheme.schema.results import Scores
    from markscheme.schema.trust import Audit


DEMO_MODEL = "hf/HuggingFaceTB/SmolVLM-256M-Instruct"


def run(
    exam: AnyPath,
    *,
    model: Names = (),
    answers: AnyPath | None = None,
    judge: Names = (),
    out: AnyPath = RESULTS,
    name: str | None = None,
    data: AnyPath | None = None,
    subset: str | None = None,
    only: Mapping[str, Names] | None = None,
    limit: int | None = None,
    repeats: int | None = None,
    images: bool = True,
    as_released: bool = False,
    model_options: Mapping[str, Any] | None = None,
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
) -> Scores:
    """Sits and marks an exam. The same call again makes only the model calls that are still needed."""
    from markscheme.exams.catalog import load_exam, select
    from markscheme.runner.commands import sit_and_mark
    from markscheme.runner.options import CallOptions, RunOptions

    if limit is not None and limit < 1:
        raise InputError("--limit must be at least 1.")
    call_options = CallOptions(
        names(judge),
        judge_options or {},
        concurrency,
        timeout,
        max_cost,
        batch,
        dry_run,
        progress,
    )
    run_options = RunOptions(
        names(model),
        model_options or {},
        optional(answers),
        subset,
        repeats,
        images,
        name,
    )
    loaded = load_exam(exam_name(exam), optional(data), as_released)
    items = select(loaded, subset, filters(only), limit)
    with call_options.on_ray(ray, replicas, gpus, run_options.models) as call_options:
        return _scores_of(
            path_of(out),
            sit_and_mark(loaded, items, run_options, call_options, path_of(out)),
        )


def mark(
    folder: AnyPath = RESULTS,
    *,
    judge: Names,
    run: Names = (),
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
) -> Scores:
    """Marks stored answers with a further judge. Earlier judges' marks stay."""
    from markscheme.runner.commands import mark_stored
    from markscheme.runner.options import CallOptions

    call_options = CallOptions(
        names(judge),
        judge_options or {},
        concurrency,
        timeout,
        max_cost,
        batch,
        dry_run,
        progress,
    )
    with call_options.on_ray(ray, replicas, gpus) as call_options:
        return _scores_of(
            path_of(folder), mark_stored(path_of(folder), names(run), call_options)
        )


def _scores_of(folder: Path, done: WorkResult) -> Scores:
    from markscheme.schema.marks import JUDGING
    from markscheme.schema.results import Scores

    runs = []
    for job in done.jobs:
        run_marks = [
            judge.marker.name
            for judge in job.judges
            if judge.marker and judge.marker.info.mode in JUDGING
        ]
        runs += score(folder, run=job.run.name, marker=run_marks).runs
    return Scores(runs, done.stopped, done.needed)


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
    """Gives judges answers whose marks are known, for a seeded choice of `limit` items, and ranks them by error."""
    from markscheme.analysis.audit import judge_audit, ranked
    from markscheme.analysis.markers import RunMarks
    from markscheme.exams.catalog import load_exam, select
    from markscheme.runner.auditing import audit_judges
    from markscheme.runner.options import CallOptions
    from markscheme.schema.trust import Audit
    from markscheme.store.folder import Store

    call_options = CallOptions(
        names(judge),
        judge_options or {},
        concurrency,
        timeout,
        max_cost,
        batch,
        dry_run,
        progress,
    )
    loaded = load_exam(exam_name(exam), optional(data), as_released)
    items = select(loaded, subset, filters(only), None)
    with call_options.on_ray(ray, replicas, gpus) as call_options:
        done = audit_judges(
            loaded,
            items,
            limit,
            repeats,
            optional(labelled),
            call_options,
            path_of(out),
        )
    found = []
    for job in done.jobs:
        with Store(path_of(out)) as store:
            run_marks, keys = (
                RunMarks(store, job.run, texts=False),
                {attempt.key for attempt in job.attempts},
            )
            found += [
                judge_audit(store, run_marks, each.marker.name, keys)
                for each in job.judges
                if each.marker
            ]
    return Audit(
        loaded.info.name,
        done.jobs[0].run.name if done.jobs else None,
        ranked(found),
        done.stopped,
        done.needed,
    )


def demo(out: AnyPath = "demo-results", *, progress: bool = True) -> Scores:
    """A very small model sits the sample questions and judges the sample drawings. The report is `out/report.html`."""
    from markscheme.exams.catalog import SAMPLE_DRAWINGS
    from markscheme.schema.results import Scores

    shared: dict[str, Any] = {"judge": DEMO_MODEL, "out": out, "progress": progress}
    sat = run(
        "sample-questions", model=DEMO_MODEL, model_options={"max_tokens": 96}, **shared
    )
    drawn = run("sample-drawings", answers=SAMPLE_DRAWINGS, **shared)
    write_report(out)
    return Scores(sat.runs + drawn.runs, sat.stopped or drawn.stopped)
