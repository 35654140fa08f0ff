"""Importing Inspect's logs of our tasks, each as a run."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from markscheme.errors import InputError, count, log, missing_extra, some
from markscheme.exams.catalog import load_exam
from markscheme.exams.described import described
from markscheme.exams.selection import left_out
from markscheme.files.peek import json_field_names
from markscheme.models.base import first_line
from markscheme.runner import naming
from markscheme.runner.figures import keep_figures
from markscheme.runner.importing.inspect_settings import (
    settings_of,
    settings_of_earlier_import,
)
from markscheme.runner.importing.options import ImportOptions
from markscheme.runner.importing.saving import save_run
from markscheme.runner.inspect_samples import attempt_of, drawings_in
from markscheme.schema.attempts import (
    AttemptKey,
    AttemptRecord,
    JudgeInfo,
    ModelConfig,
    Run,
    RunInfo,
)
from markscheme.schema.exam import Exam, Item
from markscheme.schema.manifest import InspectNote
from markscheme.schema.marks import Mark, mark_from_fields
from markscheme.store.folder import Store

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog, EvalSample

_JSON_LOG = "????-??-??T??-??-??*.json"
"""Inspect starts its JSON logs' names with the time."""
_FIELDS_OF_A_LOG = {"version", "status", "eval", "task"}


def find_logs(path: Path) -> list[Path]:
    """The Inspect logs at or under the path."""
    if not path.is_file():
        return sorted([*path.rglob("*.eval"), *path.rglob(_JSON_LOG)])
    if path.suffix == ".eval" or path.match(_JSON_LOG):
        return [path]
    is_renamed = path.suffix == ".json" and json_field_names(path) >= _FIELDS_OF_A_LOG
    return [path] if is_renamed else []


def _read(path: Path) -> tuple[EvalLog, InspectNote | None]:
    """The log, and the note that our task left in it."""
    try:
        from inspect_ai.log import read_eval_log
    except ImportError:
        raise missing_extra("Reading Inspect's logs", "inspect") from None
    try:
        eval_log = read_eval_log(path, resolve_attachments="core")
        note = (eval_log.eval.metadata or {}).get("markscheme")
    except Exception as error:  # its zip and JSON readers each have their own errors
        raise InputError(
            f"{path} is not a readable Inspect log ({first_line(error)}). "
            "Check the path."
        ) from None
    try:
        return eval_log, InspectNote.model_validate(note) if note else None
    except ValidationError:
        raise InputError(
            f"{path} was made by a newer markscheme. Upgrade markscheme."
        ) from None


def _verdict_notes(sample: EvalSample | None) -> list[Mapping[str, Any]]:
    """What our scorers noted of each verdict on the sample."""
    notes: list[Mapping[str, Any]] = []
    if sample and sample.scores:
        for score in sample.scores.values():
            if score.metadata and "basis" in score.metadata:
                notes.append(score.metadata)
    return notes


