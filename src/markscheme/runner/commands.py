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
from markscheme.runner.options import Calling, Entry, Judges
from markscheme.runner.session import carry_out
from markscheme.runner.supplied import read_supplied
from markscheme.runner.work import Job
from markscheme.schema.calls import Usage
from markscheme.schema.exam import Exam, Item
from markscheme.schema.marks import Agent, RunInfo
from markscheme.schema.results import Needed
from markscheme.store.folder import Run, Sitting, Store


@dataclass(frozen=True)
class Done:
    jobs: list[Job] = field(default_factory=list)
    stopped: str | None = None
    needed: list[Needed] | None = None


def job_for(store: Store, run: Run, sittings: list[Sitting], model: Model | None, judges: Judges) -> Job:
    marking = [
        Account(judge, run, naming.marker_for(store, run, describe_judge(judge.agent, mode, run.info.exam)))
        for judge, mode in judges
    ]
    return Job(run, sittings, Account(model, run) if model else None, marking)


def _run_info(exam: Exam, entry: Entry, model: Model | None) -> RunInfo:
    answers = entry.answers and entry.answers.resolve()
    return RunInfo(
        exam=exam.info,
        candidate=model.agent if model else Agent(spec=f"answers/{answers and answers.name}"),
        images=entry.images,
        subset=entry.subset,
        exam_path=exam.source and str(exam.source),
        answers_path=answers and str(answers),
    )


def sit_and_mark(exam: Exam, items: Sequence[Item], entry: Entry, calling: Calling, out: Path) -> Done:
    models, judges = entry.make_candidates(calling), calling.make_judges()
    supplied = read_supplied(entry.answers, exam) if entry.answers else {}
    sat = [item for item in items if models or item.id in supplied]
    if drafts := sum(item.draft for item in items):
        log.info(f"Using {count(drafts, 'draft')} among {count(len(items), 'item')}. 'markscheme serve' reviews them.")
    plan.require_figures(sat, bool(models) and entry.images, bool(judges), exam.root)
    wanted: list[tuple[Model | None, list[Sitting]]] = [
        (model, plan.for_model(model, items, entry.repeats or 1, entry.images)) for model in models
    ]
    jobs: list[Job] = []
    needed: list[Needed] = []
    with ExitStack() as stack:
        writing = None if calling.dry_run else stack.enter_context(Store(out, create=True))
        store = writing or (stack.enter_context(Store(out)) if Store.exists(out) else None)
        pictures = writing.pictures if writing else None
        plan.keep_figures(pictures, exam, sat)
        for model, sittings in wanted or [(None, plan.for_supplied(supplied, items, entry.repeats, pictures))]:
            info = _run_info(exam, entry, model)
            with writing.together() if writing else ExitStack():
                runs = store.runs() if store else []
                name = naming.run_name(runs, info, entry.name)
                if writing:
                    stack.enter_context(writing.locked(name))
                before = next((run for run in runs if run.name == name), None)
                stored = store.sittings(before) if store and before else []
                held = plan.merged(exam, sittings, stored, naming.keeps_others(before, info), supplied=model is None)
                keys = {sitting.key for sitting in sittings}
                asked = [sitting for sitting in held if sitting.key in keys]
                if writing is None:
                    needed += Estimator(store, before, info, name, calling.batch).estimate(asked, model, judges)
                    continue
                run = writing.save_run(name, info)
                if held != stored:
                    writing.set_sittings(run, held)
                jobs.append(job_for(writing, run, asked, model, judges))
        return work_through(writing, jobs, calling) if writing else Done(needed=needed)


def mark_stored(folder: Path, names: Sequence[str], calling: Calling) -> Done:
    judges = calling.make_judges()
    if not judges:
        raise InputError("Name the judge, such as --judge openai/NAME. There is no default one.")
    with Store(folder, write=not calling.dry_run) as store, ExitStack() as stack:
        held = []
        for run in store.runs(names):
            if not calling.dry_run:
                stack.enter_context(store.locked(run.name))
            if sittings := plan.markable(store, run):
                held.append((run, sittings))
        if not held:
            raise InputError(f"No answer in {folder} needs a judge. 'markscheme score' shows what it holds.")
        if not calling.dry_run:
            return work_through(store, [job_for(store, run, sittings, None, judges) for run, sittings in held], calling)
        estimates = (
            Estimator(store, run, run.info, run.name, calling.batch).estimate(s, None, judges) for run, s in held
        )
        return Done(needed=[need for estimate in estimates for need in estimate])


def _cost(model: Model, usage: Usage | None, batch: bool) -> float | None:
    return Price(model, batch).of(usage)


def caller_for(store: Store, accounts: Sequence[Account], calling: Calling) -> Caller:
    """The cap covers what earlier commands spent on these runs and judges, so resuming cannot pass it."""
    spent = 0.0
    for account in accounts:
        run, marker = account.run.id, account.marker_id
        with store.together():
            # A price that the user gives now corrects one given before.
            store.replies.fill_costs(run, marker, partial(_cost, account.model), again=bool(account.model.prices))
        spent += store.replies.charged(run, marker)
        if not calling.batch and any(
            batch.service == account.model.service for batch in store.batches.open(run, marker)
        ):
            raise InputError(
                f"The run '{account.run.name}' has batches that are paid for. Add --batch to collect them."
            )
    settings = (store, calling.concurrency, calling.timeout, Budget(calling.max_cost, spent))
    if not calling.batch:
        return Caller(*settings)
    from markscheme.calls.batches import BatchCaller
    from markscheme.models.batching import batches_of

    for spec in dict.fromkeys(account.model.spec for account in accounts if not batches_of(account.model)):
        log.warning(f"{spec} has no batch API, so it is called directly.")
    return BatchCaller(*settings, accounts)


def work_through(store: Store, jobs: list[Job], calling: Calling) -> Done:
    try:
        caller = caller_for(store, [account for job in jobs for account in job.accounts], calling)
        with store.spare_space():
            carry_out(lambda work: [work.do(job) for job in jobs], caller, calling.progress)
    except InputError:
        for job in jobs:
            store.drop_if_empty(job.run)
        raise
    finally:
        store.pictures.keep_promises()
    return Done(jobs, caller.stopped)
