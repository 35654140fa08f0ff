"""Which stored run, and which of its judges, a command means."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from markscheme.errors import InputError, log
from markscheme.schema.marks import JudgeInfo, RunInfo
from markscheme.store.folder import Marker, Run, Store


def _same_file(stored: str | None, given: str | None) -> bool:
    """A file that is no longer where it was is taken to have moved, if its name is the same."""
    if stored is None or given is None or stored == given:
        return stored == given
    return Path(stored).name == Path(given).name and not Path(stored).exists()


def _same_setting(stored: RunInfo, given: RunInfo) -> bool:
    def setting(info: RunInfo) -> object:
        return (
            info.exam.name,
            info.exam.edition,
            info.candidate,
            info.images,
            info.subset,
        )

    return (
        setting(stored) == setting(given)
        and _same_file(stored.exam_path, given.exam_path)
        and _same_file(stored.answers_path, given.answers_path)
    )


def _numbered(base: str, joiner: str) -> Iterator[str]:
    yield base
    yield from (f"{base}{joiner}{number}" for number in count(2))


def _default_name(info: RunInfo) -> str:
    source = (
        info.candidate.spec
        if info.candidate.spec.startswith("inspect/")
        else info.answers_path or info.candidate.spec
    )
    candidate = re.sub(r"\.(jsonl?|csv|tsv|xlsx)$", "", Path(source).name)
    edition = info.exam.edition if info.exam.edition == "as-released" else None
    parts = (
        info.exam.name,
        info.subset,
        candidate,
        "svg" if info.candidate.draws_by_code else None,
        edition,
        None if info.images else "no-images",
    )
    return re.sub(r"[^\w.-]+", "-", "-".join(filter(None, parts)))


def run_name(runs: list[Run], info: RunInfo, given: str | None) -> str:
    """With no name given, other settings make another run, so that no result is overwritten."""
    by_name = {run.name: run.info for run in runs}
    if given is None:
        names = _numbered(_default_name(info), "-")
        return next(
            name
            for name in names
            if name not in by_name or _same_setting(by_name[name], info)
        )
    if (stored := by_name.get(given)) and not _same_setting(stored, info):
        other_model = stored.candidate.spec != info.candidate.spec and not (
            stored.answers_path and info.answers_path
        )
        if other_model or stored.exam.name != info.exam.name:
            raise InputError(
                f"The run '{given}' holds {stored.candidate.spec} on {stored.exam.name}. Choose another --name."
            )
        log.warning(
            f"The settings of '{given}' have changed, so its answers are replaced. Earlier replies stay stored."
        )
    return given


def keeps_others(stored: Run | None, info: RunInfo) -> bool:
    """Whether the run's attempts outside this command's selection were made in the same way."""
    return stored is not None and _same_setting(stored.info, info)


def marker_for(store: Store, run: Run, info: JudgeInfo) -> Marker:
    """A judge with other settings is another marker, unless the first never gave a mark."""
    markers = {marker.name: marker for marker in store.markers(run)}
    if same := next(
        (marker for marker in markers.values() if marker.info == info), None
    ):
        return same
    names = _numbered(info.agent.spec, "#")
    name = next(
        name
        for name in names
        if name not in markers or not store.has_marked(markers[name])
    )
    return store.save_marker(run, name, info)
