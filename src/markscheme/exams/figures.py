"""Finding an exam's pictures, inside its folder and nowhere else."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from markscheme import images
from markscheme.exams.fields import Defect
from markscheme.schema.exam import Figure

REFERENCE = re.compile(
    r"!\[[^\]\n]{0,500}\]\( *(?:<([^>\n]{1,500})>|((?:[^()\n\"]|\([^()\n]{0,50}\)){1,500}?))(?: +\"[^\"\n]{0,500}\")? *\)"
    r"|<img\b[^>]{0,500}?\bsrc=[\"']([^\"'\n]{1,500})[\"'][^>]{0,500}>"
)


def path_in(reference: re.Match[str]) -> str:
    return reference[reference.lastindex or 1].strip()


def references(markdown: str) -> list[str]:
    return list(map(path_in, REFERENCE.finditer(markdown)))


def as_words(text: str) -> str:
    """A page's or a model's words must not pull a file into a question."""
    return text.replace("![", "[").replace("<img", "< img")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class Folder:
    def __init__(self, root: Path, rotate: Mapping[str, int]) -> None:
        self.root = root.resolve()
        self._rotate = rotate
        self._seen: dict[str, Figure] = {}
        self.trouble: dict[str, str] = {}
        """Why a figure has no image, by its path."""

    def figure(self, given: str, field: str) -> Figure:
        if given not in self._seen:
            path = self._locate(given, field)
            name = path.relative_to(self.root).as_posix()
            try:
                image = images.content_name(images.read_file(path))
            except images.BadImage as error:
                image, self.trouble[name] = None, str(error)
            self._seen[given] = Figure(
                path=name, image=image, rotate=self._rotate.get(given, 0) % 360
            )
        return self._seen[given]

    def _locate(self, given: str, field: str) -> Path:
        outside = Defect(
            "image_outside",
            field,
            f"the image '{given}' is outside the exam's folder. Copy it in, and give its path from there.",
        )
        relative = PurePosixPath(given.replace("\\", "/"))
        if relative.is_absolute() or re.match(r"[A-Za-z][A-Za-z+.-]*:|~/", given):
            raise outside
        try:
            path = self.root
            for part in relative.parts:
                path = self._child(path, part)
            path = path.resolve()
        except (OSError, ValueError, RuntimeError):
            raise Defect(
                "image_missing",
                field,
                f"'{given[:80]}' is not a usable file name. Correct it.",
            ) from None
        if not path.is_relative_to(self.root):
            raise outside
        return path

    def _child(self, folder: Path, name: str) -> Path:
        """Windows and macOS ignore case and accents' composition, so exams made there may rely on that."""
        if (folder / name).exists() or not folder.is_dir():
            return folder / name
        alike = [
            child
            for child in folder.iterdir()
            if _folded(child.name) == _folded(unquote(name))
        ]
        return alike[0] if len(alike) == 1 else folder / name

    def split(self, markdown: str, field: str) -> tuple[str | Figure, ...]:
        """Text and figures in reading order. File names and alt text, which can give answers away, are dropped."""
        parts: list[str | Figure] = []
        position = 0
        for match in REFERENCE.finditer(markdown):
            parts += [
                markdown[position : match.start()],
                self.figure(path_in(match), field),
            ]
            position = match.end()
        parts.append(markdown[position:])
        return tuple(
            p.strip() if isinstance(p, str) else p
            for p in parts
            if not isinstance(p, str) or p.strip()
        )
