"""Joining the attempts that a command asks for with those that its run holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from markscheme.errors import count, log, some
from markscheme.marking.methods import method_of
from markscheme.marking.prompts import as_shown, candidate_request
from markscheme.marking.versions import content_of, prompt_of
from markscheme.runner import naming
from markscheme.runner.placing import Placed
from markscheme.runner.remarking import marked_again
from markscheme.schema.attempts import NO_ANSWER, AttemptKey, AttemptRecord, Run
from markscheme.schema.exam import Exam, Item
from markscheme.store.folder import Store


@dataclass(frozen=True)
class Merged:
    """A run's attempts from now on."""

    asked: list[AttemptRecord]
    """Those that this command asks for, with their stored answers if those stand."""
    whole_run: list[AttemptRecord]
    """The same, and earlier commands' attempts that still fit the run."""


def _under_stored_paths(item: Item, stored: Item) -> Item:
    """The item, with its figures' earlier paths if nothing but those has changed.

    Marks count while `marking_digest` stands, and the paths are part of that.
    """
    if not item.all_figures or item.marking_digest == stored.marking_digest:
        return item
    if content_of(item) != content_of(stored):
        return item
    types = []
    for now, then in zip(item.types, stored.types, strict=True):
        types.append(then.model_copy(update={"share": now.share}))
    return item.changed(prompt=stored.prompt, scheme=stored.scheme, types=types)


def _asks_the_same(item: Item, stored: Item) -> bool:
    """Whether a candidate would be shown the same, whatever the key and the tags."""
    if prompt_of(item) != prompt_of(stored):
        return False
    now, then = (candidate_request(each, 0, False, False) for each in (item, stored))
    return now == then


def _carried_over(
    store: Store, run: Run, old: AttemptRecord, item: Item
) -> AttemptRecord | None:
    """A stored attempt at the item as it now is. None if the question has changed."""
    if item == old.item:
        return old
    if not _asks_the_same(item, old.item):
        return None
    attempt = replace(old, item=_under_stored_paths(item, old.item))
    outcome = old.answer.outcome
    # Whether the key can spare a judge the steps depends on what the item is worth.
    has_new_worth = item.gives_partial_credit and item.marks != old.item.marks
    if outcome is None or (attempt.basis == old.basis and not has_new_worth):
        return attempt
    if item.wants_picture and old.key_mark:
        zero = method_of(item).zero(outcome, old.key_mark.reason)
        return replace(attempt, key_mark=zero)
    return marked_again(store, run, attempt)


def _without_borrowed(store: Store, run: Run, old: AttemptRecord) -> AttemptRecord:
    """The attempt, with no answer if another run paid for the one that it has."""
    if old.answer.outcome and not store.replies.look_up(old.source, run.id, own=True):
        return replace(old, answer=NO_ANSWER, key_mark=None)
    return old


def has_other_answer(new: AttemptRecord, old: AttemptRecord) -> bool:
    """Whether both attempts are answered, and differently."""
    if not (old.answer.outcome and new.answer.outcome):
        return False
    return (new.answer.reply, new.answer.image) != (old.answer.reply, old.answer.image)


def _still_supplied(
    placed: Placed, kept: Sequence[AttemptRecord], some_changed: bool
) -> list[AttemptRecord]:
    """Those of the earlier attempts that can be the same candidate's as the new ones.

    Once any answer has changed, the file may be another candidate's, so only the
    answers that it still holds stay.
    """
    answers = placed.candidate.answers
    assert answers is not None
    confirmed = {old.key: answers.confirms(old) for old in kept if old.answer.outcome}
    if not some_changed and False not in confirmed.values():
        return list(kept)
    return [old for old in kept if confirmed.get(old.key, True)]


