"""Earlier work, brought into a results folder with no new call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from markscheme import images, limits
from markscheme.errors import InputError, count, log, some
from markscheme.exams.catalog import load_exam, select
from markscheme.exams.gakucho import predictions
from markscheme.exams.genexam import results
from markscheme.exams.genexam.results import ResultFile
from markscheme.files.text import read_bytes
from markscheme.marking.judges.verdicts import InvalidVerdict, drawing_mark
from markscheme.marking.key import no_marks
from markscheme.runner import inspect_logs, naming, plan
from markscheme.runner.supplied import read_supplied
from markscheme.schema.exam import Drawing, Exam, Item
from markscheme.schema.manifest import MANIFEST, Exported, Manifest
from markscheme.schema.marks import Answer, JudgeInfo, Mark, ModelConfig, RunInfo
from markscheme.store.folder import IMPORTED, AttemptRecord, Run, Store


@dataclass(frozen=True)
class ImportOptions:
    path: Path
    out: Path
    name: str | None
    data: Path | None
    subset: str | None
    subject: str | None
    drawings: Path | None
    as_released: bool


def import_path(given: ImportOptions) -> list[str]:
    """Returns the names of the runs that were made."""
    if not given.path.exists():
        raise InputError(f"{given.path} does not exist. Check the path.")
    if logs := inspect_logs.find_logs(given.path):
        return inspect_logs.import_logs(
            logs, given.out, given.name, given.data, given.drawings
        )
    if files := predictions.find_predictions(given.path):
        return _import_replies(given, files)
    if found := results.read_results(given.path):
        return [_import_verdicts(given, found)]
    raise InputError(
        f"{given.path} holds no <id>.json result files, {predictions.FILE} or Inspect log. Give a folder that does."
    )


def _saved(
    store: Store, info: RunInfo, name: str | None, attempts: Sequence[AttemptRecord]
) -> Run:
    name = naming.run_name(store.runs(), info, name)
    with store.locked(name):
        run = store.save_run(name, info)
        store.set_attempts(run, attempts)
    return run


def _info(exam: Exam, source: Path, subset: str | None) -> RunInfo:
    source = source.resolve()
    return RunInfo(
        exam=exam.info,
        candidate=ModelConfig(spec=f"imported/{source.name}"),
        subset=subset,
        answers_path=str(source),
    )


def _import_replies(given: ImportOptions, files: list[Path]) -> list[str]:
    if given.name and len(files) > 1:
        raise InputError(
            f"{given.path} holds {len(files)} runs, and --name names one. Import them one at a time."
        )
    exam = load_exam(predictions.EXAM, given.data, given.as_released)
    read = [
        (file, predictions.read_predictions(file, exam, given.subject))
        for file in files
    ]
    if not given.as_released:
        log.warning(
            "These replies are marked by the corrected keys, though they may have answered the released prompts."
        )
    names = []
    with Store(given.out, create=True) as store:
        for file, replies in read:
            subjects = {item.subject for item in exam.items if item.id in replies}
            items = [item for item in exam.items if item.subject in subjects]
            plan.keep_figures(store.pictures, exam, items)
            info = _info(
                exam, file.parent if file.name == predictions.FILE else file, None
            )
            attempts = plan.for_supplied(replies, items, None, store.pictures)
            with store.transaction():
                names.append(_saved(store, info, given.name, attempts).name)
    return names


def _manifest(
    given: ImportOptions, files: list[ResultFile]
) -> tuple[Manifest, Exam | None]:
    """What the folder should hold: by our own export's note, or else by the release."""
    note = given.path / MANIFEST
    if note.is_file():
        try:
            return Manifest.model_validate_json(
                read_bytes(note, limits.TABLE_BYTES)
            ), None
        except ValidationError:
            raise InputError(
                f"{note} is damaged or from a newer markscheme. Upgrade, or remove that file."
            ) from None
    # The release's scripts made these verdicts, from images that they prepared.
    exam = load_exam(results.EXAM, given.data, as_released=True)
    known = {item.id for item in exam.items}
    ids = {file.id for file in files} & known
    if not ids:
        raise InputError(
            f"No file in {given.path} is named after a {results.EXAM} item, such as {min(known)}.json."
        )
    subset = given.subset
    if subset is None and ids <= set(exam.subsets.get(results.SUBSET, ())):
        subset = results.SUBSET
        log.info(
            f"Every file belongs to the {subset} subset, so the run is counted against that."
        )
    items = select(exam, None if subset == "all" else subset, {}, None)
    manifest = Manifest(
        version=1,
        name="",
        run=_info(exam, given.path, None if subset == "all" else subset),
        judge=JudgeInfo(agent=ModelConfig(spec="imported"), prompt="unknown"),
        items=tuple(items),
        attempts=tuple(
            Exported(id=item.id, repeat=0, outcome=None, file=None) for item in items
        ),
    )
    return manifest, exam


