"""Inspect's logs of our tasks, as runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from markscheme import images
from markscheme.errors import InputError, count, log, missing_extra, some
from markscheme.exams.catalog import load_exam
from markscheme.models.base import first_line
from markscheme.runner import naming, plan
from markscheme.runner.answers import failed
from markscheme.runner.inspect_samples import drawings_in, sat
from markscheme.schema.exam import Exam
from markscheme.schema.manifest import Evaluation
from markscheme.schema.marks import JudgeInfo, Mark, ModelConfig, RunInfo
from markscheme.store.folder import IMPORTED, AttemptRecord, Store

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog

_JSON_LOG = "????-??-??T??-??-??*.json"
_SHAPING = {
    "temperature",
    "top_p",
    "top_k",
    "max_tokens",
    "seed",
    "reasoning_effort",
    "reasoning_tokens",
    "system_message",
}


def find_logs(path: Path) -> list[Path]:
    """Inspect starts its JSON logs' names with the time."""
    if path.is_file():
        return [path] * (path.suffix == ".eval" or path.match(_JSON_LOG))
    return sorted([*path.rglob("*.eval"), *path.rglob(_JSON_LOG)])


def _read(path: Path) -> tuple[EvalLog, Evaluation | None]:
    try:
        from inspect_ai.log import read_eval_log
    except ImportError:
        raise missing_extra("Reading Inspect's logs", "inspect") from None
    try:
        found = read_eval_log(path, resolve_attachments="core")
        note = (found.eval.metadata or {}).get("markscheme")
    except Exception as error:  # its zip and JSON readers each have their own errors
        raise InputError(
            f"{path} is not a readable Inspect log ({first_line(error)}). Check the path."
        ) from None
    try:
        return found, Evaluation.model_validate(note) if note else None
    except ValidationError:
        raise InputError(
            f"{path} was made by a newer markscheme. Upgrade markscheme."
        ) from None


def _import(
    store: Store,
    path: Path,
    found: EvalLog,
    note: Evaluation,
    exam: Exam,
    drawings: dict[str, Path],
    name: str | None,
) -> str:
    samples = {
        (str(sample.id), sample.epoch - 1): sample for sample in found.samples or ()
    }
    ids = {*map(str, found.eval.dataset.sample_ids or ()), *(id for id, _ in samples)}
    items = {item.id: item for item in exam.items if item.id in ids}
    changed = {
        id
        for (id, _), s in samples.items()
        if id not in items or s.metadata.get("digest") != items[id].marking_digest
    }
    if changed:
        raise InputError(
            f"{path}: {some(sorted(changed))} changed in {exam.info.name} since this log. Give the earlier copy with --data."
        )
    plan.keep_figures(store.pictures, exam, list(items.values()))
    attempts, marks, stale = [], [], []
    for item in items.values():
        for repeat in range(found.eval.config.epochs or 1):
            sample = samples.get((item.id, repeat))
            attempt = (
                sat(item, repeat, sample.output, drawings.get(item.id))
                if sample
                else AttemptRecord(item, repeat, IMPORTED)
            )
            if sample and sample.error and attempt.answer.outcome is None:
                attempt = failed(attempt, sample.error.message[:500])
            if attempt.answer.image:
                store.pictures.add(images.read_file(drawings[item.id]))
            attempts.append(attempt)
            for said in (
                score.metadata or {}
                for score in ((sample.scores or {}).values() if sample else ())
            ):
                if said.get("basis") == attempt.basis:
                    marks.append(
                        (
                            JudgeInfo.model_validate(said["judge"]),
                            attempt,
                            Mark.model_validate(said["mark"]),
                        )
                    )
                elif "basis" in said:
                    stale.append(item.id)
    if stale:
        log.warning(
            f"{path}: left out {count(len(stale), 'verdict')} on drawings that have changed or gone: {some(stale)}."
        )
    settings = found.plan.config.model_dump(
        exclude_none=True
    ) | found.eval.model_generate_config.model_dump(exclude_none=True)
    model = found.eval.model if note.drawings is None else Path(note.drawings).name
    candidate = ModelConfig(
        spec=f"inspect/{model}",
        options={name: settings[name] for name in sorted(_SHAPING & settings.keys())},
    )
    info = RunInfo(
        exam=exam.info,
        candidate=candidate,
        images=note.images,
        subset=note.subset,
        answers_path=str(path.resolve()),
    )
    with (
        store.transaction(),
        store.locked(name := naming.run_name(store.runs(), info, name)),
    ):
        run = store.save_run(name, info)
        store.set_attempts(run, attempts)
        for judge in {judge.model_dump_json(): judge for judge, _, _ in marks}.values():
            marker = naming.marker_for(store, run, judge)
            stored = store.marks(run, marker)
            for _, attempt, mark in (
                each
                for each in marks
                if each[0] == judge and stored.get(each[1].key) != each[2]
            ):
                store.add_mark(marker, attempt, mark)
    return name


def import_logs(
    paths: list[Path],
    out: Path,
    name: str | None,
    data: Path | None,
    drawings: Path | None,
) -> list[str]:
    """`data` is where a release, or an exam of the user's, is now."""
    if name and len(paths) > 1:
        raise InputError(
            f"There are {len(paths)} logs, and --name names one run. Import them one at a time."
        )
    made = []
    for path in paths:
        found, note = _read(path)
        if note is None:
            log.warning(
                f"{path} is left out: its task, {found.eval.task}, is not markscheme's."
            )
            continue
        if Path(note.exam).is_absolute():
            exam = load_exam(data or Path(note.exam))
        else:
            exam = load_exam(
                note.exam,
                data or (Path(note.data) if note.data else None),
                note.as_released,
            )
        folder = drawings or (Path(note.drawings) if note.drawings else None)
        if folder and not folder.is_dir():
            raise InputError(
                f"{path} marked the drawings in {folder}, which is not here. Give them with --drawings."
            )
        with Store(out, create=True) as store:
            made.append(
                _import(store, path, found, note, exam, drawings_in(folder, exam), name)
            )
    if not made:
        raise InputError(
            "No log here is of a markscheme task. Make one with 'inspect eval markscheme/gakucho'."
        )
    return made
