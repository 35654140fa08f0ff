"""Answers that the user already has: a file of replies, or a folder of drawings."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from markscheme import images
from markscheme.errors import InputError, count, log, some, suggest
from markscheme.exams.catalog import fold_id
from markscheme.files.records import read_records
from markscheme.files.table import column_name, read_table
from markscheme.schema.base import storable
from markscheme.schema.exam import Exam, Item

Supplied = Mapping[str, Sequence[str | Path | None]]
"""For each id, its repeats in order. None is an answer that was not given."""

_NOT_DRAWINGS = {
    ".json",
    ".jsonl",
    ".txt",
    ".csv",
    ".log",
    ".md",
    ".yaml",
    ".xml",
    ".db",
    ".ini",
}


class Ids:
    """Finds the item that a typed id means."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._exact = {item.id: item for item in items}
        self._loose: dict[str, list[Item]] = {}
        for item in items:
            self._loose.setdefault(fold_id(item.id), []).append(item)

    def find(self, given: str) -> Item | None:
        alike = self._loose.get(fold_id(given), [])
        return self._exact.get(given) or (alike[0] if len(alike) == 1 else None)

    def hint(self, given: str) -> str:
        longer = [
            name for name in self._exact if fold_id(name).endswith(f"/{fold_id(given)}")
        ]
        if longer:
            return f" Did you mean {' or '.join(map(repr, longer[:3]))}?"
        return (
            suggest(given, self._exact)
            or f" Its ids look like '{next(iter(self._exact))}'."
        )


def _records(path: Path) -> Iterator[tuple[str, Mapping[str, object]]]:
    if path.suffix.casefold() not in (".jsonl", ".json", ".ndjson"):
        for row in read_table(path, ("id", "reply")).rows:
            yield row.place, {**row.cells, "id": row["id"], "reply": row["reply"]}
        return
    for place, record in read_records(path, numbers_as_text=True):
        fields = {column_name(name): value for name, value in record.items()}
        for name in ("id", "reply"):
            if name not in fields:
                raise InputError(
                    f'{place}: there is no \'{name}\'. Each line needs "id" and "reply".'
                )
        yield place, fields


def _lines(path: Path) -> Iterator[tuple[str, object, object]]:
    """Our own export has an attempt once for each judge, and those lines are not repeats."""
    runs, seen = set(), set()
    for place, fields in _records(path):
        if fields.keys() >= {"run", "repeat", "marker"}:
            runs.add(str(fields["run"]))
            if len(runs) > 1:
                raise InputError(
                    f"{place}: this export holds several runs. Export one, with --run."
                )
            if (seen_as := (str(fields["id"]), str(fields["repeat"]))) in seen:
                continue
            seen.add(seen_as)
        yield place, fields["id"], fields["reply"]


def _replies(path: Path, exam: Exam) -> Supplied:
    ids = Ids(exam.items)
    supplied: dict[str, list[str | None]] = {}
    for place, name, reply in _lines(path):
        if not isinstance(name, str) or not name.strip():
            raise InputError(
                f"{place}: the id is empty or is not text. Give the item's id, or remove the line."
            )
        item = ids.find(name)
        if item is None:
            raise InputError(
                f"{place}: {exam.info.name} has no item '{storable(name[:80])}'.{ids.hint(name)}"
            )
        if item.format == "drawing":
            raise InputError(
                f"{place}: {item.id} asks for a drawing. Give --answers a folder of <id>.png files."
            )
        if not isinstance(reply, str | None):
            raise InputError(f"{place}: the reply must be text. Put quotes round it.")
        supplied.setdefault(item.id, []).append(reply and storable(reply))
    if not supplied:
        raise InputError(
            f"{path} holds no answers. Add a line for each, with its id and reply."
        )
    return supplied


def _drawings(folder: Path, exam: Exam) -> Supplied:
    drawn = [item for item in exam.items if item.format == "drawing"]
    if not drawn:
        raise InputError(
            f"{folder} is a folder, but {exam.info.name} has no drawings. Give a JSONL or CSV file."
        )
    ids = Ids(drawn)
    found: dict[str, list[Path]] = {}
    strays = []
    for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        relative = path.relative_to(folder)
        if (
            path.is_dir()
            or path.suffix.casefold() in _NOT_DRAWINGS
            or any(p.startswith(".") for p in relative.parts)
        ):
            continue
        item = ids.find(name := relative.with_suffix("").as_posix()) or ids.find(
            unquote(name)
        )
        # One level down counts only in the item's subject's folder, so that old/ is never taken by accident.
        if (
            item is None
            and (nested := ids.find(path.stem))
            and fold_id(nested.subject or "") == fold_id(path.parent.name)
        ):
            item = nested
        if item:
            found.setdefault(item.id, []).append(path)
        elif path.suffix.casefold() in images.EXTENSIONS:
            strays.append(relative.as_posix())
    if not found:
        first = ids.hint(Path(strays[0]).stem) if strays else ""
        raise InputError(
            f"{folder} has no drawing named after an item, such as {drawn[0].id}.png.{first}"
        )
    if strays:
        log.warning(
            f"{folder}: left out {count(len(strays), 'image')} named after no item: {some(strays)}."
        )
    supplied: dict[str, list[Path]] = {}
    for name, paths in found.items():
        paths = [
            path for path in paths if path.suffix.casefold() in images.EXTENSIONS
        ] or paths
        if len(paths) > 1:
            raise InputError(
                f"{folder} has several drawings for {name}: {some([p.name for p in paths])}. Keep one."
            )
        supplied[name] = [paths[0]]
    return supplied


def read_supplied(path: Path, exam: Exam) -> Supplied:
    return _drawings(path, exam) if path.is_dir() else _replies(path, exam)
