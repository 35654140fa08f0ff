"""Joining the attempts that a command asks for with those that its run holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from markscheme.errors import count, log, some
from markscheme.runner import naming
from markscheme.runner.plan import Candidate
from markscheme.schema.attempts import AttemptKey, AttemptRecord, Run
from markscheme.schema.exam import Exam


@dataclass(frozen=True)
class Merged:
    """A run's attempts from now on."""

    asked: list[AttemptRecord]
    """Those that this command asks for, with their stored answers if those stand."""
    whole_run: list[AttemptRecord]
    """The same, and earlier commands' attempts that still fit the run."""


def merge(
    exam: Exam, candidate: Candidate, run: Run | None, stored: Sequence[AttemptRecord]
) -> Merged:
    """Merges the candidate's attempts with those that the run has `stored`."""
    is_supplied = candidate.model is None
    earlier = {attempt.key: attempt for attempt in stored}
    asked: dict[AttemptKey, AttemptRecord] = {}
    for attempt in candidate.attempts:
        asked[attempt.key] = attempt
        old = earlier.pop(attempt.key, None)
        if old is None or is_supplied:
            continue
        if old.source == attempt.source and old.item == attempt.item:
            asked[attempt.key] = old

    items = {item.id: item for item in exam.items}
    asked_ids = {item_id for item_id, _ in asked}
    same_setting = run is not None and naming.same_setting(run.info, candidate.info)
    kept = []
    dropped = []
    for old in earlier.values():
        is_asked_again = old.item.id in asked_ids
        still_fits = same_setting and items.get(old.item.id) == old.item
        # Supplied answers replace all of an item's earlier repeats.
        if still_fits and not (is_supplied and is_asked_again):
            kept.append(old)
        elif old.answer.outcome and not is_asked_again:
            dropped.append(old.item.id)
    if dropped:
        log.warning(
            f"{count(len(dropped), 'earlier attempt')} no longer fit this run and "
            f"left it: {some(dropped)}."
        )
    if kept:
        log.info(
            f"The run also holds {count(len(kept), 'attempt')} from earlier commands."
        )

    positions = {item_id: position for position, item_id in enumerate(items)}
    whole_run = [*asked.values(), *kept]
    whole_run.sort(key=lambda attempt: (positions[attempt.item.id], attempt.repeat))
    return Merged([each for each in whole_run if each.key in asked], whole_run)
