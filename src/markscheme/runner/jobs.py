"""Making the calls of one command, for one run or several, under one cost cap."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import partial

from markscheme.calls.budget import Budget
from markscheme.calls.caller import Account, Caller
from markscheme.calls.prices import Price, tier_of
from markscheme.errors import InputError, log
from markscheme.models.base import Model
from markscheme.runner import naming, older_addresses
from markscheme.runner.options import CallOptions, Judge
from markscheme.runner.session import carry_out
from markscheme.runner.work import Job
from markscheme.schema.attempts import AttemptKey, AttemptRecord, Marker, Run
from markscheme.schema.calls import Usage
from markscheme.store.folder import Store


@dataclass(frozen=True)
class EndedJob:
    """What a job worked on. Its answers are in the folder, and no longer in memory."""

    run: Run
    markers: Sequence[Marker] = ()
    keys: Set[AttemptKey] = frozenset()


@dataclass(frozen=True)
class WorkResult:
    """The jobs of a command that has ended."""

    jobs: list[EndedJob]
    stopped: str | None
    """Why it ended early, if it did."""


def job_for(
    store: Store,
    run: Run,
    attempts: list[AttemptRecord],
    model: Model | None,
    judges: Sequence[Judge],
    refer: bool = True,
) -> Job:
    """The job of sitting and marking these attempts. Each judge is made a marker."""
    accounts = []
    for judge in judges:
        marker = naming.marker_for(store, run, judge.described_for(run.info.exam))
        accounts.append(Account(judge.model, run, marker))
    candidate = Account(model, run) if model else None
    return Job(run, attempts, candidate, accounts, refer)


def _cost(model: Model, usage: Usage | None, batch: bool) -> float | None:
    return Price(model, batch).of(usage)


def _spent_before(store: Store, account: Account) -> float:
    """What earlier commands spent for this account, at the prices known now."""
    model = account.model
    with store.transaction():
        # A price that the user gives now corrects one given before, and an older
        # markscheme priced every tier as the usual one.
        store.replies.fill_costs(
            account.run.id,
            account.marker_id,
            partial(_cost, model),
            again=bool(model.prices or tier_of(model)),
        )
    return store.replies.charged(account.run.id, account.marker_id)


def _refuse_open_batches(store: Store, account: Account) -> None:
    for batch in store.batches.open(account.run.id, account.marker_id):
        if batch.service == account.model.service:
            raise InputError(
                f"The run '{account.run.name}' has batches that are paid for. "
                "Add --batch to collect them."
            )


def caller_for(
    store: Store, accounts: Sequence[Account], options: CallOptions
) -> Caller:
    """The caller for these accounts.

    Its cap counts what earlier commands spent on them, so resuming cannot pass it.
    """
    spent = 0.0
    for account in accounts:
        older_addresses.settle(account.model, store)
        spent += _spent_before(store, account)
        if not options.batch:
            _refuse_open_batches(store, account)
    budget = Budget(options.max_cost, spent)
    if not options.batch:
        return Caller(store, options.concurrency, options.timeout, budget)

    from markscheme.calls.batches import BatchCaller

    direct = [each.model.spec for each in accounts if not each.model.has_batch_api]
    for spec in dict.fromkeys(direct):
        log.warning(f"{spec} has no batch API, so it is called directly.")
    return BatchCaller(store, options.concurrency, options.timeout, budget, accounts)


def work_through(store: Store, jobs: list[Job], options: CallOptions) -> WorkResult:
    """Makes every call that the jobs still need, and stores what comes back."""
    accounts = []
    for job in jobs:
        accounts += job.accounts
    try:
        caller = caller_for(store, accounts, options)
        with store.spare_space():
            carry_out(
                lambda work: [work.do(job) for job in jobs], caller, options.progress
            )
    except InputError:
        for job in jobs:
            store.drop_if_empty(job.run)
        raise
    finally:
        store.pictures.finish_copies()
    ended = []
    for job in jobs:
        keys = {attempt.key for attempt in job.attempts}
        ended.append(EndedJob(job.run, job.markers, keys))
    return WorkResult(ended, caller.stopped)
