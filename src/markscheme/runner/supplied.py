"""Answers that the user already has, and how a folder of drawings gives them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from markscheme import images
from markscheme.errors import InputError, count, log, some, suggest
from markscheme.exams.selection import fold_id
from markscheme.files.file_names import ids_by_tagged_stem
from markscheme.marking.methods import method_of
from markscheme.schema.base import storable
from markscheme.schema.exam import Exam, Item
from markscheme.schema.marks import Answer

Given = str | Path | Answer | None
"""A reply, a drawing's file, an answer as our own export has it, or no answer."""
Supplied = Mapping[str, Sequence[Given]]
"""For each id, its repeats in order."""

_NOT_DRAWINGS = {
    ".json", ".jsonl", ".txt", ".csv", ".log", ".md", ".yaml", ".xml", ".db", ".ini",
}  # fmt: skip


class ItemFinder:
    """Finds the item that a typed id means."""

    def __init__(self, items: Sequence[Item], rejected: Iterable[str]) -> None:
        self._rejected = {fold_id(name) for name in rejected}
        self._exact = {item.id: item for item in items}
        self._loose: dict[str, list[Item]] = {}
        for item in items:
            self._loose.setdefault(fold_id(item.id), []).append(item)

    def find(self, typed: str) -> Item | None:
        if typed in self._exact:
            return self._exact[typed]
        alike = self._loose.get(fold_id(typed), [])
        return alike[0] if len(alike) == 1 else None

    def is_rejected(self, typed: str) -> bool:
        """Whether a typed id means an item that was rejected in review."""
        return typed not in self._exact and fold_id(typed) in self._rejected

    def require(self, typed: str, place: str, exam_name: str) -> Item:
        """The item, or an error that names the place where its id was typed."""
        if self.is_rejected(typed):
            raise InputError(
                f"{place}: {typed} was rejected in review, so it is not sat. "
                "Leave it out, or take it back with 'markscheme serve'."
            )
        item = self.find(typed)
        if item is None:
            raise InputError(
                f"{place}: {exam_name} has no item '{storable(typed[:80])}'."
                f"{self.hint(typed)}"
            )
        return item

    def hint(self, typed: str) -> str:
        """A sentence on what may have been meant by an id that no item has."""
        ending = f"/{fold_id(typed)}"
        longer = [repr(name) for name in self._exact if fold_id(name).endswith(ending)]
        if longer:
            return f" Did you mean {' or '.join(longer[:3])}?"
        first = next(iter(self._exact))
        return suggest(typed, self._exact) or f" Its ids look like '{first}'."


def warn_of_rejected(source: object, ids: Iterable[str]) -> None:
    """Says which answers were passed over because their items are rejected."""
    if names := list(dict.fromkeys(ids)):
        log.warning(
            f"{source}: left out the answers to {count(len(names), 'item')} "
            f"rejected in review: {some(names)}."
        )


def _is_image_name(path: Path) -> bool:
    return path.suffix.casefold() in images.EXTENSIONS


def _possible_drawings(folder: Path) -> Iterator[Path]:
    """The files in the folder and one level down, less hidden ones and notes."""
    for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if not (is_hidden or path.is_dir() or path.suffix.casefold() in _NOT_DRAWINGS):
            yield path


def _item_named_by(
    path: Path, folder: Path, finder: ItemFinder, tagged: Mapping[str, str]
) -> Item | None:
    name = path.relative_to(folder).with_suffix("").as_posix()
    name = tagged.get(name, name)
    if item := finder.find(name) or finder.find(unquote(name)):
        return item
    # One level down counts only in the folder of the item's subject, so that a
    # folder such as old/ is never taken by accident.
    item = finder.find(path.stem)
    if item and fold_id(item.subject or "") == fold_id(path.parent.name):
        return item
    return None


def read_drawings(folder: Path, exam: Exam, scans: bool = False) -> Supplied:
    """The drawings in a folder, each named after its item.

    With `scans`, a picture may also be the answer to a written question.
    """
    items = []
    for item in exam.items:
        if item.wants_picture or (scans and method_of(item).always_judged):
            items.append(item)
    if not items:
        raise InputError(
            f"{folder} is a folder, but {exam.info.name} has no drawings. "
            "Give a JSONL or CSV file."
        )
    finder = ItemFinder(items, exam.rejected)
    tagged = ids_by_tagged_stem(item.id for item in items)
    found: dict[str, list[Path]] = {}
    strays = []
    rejected = []
    for path in _possible_drawings(folder):
        if named := _item_named_by(path, folder, finder, tagged):
            found.setdefault(named.id, []).append(path)
        elif finder.is_rejected(path.stem):
            rejected.append(path.stem)
        elif _is_image_name(path):
            strays.append(path.relative_to(folder).as_posix())
    warn_of_rejected(folder, rejected)
    if not found:
        hint = finder.hint(Path(strays[0]).stem) if strays else ""
        raise InputError(
            f"{folder} has no drawing named after an item, "
            f"such as {items[0].id}.png.{hint}"
        )
    if strays:
        log.warning(
            f"{folder}: left out {count(len(strays), 'image')} named after no item: "
            f"{some(strays)}."
        )
    for item_id, paths in found.items():
        found[item_id] = [path for path in paths if _is_image_name(path)] or paths
        if len(found[item_id]) > 1:
            names = some([path.name for path in found[item_id]])
            raise InputError(
                f"{folder} has several drawings for {item_id}: {names}. Keep one."
            )
    return found
