"""Which stored run, and which of its judges, a command means."""

from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError, log
from markscheme.exams.banks import hub
from markscheme.models.secrets import holds_a_secret
from markscheme.runner.default_names import default_name, told_apart
from markscheme.schema.attempts import AttemptRecord, JudgeInfo, Marker, Run, RunInfo
from markscheme.schema.exam import ExamInfo
from markscheme.store.folder import Store

AUDIT_NAMES = "audit of "
"""How audits' names start. Users cannot take such names, so an audit's is free."""


def audit_name(exam: ExamInfo) -> str:
    return f"{AUDIT_NAMES}{exam.name} ({exam.edition})"


def check_name(name: str) -> None:
    """Raises InputError unless a user may give a run this name."""
    if not name.strip() or not name.isprintable():
        raise InputError("A run's name must be printable text. Choose another --name.")
    if name.startswith(AUDIT_NAMES):
        raise InputError(
            f"Names that start with '{AUDIT_NAMES.strip()}' are kept for audits. "
            "Choose another --name."
        )


def checked_labels(given: Mapping[str, object]) -> dict[str, str]:
    """A run's labels as text. Raises InputError for one that is not fit to be shown."""
    labels = {}
    for name, value in given.items():
        texts = [str(name).strip(), str(value).strip()]
        for text in texts:
            if not (0 < len(text) <= limits.LABEL_CHARS and text.isprintable()):
                raise InputError(
                    "--label takes a name and a value, as in step=2000, each of up to "
                    f"{limits.LABEL_CHARS} printable characters."
                )
        if holds_a_secret(texts[0], texts[1]):
            raise InputError(
                f"--label {name} seems to hold a secret, and labels are stored with "
                "the results. Leave it out."
            )
        labels[texts[0]] = texts[1]
    return labels


def _may_have_moved(stored: str | None, given: str | None) -> bool:
    """Whether the stored path is gone, and the given one has the same name."""
    if stored is None or given is None or stored.startswith(hub.PREFIX):
        return False
    return Path(stored).name == Path(given).name and not Path(stored).exists()


def same_setting(stored: RunInfo, given: RunInfo) -> bool:
    """Whether the same candidate sat the same exam in the same way."""
    return (
        stored.exam.name == given.exam.name
        and stored.exam.edition == given.exam.edition
        and stored.candidate == given.candidate
        and stored.images == given.images
        and stored.exam.described == given.exam.described
        and stored.subset == given.subset
        and stored.prompting == given.prompting
        and stored.columns == given.columns
        and stored.labels == given.labels
        and stored.answers_path == given.answers_path
        and (
            stored.exam_path == given.exam_path
            or _may_have_moved(stored.exam_path, given.exam_path)
        )
    )


def following_a_move(
    store: Store,
    runs: list[Run],
    info: RunInfo,
    is_behind: Callable[[list[AttemptRecord]], bool],
) -> list[Run]:
    """The runs, of which one whose answers have moved to `info`'s path has that path.

    Every model's file may be called preds.jsonl, so a name is not enough: `is_behind`
    must know the run's attempts for those of the new place.
    """
    if any(same_setting(run.info, info) for run in runs):
        return runs
    for run in runs:
        if not _may_have_moved(run.info.answers_path, info.answers_path):
            continue
        moved = run.info.model_copy(update={"answers_path": info.answers_path})
        if not same_setting(moved, info):
            continue
        if is_behind(store.attempts(run)):
            log.info(f"{run.name}: its answers have moved to {info.answers_path}.")
            return [replace(run, info=moved) if each is run else each for each in runs]
    return runs


def first_free(base: str, joiner: str, taken: Container[str]) -> str:
    """The base, or the base with the lowest number from 2 up that makes it free."""
    name = base
    number = 2
    while name in taken:
        name = f"{base}{joiner}{number}"
        number += 1
    return name


def runs_of_other_settings(runs: list[Run], info: RunInfo) -> dict[str, RunInfo]:
    """By name, the runs that were not made as `info` says."""
    return {run.name: run.info for run in runs if not same_setting(run.info, info)}


def _usual_name(
    alike: list[Run], others: Mapping[str, RunInfo], info: RunInfo, who: str | None
) -> str:
    """The name of a run that is given none. The runs `alike` have its very settings."""
    base = default_name(info, who)
    for run in alike:
        if {run.name, run.first_name} & {who, base}:
            return run.name
    for run in alike:
        if run.first_name.startswith(f"{base}-") or info.labels:
            return run.name
    if who and who not in others and not who.startswith(AUDIT_NAMES):
        return who
    if base in others:
        base = told_apart(base, info, others[base])
    return first_free(base, "-", others)


def run_name(
    runs: list[Run], info: RunInfo, given: str | None, who: str | None = None
) -> str:
    """The name under which a run is stored. `who` is a candidate that a file names.

    With no name given, other settings make another run, so nothing is overwritten.
    """
    others = runs_of_other_settings(runs, info)
    if given is None:
        return _usual_name(
            [run for run in runs if run.name not in others], others, info, who
        )
    if stored := others.get(given):
        both_supplied = stored.answers_path and info.answers_path
        other_model = stored.candidate.spec != info.candidate.spec and not both_supplied
        if other_model or stored.exam.name != info.exam.name:
            raise InputError(
                f"The run '{given}' holds {stored.candidate.spec} on "
                f"{stored.exam.name}. Choose another --name."
            )
        log.warning(
            f"The settings of '{given}' have changed, so its answers are replaced. "
            "Earlier replies stay stored."
        )
    return given


def marker_for(store: Store, run: Run, info: JudgeInfo) -> Marker:
    """The run's marker for this judge.

    A judge with other settings is another marker, unless the first never gave a mark.
    """
    markers = store.markers(run)
    for marker in markers:
        if marker.info == info:
            return marker
    taken = {marker.name for marker in markers if store.has_marked(marker)}
    return store.save_marker(run, first_free(info.agent.spec, "#", taken), info)