def _verdict(file: ResultFile, item: Item) -> Mark:
    assert isinstance(item.scheme, Drawing)
    try:
        if fault := file.fault or file.mismatch(item):
            raise InvalidVerdict(fault)
        return drawing_mark(file.record, len(item.scheme.points))
    except InvalidVerdict as error:
        log.warning(f"{file.path} is left unscored: {error}.")
        return Mark(error=f"{file.path.name} is invalid: {error}.")


def _kept(store: Store, path: object) -> str | None:
    try:
        if not isinstance(path, Path):
            return None
        data = images.read_file(path)
        images.verify(data)
    except images.BadImage:
        return None
    return store.pictures.add(data)


def _matched(
    given: ImportOptions, manifest: Manifest, files: list[ResultFile]
) -> dict[tuple[str, int], ResultFile]:
    by_name = {
        given.path / entry.file: (entry.id, entry.repeat)
        for entry in manifest.attempts
        if entry.file
    }
    wanted = {(entry.id, entry.repeat) for entry in manifest.attempts}
    matched: dict[tuple[str, int], ResultFile] = {}
    strays = []
    for file in files:
        key = by_name.get(file.path, (file.id, 0))
        if key not in wanted:
            strays.append(file.path.name)
        elif matched.setdefault(key, file) is not file:
            raise InputError(
                f"{matched[key].path} and {file.path} are both for {key[0]}. Import one run's folder at a time."
            )
    if strays:
        log.warning(
            f"Left out {count(len(strays), 'file')} for no item of this run: {some(strays)}."
        )
    return matched


def _import_verdicts(given: ImportOptions, files: list[ResultFile]) -> str:
    manifest, exam = _manifest(given, files)
    matched = _matched(given, manifest, files)
    items = {item.id: item for item in manifest.items}
    shape = Exam(info=manifest.run.exam, root=given.path, items=manifest.items)
    drawings = read_supplied(given.drawings, exam or shape) if given.drawings else {}
    with Store(given.out, create=True) as store:
        if exam:
            plan.keep_figures(
                store.pictures, exam, [items[name] for name, _ in matched]
            )
        attempts, marks = [], []
        for entry in manifest.attempts:
            attempt = AttemptRecord(
                items[entry.id], entry.repeat, IMPORTED, Answer(error=entry.error)
            )
            if (file := matched.get(attempt.key)) and entry.outcome not in (
                None,
                "answered",
            ):
                attempt = replace(
                    attempt,
                    answer=Answer(outcome=entry.outcome),
                    key_mark=no_marks(attempt.item, entry.outcome),
                )
            elif file:
                if exam is None:
                    _kept(store, file.named_image("gt_img_path", given.path))
                chosen = (
                    drawings.get(entry.id, [None])[0]
                    if given.drawings
                    else file.named_image("gen_img_path", given.path)
                )
                attempt = replace(
                    attempt,
                    answer=Answer(outcome="answered", image=_kept(store, chosen)),
                )
                marks.append((attempt, _verdict(file, attempt.item)))
            attempts.append(attempt)
        info = manifest.run.model_copy(
            update={"answers_path": str(given.path.resolve())}
        )
        with store.transaction():
            others = {
                run.name for run in store.runs() if not naming.keeps_others(run, info)
            }
            run = _saved(
                store,
                info,
                given.name or (manifest.name not in others and manifest.name) or None,
                attempts,
            )
            marker = naming.marker_for(
                store,
                run,
                manifest.judge or JudgeInfo(agent=ModelConfig(spec="imported")),
            )
            stored = store.marks(run, marker)
            for attempt, mark in marks:
                if stored.get(attempt.key) != mark:
                    store.add_mark(marker, attempt, mark)
    if absent := sum(attempt.answer.image is None for attempt, _ in marks):
        log.warning(
            f"The drawings of {count(absent, 'result')} were not found. To mark them again, import with --drawings."
        )
    return run.name
