"""The two things that make calls: a run, and marking stored answers."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from markscheme.calls.budget import Budget
from markscheme.calls.caller import Account, Caller
from markscheme.calls.prices import Price
from markscheme.errors import InputError, count, log
from markscheme.marking.judges.inquiries import describe_judge
from markscheme.models.base import Model
from markscheme.runner import naming, plan
from markscheme.runner.estimate import Estimator
from markscheme.runner.options import CallOptions, Judges, RunOptions
from markscheme.runner.session import carry_out
from markscheme.runner.supplied import read_supplied
from markscheme.runner.work import Job
from markscheme.schema.calls import Usage
from markscheme.schema.exam import Exam, Item
from markscheme.schema.marks import ModelConfig, RunInfo
from markscheme.schema.results import Needed
from markscheme.store.folder import AttemptRecord, Run, Store


@dataclass(frozen=True)
class WorkResult:
    jobs: list[Job] = field(default_factory=list)
    stopped: str | None = None
    needed: list[Needed] | None = None


def job_for(
    store: Store,
    run: Run,
    attempts: list[AttemptRecord],
    model: Model | None,
    judges: Judges,
) -> Job:
    marking = [
        Account(
            judge,
            run,
            naming.marker_for(
                store, run, describe_judge(judge.config, mode, run.info.exam)
            ),
        )
        for judge, mode in judges
    ]
    return Job(run, attempts, Account(model, run) if model else None, marking)


def _run_info(exam: Exam, run_options: RunOptions, model: Model | None) -> RunInfo:
    answers = run_options.answers and run_options.answers.resolve()
    return RunInfo(
        exam=exam.info,
        candidate=model.config
        if model
        else ModelConfig(spec=f"answers/{answers and answers.name}"),
        images=run_options.images,
        subset=run_options.subset,
        exam_path=exam.source and str(exam.source),
        answers_path=answers and str(answers),
    )


def sit_and_mark(
    exam: Exam,
    items: Sequence[Item],
    run_options: RunOptions,
    call_options: CallOptions,
    out: Path,
) -> WorkResult:
    models, judges = (
        run_options.make_candidates(call_options),
        call_options.make_judges(),
    )
    supplied = read_supplied(run_options.answers, exam) if run_options.answers else {}
    sat = [item for item in items if models or item.id in supplied]
    if drafts := sum(item.draft for item in items):
        log.info(
            f"Using {count(drafts, 'draft')} among {count(len(items), 'item')}. 'markscheme serve' reviews them."
        )
    plan.require_figures(
        sat, bool(models) and run_options.images, bool(judges), exam.root
    )
    wanted: list[tuple[Model | None, list[AttemptRecord]]] = [
        (
            model,
            plan.for_model(model, items, run_options.repeats or 1, run_options.images),
        )
        for model in models
    ]
    jobs: list[Job] = []
    needed: list[Needed] = []
    with ExitStack() as stack:
        writing = (
            None
            if call_options.dry_run
            else stack.enter_context(Store(out, create=True))
        )
        store = writing or (
            stack.enter_context(Store(out)) if Store.exists(out) else None
        )
        pictures = writing.pictures if writing else None
        plan.keep_figures(pictures, exam, sat)
        for model, attempts in wanted or [
            (None, plan.for_supplied(supplied, items, run_options.repeats, pictures))
        ]:
            info = _run_info(exam, run_options, model)
            with writing.transaction() if writing else ExitStack():
                runs = store.runs() if store else []
                name = naming.run_name(runs, info, run_options.name)
                if writing:
                    stack.enter_context(writing.locked(name))
                before = next((run for run in runs if run.name == name), None)
                stored = store.attempts(before) if store and before else []
                held = plan.merged(
                    exam,
                    attempts,
                    stored,
                    naming.keeps_others(before, info),
                    supplied=model is None,
                )
                keys = {attempt.key for attempt in attempts}
                asked = [attempt for attempt in held if attempt.key in keys]
                if writing is None:
                    needed += Estimator(
                        store, before, info, name, call_options.batch
                    ).estimate(asked, model, judges)
                    continue
                run = writing.save_run(name, info)
                if held != stored:
                    writing.set_attempts(run, held)
                jobs.append(job_for(writing, run, asked, model, judges))
        return (
            work_through(writing, jobs, call_options)
            if writing
            else WorkResult(needed=needed)
        )


def mark_stored(
    folder: Path, names: Sequence[str], call_options: CallOptions
) -> WorkResult:
    judges = call_options.make_judges()
    if not judges:
        raise InputError(
            "Name the judge, such as --judge openai/NAME. There is no default one."
        )
    with Store(folder, write=not call_options.dry_run) as store, ExitStack() as stack:
        held = []
        for run in store.runs(names):
            if not call_options.dry_run:
                stack.enter_context(store.locked(run.name))
            if attempts := plan.markable(store, run):
                held.append((run, attempts))
        if not held:
            raise InputError(
                f"No answer in {folder} needs a judge. 'markscheme score' shows what it holds."
            )
        if not call_options.dry_run:
            return work_through(
                store,
                [job_for(store, run, attempts, None, judges) for run, attempts in held],
                call_options,
            )
        estimates = (
            Estimator(store, run, run.info, run.name, call_options.batch).estimate(
                s, None, judges
            )
            for run, s in held
        )
        return WorkResult(needed=[need for estimate in estimates for need in estimate])


def _cost(model: Model, usage: Usage | None, batch: bool) -> float | None:
    return Price(model, batch).of(usage)


def caller_for(
    store: Store, accounts: Sequence[Account], call_options: CallOptions
) -> Caller:
    """The cap covers what earlier commands spent on these runs and judges, so resuming cannot pass it."""
    spent = 0.0
    for account in accounts:
        run, marker = account.run.id, account.marker_id
        with store.transaction():
            # A price that the user gives now corrects one given before.
            store.replies.fill_costs(
                run,
                marker,
                partial(_cost, account.model),
                again=bool(account.model.prices),
            )
        spent += store.replies.charged(run, marker)
        if not call_options.batch and any(
            batch.service == account.model.service
            for batch in store.batches.open(run, marker)
        ):
            raise InputError(
                f"The run '{account.run.name}' has batches that are paid for. Add --batch to collect them."
            )
    settings = (
        store,
        call_options.concurrency,
        call_options.timeout,
        Budget(call_options.max_cost, spent),
    )
    if not call_options.batch:
        return Caller(*settings)
    from markscheme.calls.batches import BatchCaller
    from markscheme.models.batching import batches_of

    for spec in dict.fromkeys(
        account.model.spec for account in accounts if not batches_of(account.model)
    ):
        log.warning(f"{spec} has no batch API, so it is called directly.")
    return BatchCaller(*settings, accounts)


def work_through(
    store: Store, jobs: list[Job], call_options: CallOptions
) -> WorkResult:
    try:
        caller = caller_for(
            store, [account for job in jobs for account in job.accounts], call_options
        )
        with store.spare_space():
            carry_out(
                lambda work: [work.do(job) for job in jobs],
                caller,
                call_options.progress,
            )
    except InputError:
        for job in jobs:
            store.drop_if_empty(job.run)
        raise
    finally:
        store.pictures.keep_promises()
    return WorkResult(jobs, caller.stopped)
