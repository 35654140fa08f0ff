"""A published benchmark at a pinned commit: fetching it once, and telling whether a copy differs."""

import hashlib
import os
import shutil
import tarfile
import urllib.request
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import IO

from filelock import FileLock
from platformdirs import user_cache_path
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from markscheme import limits
from markscheme.errors import InputError, count, log, some
from markscheme.schema.exam import Exam, Problem

_TIMEOUT = 30


@dataclass(frozen=True)
class Release:
    name: str
    repository: str
    commit: str
    digest_file: Path
    landmark: str
    """A folder that every copy has."""

    @property
    def digests(self) -> dict[str, str]:
        lines = self.digest_file.read_text(encoding="utf-8").splitlines()
        return {line[66:]: line[:64] for line in lines if not line.startswith("#")}

    @property
    def cache(self) -> Path:
        root = os.environ.get("MARKSCHEME_CACHE") or user_cache_path(
            "markscheme", appauthor=False
        )
        return Path(root) / f"{self.name}-{self.commit[:12]}"

    def locate(self, data: Path | None) -> Path:
        """The top folder of the user's copy, or of the cached one, which is fetched if need be."""
        if data is None:
            return self._cached()
        # People also point at the folder above or the one below.
        for root in (
            data,
            data / self.name,
            data.resolve().parent,
            data.resolve().parent.parent,
        ):
            if data.is_dir() and (root / self.landmark).is_dir():
                return root
        raise InputError(
            f"{data} is not a copy of {self.name}: it has no {self.landmark}/ folder. Point --data at a clone of "
            f"{self.repository}, or leave it out to download one."
        )

    def compared(self, exam: Exam, root: Path, read: Iterable[Path]) -> Exam:
        """The exam, with a note of the files in use that are absent or not the pinned ones."""
        pinned, root = self.digests, root.resolve()
        found = {
            path.resolve(): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in read
        }
        figures = [figure for item in exam.items for figure in item.all_figures]
        found |= {
            exam.root / figure.path: figure.image[:64]
            for figure in figures
            if figure.image
        }
        names = {
            Path(os.path.relpath(path, root)).as_posix(): digest
            for path, digest in found.items()
        }
        changed = [name for name, digest in names.items() if pinned.get(name) != digest]
        problems = list(exam.problems)
        if changed:
            message = f"This copy differs from the pinned release of {self.name} in {some(changed, 3)}."
            log.warning(f"{message} It is used as it is, and results say so.")
            problems.append(Problem(id=None, kind="copy_differs", message=message))
        if absent := sorted(
            {figure.path for figure in figures if figure.image is None}
        ):
            message = (
                f"This copy lacks {count(len(absent), 'image')}: {some(absent, 3)}."
            )
            problems.append(Problem(id=None, kind="image_missing", message=message))
        info = exam.info.model_copy(update={"differs": bool(changed)})
        return exam.model_copy(update={"info": info, "problems": tuple(problems)})

    def _cached(self) -> Path:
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
                    if not target.is_dir():
                        shutil.rmtree(partial, ignore_errors=True)
                        self._download(url, partial)
                        partial.rename(target)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
        except (
            OSError,
            HTTPException,
            tarfile.TarError,
            zlib.error,
            EOFError,
            ValueError,
        ) as error:
            raise InputError(
                f"{self.name} could not be downloaded from {url}: {getattr(error, 'reason', error)}.\n"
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
            urllib.request.urlopen(url, timeout=_TIMEOUT) as response,
            Progress(
                *columns, console=Console(stderr=True), transient=True
            ) as progress,
        ):
            # Archives are made on demand and often come with no length, so progress counts files.
            wanted = self.digests
            task = progress.add_task(self.name, total=len(wanted))
            for _ in _unpack(response, folder, wanted):
                progress.advance(task)


def _unpack(stream: IO[bytes], folder: Path, wanted: dict[str, str]) -> Iterable[str]:
    """Writes only files on the pinned list, under the names on that list, so no member can escape."""
    with tarfile.open(fileobj=stream, mode="r|gz") as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            if name not in wanted or not member.isfile():
                continue
            content = (
                archive.extractfile(member)
                if member.size <= limits.IMAGE_BYTES
                else None
            )
            data = content.read() if content else b""
            if hashlib.sha256(data).hexdigest() != wanted.pop(name):
                raise ValueError(f"{name} does not have its pinned digest")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
            yield name
    if wanted:
        raise ValueError(f"the archive lacks {some(list(wanted), 3)}")
