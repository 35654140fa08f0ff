"""A person's changes to drafts, and their verdict on each."""

import base64
import binascii
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from string import ascii_uppercase
from typing import Literal

from markscheme import images
from markscheme.authoring.drafts import Drafts, Fields, image_link
from markscheme.authoring.folder import (
    FINGERPRINT_DIGITS,
    WORKINGS,
    ExamFolder,
    as_draft,
    listed,
    pictures_of,
    status_of,
)
from markscheme.errors import InputError
from markscheme.exams.figures import REFERENCE, path_in, references
from markscheme.files.writing import replacing_bytes
from markscheme.files.yamlfile import as_read
from markscheme.schema.base import Frozen, digest

_QUOTED_NAME = 80
"""In characters, how much of an id or a path is quoted in a message."""


class PointEdit(Frozen):
    """A scoring point, as a person typed it."""

    question: str
    weight: str


class Edit(Frozen):
    """The fields of an item that a person changed. Empty text removes a field."""

    passage: str | None = None
    question: str | None = None
    options: str | None = None
    """One on each line, as its label and then its text."""
    answer: str | None = None
    accept: str | None = None
    """One on each line."""
    model_answer: str | None = None
    conditions: str | None = None
    marks: str | None = None
    subject: str | None = None
    taxonomy: str | None = None
    difficulty: str | None = None
    image_type: str | None = None
    points: list[PointEdit] | None = None


class FigureChange(Frozen):
    """Something that a person does with one of an item's pictures."""

    action: Literal["attach", "remove", "move", "reference"]
    path: str
    to: str = ""
    """The id of the item that it moves to."""
    upload: str | None = None
    """A new picture's bytes, in base 64."""


def find_item(exam: Fields, name: str) -> Fields:
    items: list[Fields] = exam["items"]
    for item in items:
        if item["id"] == name:
            return item
    raise InputError(f"The exam has no item '{name[:_QUOTED_NAME]}'.")


def passage_of(exam: Fields, item: Fields) -> str:
    """The passage that an item shares with its group, or empty text."""
    return str(exam.get("groups", {}).get(item.get("group"), ""))


def version_of(exam: Fields, item: Fields) -> str:
    """A digest that changes whenever the item or its passage does."""
    return digest(as_read(item), passage_of(exam, item))[:FINGERPRINT_DIGITS]


def options_text(item: Fields) -> str:
    """An item's options as a person edits them: one on each line, after its label."""
    options = item.get("options") or dict.fromkeys(item.get("labels", ()), "")
    if isinstance(options, list):
        labels = item.get("labels") or ascii_uppercase
        options = dict(zip(labels, options, strict=False))
    lines = []
    for label, text in options.items():
        on_one_line = " ".join(text.splitlines())
        lines.append(f"{label} {on_one_line}".strip())
    return "\n".join(lines)


def answer_text(item: Fields) -> str:
    """An item's answer as a person edits it, with commas between its parts."""
    answer = item.get("answer", "")
    if isinstance(answer, str):
        return answer
    if isinstance(answer, dict):
        return ", ".join(answer.values())
    return ", ".join(answer)


def loose_pictures(folder: ExamFolder) -> Iterator[str]:
    """The pictures in the folder and its subfolders, which a person may attach."""
    for path in sorted([*folder.root.glob("*"), *folder.root.glob("*/*")]):
        if path.suffix.casefold() in images.EXTENSIONS and path.parent.name != WORKINGS:
            yield path.relative_to(folder.root).as_posix()


def _filled_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _typed_options(typed: str) -> dict[str, str]:
    """Reads options from lines such as "(A) oxygen" or "A. oxygen"."""
    options = {}
    for line in typed.splitlines():
        words = line.split(maxsplit=1)
        if not words:
            continue
        label = words[0].rstrip(".．:)").lstrip("(")
        if label in options:
            raise InputError(
                "Two options have the same label. "
                "Start each line with its own label, then a space."
            )
        options[label] = words[1] if len(words) > 1 else ""
    return options


def _typed_points(typed: list[PointEdit]) -> list[Fields]:
    """The scoring points that have a question, each with its weight if it has one."""
    points = []
    for point in typed:
        if not point.question.strip():
            continue
        fields = {"question": point.question}
        if point.weight.strip():
            fields["weight"] = point.weight
        points.append(fields)
    return points


