"""The `runs` command: listing a folder's runs, and changing one."""

from collections.abc import Mapping

from markscheme.errors import InputError, count, log, some
from markscheme.runner.naming import check_name, checked_labels
from markscheme.schema.attempts import BASELINES, JUDGING, Run
from markscheme.schema.results import RunListing
from markscheme.store import upkeep
from markscheme.store.folder import Store


def listings(store: Store) -> list[RunListing]:
    """Every run, oldest first, and then the audits."""
    return [_listing(store, run) for run in (*store.runs(), *store.audits())]


def _listing(store: Store, run: Run) -> RunListing:
    attempts, answered = upkeep.attempt_counts(store, run)
    judges = store.markers(run, (*JUDGING, *BASELINES))
    usage = {"candidate": store.replies.spend(run.id, None)}
    for judge in judges:
        usage[judge.name] = store.replies.spend(run.id, judge.id)
    return RunListing(
        name=run.name,
        exam=run.info.exam.name,
        candidate=run.info.candidate.spec,
        settings=run.info.settings,
        labels=run.info.labels,
        attempts=attempts,
        answered=answered,
        judges=[judge.name for judge in judges],
        people=list(upkeep.marks_by_people(store, run)),
        usage=usage,
        created=upkeep.created(store, run),
        is_audit=run.is_audit,
    )


def rename(store: Store, old: str, new: str) -> None:
    check_name(new)
    (run,) = store.runs([old])
    if run.is_audit:
        raise InputError(f"'{old}' is an audit, which is found by its name. Leave it.")
    if old == new:
        return
    with store.locked(old), store.locked(new), store.transaction():
        if store.run_named(new):
            raise InputError(f"{store.folder} has a run named '{new}'. Choose another.")
        upkeep.rename(store, run, new)
    log.info(f"Renamed '{old}' to '{new}'.")


def relabel(store: Store, name: str, labels: Mapping[str, object]) -> None:
    """Adds these labels to the run, or takes one away where its value is empty."""
    if not labels:
        raise InputError("--relabel needs a --label, such as --label step=2000.")
    with store.locked(name), store.transaction():
        (run,) = store.runs([name])
        both = {**run.info.labels, **labels}
        kept = checked_labels({key: both[key] for key in both if both[key] != ""})
        store.save_run(name, run.info.labelled(kept), run.is_audit)


def delete(store: Store, name: str, with_replies: bool, with_marks: bool) -> None:
    with store.locked(name), store.transaction():
        (run,) = store.runs([name])
        if upkeep.has_open_batches(store, run):
            raise InputError(
                f"'{name}' has batches that are paid for. "
                "Collect them first, with its command and --batch."
            )
        by_people = upkeep.marks_by_people(store, run)
        marks = f"{count(sum(by_people.values()), 'mark')} by {some(list(by_people))}"
        if by_people and not with_marks:
            raise InputError(
                f"'{name}' holds people's marks, which would be lost: {marks}. "
                "Export them first if you need them, then add --with-marks."
            )
        paid = upkeep.paid_replies(store, run)
        upkeep.delete(store, run, with_replies)
        kept = upkeep.paid_replies(store, run)
    said = [f"Deleted '{name}'" + (f", with {marks}." if by_people else ".")]
    if kept < paid:
        said.append(f"Deleted {count(paid - kept, 'paid reply')}.")
    if kept:
        why = "that other runs rest on" if with_replies else "for later runs to reuse"
        said.append(f"Kept {count(kept, 'paid reply')} {why}.")
    if kept and run.fresh:
        said.append("A run with --fresh would buy them again.")
    log.info(" ".join(said))
