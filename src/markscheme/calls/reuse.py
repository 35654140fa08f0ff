"""Reusing stored replies, and saying that this was done."""

from collections import defaultdict
from collections.abc import Container

from markscheme.errors import count, log
from markscheme.models.base import Model
from markscheme.schema.attempts import Run
from markscheme.schema.calls import Reply
from markscheme.store.replies import Replies


class Reuse:
    """Finds stored replies, and notes whose they were.

    `made` holds the digests that this command has paid for, which are not reuse.
    """

    def __init__(self, replies: Replies, made: Container[str] = ()) -> None:
        self._replies = replies
        self._made = made
        # By run, model and payer, the time of each reply by its row.
        self._times: dict[tuple[str, Model, str], dict[int, str]] = defaultdict(dict)
        self._fresh_runs: set[str] = set()

    def find(self, digest: str, model: Model, run: Run) -> Reply | None:
        """The stored reply that this run may use for the request, if there is one."""
        only_its_own = run.fresh or model.keeps_state
        stored = self._replies.look_up(digest, run.id, own=only_its_own)
        if stored is None:
            return None
        if run.fresh:
            self._fresh_runs.add(run.name)
        if digest not in self._made:
            self._times[run.name, model, stored.payer][stored.row] = stored.created
        return stored.reply

    def report(self, dry_run: bool = False) -> None:
        """Says how many replies were reused, which run paid for them, and when."""
        verb = "would reuse" if dry_run else "reused"
        for (run, model, payer), times in self._times.items():
            replies = f"{count(len(times), 'reply')} of {model.spec}"
            when = _span(min(times.values()), max(times.values()))
            if run in self._fresh_runs and model.role.name != "judge":
                log.warning(
                    f"{run}: {verb} {replies} that this run got {when}. A fresh run "
                    "still resumes: to ask again, give it another --name."
                )
            elif payer == run:
                log.info(f"{run}: {verb} {replies} that this run got {when}.")
            elif model.role.name == "judge":
                log.info(f"{run}: {verb} {replies} that the run '{payer}' got {when}.")
            else:
                log.warning(
                    f"{run}: {verb} {replies} that the run '{payer}' got {when}. "
                    "If the model behind that name has changed since, add --fresh."
                )


def _span(first: str, last: str) -> str:
    """Two of SQLite's times in words, to the minute."""
    first, last = (time.rpartition(":")[0] for time in (first, last))
    if first == last:
        return f"at {first} UTC"
    return f"from {first} to {last} UTC"
