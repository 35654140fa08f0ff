"""An exam's folder, written so that nothing a person did is lost."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from markscheme import images
from markscheme.authoring.drafts import Drafts, Fields
from markscheme.errors import InputError, some
from markscheme.exams.assemble import assemble, exam_fields
from markscheme.exams.catalog import exam_files
from markscheme.exams.examfile import load_exam_file
from markscheme.exams.fields import VERSION, field_name
from markscheme.exams.figures import Folder, references
from markscheme.exams.schemes import Defect
from markscheme.files.writing import replacing, replacing_bytes
from markscheme.files.yamlfile import as_read, read_yaml, to_yaml
from markscheme.schema.base import digest
from markscheme.schema.exam import Item

WORKINGS = "build"
_ORDER = (
    "id",
    "subject",
    "group",
    "format",
    "question",
    "images",
    "options",
    "labels",
    "slots",
    "answer",
)


def status_of(item: Fields) -> str:
    """An item that no build made counts as accepted."""
    return (
        str(item["review"].get("status", "draft"))
        if isinstance(item.get("review"), dict)
        else "accepted"
    )


def listed(value: Any) -> list[Any]:
    """A list of one may be written as its member alone."""
    return value if isinstance(value, list) else [value] if value else []


def pictures_of(item: Fields) -> list[str]:
    texts = [
        item.get("question", ""),
        *(item["options"].values() if isinstance(item.get("options"), dict) else ()),
    ]
    inline = (path for text in texts for path in references(str(text)))
    return [*inline, *listed(item.get("images")), *listed(item.get("reference"))]


def _tidy(item: Fields) -> Fields:
    """In the order that reads best, with the review last."""
    names = sorted(
        item,
        key=lambda name: (
            _ORDER.index(name) if name in _ORDER else len(_ORDER) + (name == "review")
        ),
    )
    return {name: item[name] for name in names}


class ExamFolder:
    def __init__(self, root: Path) -> None:
        found = exam_files(root)
        if (
            root.is_file()
            or len(found) > 1
            or any(path.suffix.casefold() not in (".yaml", ".yml") for path in found)
        ):
            raise InputError(
                f"{root} is a file, or holds a sheet or several exams. Use a folder with one exam.yaml, or none."
            )
        self.root, self.file = root, found[0] if found else root / "exam.yaml"
        self._state_file = root / WORKINGS / "state.json"

    def read(self) -> Fields:
        if not self.file.exists():
            return {"version": str(VERSION), "items": []}
        load_exam_file(self.file)
        raw = {
            field_name(name): value
            for name, value in as_read(read_yaml(self.file)).items()
        }
        if not all(isinstance(item, dict) for item in raw["items"]):
            raise InputError(
                f"{self.file}: every item must have fields. 'markscheme check' says where."
            )
        raw["items"] = [
            {field_name(name): value for name, value in item.items()}
            for item in raw["items"]
        ]
        ids = [item.get("id") for item in raw["items"]]
        if not all(isinstance(name, str) for name in ids) or len(set(ids)) < len(ids):
            raise InputError(
                f"{self.file}: each item needs an id of its own. 'markscheme check' says where."
            )
        return raw

    def _state(self) -> dict[str, Any]:
        """Without it, everything counts as a person's work."""
        with suppress(OSError, ValueError):
            state = json.loads(self._state_file.read_bytes())
            if (
                isinstance(state, dict)
                and state.get("version") == 1
                and self.file.exists()
            ):
                return state
        return {"version": 1, "written": None, "sources": {}}

    @contextmanager
    def editing(self) -> Iterator[tuple[Fields, dict[str, Any]]]:
        """The exam and what builds remember of it, both written back at the end."""
        try:
            (self.root / WORKINGS).mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.root / WORKINGS / "lock").acquire()
        except OSError as error:
            raise InputError(
                f"{self.root} cannot be written: {error.strerror}. Choose another place."
            ) from None
        with lock:
            raw, state = self.read(), self._state()
            before = to_yaml(raw)
            yield raw, state
            if raw["items"] and (to_yaml(raw) != before or not self.file.exists()):
                held = self.file.read_bytes() if self.file.exists() else b""
                if (
                    held
                    and (name := hashlib.sha256(held).hexdigest()) != state["written"]
                ):
                    # Comments and layout do not survive rewriting.
                    replacing_bytes(
                        self.root / WORKINGS / "earlier" / f"exam-{name[:8]}.yaml", held
                    )
                items = raw.pop("items")
                text = to_yaml(raw | {"items": list(map(_tidy, items))}).encode()
                raw["items"], state["written"] = items, hashlib.sha256(text).hexdigest()
                replacing_bytes(self.file, text)
            with replacing(self._state_file) as file:
                json.dump(state, file, ensure_ascii=False)

    def built(self, raw: Fields, item: Fields) -> Item:
        """The item as a run would have it. Raises InputError if it cannot be sat."""
        alone = {
            name: raw[name]
            for name in ("version", "language", "groups", "rotate")
            if name in raw
        }
        item = (
            item | {"review": item["review"] | {"status": "draft"}}
            if status_of(item) == "rejected"
            else item
        )
        exam = assemble(
            exam_fields(alone | {"items": [item]}, lambda _: ""),
            self.root,
            lambda _: "",
            self.file,
        )
        if exam.problems:
            raise InputError(exam.problems[0].message.partition("): ")[2])
        return exam.items[0]

    def picture(self, given: str) -> bytes:
        try:
            return images.read_file(
                self.root / Folder(self.root, {}).figure(given, "").path
            )
        except Defect:
            raise images.BadImage("is outside the exam's folder") from None

    def _fingerprint(self, value: Fields | str) -> str:
        """Covers the pictures too, which a person may have retouched."""
        shown = []
        for path in pictures_of(
            value if isinstance(value, dict) else {"question": value}
        ):
            with suppress(images.BadImage):
                shown.append(images.content_name(self.picture(path)))
        return digest(value, shown)[:16]

    def _merged(
        self,
        held: dict[str, Any],
        fresh: dict[str, Any],
        before: dict[str, str],
        whole: bool,
    ) -> tuple[dict[str, Any], list[str]]:
        """Returns the result, and the names that stay as a person left them. `before` is brought up to date."""
        result, kept = dict(held), []
        for name in [*fresh, *(name for name in before if name not in fresh and whole)]:
            untouched = (
                self._fingerprint(held[name]) == before.get(name)
                if name in held
                else name not in before
            )
            now = self._fingerprint(fresh[name]) if name in fresh else None
            if untouched and now:
                result[name], before[name] = fresh[name], now
            elif untouched:
                del result[name], before[name]
            elif name in held and now not in (
                before.get(name),
                self._fingerprint(held[name]),
            ):
                kept.append(name)
        return result, kept

    def merge(self, drafts: Drafts, path: Path, prefix: str) -> list[str]:
        """Brings in a build's drafts. Returns the ids of the items that it would have changed, and left."""
        with self.editing() as (raw, state):
            fresh = {
                draft.fields["id"]: as_read(draft.fields) for draft in drafts.items
            }
            source, place = (
                prefix + path.name,
                hashlib.sha256(os.fsencode(path.parent)).hexdigest()[:8],
            )
            earlier = state["sources"].get(source, {"place": place, "items": {}})
            # A file of the same name from another folder is the same source only if it has much the same items.
            if earlier["place"] != place and 2 * sum(
                self._fingerprint(fresh[n]) == f
                for n, f in earlier["items"].items()
                if n in fresh
            ) < len(earlier["items"]):
                source = f"{prefix}{path.parent.name}/{path.name}"
            for other, made in state["sources"].items():
                if other != source and (
                    clash := [name for name in fresh if name in made["items"]]
                ):
                    raise InputError(
                        f"{self.file} has items from {other} with the same ids ({some(clash)}). "
                        "Give this source a --subject, which starts its ids, or another --to."
                    )
            before = state["sources"].setdefault(source, {"items": {}, "groups": {}})
            before["place"] = place
            held = {item["id"]: item for item in raw["items"]}
            items, kept = self._merged(held, fresh, before["items"], drafts.finished)
            # What a person has looked at or accepted includes its shared passage.
            settled = {
                item.get("group")
                for name, item in items.items()
                if item is not fresh.get(name) and name in fresh
            }
            passages = raw.get("groups", {})
            groups = drafts.groups | {
                name: text for name, text in passages.items() if name in settled
            }
            groups, _ = self._merged(
                passages, groups, dict(before["groups"]), whole=False
            )
            before["groups"] |= {
                name: self._fingerprint(text)
                for name, text in drafts.groups.items()
                if groups.get(name) == text
            }
            used = {item["group"] for item in items.values() if item.get("group")}
            outdated = {
                name
                for name, text in drafts.groups.items()
                if self._fingerprint(text) != before["groups"].get(name)
            }
            kept += [
                name
                for name, item in items.items()
                if item.get("group") in outdated and name in fresh and name not in kept
            ]
            raw["items"] = list(items.values())
            if any(groups.get(name) for name in used):
                raw["groups"] = dict.fromkeys(sorted(used), "") | groups
        return kept
