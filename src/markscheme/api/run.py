"""The commands that sit and mark with models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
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
    paths,
)
from markscheme.api.results import score, write_report
from markscheme.errors import InputError

if TYPE_CHECKING:
    from markscheme.runner.jobs import WorkResult
    from markscheme.schema.results import Scores
    from markscheme.schema.trust import Audit

DEMO_MODEL = "hf/HuggingFaceTB/SmolVLM-256M-Instruct"


def run(
    exam: AnyPath,
    *,
    model: Names = (),
    answers: AnyPath | Sequence[AnyPath] | None = None,
    judge: Names = (),
    refer: bool = True,
    out: AnyPath = RESULTS,
    name: str | None = None,
    fresh: bool = False,
    data: AnyPath | None = None,
    subset: str | None = None,
    only: Mapping[str, Names] | None = None,
    limit: int | None = None,
    repeats: int | None = None,
    images: bool = True,
    descriptions: bool = False,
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
    """Sits and marks an exam, and returns a score for each run and judge.

    The same call again makes only the model calls that are still needed.

    Args:
        exam: A benchmark's or a sample's name, or the path of your own exam.
        model: The candidates, each as `provider/name`. Each makes one run.
        answers: In place of `model`, a file of replies, a folder of drawings, or a list
            of one of each. A file's `candidate` column makes a run for each value.
        judge: The models that mark what the key cannot. With none, that stays pending.
        refer: False keeps the key's doubtful marks from going to the judges.
        out: The results folder.
        name: The run's name. By default it is made from the exam and the candidate.
        fresh: Reuses no reply that another run paid for, as when a server has a new
            checkpoint under the same name. The run itself still resumes.
        data: A local copy of a benchmark's release, in place of a download.
        subset: A named subset of the exam, such as `mini`.
        only: Keeps the items with these values, as in `{"subject": ["math"]}`.
        limit: Keeps the first so many items.
        repeats: How many attempts to make at each item.
        images: False hides the questions' figures from the candidate.
        descriptions: Gives the candidate the figures' descriptions in their place.
        as_released: Uses a benchmark untouched, without our corrections.
        model_options: Settings for the candidates, such as `{"max_tokens": 500}`.
        judge_options: Settings for the judges.
        concurrency: The most calls in flight to one endpoint.
        timeout: The seconds allowed for each call.
        max_cost: Stops before these runs' cost, in US dollars, would pass this.
        batch: Uses the services' half-price batch APIs, which can take a day.
        dry_run: Calls nothing, and returns the calls still needed as `needed`.
        ray: Puts local models on a Ray cluster: `HOST:PORT`, `auto` or `local`.
        replicas: With `ray`, how many copies of each model to start.
        gpus: With `ray`, how many GPUs each copy gets.
        progress: Shows progress on standard error.

    Example:
        >>> scores = markscheme.run("sample-questions", model="openai/MODEL")
        >>> accuracy = scores.runs[0].metrics["accuracy"].value
    """
    from markscheme.exams.catalog import load_exam
    from markscheme.exams.described import described
    from markscheme.exams.selection import select
    from markscheme.runner.commands import estimate_sitting, sit_and_mark
    from markscheme.runner.options import CallOptions, RunOptions
    from markscheme.runner.plan import Plan
    from markscheme.schema.results import Scores

    if limit is not None and limit < 1:
        raise InputError("--limit must be at least 1.")
    if descriptions and not images:
        raise InputError("--descriptions and --no-images are two conditions. Give one.")
    call_options = CallOptions(
        folder=path_of(out),
        judges=names(judge),
        refer=refer,
        judge_options=judge_options or {},
        concurrency=concurrency,
        timeout=timeout,
        max_cost=max_cost,
        batch=batch,
        dry_run=dry_run,
        progress=progress,
    )
    run_options = RunOptions(
        models=names(model),
        model_options=model_options or {},
        answers=paths(answers),
        fresh=fresh,
        subset=subset,
        repeats=repeats,
        images=images and not descriptions,
        name=name,
    )
    loaded = load_exam(exam_name(exam), optional(data), as_released)
    items = select(loaded, subset, filters(only), limit)
    if descriptions:
        loaded, items = described(loaded, items)
    with call_options.on_ray(ray, replicas, gpus, run_options.models) as call_options:
        plan = Plan(loaded, items, run_options, call_options)
        if dry_run:
            return Scores([], needed=estimate_sitting(plan, path_of(out)))
        result = sit_and_mark(plan, path_of(out))
    # Scoring reads the items from the folder, and a large exam must not be held twice.
    del loaded, items, plan
    return _scores_of(path_of(out), result)


def mark(
    folder: AnyPath = RESULTS,
    *,
    judge: Names = (),
    refer: bool = True,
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
    """Marks stored answers again by the key, then by any judges, and returns scores.

    With no judge it costs nothing. Earlier judges' marks stay, as do people's.

    Args:
        folder: The results folder.
        judge: The judges, each as `provider/name`.
        run: The names of the runs to mark. By default, all.
        refer, judge_options, concurrency, timeout, max_cost, batch, dry_run, ray,
            replicas, gpus, progress: As for `markscheme.run`.

    Example:
        >>> scores = markscheme.mark("results", judge="anthropic/JUDGE")
    """
    from markscheme.runner.commands import estimate_marking, mark_stored
    from markscheme.runner.options import CallOptions
    from markscheme.schema.results import Scores

    call_options = CallOptions(
        folder=path_of(folder),
        judges=names(judge),
        refer=refer,
        judge_options=judge_options or {},
        concurrency=concurrency,
        timeout=timeout,
        max_cost=max_cost,
        batch=batch,
        dry_run=dry_run,
        progress=progress,
    )
    folder = path_of(folder)
    with call_options.on_ray(ray, replicas, gpus) as call_options:
        if dry_run:
            return Scores([], needed=estimate_marking(folder, names(run), call_options))
        return _scores_of(folder, mark_stored(folder, names(run), call_options))


def _scores_of(folder: Path, result: WorkResult) -> Scores:
    """The scores of a command's runs, under the judges that it named."""
    from markscheme.schema.attempts import JUDGING
    from markscheme.schema.results import Scores

    runs = []
    for job in result.jobs:
        judges = [marker.name for marker in job.markers if marker.info.mode in JUDGING]
        runs += score(folder, run=job.run.name, marker=judges).runs
    return Scores(runs, result.stopped)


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
    """Gives judges answers whose marks are known, and ranks them by their error.

    Args:
        exam: A benchmark's or a sample's name, or the path of your own exam.
        judge: The judges to audit, each as `provider/name`.
        labelled: A file of further answers, with `id`, `reply` and `correct`. Of those
            that the key marks, the doubtful ones are referred to the judges.
        limit: How many items to make answers for. The choice of them is seeded.
        repeats: How often each answer is judged.
        out, data, subset, only, as_released, judge_options, concurrency, timeout,
            max_cost, batch, dry_run, ray, replicas, gpus, progress: As for
            `markscheme.run`.

    Example:
        >>> found = markscheme.audit("sample-drawings", judge="openai/JUDGE")
        >>> error = found.judges[0].error
    """
    from markscheme.exams.catalog import load_exam
    from markscheme.exams.selection import select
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
    loaded = load_exam(exam_name(exam), optional(data), as_released)
    items = select(loaded, subset, filters(only), None)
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


def demo(out: AnyPath = "demo-results", *, progress: bool = True) -> Scores:
    """Has a very small local model sit the sample questions and judge the drawings.

    It needs the `local` extra, and downloads the model once.

    Args:
        out: The results folder. The report is `report.html` in it.
        progress: Shows progress on standard error.

    Example:
        >>> scores = markscheme.demo("demo-results")
    """
    from markscheme.exams.catalog import SAMPLE_DRAWINGS
    from markscheme.schema.results import Scores

    shared: dict[str, Any] = {"judge": DEMO_MODEL, "out": out, "progress": progress}
    questions = run(
        "sample-questions", model=DEMO_MODEL, model_options={"max_tokens": 96}, **shared
    )
    drawings = run("sample-drawings", answers=SAMPLE_DRAWINGS, **shared)
    write_report(out)
    return Scores(questions.runs + drawings.runs, questions.stopped or drawings.stopped)
