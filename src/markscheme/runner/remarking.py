"""Marking stored replies again by the key, under the present rules.

It needs only the results folder, and calls no model. Judges' and people's marks are
stored apart from the key's, and are not touched.
"""

from dataclasses import dataclass

from markscheme.errors import count, log
from markscheme.marking.rules import RULES_VERSION
from markscheme.runner.answers import with_text
from markscheme.schema.attempts import AttemptRecord, Run
from markscheme.schema.base import digest
from markscheme.schema.calls import Ending, Reply
from markscheme.store.folder import Store

_ENDING_OF_OUTCOME: dict[str | None, Ending] = {
    "truncated": "truncated",
    "refused": "refused",
}


@dataclass(frozen=True)
class Remarked:
    """A run's attempts before and after they were marked again."""

    run: Run
    before: list[AttemptRecord]
    after: list[AttemptRecord]

    @property
    def differs(self) -> bool:
        """Whether there is anything to store, if only the version of the rules."""
        return self.before != self.after

    def save(self, store: Store) -> None:
        with store.transaction():
            for old, new in zip(self.before, self.after, strict=True):
                if old != new:
                    store.save_answer(self.run, new)

    def report(self, dry_run: bool = False) -> None:
        """Says how many of the key's marks changed, and how many are doubtful."""
        changed = 0
        for old, new in zip(self.before, self.after, strict=True):
            if _verdict(old) != _verdict(new):
                changed += 1
        doubtful = sum(attempt.is_doubtful for attempt in self.after)
        verb = "would change" if dry_run else "changed"
        log.info(
            f"{self.run.name}: by the present rules, {count(changed, 'mark')} {verb}, "
            f"and the key has {count(doubtful, 'doubtful mark')}."
        )
        if newer := sum(_rules(attempt) > RULES_VERSION for attempt in self.after):
            log.warning(
                f"{self.run.name}: kept {count(newer, 'mark')} given by newer rules "
                "than this markscheme has. Upgrade markscheme."
            )


def _verdict(attempt: AttemptRecord) -> object:
    return attempt.key_mark.verdict if attempt.key_mark else None


def _rules(attempt: AttemptRecord) -> int:
    """The version of the rules behind the key's mark, or 0 where none is recorded."""
    if attempt.key_mark is None:
        return 0
    return attempt.key_mark.rules or 0


def _ending(store: Store, run: Run, attempt: AttemptRecord) -> Ending:
    """How the attempt's reply ended.

    An outcome of refused or truncated is either the service's word, which stands, or
    what the rules made of the text, which they may now read otherwise.
    """
    answer = attempt.answer
    is_supplied = attempt.source == digest(answer.reply)
    if answer.outcome not in _ENDING_OF_OUTCOME or is_supplied:
        return "done"
    reply = store.replies.find(attempt.source, run.id)
    if reply is not None and reply.text == answer.reply:
        return reply.ending
    # Nothing says which it was, as with a reply from an Inspect log.
    return _ENDING_OF_OUTCOME[answer.outcome]


def marked_again(store: Store, run: Run, attempt: AttemptRecord) -> AttemptRecord:
    """The attempt with the key's mark of its stored reply, by the present rules."""
    answer = attempt.answer
    # An audit's probes are made by the audit, which makes them anew each time.
    if run.is_audit or attempt.item.wants_picture or answer.reply is None:
        return attempt
    ending = _ending(store, run, attempt)
    reply = Reply(text=answer.reply, reasoning=answer.reasoning, ending=ending)
    return with_text(attempt, reply)


def mark_again(store: Store, run: Run, only_older: bool = False) -> Remarked:
    """The run under the present rules. Nothing is stored yet.

    Marks by newer rules are kept, and with `only_older` so are those by these rules.
    """
    newest = RULES_VERSION - 1 if only_older else RULES_VERSION
    before = store.attempts(run)
    after = []
    for attempt in before:
        if _rules(attempt) <= newest:
            after.append(marked_again(store, run, attempt))
        else:
            after.append(attempt)
    return Remarked(run, before, after)