class _LogImport:
    """One log of one of our tasks, with the exam and the drawings that it was of."""

    def __init__(
        self, path: Path, eval_log: EvalLog, note: InspectNote, options: ImportOptions
    ) -> None:
        self._path = path
        self._log = eval_log
        self._note = note
        self._options = options
        self._exam = self._load_exam()
        if note.descriptions:
            self._exam, _ = described(self._exam, ())
        self._drawings = self._find_drawings()
        self._samples: dict[AttemptKey, EvalSample] = {}
        for sample in eval_log.samples or ():
            self._samples[str(sample.id), sample.epoch - 1] = sample

    def _load_exam(self) -> Exam:
        note = self._note
        data = self._options.data
        if Path(note.exam).is_absolute():
            return load_exam(data or Path(note.exam))
        if data is None and note.data:
            data = Path(note.data)
        return load_exam(note.exam, data, note.as_released)

    def _find_drawings(self) -> dict[str, Path]:
        folder = self._options.drawings
        if folder is None and self._note.drawings:
            folder = Path(self._note.drawings)
        if folder and not folder.is_dir():
            raise InputError(
                f"{self._path} marked the drawings in {folder}, which is not here. "
                "Give them with --drawings."
            )
        return drawings_in(folder, self._exam)

    def _items(self) -> list[Item]:
        """The items that the task had. They must not have changed since."""
        digests = {item.id: item.marking_digest for item in self._exam.items}
        ids = {str(given) for given in self._log.eval.dataset.sample_ids or ()}
        changed = set()
        for (item_id, _), sample in self._samples.items():
            ids.add(item_id)
            now = digests.get(item_id)
            if now is None or sample.metadata.get("digest") != now:
                changed.add(item_id)
        if changed:
            raise InputError(
                f"{self._path}: {some(sorted(changed))} changed in "
                f"{self._exam.info.name} since this log. "
                "Give the earlier copy with --data."
            )
        return [item for item in self._exam.items if item.id in ids]

    def _info(self, options: dict[str, Any]) -> RunInfo:
        task = self._log.eval
        drawings = self._note.drawings
        model = task.model if drawings is None else Path(drawings).name
        asked = {str(given) for given in task.dataset.sample_ids or ()}
        faulty = left_out(self._exam, None).keys() - asked
        return RunInfo(
            exam=self._exam.info.model_copy(update={"left_out": tuple(sorted(faulty))}),
            candidate=ModelConfig(spec=f"inspect/{model}", options=options),
            images=self._note.images,
            subset=self._note.subset,
            subset_size=self._exam.size_of(self._note.subset),
            answers_path=str(self._path.resolve()),
        )

    def _update_earlier_import(self, store: Store, info: RunInfo) -> None:
        """Gives all its settings to a run that was made of this log with only some.

        Otherwise it would count as another run, and the log would be there twice.
        """
        as_it_was = self._info(settings_of_earlier_import(self._log))
        if as_it_was == info:
            return
        for run in store.runs():
            if naming.same_setting(run.info, as_it_was):
                with store.locked(run.name):
                    update = {"candidate": info.candidate}
                    store.save_run(run.name, run.info.model_copy(update=update))

    def _attempt(self, item: Item, repeat: int, store: Store) -> AttemptRecord:
        sample = self._samples.get((item.id, repeat))
        if sample is None:
            return AttemptRecord(item, repeat, imported=True)
        drawing = self._drawings.get(item.id)
        attempt = attempt_of(item, repeat, sample.output, drawing, store.pictures)
        if sample.error and attempt.answer.outcome is None:
            return attempt.failed(sample.error.message[:500])
        return attempt

    def _save_marks(
        self, store: Store, run: Run, attempts: list[AttemptRecord]
    ) -> None:
        by_judge: dict[str, list[tuple[AttemptRecord, Mark]]] = {}
        stale = []
        for attempt in attempts:
            for note in _verdict_notes(self._samples.get(attempt.key)):
                if note["basis"] != attempt.basis:
                    stale.append(attempt.item.id)
                    continue
                judge = JudgeInfo.model_validate(note["judge"]).model_dump_json()
                mark = mark_from_fields(note["mark"])
                by_judge.setdefault(judge, []).append((attempt, mark))
        if stale:
            log.warning(
                f"{self._path}: left out {count(len(stale), 'verdict')} on drawings "
                f"that have changed or gone: {some(stale)}."
            )
        for judge, marked in by_judge.items():
            marker = naming.marker_for(store, run, JudgeInfo.model_validate_json(judge))
            store.add_new_marks(run, marker, marked)

    def save(self) -> str:
        """Stores the log as a run, and returns the run's name."""
        items = self._items()
        info = self._info(settings_of(self._log))
        with Store(self._options.out, create=True) as store:
            keep_figures(store.pictures, self._exam, items)
            attempts = []
            for item in items:
                for repeat in range(self._log.eval.config.epochs or 1):
                    attempts.append(self._attempt(item, repeat, store))
            store.pictures.finish_copies()
            with store.transaction():
                self._update_earlier_import(store, info)
                run = save_run(store, info, self._options.name, attempts)
                self._save_marks(store, run, attempts)
        return run.name


def import_logs(paths: list[Path], options: ImportOptions) -> list[str]:
    """Makes a run of each log that is of one of our tasks. Returns the runs' names."""
    if options.name and len(paths) > 1:
        raise InputError(
            f"There are {len(paths)} logs, and --name names one run. "
            "Import them one at a time."
        )
    names = []
    for path in paths:
        eval_log, note = _read(path)
        if note is None:
            task = eval_log.eval.task
            log.warning(f"{path} is left out: its task, {task}, is not markscheme's.")
        else:
            names.append(_LogImport(path, eval_log, note, options).save())
    if not names:
        raise InputError(
            "No log here is of a markscheme task. "
            "Make one with 'inspect eval markscheme/gakucho'."
        )
    return names
