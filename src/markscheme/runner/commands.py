"""The `run` and `mark` commands, each as a real run and as a dry one."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from markscheme.errors import InputError
from markscheme.runner import naming
from markscheme.runner.estimate import Estimator, existing_store
from markscheme.runner.figures import ready_for_a_judge
from markscheme.runner.jobs import WorkResult, job_for, work_through
from markscheme.runner.merging import merge
from markscheme.runner.options import CallOptions, Judge
from markscheme.runner.plan import Plan
from markscheme.schema.attempts import AttemptRecord, Run
from markscheme.schema.results import Needed
from markscheme.store.folder import Store


def sit_and_mark(plan: Plan, out: Path) -> WorkResult:
    """Has each candidate sit the exam, and the judges mark what the key cannot."""
    jobs = []
    with Store(out, create=True) as store, ExitStack() as locks:
        for candidate in plan.candidates(store.pictures):
            with store.transaction():
                name = naming.run_name(store.runs(), candidate.info, plan.options.name)
                locks.enter_context(store.locked(name))
                before = store.run_named(name)
                stored = store.attempts(before) if before else []
                merged = merge(plan.exam, candidate, before, stored)
                run = store.save_run(name, candidate.info)
                if merged.whole_run != stored:
                    store.set_attempts(run, merged.whole_run)
                jobs.append(
                    job_for(store, run, merged.asked, candidate.model, plan.judges)
                )
        return work_through(store, jobs, plan.call_options)


def estimate_sitting(plan: Plan, out: Path) -> list[Needed]:
    """The calls that `sit_and_mark` would still make. Nothing is called or written."""
    needed = []
    with existing_store(out) as store:
        runs = store.runs() if store else []
        for candidate in plan.candidates(pictures=None):
            name = naming.run_name(runs, candidate.info, plan.options.name)
            estimator = Estimator(store, name, candidate.info, plan.call_options)
            stored = store.attempts(estimator.run) if store and estimator.run else []
            merged = merge(plan.exam, candidate, estimator.run, stored)
            needed += estimator.estimate(merged.asked, candidate.model, plan.judges)
    return needed


def _named_judges(options: CallOptions) -> list[Judge]:
    judges = options.make_judges()
    if not judges:
        raise InputError(
            "Name the judge, such as --judge openai/NAME. There is no default one."
        )
    return judges


def _to_be_judged(
    store: Store, runs: Sequence[Run]
) -> list[tuple[Run, list[AttemptRecord]]]:
    """Each of these runs that has attempts for a judge, with those attempts."""
    found = []
    for run in runs:
        if attempts := ready_for_a_judge(store, run):
            found.append((run, attempts))
    if not found:
        raise InputError(
            f"No answer in {store.folder} needs a judge. "
            "'markscheme score' shows what it holds."
        )
    return found


def mark_stored(folder: Path, names: Sequence[str], options: CallOptions) -> WorkResult:
    """Has judges mark the stored answers of the named runs, or of all of them."""
    judges = _named_judges(options)
    with Store(folder, write=True) as store, ExitStack() as locks:
        runs = store.runs(names)
        for run in runs:
            locks.enter_context(store.locked(run.name))
        jobs = []
        for run, attempts in _to_be_judged(store, runs):
            jobs.append(job_for(store, run, attempts, None, judges))
        return work_through(store, jobs, options)


def estimate_marking(
    folder: Path, names: Sequence[str], options: CallOptions
) -> list[Needed]:
    """The calls that `mark_stored` would still make. Nothing is called or written."""
    judges = _named_judges(options)
    needed = []
    with Store(folder) as store:
        for run, attempts in _to_be_judged(store, store.runs(names)):
            estimator = Estimator(store, run.name, run.info, options)
            needed += estimator.estimate(attempts, None, judges)
    return needed
