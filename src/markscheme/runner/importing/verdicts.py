"""Importing a folder with a verdict file for each drawing, a release's or our own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from markscheme import images, limits
from markscheme.errors import InputError, count, log, some
from markscheme.exams.benchmark import VerdictFile, VerdictFiles
from markscheme.exams.catalog import load_exam
from markscheme.exams.selection import select
from markscheme.files.text import read_bytes
from markscheme.marking.judges.verdict_search import InvalidVerdict
from markscheme.marking.methods import method_of
from markscheme.runner import naming
from markscheme.runner.answers import take_drawing
from markscheme.runner.figures import keep_figures
from markscheme.runner.importing.options import ImportOptions
from markscheme.runner.importing.saving import imported_info, save_run
from markscheme.runner.supplied import Supplied, read_drawings
from markscheme.schema.attempts import AttemptKey, AttemptRecord, JudgeInfo, ModelConfig
from markscheme.schema.exam import Exam, Item
from markscheme.schema.manifest import MANIFEST, Exported, Manifest
from markscheme.schema.marks import Answer, FailedMark, Mark
from markscheme.store.folder import Store
from markscheme.store.pictures import Pictures

_IMPORTED_JUDGE = ModelConfig(spec="imported")

Marked = list[tuple[AttemptRecord, Mark]]


def _read_manifest(path: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(read_bytes(path, limits.TABLE_BYTES))
    except ValidationError:
        raise InputError(
            f"{path} is damaged or from a newer markscheme. "
            "Upgrade, or remove that file."
        ) from None


def _ids_among(
    known: set[str], exam_name: str, files: Sequence[VerdictFile], path: Path
) -> set[str]:
    """Those of the known ids that have a file. There must be one."""
    ids = {file.id for file in files} & known
    if not ids:
        raise InputError(
            f"No file in {path} is named after a {exam_name} item, "
            f"such as {min(known)}. If they are of another copy, give it with --data."
        )
    return ids


def _manifest_of_release(
    exam: Exam, kind: VerdictFiles, files: Sequence[VerdictFile], options: ImportOptions
) -> Manifest:
    """What a folder should hold that the release's own scripts wrote."""
    known = {item.id for item in exam.items}
    ids = _ids_among(known, exam.info.name, files, options.path)
    subset = options.subset
    if subset == "all":
        subset = None
    elif subset is None and ids <= set(exam.subsets.get(kind.usual_subset, ())):
        subset = kind.usual_subset
        log.info(
            f"Every file belongs to the {subset} subset, "
            "so the run is counted against that."
        )
    items = select(exam, subset, {}, None)
    attempts = [
        Exported(id=item.id, repeat=0, outcome=None, file=None) for item in items
    ]
    return Manifest(
        version=1,
        name="",
        run=imported_info(exam, options.path, subset),
        judge=JudgeInfo(agent=_IMPORTED_JUDGE, prompt="unknown"),
        items=tuple(items),
        attempts=tuple(attempts),
    )


def _files_by_attempt(
    folder: Path, manifest: Manifest, files: Sequence[VerdictFile]
) -> dict[AttemptKey, VerdictFile]:
    wanted = {entry.key for entry in manifest.attempts}
    by_path = {folder / each.file: each.key for each in manifest.attempts if each.file}
    matched: dict[AttemptKey, VerdictFile] = {}
    strays = []
    for file in files:
        key = by_path.get(file.path, (file.id, 0))
        if key in matched:
            raise InputError(
                f"{matched[key].path} and {file.path} are both for {key[0]}. "
                "Import one run's folder at a time."
            )
        if key in wanted:
            matched[key] = file
        else:
            strays.append(file.path.name)
    if strays:
        log.warning(
            f"Left out {count(len(strays), 'file')} for no item of this run: "
            f"{some(strays)}."
        )
    return matched


def _mark_in(file: VerdictFile, item: Item) -> Mark:
    try:
        if fault := file.fault(item):
            raise InvalidVerdict(fault)
        mark: Mark = method_of(item).from_verdict(file.verdict)
    except InvalidVerdict as error:
        log.warning(f"{file.path} is left unscored: {error}.")
        return FailedMark(error=f"{file.path.name} is invalid: {error}.")
    return mark


