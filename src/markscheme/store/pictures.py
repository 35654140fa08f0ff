"""A results folder's images, each named by its content."""

import os
import re
import uuid
from contextlib import suppress
from pathlib import Path

from markscheme import images, limits
from markscheme.errors import StorageError, log
from markscheme.schema.base import digest
from markscheme.schema.calls import Blob, Picture
from markscheme.store.database import explained

_COPIED_AT_ONCE = 2048 * limits.MEGABYTE
"""To copy more of a user's files before the first call would hold that call up."""


class Pictures:
    """The folder's `images/`, and its cache of pictures made ready for a judge."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._to_copy: dict[str, Path] = {}
        self._bytes_given = 0

    def path(self, name: str) -> Path:
        if not re.fullmatch(r"[0-9a-f]{64}\.[a-z]+", name):
            raise images.BadImage("is not the name of a stored image")
        return self._folder / "images" / name[:2] / name

    def has(self, name: str, size: int | None = None) -> bool:
        path = self.path(name)
        return path.is_file() and size in (None, path.stat().st_size)

    def read(self, name: str) -> bytes:
        source = self._to_copy.get(name)
        if source is None:
            return images.read_file(self.path(name))
        data = images.read_file(source)
        if images.content_name(data) != name:
            raise images.BadImage(f"changed in {source} after it was checked")
        self.add(data, name)
        self._to_copy.pop(name, None)
        return data

    def add_file(self, data: bytes, name: str, source: Path) -> None:
        """Stores a user's file, whose bytes were just checked and named.

        The last of a great many are copied in when they are first read. They may have
        changed by then, so only those are hashed again.
        """
        self._bytes_given += len(data)
        if self._bytes_given <= _COPIED_AT_ONCE:
            self.add(data, name)
        else:
            self._to_copy[name] = source

    def finish_copies(self) -> None:
        """Copies in the files of `add_file` that have not been read."""
        for name in list(self._to_copy):
            try:
                self.read(name)
            except images.BadImage as error:
                log.warning(f"A drawing {error}. Give the same command again.")

    def add(self, data: bytes, name: str | None = None, only_copy: bool = False) -> str:
        """Stores a picture, and returns its name.

        `only_copy` waits for the disk: the picture was paid for and is nowhere else.
        """
        name = name or images.content_name(data)
        if self.has(name, len(data)):
            return name
        self._write(self.path(name), data, only_copy)
        return name

    def _prepared_path(self, picture: Picture) -> Path:
        return self._folder / "prepared" / f"{digest(picture)[:40]}.jpeg"

    def prepared(self, picture: Picture) -> Blob | None:
        try:
            data = self._prepared_path(picture).read_bytes()
        except OSError:
            return None
        # A power cut can leave a file that has its name and not its end.
        return Blob("image/jpeg", data) if data.endswith(b"\xff\xd9") else None

    def keep_prepared(self, picture: Picture, blob: Blob) -> None:
        with suppress(StorageError):
            self._write(self._prepared_path(picture), blob.data, only_copy=False)

    def _write(self, path: Path, data: bytes, only_copy: bool) -> None:
        partial = path.with_suffix(f".{uuid.uuid4().hex}.partial")
        with explained(self._folder):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with partial.open("wb") as file:
                    file.write(data)
                    if only_copy:
                        file.flush()
                        os.fsync(file.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
