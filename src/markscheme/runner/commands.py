"""The `run` and `mark` commands, each as a real run and as a dry one."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from markscheme.errors import InputError, log
from markscheme.runner.estimate import Estimator, existing_store
from markscheme.runner.figures import ready_for_a_judge
from markscheme.runner.jobs import EndedJob, WorkResult, job_for, work_through
from markscheme.runner.judging import (
    require_sight,
    require_sight_of_answers,
    wants_judge,
)
from markscheme.runner.merging import merge
from markscheme.runner.moved_marks import MovedMarks, changed_attempts
from markscheme.runner.options import CallOptions, Judge
from markscheme.runner.placing import Placed, place, whole_files_run
from markscheme.runner.plan import Candidate, Plan
from markscheme.runner.remarking import Remarked, mark_again
from markscheme.runner.work import Job
from markscheme.schema.attempts import JUDGING, AttemptRecord, Run
from markscheme.schema.results import Needed
from markscheme.store.folder import Store


def _brought_up_to_date(store: Store, run: Run) -> list[AttemptRecord]:
    """A stored run's attempts, once those of older rules are marked again."""
    remarked = mark_again(store, run, only_older=True)
    if remarked.differs:
        remarked.save(store)
        remarked.report()
    return remarked.after


def _refers(store: Store | None, run: Run | None, plan: Plan) -> bool:
    """Whether the run's doubtful marks go to its judges.

    They do not where all of those marked the run before there were referrals, so that
    an upgrade alone never makes a finished command cost money.
    """
    if not (plan.call_options.refer and plan.judges and store and run):
        return plan.call_options.refer
    older = [each.info for each in store.markers(run, JUDGING) if each.before_referrals]
    for judge in plan.judges:
        if judge.described_for(plan.exam.info) not in older:
            return True
    # The key has no doubts about a drawing.
    if not all(item.wants_picture for item in plan.exam.items):
        log.info(
            f"{run.name} was judged by an older markscheme, so its doubtful marks are "
            "not referred. To refer them, give the judge to 'markscheme mark'."
        )
    return False


def _start_referring(store: Store, job: Job) -> None:
    """Has later commands refer the run's doubtful marks to these judges too."""
    for marker in job.markers:
        if marker.before_referrals:
            store.save_marker(job.run, marker.name, marker.info)


def _replace_attempts(
    store: Store, run: Run, old: list[AttemptRecord], new: list[AttemptRecord]
) -> None:
    """Stores the run's attempts. People's marks follow a supplied answer that moves."""
    if not (old and run.info.answers_path):
        store.set_attempts(run, new)
        return
    marks = MovedMarks(store, run, changed_attempts(old, new))
    store.set_attempts(run, new)
    marks.hand_on(run, changed_attempts(new, old))


def _part_pooled_run(store: Store, new_jobs: Sequence[Job], one: Candidate) -> None:
    """Gives a file's new runs the marks of the run that pooled its candidates."""
    pooled = whole_files_run(one, store.runs())
    if not (pooled and new_jobs):
        return
    marks = MovedMarks(store, pooled, store.attempts(pooled))
    for job in new_jobs:
        marks.hand_on(job.run, job.attempts)
    log.warning(
        f"The earlier run '{pooled.name}' pools this file's candidates as repeats. "
        "People's marks are copied from it. Leave it out of scores with --run."
    )


def _start(store: Store, plan: Plan, placed: Placed) -> Job:
    """Stores one candidate's run, and returns the work that it needs."""
    before = placed.before
    stored = _brought_up_to_date(store, before) if before else []
    merged = merge(store, plan.exam, placed, stored)
    run = store.save_run(placed.name, placed.candidate.info, fresh=placed.fresh)
    if merged.whole_run != stored:
        _replace_attempts(store, run, stored, merged.whole_run)
    refer = _refers(store, run, plan)
    job = job_for(store, run, merged.asked, placed.candidate.model, plan.judges, refer)
    if refer:
        _start_referring(store, job)
    return job


def _start_all(
    store: Store, plan: Plan, candidates: list[Candidate], hold: Callable[[str], None]
) -> list[Job]:
    """Stores the runs of one plan. `hold` takes the lock of a run's name."""
    jobs = []
    new_jobs = []
    for placed in place(store, candidates, plan.options):
        hold(placed.name)
        jobs.append(_start(store, plan, placed))
        if placed.before is None:
            new_jobs.append(jobs[-1])
    _part_pooled_run(store, new_jobs, candidates[0])
    return jobs


