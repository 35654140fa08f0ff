"""Exports that are a folder of files: a release's verdict files, or the drawings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from markscheme import images
from markscheme.analysis.markings import Marking
from markscheme.errors import InputError, count, log, some
from markscheme.exams.benchmark import VerdictFiles
from markscheme.exams.catalog import BENCHMARKS
from markscheme.files.file_names import file_stems
from markscheme.files.writing import move_files, staging
from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.manifest import MANIFEST, Exported, Manifest
from markscheme.schema.marks import Mark
from markscheme.store.folder import Store


@dataclass(frozen=True, kw_only=True)
class FolderFormat:
    """A kind of export that has a file for each drawing."""

    suffix: str
    content: Callable[[Store, AttemptRecord, Mark | None], bytes | None]
    """One attempt's file, or None where it has none."""
    holds_marks: bool


def _verdict_file(
    kind: VerdictFiles, store: Store, attempt: AttemptRecord, mark: Mark | None
) -> bytes | None:
    if mark is None or attempt.status(mark) != "marked":
        return None

    def path_of(image: str | None) -> Path | None:
        return store.pictures.path(image).resolve() if image else None

    item = attempt.item
    if item.own_scales is not None:
        raise InputError(
            f"{item.id} does not have the three scales that {kind.name} hold. "
            "Use --format jsonl or csv."
        )
    reference = path_of(item.reference.image) if item.reference else None
    return kind.write(item, mark, path_of(attempt.answer.image), reference).encode()


def _drawing_file(store: Store, attempt: AttemptRecord, _: Mark | None) -> bytes | None:
    name = attempt.answer.image
    if name is None:
        return None
    try:
        data = store.pictures.read(name)
        return data if name.endswith(".png") else images.encode(images.view(data)).data
    except images.BadImage as error:
        raise InputError(f"{store.pictures.path(name)} {error}. Restore it.") from None


def _folder_formats() -> dict[str, FolderFormat]:
    formats = {}
    for name, benchmark in BENCHMARKS.items():
        if kind := benchmark.verdict_files:
            formats[name] = FolderFormat(
                suffix=kind.suffix,
                content=partial(_verdict_file, kind),
                holds_marks=True,
            )
    formats["drawings"] = FolderFormat(
        suffix=".png", content=_drawing_file, holds_marks=False
    )
    return formats


FOLDER_FORMATS = _folder_formats()


def _earlier_export(target: Path) -> tuple[str | None, set[Path]]:
    """The run that was last exported to the folder, and its files that are there."""
    try:
        manifest = Manifest.model_validate_json((target / MANIFEST).read_bytes())
    except (OSError, ValidationError):
        return None, set()
    paths = [target / entry.file for entry in manifest.attempts if entry.file]
    return manifest.name, {path for path in paths if path.exists()}


def _files_to_replace(target: Path, suffix: str, run: str) -> set[Path]:
    """This run's earlier export. Other files would be averaged in with ours."""
    earlier_run, exported = _earlier_export(target)
    present = set(target.rglob(f"*{suffix}"))
    if present != exported or (exported and earlier_run != run):
        raise InputError(
            f"{target} already holds other files of this kind. "
            "Give --to a new or empty folder."
        )
    return present


def _only_marking(markings: Sequence[Marking], format: str) -> Marking:
    """The one marking that has drawings."""
    found = []
    for marking in markings:
        if any(item.wants_picture for item in marking.items):
            found.append(marking)
    if not FOLDER_FORMATS[format].holds_marks:
        one_for_each_run = {marking.run.id: marking for marking in found}
        found = list(one_for_each_run.values())
    if len(found) == 1:
        return found[0]

    names = []
    for marking in found:
        judged_by = f" by {marking.judge.name}" if marking.judge else ""
        names.append(marking.run.name + judged_by)
    mend = "Use jsonl or csv for questions."
    if names:
        mend = f"Pick one with --run and --marker: {some(names)}."
    raise InputError(
        f"--format {format} writes one run of drawings, and there are {len(names)} "
        f"here. {mend}"
    )


def _write_files(
    store: Store, marking: Marking, kind: FolderFormat, folder: Path
) -> list[Exported]:
    stems = file_stems(item.id for item in marking.items if item.wants_picture)
    entries = []
    for attempt, mark in marking.with_marks():
        if not attempt.item.wants_picture:
            continue
        name = None
        if content := kind.content(store, attempt, mark):
            name = stems[attempt.item.id] + kind.suffix
            if attempt.repeat:
                name = f"repeat-{attempt.repeat}/{name}"
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        entry = Exported(
            id=attempt.item.id,
            repeat=attempt.repeat,
            outcome=attempt.answer.outcome,
            file=name,
            error=attempt.answer.error,
        )
        entries.append(entry)
    return entries


def _manifest(marking: Marking, entries: Sequence[Exported]) -> str:
    without_paths = {"exam_path": None, "answers_path": None}
    manifest = Manifest(
        version=1,
        name=marking.run.name,
        run=marking.run.info.model_copy(update=without_paths),
        judge=marking.judge.info if marking.judge else None,
        items=tuple(item for item in marking.items if item.wants_picture),
        attempts=tuple(entries),
    )
    return manifest.model_dump_json(exclude_defaults=True)


def write_folder(
    store: Store, markings: Sequence[Marking], format: str, target: Path
) -> int:
    """Writes one run's drawings in this format. Returns how many files that made."""
    kind = FOLDER_FORMATS[format]
    marking = _only_marking(markings, format)
    with staging(target) as waiting:
        earlier = _files_to_replace(target, kind.suffix, marking.run.name)
        entries = _write_files(store, marking, kind, waiting)
        (waiting / MANIFEST).write_text(_manifest(marking, entries), encoding="utf-8")
        # In this order the manifest lists every file that is there at any moment, so
        # an export that is killed can be made again.
        for path in earlier:
            path.unlink()
        names = [entry.file for entry in entries if entry.file]
        move_files([MANIFEST, *names], waiting, target)
    absent = [entry.id for entry in entries if entry.file is None]
    if absent:
        warning = f"No file for {count(len(absent), 'attempt')}: {some(absent)}."
        if kind.holds_marks:
            warning += " A scorer that averages the files will pass over them."
        log.warning(warning)
    return len(entries) - len(absent)