def _with_picture(path: object, pictures: Pictures) -> Answer:
    """An answer, with the picture if that can be read. A verdict stands without it."""
    if isinstance(path, Path):
        with suppress(images.BadImage):
            return take_drawing(path, pictures)
    return Answer(outcome="answered")


def _attempts_and_marks(
    manifest: Manifest,
    files: dict[AttemptKey, VerdictFile],
    drawings: Supplied | None,
    folder: Path,
    pictures: Pictures,
) -> tuple[list[AttemptRecord], Marked]:
    """`drawings`, if given, take the place of those that the files name."""
    items = {item.id: item for item in manifest.items}
    attempts = []
    marked: Marked = []
    for entry in manifest.attempts:
        item = items[entry.id]
        answer = Answer(error=entry.error)
        attempt = AttemptRecord(item, entry.repeat, answer=answer, imported=True)
        file = files.get(entry.key)
        if file and entry.outcome not in (None, "answered"):
            zero = method_of(item).zero(entry.outcome)
            answer = Answer(outcome=entry.outcome)
            attempt = replace(attempt, answer=answer, key_mark=zero)
        elif file:
            path: object = file.drawing(folder)
            if drawings is not None:
                path = drawings.get(item.id, [None])[0]
            attempt = replace(attempt, answer=_with_picture(path, pictures))
            marked.append((attempt, _mark_in(file, item)))
        attempts.append(attempt)
    return attempts, marked


def _save(
    store: Store,
    manifest: Manifest,
    attempts: Sequence[AttemptRecord],
    marked: Marked,
    options: ImportOptions,
) -> str:
    source = str(options.path.resolve())
    info = manifest.run.model_copy(update={"answers_path": source})
    with store.transaction():
        # An export keeps its own name, unless another run has that.
        name = options.name or None
        taken = naming.runs_of_other_settings(store.runs(), info)
        if name is None and manifest.name and manifest.name not in taken:
            name = manifest.name
        run = save_run(store, info, name, attempts)
        judge = manifest.judge or JudgeInfo(agent=_IMPORTED_JUDGE)
        store.add_new_marks(run, naming.marker_for(store, run, judge), marked)
    return run.name


def import_verdicts(
    exam_name: str,
    kind: VerdictFiles,
    files: Sequence[VerdictFile],
    options: ImportOptions,
) -> str:
    """Makes one run of the files, and returns its name."""
    folder = options.path
    is_our_export = (folder / MANIFEST).is_file()
    if is_our_export:
        manifest = _read_manifest(folder / MANIFEST)
        exam = Exam(info=manifest.run.exam, root=folder, items=manifest.items)
    else:
        if options.data is None:
            # Verdicts on some other exam are not worth a download.
            _ids_among(kind.released_ids(), exam_name, files, folder)
        # The release's scripts made these verdicts, from images that they prepared.
        exam = load_exam(exam_name, options.data, as_released=True)
        manifest = _manifest_of_release(exam, kind, files, options)
    by_attempt = _files_by_attempt(folder, manifest, files)
    drawings = read_drawings(options.drawings, exam) if options.drawings else None

    with Store(options.out, create=True) as store:
        if is_our_export:
            for file in by_attempt.values():
                _with_picture(file.reference(folder), store.pictures)
        else:
            ids = {item_id for item_id, _ in by_attempt}
            judged = [item for item in exam.items if item.id in ids]
            keep_figures(store.pictures, exam, judged)
        attempts, marked = _attempts_and_marks(
            manifest, by_attempt, drawings, folder, store.pictures
        )
        store.pictures.finish_copies()
        name = _save(store, manifest, attempts, marked, options)

    if absent := [attempt for attempt, _ in marked if attempt.answer.image is None]:
        log.warning(
            f"The drawings of {count(len(absent), 'result')} were not found. "
            "To mark them again, import with --drawings."
        )
    return name
