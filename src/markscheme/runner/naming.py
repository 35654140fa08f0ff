"""Which stored run, and which of its judges, a command means."""

import re
from collections.abc import Callable, Container
from dataclasses import replace
from pathlib import Path

from markscheme.errors import InputError, log
from markscheme.schema.attempts import AttemptRecord, JudgeInfo, Marker, Run, RunInfo
from markscheme.schema.exam import ExamInfo
from markscheme.store.folder import Store

AUDIT_NAMES = "audit of "
"""How audits' names start. Users cannot take such names, so an audit's is free."""


def audit_name(exam: ExamInfo) -> str:
    return f"{AUDIT_NAMES}{exam.name} ({exam.edition})"


def _may_have_moved(stored: str | None, given: str | None) -> bool:
    """Whether the stored path is gone, and the given one has the same name."""
    if stored is None or given is None:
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


def _first_free(base: str, joiner: str, taken: Container[str]) -> str:
    """The base, or the base with the lowest number from 2 up that makes it free."""
    name = base
    number = 2
    while name in taken:
        name = f"{base}{joiner}{number}"
        number += 1
    return name


def _default_name(info: RunInfo, who: str | None) -> str:
    source = info.candidate.spec
    if info.answers_path and not who and not source.startswith("inspect/"):
        source = info.answers_path
    candidate = re.sub(r"\.(jsonl?|csv|tsv|xlsx)$", "", Path(source).name)
    parts = [info.exam.name, info.subset, candidate]
    if info.candidate.draws_by_code:
        parts.append("svg")
    if info.exam.edition == "as-released":
        parts.append(info.exam.edition)
    if info.exam.described:
        parts.append("descriptions")
    elif not info.images:
        parts.append("no-images")
    return re.sub(r"[^\w.-]+", "-", "-".join(part for part in parts if part))


def runs_of_other_settings(runs: list[Run], info: RunInfo) -> dict[str, RunInfo]:
    """By name, the runs that were not made as `info` says."""
    return {run.name: run.info for run in runs if not same_setting(run.info, info)}


def run_name(
    runs: list[Run], info: RunInfo, given: str | None, who: str | None = None
) -> str:
    """The name under which a run is stored. `who` is a candidate that a file names.

    With no name given, other settings make another run, so nothing is overwritten.
    """
    others = runs_of_other_settings(runs, info)
    if given is None:
        if who and who not in others and not who.startswith(AUDIT_NAMES):
            return who
        return _first_free(_default_name(info, who), "-", others)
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
    return store.save_marker(run, _first_free(info.agent.spec, "#", taken), info)
