"""A person's changes to drafts, and their verdict on each."""

import base64
import binascii
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Literal

from markscheme import images
from markscheme.authoring.drafts import Drafts, Fields
from markscheme.authoring.folder import (
    WORKINGS,
    ExamFolder,
    listed,
    pictures_of,
    status_of,
)
from markscheme.errors import InputError
from markscheme.exams.figures import REFERENCE, path_in, references
from markscheme.files.writing import replacing_bytes
from markscheme.files.yamlfile import as_read
from markscheme.schema.base import Frozen, digest


class PointEdit(Frozen):
    question: str
    weight: str


class Edit(Frozen):
    """Only what was changed. Empty text removes a field."""

    passage: str | None = None
    question: str | None = None
    options: str | None = None
    """One on each line, as its label and then its text."""
    answer: str | None = None
    accept: str | None = None
    """One on each line."""
    model_answer: str | None = None
    conditions: str | None = None
    subject: str | None = None
    taxonomy: str | None = None
    difficulty: str | None = None
    image_type: str | None = None
    points: list[PointEdit] | None = None


class FigureChange(Frozen):
    action: Literal["attach", "remove", "move", "reference"]
    path: str
    to: str = ""
    upload: str | None = None
    """A new picture's bytes, in base 64."""


def find(raw: Fields, name: str) -> Fields:
    found: Fields | None = next(
        (item for item in raw["items"] if item["id"] == name), None
    )
    if found is None:
        raise InputError(f"The exam has no item '{name[:80]}'.")
    return found


def passage_of(raw: Fields, item: Fields) -> str:
    return str(raw.get("groups", {}).get(item.get("group"), ""))


def _without(markdown: str, path: str) -> str:
    return REFERENCE.sub(
        lambda found: "" if path_in(found) == path else found[0], markdown
    ).strip()


def version_of(raw: Fields, item: Fields) -> str:
    return digest(as_read(item), passage_of(raw, item))[:16]


def options_text(item: Fields) -> str:
    options = item.get("options") or dict.fromkeys(item.get("labels", ()), "")
    if isinstance(options, list):
        options = dict(
            zip(item.get("labels") or map(chr, range(65, 91)), options, strict=False)
        )
    return "\n".join(
        f"{label} {' '.join(text.splitlines())}".strip()
        for label, text in options.items()
    )


def answer_text(item: Fields) -> str:
    answer = item.get("answer", "")
    return (
        answer
        if isinstance(answer, str)
        else ", ".join(answer.values() if isinstance(answer, dict) else answer)
    )


def loose_pictures(folder: ExamFolder) -> Iterator[str]:
    for path in sorted([*folder.root.glob("*"), *folder.root.glob("*/*")]):
        if path.suffix.casefold() in images.EXTENSIONS and path.parent.name != WORKINGS:
            yield path.relative_to(folder.root).as_posix()


def _apply(raw: Fields, item: Fields, edit: Edit) -> None:
    given = edit.model_dump(exclude_none=True)
    if (passage := given.pop("passage", None)) is not None and item.get(
        "group"
    ) in raw.get("groups", {}):
        raw["groups"][item["group"]] = passage
    if "options" in given:
        pairs = [
            [*line.split(maxsplit=1), ""][:2]
            for line in given["options"].splitlines()
            if line.strip()
        ]
        given["options"] = {
            label.rstrip(".．:)").lstrip("("): text for label, text in pairs
        }
        if len(given["options"]) < len(pairs):
            raise InputError(
                "Two options have the same label. Start each line with its own label, then a space."
            )
        item.pop("labels", None)
    if "accept" in given:
        given["accept"] = [
            line.strip() for line in given["accept"].splitlines() if line.strip()
        ]
    if "points" in given:
        given["points"] = [
            {name: v for name, v in point.items() if v.strip()}
            for point in given["points"]
            if point["question"].strip()
        ]
    if (
        given.keys() & {"options", "answer"}
        and item.get("format") in ("choice", "slots")
        and not item.get("types")
    ):
        del item["format"]
    for name, value in given.items():
        item[name] = value.strip() if isinstance(value, str) else value
        if not item[name]:
            del item[name]


def _stored(folder: ExamFolder, change: FigureChange) -> str:
    try:
        data = (
            folder.picture(change.path)
            if change.upload is None
            else base64.b64decode(change.upload, validate=True)
        )
        images.verify(data)
    except (images.BadImage, binascii.Error) as error:
        raise InputError(
            f"{change.path[:80]} {error}. Choose another picture."
        ) from None
    if change.upload is None:
        return change.path
    suffix = Path(images.content_name(data)).suffix.replace(".img", ".bmp")
    name = Drafts(folder.root).add_file(
        f"figures/{PurePosixPath(change.path).stem or 'figure'}{suffix}", data
    )
    replacing_bytes(folder.root / name, data)
    return name


def _change_figure(
    folder: ExamFolder, raw: Fields, item: Fields, change: FigureChange
) -> Fields | None:
    """Returns the other item, if it changed one."""

    def attach(target: Fields, path: str) -> None:
        if path not in pictures_of(target):
            target["question"] = f"{target.get('question', '')}\n\n![]({path})".strip()

    if change.action == "reference":
        item["reference"] = _stored(folder, change)
    elif change.action == "attach":
        attach(item, _stored(folder, change))
    else:
        target = find(raw, change.to) if change.action == "move" else None
        item["question"] = _without(item.get("question", ""), change.path)
        if change.path in references(passage := passage_of(raw, item)):
            raw["groups"][item["group"]] = _without(passage, change.path)
        if attached := listed(item.pop("images", None)):
            item["images"] = [path for path in attached if path != change.path]
        if target:
            attach(target, _stored(folder, change))
        return target
    return None


def _note_edit(item: Fields, person: str) -> None:
    review = item.setdefault("review", {"status": "accepted"})
    review["edited_by"] = list(
        dict.fromkeys([*listed(review.get("edited_by")), person])
    )


def revise(
    folder: ExamFolder,
    person: str,
    name: str,
    version: str,
    edit: Edit,
    figure: FigureChange | None,
    status: str | None,
) -> None:
    """All of it is stored, or none. An item is never left so that it cannot be sat, unless it is rejected."""
    with folder.editing() as (raw, _):
        item = find(raw, name)
        before = version_of(raw, item)
        _apply(raw, item, edit)
        other = _change_figure(folder, raw, item, figure) if figure else None
        edited = version_of(raw, item) != before
        if version != before:
            # The same request, sent again after it was stored, changes nothing.
            if not edited and status in (None, status_of(item)):
                return
            raise InputError(
                f"{name} was changed elsewhere since you opened it. Copy what you typed, and open it again."
            )
        for each in filter(None, (item if edited else None, other)):
            _note_edit(each, person)
        if status:
            review = item.setdefault("review", {})
            for field in ("accepted_by", "rejected_by"):
                review.pop(field, None)
            review |= {"status": status} | (
                {f"{status}_by": person} if status != "draft" else {}
            )
        if status_of(item) != "rejected":
            as_draft = item | {"review": item.get("review", {}) | {"status": "draft"}}
            if (
                not folder.built(raw, as_draft).has_key
                and status_of(item) == "accepted"
            ):
                raise InputError(
                    "It has nothing to be marked by. Give it an answer, or conditions for a judge, first."
                )
