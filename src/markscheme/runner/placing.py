"""Finding the run that each of a command's candidates belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from markscheme.errors import InputError
from markscheme.runner import naming
from markscheme.runner.default_names import default_name
from markscheme.runner.options import RunOptions
from markscheme.runner.plan import Candidate
from markscheme.schema.attempts import Run, RunInfo
from markscheme.store.folder import Store


@dataclass(frozen=True)
class Placed:
    """A candidate, the name of its run, and that run if it is stored already."""

    candidate: Candidate
    name: str
    before: Run | None
    fresh: bool = False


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


def _with_the_same_labels(
    runs: list[Run], name: str, candidate: Candidate
) -> tuple[list[Run], Candidate]:
    """The runs and the candidate, of which the named run and it have both's labels."""
    run = next((run for run in runs if run.name == name), None)
    if run is None:
        return runs, candidate
    both = run.info.labels_with(candidate.info)
    if both is None:
        held = ", ".join(f"{label}={value}" for label, value in run.info.labels.items())
        raise InputError(
            f"The run '{name}' has {held}. Choose another --name, "
            "or change its labels with 'markscheme runs --relabel'."
        )
    relabelled = replace(run, info=run.info.labelled(both))
    candidate = replace(candidate, info=candidate.info.labelled(both))
    return [relabelled if each is run else each for each in runs], candidate


def _labelled_since(runs: Sequence[Run], info: RunInfo, who: str | None) -> str | None:
    """The name of the run that these settings made, if it has had labels added."""
    if info.labels or any(naming.same_setting(run.info, info) for run in runs):
        return None
    for run in runs:
        if naming.same_setting(run.info.labelled({}), info):
            if run.first_name == default_name(info, who):
                return run.name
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
        given = given or _labelled_since(runs, candidate.info, who)
        if given:
            runs, candidate = _with_the_same_labels(runs, given, candidate)
        fresh = options.fresh or bool(candidate.model and candidate.model.keeps_state)
        name = naming.run_name(runs, candidate.info, given, who)
        before = next((run for run in runs if run.name == name), None)
        if before is None:
            # It has no id yet, but no later candidate may take its name.
            runs.append(Run(0, name, candidate.info))
        elif fresh:
            before = replace(before, fresh=True)
        placed.append(Placed(candidate, name, before, fresh))
    return placed
