"""Finding the pictures in a folder that are worth drafting a question from."""

import math
from dataclasses import dataclass
from pathlib import Path

from markscheme import images
from markscheme.authoring.drafts import Drafts
from markscheme.errors import InputError


@dataclass(frozen=True)
class _FoundPicture:
    """A picture in the folder, with what is needed to tell whether it is a copy."""

    name: str
    pixels: int
    likeness: bytes
    content_name: str


def _readable_pictures(folder: Path, drafts: Drafts) -> list[_FoundPicture]:
    """The folder's pictures, apart from hidden ones and those of the exam itself."""
    pictures = []
    for path in sorted(folder.rglob("*")):
        if path.suffix.casefold() not in images.EXTENSIONS:
            continue
        name = path.relative_to(folder).as_posix()
        hidden = name.startswith(".") or "/." in name
        if hidden or path.resolve().is_relative_to(drafts.folder.resolve()):
            continue
        try:
            data = images.read_file(path)
            picture = _FoundPicture(
                name=name,
                pixels=math.prod(images.size(data)),
                likeness=images.likeness(data),
                content_name=images.content_name(data),
            )
        except images.BadImage as error:
            drafts.notes.append(f"{name} is left out: it {error}.")
        else:
            pictures.append(picture)
    return pictures


def _duplicates(pictures: list[_FoundPicture]) -> dict[str, str]:
    """For each picture that repeats an earlier one, the name of that one."""
    pairs = []
    first_with_content: dict[str, int] = {}
    for index, picture in enumerate(pictures):
        first = first_with_content.setdefault(picture.content_name, index)
        if first != index:
            pairs.append((first, index))
    pairs += images.look_alike([picture.likeness for picture in pictures])
    originals: dict[str, str] = {}
    for earlier, later in pairs:
        # A picture that is left out itself cannot stand in for another.
        if pictures[earlier].name not in originals:
            originals.setdefault(pictures[later].name, pictures[earlier].name)
    return originals


def distinct_pictures(folder: Path, drafts: Drafts) -> list[str]:
    """The names of a folder's readable pictures. Those left out are noted.

    Of near-duplicates, the one with the most pixels stays.
    """
    pictures = _readable_pictures(folder, drafts)
    if not pictures:
        raise InputError(
            f"{folder} holds no Markdown and no readable image. "
            "Give a folder that does, or a file."
        )
    pictures.sort(key=lambda picture: (-picture.pixels, picture.name))
    duplicates = _duplicates(pictures)
    for name, original in duplicates.items():
        drafts.notes.append(
            f"{name} is left out: it is a near-duplicate of {original}."
        )
    return sorted(each.name for each in pictures if each.name not in duplicates)
