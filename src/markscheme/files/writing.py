"""Writing the files that users ask for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from markscheme.errors import InputError

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
"""A spreadsheet runs a cell that starts with one of these, even after spaces."""


@contextmanager
def _whole(path: Path) -> Iterator[Path]:
    """Where to write, so that the file appears whole or not at all."""
    if path.suffix == ".sqlite":
        raise InputError(f"{path} would overwrite a results file. Choose another name.")
    # A device or a pipe, such as /dev/stdout, must not be replaced by a file.
    direct = path.exists() and not path.is_file()
    partial = path if direct else path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        if not direct:
            partial.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place."
        ) from None
    finally:
        if not direct and partial.exists():
            partial.unlink()


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text file to write, which takes the path's place only once it is complete."""
    with (
        _whole(path) as partial,
        partial.open("w", encoding=encoding, newline="") as file,
    ):
        yield file


def replacing_bytes(path: Path, data: bytes) -> None:
    """Writes the bytes, so that the file appears whole or not at all."""
    with _whole(path) as partial:
        partial.write_bytes(data)


def as_text(cell: str) -> str:
    """A CSV cell, after an apostrophe if a spreadsheet would run it as a formula."""
    if cell.lstrip().startswith(_FORMULA_SIGNS) or cell.startswith(("\t", "\r")):
        return f"'{cell}"
    return cell
