"""Exports that are a folder of files: a release's verdict files, or the drawings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from pydantic import ValidationError

from markscheme import images
from markscheme.analysis.markings import Marking
from markscheme.errors import InputError, count, log, some
from markscheme.exams.benchmark import VerdictFiles
from markscheme.exams.catalog import BENCHMARKS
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


def _file_name(attempt: AttemptRecord, suffix: str) -> str:
    """The attempt's file. An id is text from an exam, so nothing in it makes a path."""
    name = ""
    for char in attempt.item.id:
        name += char if char.isalnum() or char in "-_. +()" else quote(char, safe="")
    if name.startswith("."):
        name = f"%2E{name[1:]}"
    if attempt.repeat:
        name = f"repeat-{attempt.repeat}/{name}"
    return name + suffix


def _files_of_earlier_export(target: Path, run: str) -> set[str]:
    try:
        manifest = Manifest.model_validate_json((target / MANIFEST).read_bytes())
    except (OSError, ValidationError):
        return set()
    if manifest.name != run:
        return set()
    return {entry.file for entry in manifest.attempts if entry.file}


def _clear(target: Path, suffix: str, run: str) -> None:
    """Removes this run's earlier export. Other files would be averaged in with ours."""
    ours = _files_of_earlier_export(target, run)
    present = list(target.rglob(f"*{suffix}"))
    has_others = any(
        path.relative_to(target).as_posix() not in ours for path in present
    )
    was_another_format = any(not name.endswith(suffix) for name in ours)
    if has_others or was_another_format:
        raise InputError(
            f"{target} already holds other files of this kind. "
            "Give --to a new or empty folder."
        )
    for path in present:
        path.unlink()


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
    store: Store, marking: Marking, kind: FolderFormat, target: Path
) -> list[Exported]:
    entries = []
    for attempt, mark in marking.with_marks():
        if not attempt.item.wants_picture:
            continue
        name = None
        if content := kind.content(store, attempt, mark):
            name = _file_name(attempt, kind.suffix)
            (target / name).parent.mkdir(exist_ok=True)
            (target / name).write_bytes(content)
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
    try:
        target.mkdir(parents=True, exist_ok=True)
        _clear(target, kind.suffix, marking.run.name)
        entries = _write_files(store, marking, kind, target)
        (target / MANIFEST).write_text(_manifest(marking, entries), encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"{target} cannot be written: {error.strerror}. Choose another place."
        ) from None
    absent = [entry.id for entry in entries if entry.file is None]
    if absent:
        warning = f"No file for {count(len(absent), 'attempt')}: {some(absent)}."
        if kind.holds_marks:
            warning += " A scorer that averages the files will pass over them."
        log.warning(warning)
    return len(entries) - len(absent)
