"""Finding the run that each of a command's candidates belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from markscheme.runner import naming
from markscheme.runner.options import RunOptions
from markscheme.runner.plan import Candidate
from markscheme.schema.attempts import Run
from markscheme.store.folder import Store


@dataclass(frozen=True)
class Placed:
    """A candidate, the name of its run, and that run if it is stored already."""

    candidate: Candidate
    name: str
    before: Run | None


def _unnamed(candidate: Candidate) -> Candidate | None:
    """The candidate as if its file named nobody. None if the file does name nobody."""
    if not (candidate.answers and candidate.answers.who):
        return None
    unnamed = replace(candidate.answers, who=None)
    info = candidate.info.model_copy(update={"candidate": unnamed.config})
    return replace(candidate, info=info, answers=unnamed)


def whole_files_run(candidate: Candidate, runs: Sequence[Run]) -> Run | None:
    """The run that was made of the candidate's file, with no heed to who answered.

    An older markscheme did not read that column, and the run may have people's marks.
    """
    if unnamed := _unnamed(candidate):
        for run in runs:
            if naming.same_setting(run.info, unnamed.info):
                return run
    return None


def place(
    store: Store | None, candidates: Sequence[Candidate], options: RunOptions
) -> list[Placed]:
    """Gives each candidate its run. Nothing is written."""
    runs = store.runs() if store else []
    if len(candidates) == 1 and whole_files_run(candidates[0], runs):
        candidates = [_unnamed(candidates[0]) or candidates[0]]
    placed = []
    for candidate in candidates:
        answers = candidate.answers
        who = answers.who if answers else None
        given = options.name
        if given and len(candidates) > 1:
            given = f"{given}-{who}"
        if store and answers:
            runs = naming.following_a_move(
                store, runs, candidate.info, answers.is_behind
            )
        name = naming.run_name(runs, candidate.info, given, who)
        before = next((run for run in runs if run.name == name), None)
        if before is None:
            # It has no id yet, but no later candidate may take its name.
            runs.append(Run(0, name, candidate.info))
        elif options.fresh:
            before = replace(before, fresh=True)
        placed.append(Placed(candidate, name, before))
    return placed
