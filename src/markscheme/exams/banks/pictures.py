"""A bank's pictures: unpacking those that it embeds, and placing them in the text."""

import base64
import binascii
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from markscheme import images, limits
from markscheme.errors import InputError
from markscheme.exams.banks.cells import as_value, text_of
from markscheme.exams.banks.layouts import is_embedded
from markscheme.exams.fields import Defect
from markscheme.exams.lacking import PLACEHOLDER, no_image_for
from markscheme.files.cache import cache_folder
from markscheme.files.writing import replacing_bytes

_NAME_CHARS = 16
_UNNUMBERED = re.compile(r"<image>", re.I)


class Unpacker:
    """Gives each picture of a bank a path, and keeps embedded ones in the cache."""

    def __init__(self, root: Path, follows_links: bool = False) -> None:
        self._root = root
        self._follows_links = follows_links
        self.files: dict[str, Path] = {}
        """The file of each embedded picture, by its path."""

    def paths(self, cell: Any, file: Path) -> list[str]:
        """The paths of the pictures in one cell of this file. Raises Defect."""
        value = as_value(cell)
        if isinstance(value, list):
            return [path for each in value for path in self.paths(each, file)]
        if isinstance(value, dict):
            value = value.get("bytes") or value.get("path")
        if isinstance(value, bytes):
            return [self._unpack(value)] if value else []
        text = text_of(value)
        if is_embedded(text):
            return [self._unpack(_decoded(text))]
        return [self.beside(file, text)] if text else []

    def beside(self, file: Path, typed: str) -> str:
        """The path from the exam's folder, of a picture that a file names."""
        if typed in self.files:
            return typed
        # A page on GitHub links to "a.png?raw=true".
        typed = re.sub(r"(?<=\.\w{3})\?.*|(?<=\.\w{4})\?.*", "", typed)
        folder = file.parent.relative_to(self._root)
        relative = PurePosixPath(typed)
        if relative.is_absolute() or ":" in typed:
            return typed
        path = (folder / typed).as_posix()
        # A hub's cache is made of links, which lead out of the data set's folder.
        if self._follows_links and ".." not in relative.parts:
            with suppress(images.BadImage):
                return self._unpack(images.read_file(self._root / path))
        return path

    def _unpack(self, data: bytes) -> str:
        name = images.content_name(data)
        file = cache_folder() / "pictures" / name[:2] / name
        if not (file.is_file() and file.stat().st_size == len(data)):
            try:
                if len(data) > limits.IMAGE_BYTES:
                    raise images.BadImage("is over the limit on an image's size")
                images.verify(data)
            except images.BadImage as error:
                message = f"its image {error}. Replace it."
                raise Defect("image_unreadable", "image", message) from None
            try:
                replacing_bytes(file, data)
            except InputError as error:
                raise InputError(f"{error} MARKSCHEME_CACHE names the place.") from None
        path = f"embedded/{name[:_NAME_CHARS]}{file.suffix}"
        self.files[path] = file
        return path


def _decoded(text: str) -> bytes:
    encoded = text.rpartition("base64,")[2]
    try:
        # This reads both alphabets of base64. Some tools leave the padding off.
        return base64.urlsafe_b64decode(encoded + "==")
    except (binascii.Error, ValueError):
        message = "its image is not valid base64. Replace it."
        raise Defect("image_unreadable", "image", message) from None


class Placing:
    """Puts one question's pictures where its text calls for them."""

    def __init__(self, pictures: Mapping[int, str]) -> None:
        self._pictures = pictures
        self._placed: set[int] = set()

    def _link(self, found: re.Match[str]) -> str:
        number = int(found[1])
        if number not in self._pictures:
            raise no_image_for(found[0])
        self._placed.add(number)
        return f"![](<{self._pictures[number]}>)"

    def in_question(self, text: str) -> str:
        """The text with each picture at its first mention, and named at later ones."""
        for number in self._pictures:
            text = _UNNUMBERED.sub(f"<image {number}>", text, count=1)
        mentions = Counter(map(int, PLACEHOLDER.findall(text)))

        def replacement(found: re.Match[str]) -> str:
            number = int(found[1])
            name = f"[image {number}]" if mentions[number] > 1 else ""
            return name if number in self._placed else name + self._link(found)

        return PLACEHOLDER.sub(replacement, text)

    def in_option(self, text: str) -> str:
        return PLACEHOLDER.sub(self._link, text)

    def rest(self, explanations: Sequence[str]) -> list[str]:
        """The pictures that are not placed, less those of the answer's explanation."""
        explaining = set(map(int, PLACEHOLDER.findall(" ".join(explanations))))
        # Where the question calls for none by number, all of them are its own.
        hidden = self._placed | explaining if self._placed else set()
        return [path for number, path in self._pictures.items() if number not in hidden]
