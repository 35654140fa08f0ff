"""A benchmark at a pinned commit: fetching it once, and telling if a copy differs."""

import hashlib
import os
import shutil
import tarfile
import urllib.request
import zlib
from collections.abc import Container, Iterable
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import IO

from filelock import FileLock
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from markscheme import limits
from markscheme.errors import InputError, count, log, some
from markscheme.files.cache import cache_folder
from markscheme.schema.exam import Exam, Problem

_TIMEOUT_SECONDS = 30
_DIGEST_CHARS = 64
"""The length of a SHA-256 in hexadecimal, with which an image's name starts."""
_FILES_SHOWN = 3
_DOWNLOAD_ERRORS = (
    OSError,
    HTTPException,
    tarfile.TarError,
    zlib.error,
    EOFError,
    ValueError,
)
"""All that a failed connection, a full disk or a damaged archive can raise."""


@dataclass(frozen=True)
class Release:
    """A benchmark's repository on GitHub, at the one commit that markscheme knows."""

    name: str
    repository: str
    commit: str
    digest_file: Path
    """The files that are used, as `sha256sum` lists them."""
    landmark: str
    """A folder that every copy has."""

    @property
    def digests(self) -> dict[str, str]:
        """Each pinned file's SHA-256, by its path."""
        digests = {}
        for line in self.digest_file.read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                digest, _, name = line.partition("  ")
                digests[name] = digest
        return digests

    @property
    def cache(self) -> Path:
        """Where the downloaded copy is kept."""
        return cache_folder() / f"{self.name}-{self.commit[:12]}"

    def locate(self, data: Path | None) -> Path:
        """The top folder of the user's copy, or else of one that is fetched once."""
        if data is None:
            return self._cached()
        if data.is_dir():
            # People also point at the folder above, or at one inside.
            parent = data.resolve().parent
            for root in (data, data / self.name, parent, parent.parent):
                if (root / self.landmark).is_dir():
                    return root
        raise InputError(
            f"{data} is not a copy of {self.name}: it has no {self.landmark}/ folder. "
            f"Point --data at a clone of {self.repository}, "
            "or leave it out to download one."
        )

    def compared(self, exam: Exam, root: Path, read: Iterable[Path]) -> Exam:
        """The exam, with a note of its files that are absent or not the pinned ones.

        `read` lists the text files that it was read from, apart from its images.
        """
        pinned = set(self.digests.values())
        found = {}
        for path in read:
            found[path.resolve()] = _text_digest(path, pinned)
        absent = set()
        for item in exam.items:
            for figure in item.all_figures:
                if figure.image:
                    found[exam.root / figure.path] = figure.image[:_DIGEST_CHARS]
                else:
                    absent.add(figure.path)
        if changed := self._changed(found, root.resolve()):
            exam = self.differing(exam, changed)
        if not absent:
            return exam
        names = some(sorted(absent), _FILES_SHOWN)
        message = f"This copy lacks {count(len(absent), 'image')}: {names}."
        problem = Problem(id=None, kind="image_missing", message=message)
        return exam.model_copy(update={"problems": (*exam.problems, problem)})

    def is_pinned(self, path: Path) -> bool:
        """Whether this is one of the pinned text files, wherever it lies."""
        pinned = set(self.digests.values())
        return _text_digest(path, pinned) in pinned

    def differing(self, exam: Exam, names: list[str]) -> Exam:
        """The exam, with a note that these files are not the pinned ones."""
        message = (
            f"This copy differs from the pinned release of {self.name} "
            f"in {some(names, _FILES_SHOWN)}."
        )
        log.warning(f"{message} It is used as it is, and results say so.")
        problem = Problem(id=None, kind="copy_differs", message=message)
        info = exam.info.model_copy(update={"differs": True})
        problems = (*exam.problems, problem)
        return exam.model_copy(update={"info": info, "problems": problems})

    def _changed(self, found: dict[Path, str], root: Path) -> list[str]:
        """The names of those of these files whose digests are not the pinned ones."""
        pinned = self.digests
        changed = []
        for path, digest in found.items():
            name = Path(os.path.relpath(path, root)).as_posix()
            if pinned.get(name) != digest:
                changed.append(name)
        return changed

    def _cached(self) -> Path:
        """The downloaded copy, which appears whole or not at all."""
        target = self.cache
        if target.is_dir():
            return target
        site = os.environ.get("MARKSCHEME_MIRROR", "https://github.com").rstrip("/")
        url = f"{site}/{self.repository}/archive/{self.commit}.tar.gz"
        partial = target.with_suffix(".partial")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(target.with_suffix(".lock")):
                try:
                    # Another process may have fetched it while this one waited.
                    if not target.is_dir():
                        shutil.rmtree(partial, ignore_errors=True)
                        self._download(url, partial)
                        partial.rename(target)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
        except _DOWNLOAD_ERRORS as error:
            why = getattr(error, "reason", error)
            raise InputError(
                f"{self.name} could not be downloaded from {url}: {why}.\n"
                "Try again, or clone it by hand:\n"
                f"  git clone https://github.com/{self.repository} {self.name}-data\n"
                f"  git -C {self.name}-data checkout {self.commit}\n"
                f"and add --data {self.name}-data to the command."
            ) from None
        return target

    def _download(self, url: str, folder: Path) -> None:
        log.info(f"Downloading {self.name} into {self.cache}.")
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with (
            urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response,
            Progress(
                *columns, console=Console(stderr=True), transient=True
            ) as progress,
        ):
            # Archives are made on demand and often come with no length, so progress
            # counts files.
            wanted = self.digests
            task = progress.add_task(self.name, total=len(wanted))
            for _ in _unpack(response, folder, wanted):
                progress.advance(task)


def _text_digest(path: Path, pinned: Container[str]) -> str:
    """A text file's SHA-256, as it was before git gave it Windows' line endings."""
    data = path.read_bytes()
    as_it_is = hashlib.sha256(data).hexdigest()
    if as_it_is in pinned:
        # The release may have such endings of its own, which git leaves alone.
        return as_it_is
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _unpack(stream: IO[bytes], folder: Path, wanted: dict[str, str]) -> Iterable[str]:
    """Writes the wanted files of an archive, and gives each one's name when it is done.

    Only names on the pinned list are written, so no member can escape the folder.
    """
    with tarfile.open(fileobj=stream, mode="r|gz") as archive:
        for member in archive:
            # GitHub puts everything under one folder, named after the commit.
            name = member.name.partition("/")[2]
            if name not in wanted or not member.isfile():
                continue
            # A file that is too large is not read, and so fails the check below.
            data = b""
            if member.size <= limits.IMAGE_BYTES:
                if content := archive.extractfile(member):
                    data = content.read()
            if hashlib.sha256(data).hexdigest() != wanted.pop(name):
                raise ValueError(f"{name} does not have its pinned digest")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
            yield name
    if wanted:
        raise ValueError(f"the archive lacks {some(list(wanted), _FILES_SHOWN)}")