def merge(
    store: Store | None, exam: Exam, placed: Placed, stored: Sequence[AttemptRecord]
) -> Merged:
    """Merges the candidate's attempts with those that its run has `stored`."""
    candidate = placed.candidate
    run = placed.before
    if store is None or run is None:
        return Merged(list(candidate.attempts), list(candidate.attempts))
    if run.fresh and candidate.model:
        stored = [_without_borrowed(store, run, old) for old in stored]
    same_setting = naming.same_setting(run.info, candidate.info)
    stored_items = {(old.item.id, old.item.order): old.item for old in stored}
    earlier = {old.key: old for old in stored}

    asked: dict[AttemptKey, AttemptRecord] = {}
    changed = []
    for attempt in candidate.attempts:
        # A shuffled item has a version for each order.
        if then := stored_items.get((attempt.item.id, attempt.item.order)):
            attempt = replace(attempt, item=_under_stored_paths(attempt.item, then))
        old = earlier.pop(attempt.key, None)
        if old and candidate.model and old.source == attempt.source:
            attempt = _carried_over(store, run, old, attempt.item) or attempt
        elif old and not candidate.model and has_other_answer(attempt, old):
            changed.append(attempt.item.id)
        asked[attempt.key] = attempt

    items = {item.id: item for item in exam.items}
    asked_ids = {item_id for item_id, _ in asked}
    kept = []
    for old in earlier.values():
        # Supplied answers replace all of an item's earlier repeats.
        is_replaced = not candidate.model and old.item.id in asked_ids
        can_be_sat = old.item.id in items and old.item.id not in exam.info.left_out
        if same_setting and can_be_sat and not is_replaced:
            item = as_shown(items[old.item.id], old.repeat, candidate.info)
            if carried := _carried_over(store, run, old, item):
                kept.append(carried)
    if candidate.answers:
        kept = _still_supplied(placed, kept, bool(changed))

    kept_keys = {attempt.key for attempt in kept}
    dropped = []
    for old in earlier.values():
        if old.answer.outcome and old.key not in kept_keys:
            if old.item.id not in asked_ids:
                dropped.append(old.item.id)
    if same_setting:
        warn_of_changed(run, changed)
    _report(dropped, len(kept))

    positions = {item_id: position for position, item_id in enumerate(items)}
    whole_run = [*asked.values(), *kept]
    _warn_of_voided(store, run, stored, whole_run)
    whole_run.sort(key=lambda attempt: (positions[attempt.item.id], attempt.repeat))
    return Merged([each for each in whole_run if each.key in asked], whole_run)


def warn_of_changed(run: Run, changed: Sequence[str]) -> None:
    """Warns that the run's answers to these items give way to others."""
    if changed:
        log.warning(
            f"{run.name}: {count(len(changed), 'supplied answer')} changed, in place "
            f"of what the run held: {some(changed)}. To keep two candidates apart, "
            "give each a file or a --name of its own."
        )


def _warn_of_voided(
    store: Store,
    run: Run,
    before: Sequence[AttemptRecord],
    after: Sequence[AttemptRecord],
) -> None:
    """Warns of people's marks that stop counting, since their items have changed."""
    marked: set[AttemptKey] = set()
    for marker in store.markers(run):
        if marker.info.mode == "person":
            marked.update(store.marks(run, marker, texts=False))
    digests = {old.key: old.item.marking_digest for old in before if old.key in marked}
    voided = []
    for new in after:
        if new.key in digests and digests[new.key] != new.item.marking_digest:
            voided.append(new.item.id)
    if voided:
        log.warning(
            f"{run.name}: people's marks of {count(len(voided), 'answer')} no longer "
            f"count, since the question or its scheme has changed: {some(voided)}. "
            "They stay stored, and count again if you undo the change."
        )


def _report(dropped: list[str], kept: int) -> None:
    if dropped:
        log.warning(
            f"{count(len(dropped), 'earlier attempt')} no longer fit this run and "
            f"left it: {some(dropped)}."
        )
    if kept:
        log.info(f"The run also holds {count(kept, 'attempt')} from earlier commands.")