def _apply_edit(exam: Fields, item: Fields, edit: Edit) -> None:
    changes = edit.model_dump(exclude_none=True, exclude={"passage"})
    if edit.passage is not None and item.get("group") in exam.get("groups", {}):
        exam["groups"][item["group"]] = edit.passage
    if edit.options is not None:
        changes["options"] = _typed_options(edit.options)
        item.pop("labels", None)
    if edit.accept is not None:
        changes["accept"] = _filled_lines(edit.accept)
    if edit.points is not None:
        changes["points"] = _typed_points(edit.points)
    if "options" in changes or "answer" in changes:
        # Loading works the format out afresh from the new options and answer.
        if item.get("format") in ("choice", "slots") and not item.get("types"):
            del item["format"]
    for name, value in changes.items():
        if isinstance(value, str):
            value = value.strip()
        if value:
            item[name] = value
        else:
            item.pop(name, None)


def _store_picture(folder: ExamFolder, change: FigureChange) -> str:
    """Checks the picture, stores it if it is new, and returns its path."""
    try:
        if change.upload is None:
            data = folder.picture(change.path)
        else:
            data = base64.b64decode(change.upload, validate=True)
        images.verify(data)
    except (images.BadImage, binascii.Error) as error:
        raise InputError(
            f"{change.path[:_QUOTED_NAME]} {error}. Choose another picture."
        ) from None
    if change.upload is None:
        return change.path
    stem = PurePosixPath(change.path).stem or "figure"
    suffix = Path(images.content_name(data)).suffix.replace(".img", ".bmp")
    name = Drafts(folder.root).add_file(f"figures/{stem}{suffix}", data)
    replacing_bytes(folder.root / name, data)
    return name


def _attach_picture(item: Fields, path: str) -> None:
    if path not in pictures_of(item):
        item["question"] = f"{item.get('question', '')}\n\n{image_link(path)}".strip()


def _without_picture(markdown: str, path: str) -> str:
    def replacement(reference: re.Match[str]) -> str:
        return "" if path_in(reference) == path else reference[0]

    return REFERENCE.sub(replacement, markdown).strip()


def _remove_picture(exam: Fields, item: Fields, path: str) -> None:
    """Takes a picture out of an item's question, its passage and its images."""
    item["question"] = _without_picture(item.get("question", ""), path)
    passage = passage_of(exam, item)
    if path in references(passage):
        exam["groups"][item["group"]] = _without_picture(passage, path)
    attached = listed(item.pop("images", None))
    if attached:
        item["images"] = [other for other in attached if other != path]


def _change_figure(
    folder: ExamFolder, exam: Fields, item: Fields, change: FigureChange
) -> Fields | None:
    """Makes the change, and returns the item that the picture moved to, if it moved."""
    if change.action == "move":
        receiver = find_item(exam, change.to)
        _remove_picture(exam, item, change.path)
        _attach_picture(receiver, _store_picture(folder, change))
        return receiver
    if change.action == "remove":
        _remove_picture(exam, item, change.path)
    elif change.action == "attach":
        _attach_picture(item, _store_picture(folder, change))
    else:
        item["reference"] = _store_picture(folder, change)
    return None


def _record_editor(item: Fields, person: str) -> None:
    review = item.setdefault("review", {"status": "accepted"})
    editors = [*listed(review.get("edited_by")), person]
    review["edited_by"] = list(dict.fromkeys(editors))


def _set_status(item: Fields, status: str, person: str) -> None:
    review = item.setdefault("review", {})
    review.pop("accepted_by", None)
    review.pop("rejected_by", None)
    review["status"] = status
    if status != "draft":
        review[f"{status}_by"] = person


def _check_can_be_sat(folder: ExamFolder, exam: Fields, item: Fields) -> None:
    """Raises InputError if an item does not load, or is accepted with no key."""
    loaded = folder.load_item(exam, as_draft(item))
    if status_of(item) == "accepted" and not loaded.has_key:
        raise InputError(
            "It has nothing to be marked by. "
            "Give it an answer, or conditions for a judge, first."
        )


def revise(
    folder: ExamFolder,
    *,
    person: str,
    name: str,
    version: str,
    edit: Edit,
    figure: FigureChange | None,
    status: str | None,
) -> None:
    """Stores a person's changes to an item: all of them, or none.

    `version` is that of the item as they saw it. An item is never left so that it
    cannot be sat, unless it is rejected.
    """
    with folder.editing() as (exam, _):
        item = find_item(exam, name)
        stored_version = version_of(exam, item)
        _apply_edit(exam, item, edit)
        receiver = _change_figure(folder, exam, item, figure) if figure else None
        edited = version_of(exam, item) != stored_version
        if version != stored_version:
            # The same request, sent again after it was stored, changes nothing.
            if not edited and status in (None, status_of(item)):
                return
            raise InputError(
                f"{name} was changed elsewhere since you opened it. "
                "Copy what you typed, and open it again."
            )
        if edited:
            _record_editor(item, person)
        if receiver:
            _record_editor(receiver, person)
        if status:
            _set_status(item, status, person)
        if status_of(item) != "rejected":
            _check_can_be_sat(folder, exam, item)
