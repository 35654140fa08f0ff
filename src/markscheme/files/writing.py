"""Writing the files that users ask for."""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from markscheme.errors import InputError

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
"""A spreadsheet runs a cell that starts with one of these, even after spaces."""
_STAGING = ".markscheme-partial"
_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turns the system's refusal to write there into a message."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place."
        ) from None


def _is_stream(path: Path) -> bool:
    """Whether it is a device or a pipe, which no file may take the place of."""
    if not path.exists():
        return False
    # /dev/stdout looks like a file while the shell sends it to one.
    return not path.is_file() or path.absolute().parent in _STREAM_FOLDERS


def holds_something(path: Path) -> bool:
    """Whether writing to the path would replace anything."""
    with _explained(path):
        return path.is_file() and not _is_stream(path) and path.stat().st_size > 0


@contextmanager
def _whole(path: Path) -> Iterator[Path]:
    """Where to append, so that the file appears whole or not at all."""
    if path.suffix == ".sqlite":
        raise InputError(f"{path} would overwrite a results file. Choose another name.")
    with _explained(path):
        if _is_stream(path):
            yield path
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        # The file's own name may leave no room for more.
        partial = path.with_name(f".{secrets.token_hex(8)}.partial")
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text file to write, which takes the path's place only once it is complete."""
    with (
        _whole(path) as partial,
        partial.open("a", encoding=encoding, newline="") as file,
    ):
        yield file


def replacing_bytes(path: Path, data: bytes) -> None:
    """Writes the bytes, so that the file appears whole or not at all."""
    with _whole(path) as partial, partial.open("ab") as file:
        file.write(data)


@contextmanager
def staging(target: Path) -> Iterator[Path]:
    """A hidden folder inside the target, in which files wait until all are written.

    What is still in it at the end is removed, as is what a killed command left.
    """
    folder = target / _STAGING
    with _explained(target):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def move_files(names: Iterable[str], source: Path, target: Path) -> None:
    """Moves the files at these relative paths, in order, from one folder to another."""
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)


def as_text(cell: str) -> str:
    """A CSV cell, after an apostrophe if a spreadsheet would run it as a formula."""
    if cell.lstrip().startswith(_FORMULA_SIGNS) or cell.startswith(("\t", "\r")):
        return f"'{cell}"
    return cell
