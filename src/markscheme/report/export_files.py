"""Exports that are a folder of files: a release's result files, or the drawings."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from pydantic import ValidationError

from markscheme import images
from markscheme.analysis.attempts import Marking, status_of
from markscheme.errors import InputError, count, log, some
from markscheme.exams.genexam.results import result_file
from markscheme.schema.exam import Drawing
from markscheme.schema.manifest import MANIFEST, Exported, Manifest
from markscheme.schema.marks import Mark
from markscheme.store.folder import AttemptRecord, Store

Writer = Callable[[Store, AttemptRecord, Mark | None], bytes | None]


def _result(store: Store, attempt: AttemptRecord, mark: Mark | None) -> bytes | None:
    scheme = attempt.item.scheme
    if (
        mark is None
        or status_of(attempt, mark) != "marked"
        or not isinstance(scheme, Drawing)
    ):
        return None
    names = (attempt.answer.image, scheme.reference and scheme.reference.image)
    drawing, reference = (
        store.pictures.path(name).resolve() if name else None for name in names
    )
    return result_file(attempt.item, mark, drawing, reference).encode()


def _drawing(store: Store, attempt: AttemptRecord, _: Mark | None) -> bytes | None:
    if attempt.answer.image is None:
        return None
    try:
        data = store.pictures.read(attempt.answer.image)
        return (
            data
            if attempt.answer.image.endswith(".png")
            else images.encode(images.view(data)).data
        )
    except images.BadImage as error:
        raise InputError(
            f"{store.pictures.path(attempt.answer.image)} {error}. Restore it."
        ) from None


WRITERS: dict[str, tuple[str, Writer]] = {
    "genexam": (".json", _result),
    "drawings": (".png", _drawing),
}


def _file_name(attempt: AttemptRecord, suffix: str) -> str:
    """An id is text from an exam, so nothing in it can make a path."""
    name = "".join(
        char if char.isalnum() or char in "-_. +()" else quote(char, safe="")
        for char in attempt.item.id
    )
    name = f"%2E{name[1:]}" if name.startswith(".") else name
    return (
        f"repeat-{attempt.repeat}/{name}{suffix}" if attempt.repeat else name + suffix
    )


def _clear(target: Path, suffix: str, run: str) -> None:
    """Files left from anything else would be averaged in with ours."""
    try:
        earlier = Manifest.model_validate_json((target / MANIFEST).read_bytes())
        ours = {entry.file for entry in earlier.attempts if earlier.name == run}
    except (OSError, ValidationError):
        ours = set()
    present = list(target.rglob(f"*{suffix}"))
    foreign = [
        path for path in present if path.relative_to(target).as_posix() not in ours
    ]
    if foreign or any(name and not name.endswith(suffix) for name in ours):
        raise InputError(
            f"{target} already holds other files of this kind. Give --to a new or empty folder."
        )
    for path in present:
        path.unlink()


def write_folder(
    store: Store, markings: list[Marking], format: str, target: Path
) -> int:
    """Returns how many files were written."""
    markings = [
        m
        for m in markings
        if any(attempt.item.format == "drawing" for attempt in m.attempts)
    ]
    if format == "drawings":
        markings = list({marking.run.id: marking for marking in markings}.values())
    if len(markings) != 1:
        names = [
            m.run.name + (f" by {m.judge.name}" if m.judge else "") for m in markings
        ]
        raise InputError(
            f"--format {format} writes one run of drawings, and there are {len(names)} here. "
            + (
                f"Pick one with --run and --marker: {some(names)}."
                if names
                else "Use jsonl or csv for questions."
            )
        )
    (marking,), (suffix, write) = markings, WRITERS[format]
    drawn = [
        (s, mark)
        for s, mark in zip(marking.attempts, marking.marks, strict=True)
        if s.item.format == "drawing"
    ]
    entries = []
    try:
        target.mkdir(parents=True, exist_ok=True)
        _clear(target, suffix, marking.run.name)
        for attempt, mark in drawn:
            name, data = _file_name(attempt, suffix), write(store, attempt, mark)
            if data is not None:
                (target / name).parent.mkdir(exist_ok=True)
                (target / name).write_bytes(data)
            given = attempt.answer.model_dump(include={"outcome", "error"})
            entries.append(
                Exported(
                    id=attempt.item.id,
                    repeat=attempt.repeat,
                    file=(data and name) or None,
                    **given,
                )
            )
        manifest = Manifest(
            version=1,
            name=marking.run.name,
            run=marking.run.info.model_copy(
                update={"exam_path": None, "answers_path": None}
            ),
            judge=marking.judge.info if marking.judge else None,
            items=tuple(
                {attempt.item.id: attempt.item for attempt, _ in drawn}.values()
            ),
            attempts=tuple(entries),
        )
        (target / MANIFEST).write_text(
            manifest.model_dump_json(exclude_defaults=True), encoding="utf-8"
        )
    except OSError as error:
        raise InputError(
            f"{target} cannot be written: {error.strerror}. Choose another place."
        ) from None
    if absent := [entry.id for entry in entries if entry.file is None]:
        risk = (
            " A scorer that averages the files will pass over them."
            if format != "drawings"
            else ""
        )
        log.warning(
            f"No file for {count(len(absent), 'attempt')}: {some(absent)}.{risk}"
        )
    return len(entries) - len(absent)