def sit_and_mark(plans: Sequence[Plan], out: Path) -> WorkResult:
    """Has each candidate sit its exam, and the judges mark what the key cannot.

    The plans share one cost cap, and nothing is paid for until all are known to fit.
    """
    jobs = []
    names = set()
    with Store(out, create=True) as store, ExitStack() as locks:

        def hold(name: str) -> None:
            if name in names:
                raise InputError(
                    f"Two runs of the experiment are '{name}'. Remove one."
                )
            names.add(name)
            locks.enter_context(store.locked(name))

        candidates = [plan.candidates(store.pictures) for plan in plans]
        with store.transaction():
            for plan, its_own in zip(plans, candidates, strict=True):
                jobs += _start_all(store, plan, its_own, hold)
        return work_through(store, jobs, plans[0].call_options)


def estimate_sitting(plan: Plan, out: Path) -> list[Needed]:
    """The calls that `sit_and_mark` would still make. Nothing is called or written."""
    needed = []
    with existing_store(out) as store:
        for placed in place(store, plan.candidates(pictures=None), plan.options):
            candidate = placed.candidate
            run = placed.before
            options = replace(plan.call_options, refer=_refers(store, run, plan))
            estimator = Estimator(
                store, placed.name, candidate.info, options, placed.fresh
            )
            stored = []
            if store and run:
                stored = mark_again(store, run, only_older=True).after
            merged = merge(store, plan.exam, placed, stored)
            needed += estimator.estimate(merged.asked, candidate.model, plan.judges)
    return needed


def _to_be_judged(
    store: Store, remarked: Sequence[Remarked], judges: Sequence[Judge], refer: bool
) -> list[tuple[Run, list[AttemptRecord]]]:
    """Each of these runs that has attempts for the judges, with those attempts."""
    if not judges:
        return []
    found = []
    for each in remarked:
        wanted = [attempt for attempt in each.after if wants_judge(attempt, refer)]
        attempts = ready_for_a_judge(store, each.run, wanted)
        if not attempts:
            continue
        for judge in judges:
            items = [attempt.item for attempt in attempts]
            require_sight(judge.model, items, each.run.info.images)
            pictured = [attempt.item.id for attempt in attempts if attempt.answer.image]
            require_sight_of_answers(judge.model, pictured)
        found.append((each.run, attempts))
    if not found and not any(each.differs for each in remarked):
        raise InputError(
            f"No answer in {store.folder} needs a judge. "
            "'markscheme score' shows what it holds."
        )
    return found


def mark_stored(folder: Path, names: Sequence[str], options: CallOptions) -> WorkResult:
    """Marks the stored answers of the named runs, or of all of them.

    The key marks them again, and then the judges, if any, mark what it leaves.
    """
    judges = options.make_judges()
    with Store(folder, write=True) as store, ExitStack() as locks:
        runs = store.runs(names)
        for run in runs:
            locks.enter_context(store.locked(run.name))
        remarked = [mark_again(store, run) for run in runs]
        to_be_judged = _to_be_judged(store, remarked, judges, options.refer)
        for each in remarked:
            each.save(store)
            if each.differs or not judges:
                each.report()
        if not to_be_judged:
            return WorkResult([EndedJob(run) for run in runs], None)
        jobs = []
        for run, attempts in to_be_judged:
            job = job_for(store, run, attempts, None, judges, options.refer)
            if options.refer:
                _start_referring(store, job)
            jobs.append(job)
        return work_through(store, jobs, options)


def estimate_marking(
    folder: Path, names: Sequence[str], options: CallOptions
) -> list[Needed]:
    """The calls that `mark_stored` would still make. Nothing is called or written."""
    judges = options.make_judges()
    needed = []
    with Store(folder) as store:
        remarked = [mark_again(store, run) for run in store.runs(names)]
        for each in remarked:
            if each.differs or not judges:
                each.report(dry_run=True)
        for run, attempts in _to_be_judged(store, remarked, judges, options.refer):
            estimator = Estimator(store, run.name, run.info, options)
            needed += estimator.estimate(attempts, None, judges)
    return needed
